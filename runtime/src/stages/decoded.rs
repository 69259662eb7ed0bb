//! What a host decodes of a model once, and not for each graph.

use alloc::vec::Vec;

use super::layer::{Fused, Layer};
use crate::format::Operand;
use crate::tensor::{Dense, DenseChain};

#[derive(Clone, Debug, Default)]
pub(crate) struct Decoded<'m> {
    /// With the steps of its message, its update and its head.
    pub layers: Vec<(Fused<'m>, [Vec<Dense<'m>>; 3])>,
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

impl Decoded<'_> {
    #[inline(always)]
    pub fn layer(&self, index: usize) -> Option<Fused<'_>> {
        let (Fused { kind, layer, head }, [of_message, of_update, of_head]) = self.layers.get(index)?;
        let message = DenseChain { decoded: of_message, ..layer.message };
        let update = DenseChain { decoded: of_update, ..layer.update };
        let head = DenseChain { decoded: of_head, ..*head };
        Some(Fused { kind: kind.clone(), layer: Layer { message, update, ..*layer }, head })
    }
}
