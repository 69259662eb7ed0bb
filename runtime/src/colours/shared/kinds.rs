//! The kinds of arcs: those of one kind carry the same, and are all self-loops or none is.

use alloc::vec::Vec;

use super::interner::{Interner, stir};
use crate::Graph;
use crate::colours::arcs::{data, key_parts};
use crate::error::{At, Fault};

#[derive(Clone, Debug, Default)]
pub(super) struct Kinds {
    pub of_arcs: Vec<u32>,
    /// By kind: what it adds to an arc's key.
    pub key_parts: Vec<[u32; 3]>,
    /// By kind: its first arc, and whether that is a self-loop.
    firsts: Vec<(u32, bool)>,
}

impl Kinds {
    #[inline(always)]
    pub fn find(&mut self, graph: &Graph<'_>, interner: &mut Interner) -> Result<(), Fault> {
        let width = graph.arc_attributes().len().checked_div(graph.arcs()).unwrap_or(0);
        let Self { of_arcs, key_parts: parts, firsts } = self;
        of_arcs.clear();
        of_arcs.resize(graph.arcs() + 1, 0);
        parts.clear();
        firsts.clear();
        interner.clear(0);
        // Each arc's receiver, without a loop for each node: count the lists that have ended.
        for &end in graph.ends() {
            *of_arcs.get_mut(end as usize).ok_or(Fault::Shape)? += 1;
        }
        let mut receiver = 0;
        for ((arc, &sender), kind) in (0..).zip(graph.sources()).zip(of_arcs) {
            receiver += *kind;
            let (own @ (label, values, weight), is_loop) =
                (data(graph, width, arc), sender == receiver);
            let mut hash = stir(is_loop.into(), u64::from(label) << 32 | u64::from(weight));
            let (pairs, odd) = values.as_chunks::<2>();
            for pair in pairs {
                hash = stir(hash, bytemuck::cast(pair.map(bits)));
            }
            hash = stir(hash, odd.first().map_or(0, |&value| bits(value).into()));
            let found = interner.number(
                hash,
                #[inline(always)]
                |kind| {
                    let Some(&(first, was_loop)) = firsts.get(kind) else { return false };
                    let other = data(graph, width, first);
                    (was_loop, other.0, other.2) == (is_loop, label, weight)
                        && equal(other.1, values)
                },
            );
            *kind = found.unwrap_or_else(|new| {
                firsts.push((arc, is_loop));
                parts.push(key_parts(own, is_loop));
                new
            });
        }
        Ok(())
    }
}

/// Both zeros give one value, so they have the same bits here.
#[inline(always)]
fn bits(value: f32) -> u32 {
    (value + 0.0).to_bits()
}

#[inline(always)]
fn equal(a: &[f32], b: &[f32]) -> bool {
    let differences = |a: &[f32], b: &[f32]| {
        a.iter().zip(b).fold(0, |all, (&a, &b)| all | (bits(a) ^ bits(b)))
    };
    // Arcs have few attributes, for which a loop would take longest to start.
    0 == match a.len() {
        0 => 0,
        3 => differences(a.span(0, 3).unwrap_or(a), b.span(0, 3).unwrap_or(b)),
        4 => differences(a.span(0, 4).unwrap_or(a), b.span(0, 4).unwrap_or(b)),
        _ => differences(a, b),
    }
}
