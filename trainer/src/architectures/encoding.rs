//! How the numbers of a graph enter a model.

use crate::program::Inputs;

pub(crate) struct Encoding {
    pub inputs: Inputs,
    pub nodes: NodeInput,
    /// For each attribute of an edge, and then for its weight.
    pub edges: Vec<Entry>,
}

/// What the first layer reads.
pub(crate) enum NodeInput {
    /// The runtime's own row of features.
    Encoded,
    /// A sum of learned rows. It holds an entry for each attribute.
    Embedded(Vec<Entry>),
    /// As `Encoded`, with a row of a table in place of the one-hot label. It holds each attribute's
    /// `[offset, factor]`.
    Tabled(Vec<[f32; 2]>),
}

impl Encoding {
    /// Of the first layer's input, in a model of `hidden` channels.
    pub fn width(&self, hidden: usize) -> usize {
        match &self.nodes {
            NodeInput::Encoded => self.inputs.nodes.width(),
            NodeInput::Embedded(_) => hidden,
            NodeInput::Tabled(scaling) => scaling.len() + hidden,
        }
    }
}

/// How one column enters.
#[derive(Clone, Copy)]
pub(crate) enum Entry {
    /// It picks one of so many learned vectors.
    Table(usize),
    /// The same for a molecule's column, whose size is fixed. Training meets only the values whose bits
    /// are set in `met`. The others' vectors are zeros, and stay so.
    Coded { size: usize, met: u128 },
    /// It is not read.
    Unused,
    /// As `(x − offset) × factor`.
    Scaled([f32; 2]),
}
