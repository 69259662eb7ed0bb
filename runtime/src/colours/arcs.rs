//! The round that tells arcs apart: by what they carry, by being self-loops, and where a model
//! reduces to senders, by their direction too.
//!
//! After it, whatever is computed for an arc depends only on its data and its ends' colours. So a
//! node's arcs, in the order of their keys, give the same sums as those of any node of its colour.

use super::arc_data::ArcData;
use super::keys::{arc_key, mix};
use super::palette::{Palette, Partition};
use crate::Graph;
use crate::error::{At, Fault};
use crate::kernels::Machine;
use crate::sort::sort_by_table;

/// Each node's arcs in one direction.
#[derive(Default)]
pub(crate) struct ArcLists<'w> {
    /// By node: where its list ends.
    ends: &'w [u32],
    /// Arcs, sorted by key within a node's list.
    pub(super) order: &'w mut [u32],
    /// By arc: the node at its other end.
    far: &'w [u32],
}

impl<'w> ArcLists<'w> {
    /// `order` holds a word for each arc.
    pub fn incoming(graph: &Graph<'w>, order: &'w mut [u32]) -> Self {
        order.iter_mut().zip(0..).for_each(|(slot, arc)| *slot = arc);
        Self { ends: graph.ends(), order, far: graph.sources() }
    }

    /// `ends` holds a word for each node, and the others one for each arc.
    pub fn outgoing(
        graph: &Graph<'_>,
        [ends, order, far]: [&'w mut [u32]; 3],
    ) -> Result<Self, Fault> {
        let mut start = 0;
        for (node, &end) in (0..).zip(graph.ends()) {
            far.get_mut(start..end as usize).ok_or(Fault::Shape)?.fill(node);
            start = end as usize;
        }
        let arcs = (0..).zip(graph.sources()).map(|(arc, &sender)| [arc, sender]);
        crate::graph::group_by_target(arcs, ends, order)?;
        Ok(Self { ends, order, far })
    }

    #[inline(always)]
    pub fn of(&self, node: usize) -> Result<&[u32], Fault> {
        let start = self.ends.get(node.wrapping_sub(1)).copied().unwrap_or(0);
        self.order.get(start as usize..self.ends.at(node)? as usize).ok_or(Fault::Shape)
    }

    /// A node's arcs, and by arc the node at its other end.
    #[cfg(feature = "batch")]
    #[inline(always)]
    pub(super) fn list_mut(&mut self, node: usize) -> Result<(&mut [u32], &[u32]), Fault> {
        let start = self.ends.get(node.wrapping_sub(1)).copied().unwrap_or(0);
        let list = self.order.get_mut(start as usize..self.ends.at(node)? as usize);
        Ok((list.ok_or(Fault::Shape)?, self.far))
    }

    /// The node at the other end of `arc`.
    #[inline(always)]
    pub fn far(&self, arc: u32) -> Result<usize, Fault> {
        Ok(self.far.at(arc as usize)? as usize)
    }
}

/// One round. `lists` are the incoming, then the outgoing if they count. It leaves each node's
/// senders in `senders`, as the plain round does.
#[cfg_attr(native_simd, inline(always))]
#[cfg_attr(not(native_simd), inline(never))]
pub(super) fn refine(
    machine: Machine,
    graph: &Graph<'_>,
    lists: &mut [ArcLists<'_>],
    [before, now]: [&mut Partition<'_>; 2],
    palette: &mut Palette<'_>,
    senders: &mut [u32],
) -> Result<(), Fault> {
    let colours = &*before.colour;
    let key_of = |node: usize| before.key.at(colours.at(node)? as usize);
    let data = ArcData::of(graph);
    for (node, key) in now.key.iter_mut().enumerate() {
        *key = key_of(node)?;
    }
    // Until the lists are sorted, `senders` holds each arc's key.
    for ArcLists { ends, order, far } in &mut *lists {
        let mut start = 0;
        for (node, (&end, key)) in ends.iter().zip(&mut *now.key).enumerate() {
            let list = order.get_mut(start..end as usize).ok_or(Fault::Shape)?;
            let mut sum = 0_u32;
            for &arc in &*list {
                let other = far.at(arc as usize)? as usize;
                let parts = data.key_parts(machine, arc, other == node);
                let key = arc_key(key_of(other)?, parts);
                senders.put(arc as usize, key)?;
                sum = sum.wrapping_add(key);
            }
            sort_by_table(list, senders);
            (*key, start) = (mix(*key, sum), end as usize);
        }
    }
    let incoming = lists.first().ok_or(Fault::Shape)?;
    for (sender, &arc) in senders.iter_mut().zip(&*incoming.order) {
        *sender = colours.at(incoming.far(arc)?)?;
    }
    palette.paint(
        now,
        #[cfg_attr(native_simd, inline(always))]
        |a, b| {
            let mut alike = colours.at(a)? == colours.at(b)?;
            for lists in &*lists {
                let (of_a, of_b) = (lists.of(a)?, lists.of(b)?);
                alike &= of_a.len() == of_b.len();
                for (&x, &y) in of_a.iter().zip(of_b) {
                    let (from_a, from_b) = (lists.far(x)?, lists.far(y)?);
                    alike &= colours.at(from_a)? == colours.at(from_b)?
                        && (from_a == a) == (from_b == b)
                        && data.same(machine, x, y);
                }
            }
            Ok(alike)
        },
    )
}
