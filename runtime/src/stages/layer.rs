//! What the fused loops are given.

use super::pass::Room;
use crate::format::FixedPoint;
use crate::tensor::DenseChain;

/// The numbers of a fused loop.
#[derive(Clone, Copy)]
pub(crate) struct Layer<'a> {
    pub fixed_point: FixedPoint,
    pub message: DenseChain<'a>,
    pub update: DenseChain<'a>,
}

/// The tables of a fused loop.
#[derive(Clone, Copy)]
pub(crate) struct Rooms {
    pub input: Room,
    /// The channels of `input`.
    pub width: usize,
    pub output: Room,
    /// For the first step of `message`, which is taken once for each colour.
    pub messages: Room,
    /// For a GESN's state before an iteration. It is `input` where no later stage reads that.
    pub spare: Room,
}

/// What a fused loop gives and needs, in channels.
pub(crate) struct Shape {
    pub outputs: usize,
    /// Of [`Rooms::messages`].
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
