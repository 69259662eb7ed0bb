//! What tells an arc from others between the same colours.

use super::keys::{canonical_bits, hash, same};
use crate::Graph;
use crate::error::At;
use crate::kernels::Machine;

#[derive(Clone, Copy)]
pub(super) struct ArcData<'g> {
    graph: &'g Graph<'g>,
    attributes: usize,
}

impl<'g> ArcData<'g> {
    #[inline(always)]
    pub fn of(graph: &'g Graph<'g>) -> Self {
        Self {
            graph,
            attributes: graph.arc_attributes().len().checked_div(graph.arcs()).unwrap_or(0),
        }
    }

    /// Its label, its attributes and its weight.
    #[cfg_attr(native_simd, inline(always))]
    #[cfg_attr(not(native_simd), inline(never))]
    pub fn get(self, arc: u32) -> (u32, &'g [f32], u32) {
        let (arc, graph) = (arc as usize, self.graph);
        (
            graph.arc_labels().get(arc).map_or(0, |label| label.code() as u32),
            graph.arc_attributes().span(arc * self.attributes, self.attributes).unwrap_or_default(),
            graph.arc_weights().get(arc).map_or(0, canonical_bits),
        )
    }

    #[inline(always)]
    pub fn same(self, machine: Machine, a: u32, b: u32) -> bool {
        let (a, b) = (self.get(a), self.get(b));
        (a.0, a.2) == (b.0, b.2) && same(machine, a.1, b.1)
    }

    /// A bit for each of at most 128 arcs: whether it comes no earlier than `first`, and is the same.
    #[cfg(x86_simd)]
    #[inline(always)]
    pub fn alike(self, machine: Machine, first: u32) -> u128 {
        #[inline(always)]
        fn bits<T>(items: impl DoubleEndedIterator<Item = T>, test: impl Fn(T) -> bool) -> u128 {
            let mut bits = 0;
            for item in items.rev() {
                bits = bits << 1 | u128::from(test(item));
            }
            bits
        }
        let (graph, (label, attributes, weight)) = (self.graph, self.get(first));
        let (first, mut alike) =
            (first as usize, u128::MAX >> (128 - (graph.arcs() - first as usize)));
        if let Some(labels @ [_, ..]) = graph.arc_labels().get(first..) {
            alike &= bits(labels.iter(), |other| other.code() as u32 == label);
        }
        if let Some(weights @ [_, ..]) = graph.arc_weights().get(first..) {
            alike &= bits(weights.iter(), |other| canonical_bits(other) == weight);
        }
        if let Some(all @ [_, ..]) = graph.arc_attributes().get(first * attributes.len()..) {
            let rows = all.chunks_exact(attributes.len().max(1));
            alike &= bits(
                rows,
                #[inline(always)]
                |other| same(machine, attributes, other),
            );
        }
        alike << first
    }

    /// What it adds to its key.
    #[inline(always)]
    pub fn key_parts(self, machine: Machine, arc: u32, is_loop: bool) -> [u32; 3] {
        let (label, attributes, weight) = self.get(arc);
        [label, weight, hash(machine, attributes).wrapping_add(is_loop.into())]
    }
}

/// The arcs of one kind carry the same, and are all self-loops or none is.
#[cfg(native_simd)]
pub(crate) struct Kinds<'k> {
    /// By kind.
    pub first_arcs: &'k [u32],
    /// By arc, if there are few enough kinds for a block of rows.
    pub of_arcs: &'k [u8],
}
