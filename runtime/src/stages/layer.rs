//! What the fused loops are given.

use crate::error::Fault;
use crate::format::{FixedPoint, LayerKind};
use crate::tensor::{Dense, DenseChain};

#[derive(Clone, Debug)]
pub(crate) struct Fused<'a> {
    pub kind: LayerKind,
    pub layer: Layer<'a>,
    /// In version 1, the columns of the classifier that read the layer.
    pub head: DenseChain<'a>,
    /// The same, if a host has decoded them.
    #[cfg(feature = "batch")]
    pub decoded_head: Option<Dense<'a>>,
}

impl Fused<'_> {
    /// Decodes the steps that every graph goes through.
    #[cfg(feature = "batch")]
    pub fn decoded(mut self) -> Self {
        self.layer.decoded_update = Steps::of(self.layer.update).ok();
        self.decoded_head = { self.head }.pop().ok();
        self
    }

    /// The channels that it is made for.
    pub fn inputs(&self) -> Result<usize, Fault> {
        let Layer { mut message, mut update, .. } = self.layer;
        let beside = matches!(self.kind, LayerKind::GraphConv { .. } | LayerKind::Sage { .. });
        Ok(if message.is_empty() {
            update.pop()?.inputs >> u32::from(beside)
        } else {
            message.pop()?.inputs
        })
    }
}

/// The numbers of a fused loop.
#[derive(Clone, Debug)]
pub(crate) struct Layer<'a> {
    pub fixed_point: FixedPoint,
    pub message: DenseChain<'a>,
    pub update: DenseChain<'a>,
    /// The same, if a host has decoded it.
    #[cfg(feature = "batch")]
    pub decoded_update: Option<Steps<'a>>,
}

/// An update. Most have one or two steps, which are then decoded once and not for each block.
#[derive(Clone, Debug)]
pub(crate) struct Steps<'a> {
    pub first: Dense<'a>,
    pub second: Option<Dense<'a>>,
    pub rest: DenseChain<'a>,
}

impl<'a> Steps<'a> {
    #[inline(always)]
    pub fn of(mut rest: DenseChain<'a>) -> Result<Self, Fault> {
        let first = rest.pop()?;
        let second = if rest.is_empty() { None } else { Some(rest.pop()?) };
        Ok(Self { first, second, rest })
    }
}

/// What a fused loop gives and needs, in channels.
pub(crate) struct Shape {
    pub outputs: usize,
    /// Of its table of messages.
    pub message: usize,
    /// The widest row that one node passes through.
    pub scratch: usize,
}

/// What a stage has written.
#[derive(Clone, Copy, Default)]
pub(crate) struct Written {
    pub width: usize,
    /// In an integer model, the real size of one step.
    pub unit: f32,
}
