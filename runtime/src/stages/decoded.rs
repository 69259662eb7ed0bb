//! What a host decodes of a model once, and not for each graph.

use alloc::vec::Vec;

use super::layer::Fused;
use crate::format::Operand;

#[derive(Clone, Debug)]
pub(crate) struct Decoded<'m> {
    pub layers: Vec<Fused<'m>>,
    pub parting: Option<Parting>,
    pub takes_batches: bool,
}

/// Where the graphs of a batch stop sharing rows.
#[derive(Clone, Debug)]
pub(crate) struct Parting {
    /// How many stages are left then.
    pub stages: usize,
    /// Those that were written before, and are read after.
    pub tables: Vec<Operand>,
}
