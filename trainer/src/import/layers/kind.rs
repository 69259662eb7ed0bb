//! What the importer asks of each convolution.

use crate::Result;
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

    /// Its class in PyTorch Geometric.
    fn class(&self) -> Class;

    /// The names of the modules inside it that `--order` may list.
    fn inner_names(&self) -> Vec<&str> {
        Vec::new()
    }

    fn has_norms(&self) -> bool {
        false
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
