//! What the importer asks of each convolution.

use crate::Result;
use crate::import::doubt::Doubt;
use crate::import::mlp::Mlp;
use crate::import::order::Module;
use crate::import::settings::Settings;
use crate::program::{Builder, Linear, Value};

/// One convolution, with its tensors.
pub(in crate::import) trait ConvolutionKind: Sync {
    /// Adds how the layer brings `h` and its neighbours together. Gives that, and the dense steps
    /// that are to follow it, without the norm or the ReLU that may come last.
    fn gather(
        &self,
        program: &mut Builder,
        h: Value,
        settings: &Settings,
    ) -> Result<(Value, Vec<Linear>)>;

    /// What its tensors do not show.
    fn assumption(&self, settings: &Settings) -> String;

    /// What else has its tensors. `has` tells which it holds, and `relu_follows` whether a ReLU
    /// comes right after it.
    fn doubt(
        &self,
        has: &dyn Fn(&str) -> bool,
        settings: &Settings,
        relu_follows: bool,
    ) -> Option<Doubt>;

    /// Its class in PyTorch Geometric.
    fn class(&self) -> Class;

    /// The modules inside it that are the user's own.
    fn mlp(&self) -> Option<&Mlp> {
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::import) enum Class {
    Gin,
    GraphConv,
    Sage,
    Gcn,
    Pna,
}

impl Class {
    /// As `--arch` spells it.
    pub fn architecture(self) -> &'static str {
        match self {
            Self::Gin => "gin",
            Self::GraphConv => "graphconv",
            Self::Sage => "sage",
            Self::Gcn => "gcn",
            Self::Pna => "pna",
        }
    }
}

pub(in crate::import) type Convolution = Module<Box<dyn ConvolutionKind>>;

pub(super) fn convolution(
    name: String,
    (inputs, outputs): (usize, usize),
    weights: impl ConvolutionKind + 'static,
) -> Convolution {
    Module { name, inputs, outputs, weights: Box::new(weights) }
}
