//! What a round leaves for a fused loop to read.

use crate::error::{At, Fault};

/// What a layer reads to compute one colour, in terms of the colours before the round.
#[derive(Clone, Copy)]
pub(crate) struct Neighbourhood<'c> {
    /// A node of this colour.
    pub node: usize,
    pub own: usize,
    pub neighbours: &'c [u32],
}

/// Those of all colours. A loop keeps a copy in registers.
#[derive(Clone, Copy)]
pub(crate) struct Neighbourhoods<'c> {
    pub(super) first_nodes: &'c [u32],
    /// By node: its colour before the round, and where its `senders` end.
    pub(super) colours: &'c [u32],
    pub(super) ends: &'c [u32],
    pub(super) senders: &'c [u32],
}

impl<'c> Neighbourhoods<'c> {
    #[inline(always)]
    pub fn of(self, colour: usize) -> Result<Neighbourhood<'c>, Fault> {
        let node = self.first_nodes.at(colour)? as usize;
        let start = self.ends.get(node.wrapping_sub(1)).copied().unwrap_or(0);
        let neighbours = self.senders.get(start as usize..self.ends.at(node)? as usize);
        let own = self.colours.at(node)? as usize;
        Ok(Neighbourhood { node, own, neighbours: neighbours.ok_or(Fault::Shape)? })
    }
}
