//! What an architecture says of itself.

use super::design::Design;
use super::draft::Draft;
use crate::Result;
use crate::program::Value;

pub(crate) struct Definition {
    /// Adds a layer that reads the nodes' embeddings, without the norm and activation that follow.
    pub layer: fn(&mut Draft<'_>, Value) -> Result<Value>,
    /// The settings that it reads, of those that only some architectures do.
    pub settings: &'static [&'static str],
    pub edges: EdgeUse,
    /// Whether a layer can tell a node's degree from features that are all alike.
    pub counts_neighbours: fn(&Design) -> bool,
    pub fitting: Fitting,
}

/// What a layer makes of the edges' data.
#[derive(Clone, Copy)]
pub(crate) enum EdgeUse {
    Nothing,
    /// Their weights, on request.
    Weights,
    /// All of it, and it may have to be there.
    Features {
        required: bool,
    },
}

#[derive(Clone, Copy)]
pub(crate) enum Fitting {
    Gradient,
    /// The layers stay as they were drawn, with nothing between them, and a linear head is solved.
    Ridge,
}
