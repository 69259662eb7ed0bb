//! Finding the kinds of a batch's arcs.

use alloc::vec::Vec;

use super::interner::{Interner, stir};
use crate::Graph;
use crate::colours::arc_data::ArcData;
use crate::error::Fault;
use crate::kernels::Machine;

#[derive(Clone, Debug, Default)]
pub(super) struct Kinds {
    pub of_arcs: Vec<u32>,
    /// The same, for as long as a byte holds them.
    pub bytes: Vec<u8>,
    /// By kind: what it adds to an arc's key, its first arc, and whether that is a self-loop.
    pub key_parts: Vec<[u32; 3]>,
    pub first_arcs: Vec<u32>,
    loops: Vec<bool>,
}

impl Kinds {
    #[inline(always)]
    pub fn find(
        &mut self,
        machine: Machine,
        graph: &Graph<'_>,
        interner: &mut Interner,
    ) -> Result<(), Fault> {
        let (Self { of_arcs, bytes, key_parts, first_arcs, loops }, data) =
            (self, ArcData::of(graph));
        of_arcs.clear();
        of_arcs.resize(graph.arcs() + 1, 0);
        key_parts.clear();
        first_arcs.clear();
        loops.clear();
        interner.clear(0);
        // Each arc's receiver, without a loop for each node: count the lists that have ended.
        for &end in graph.ends() {
            *of_arcs.get_mut(end as usize).ok_or(Fault::Shape)? += 1;
        }
        let mut receiver = 0;
        for ((arc, &sender), kind) in (0..).zip(graph.sources()).zip(&mut *of_arcs) {
            receiver += *kind;
            let is_loop = sender == receiver;
            let parts @ [label, weight, rest] = data.key_parts(machine, arc, is_loop);
            let found = interner.number(
                stir(stir(0, u64::from(label) << 32 | u64::from(weight)), rest.into()),
                #[inline(always)]
                |kind| match first_arcs.get(kind) {
                    Some(&first) => {
                        loops.get(kind) == Some(&is_loop) && data.same(machine, first, arc)
                    }
                    None => false,
                },
            );
            *kind = found.unwrap_or_else(|new| {
                key_parts.push(parts);
                first_arcs.push(arc);
                loops.push(is_loop);
                new
            });
        }
        bytes.clear();
        bytes.extend(of_arcs.iter().map(|&kind| kind as u8));
        Ok(())
    }
}
