//! How the numbers of a graph enter a model.

use crate::program::Inputs;

pub(crate) struct Encoding {
    pub inputs: Inputs,
    /// For each attribute of a node, if nodes are embedded. Otherwise the runtime encodes them.
    pub nodes: Option<Vec<Entry>>,
    /// For each attribute of an edge, and then for its weight.
    pub edges: Vec<Entry>,
}

/// How one column enters.
#[derive(Clone, Copy)]
pub(crate) enum Entry {
    /// It picks one of so many learned vectors.
    Table(usize),
    /// As `(x − offset) × factor`.
    Scaled([f32; 2]),
}
