//! A graph that lives elsewhere.

use crate::error::{At, Fault};
use crate::{Error, Label, MAX_NODES};

/// A checked view of a graph that lives elsewhere.
///
/// The in-neighbours of node `v` are `neighbours[offsets[v]..offsets[v + 1]]`, in ascending order.
/// An undirected edge is two arcs, and a self-loop one. [`GraphBuf`](crate::GraphBuf) and
/// [`Graph::from_edges`] build these lists from edges in any order.
///
/// ```
/// use graphcam_runtime::{Graph, Label};
///
/// // The path 0 - 1 - 2.
/// let labels = ["C", "C", "O"].map(Label::named);
/// let graph = Graph::new(&[0, 1, 3, 4], &[1, 0, 2, 1])?.with_labels(&labels);
/// assert_eq!((graph.nodes(), graph.arcs()), (3, 4));
/// assert_eq!(graph.neighbours(1), [0, 2]);
/// # Ok::<(), graphcam_runtime::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Graph<'a> {
    /// Where each node's list ends; it starts where the one before ends.
    ends: &'a [u32],
    neighbours: &'a [u32],
    labels: &'a [Label],
    attributes: &'a [f32],
    #[cfg(feature = "edges")]
    pub(super) arc_data: super::ArcData<'a>,
}

/// Whether the lists are sound and hold no sender twice, found without a branch for each arc: all
/// neighbours together may fail to rise only where a list starts.
#[inline(always)]
fn strictly_sorted(offsets: &[u32], neighbours: &[u32]) -> bool {
    let (nodes, later) =
        (offsets.len().saturating_sub(1) as u32, neighbours.get(1..).unwrap_or(&[]));
    let mut sound = offsets.last().is_some_and(|&end| end as usize == neighbours.len())
        & neighbours.iter().fold(true, |sound, &neighbour| sound & (neighbour < nodes));
    let mut falls = neighbours
        .iter()
        .zip(later)
        .fold(0_u32, |falls, (a, b)| falls.wrapping_add(u32::from(b <= a)));
    for (&start, &end) in offsets.iter().zip(offsets.get(1..).unwrap_or(&[])) {
        sound &= start <= end;
        let last = (start as usize).wrapping_sub(1);
        if let (Some(before), Some(first)) = (neighbours.get(last), later.get(last)) {
            falls = falls.wrapping_sub(u32::from((start < end) & (first <= before)));
        }
    }
    sound && falls == 0
}

impl<'a> Graph<'a> {
    /// Checks a graph in compressed sparse row form.
    ///
    /// # Errors
    ///
    /// When the offsets do not rise from 0 to `neighbours.len()`, or a list is not strictly
    /// ascending, or names a node that does not exist.
    pub fn new(offsets: &'a [u32], neighbours: &'a [u32]) -> Result<Self, Error> {
        Self::checked::<1>(offsets, neighbours)
    }

    /// Each neighbour must be at least `RISE` above the one before.
    fn checked<const RISE: u32>(offsets: &'a [u32], neighbours: &'a [u32]) -> Result<Self, Error> {
        let [0, ends @ ..] = offsets else { return Err(Error::BadOffsets) };
        let nodes = ends.len();
        if nodes > MAX_NODES {
            return Err(Error::TooManyNodes { capacity: MAX_NODES });
        }
        if cfg!(simd) && strictly_sorted(offsets, neighbours) {
            return Ok(Self::from_checked(ends, neighbours));
        }
        let mut start = 0;
        for (node, &end) in (0..).zip(ends) {
            let list = neighbours.get(start..end as usize).ok_or(Error::BadOffsets)?;
            let mut least = 0;
            for &neighbour in list {
                if neighbour as usize >= nodes {
                    return Err(Error::NoSuchNode { node: neighbour, nodes });
                }
                if neighbour < least {
                    return Err(Error::UnsortedNeighbours { node });
                }
                least = neighbour + RISE;
            }
            start = end as usize;
        }
        if start != neighbours.len() {
            return Err(Error::BadOffsets);
        }
        Ok(Self::from_checked(ends, neighbours))
    }

    pub(super) fn from_checked(ends: &'a [u32], neighbours: &'a [u32]) -> Self {
        Self {
            ends,
            neighbours,
            labels: &[],
            attributes: &[],
            #[cfg(feature = "edges")]
            arc_data: super::ArcData::default(),
        }
    }

    /// Adds a label for each node. A model that reads no labels ignores them.
    #[must_use]
    pub fn with_labels(self, labels: &'a [Label]) -> Self {
        Self { labels, ..self }
    }

    /// Adds raw attributes, node after node. A model that reads no attributes ignores them.
    #[must_use]
    pub fn with_attributes(self, attributes: &'a [f32]) -> Self {
        Self { attributes, ..self }
    }

    /// The number of nodes.
    pub fn nodes(&self) -> usize {
        self.ends.len()
    }

    /// The number of arcs: two for each undirected edge, one for each self-loop.
    pub fn arcs(&self) -> usize {
        self.neighbours.len()
    }

    /// The nodes that send to `node`, ascending. Empty if there is no such node.
    pub fn neighbours(&self, node: usize) -> &'a [u32] {
        self.arcs_into(node).ok().and_then(|arcs| self.neighbours.get(arcs)).unwrap_or_default()
    }

    /// Each node's label; empty if there are none.
    pub fn labels(&self) -> &'a [Label] {
        self.labels
    }

    /// The attributes, node after node; empty if there are none.
    pub fn attributes(&self) -> &'a [f32] {
        self.attributes
    }

    #[inline(always)]
    pub(crate) fn arcs_into(&self, node: usize) -> Result<core::ops::Range<usize>, Fault> {
        let start = self.ends.get(node.wrapping_sub(1)).copied().unwrap_or(0);
        Ok(start as usize..self.ends.at(node)? as usize)
    }

    pub(crate) fn ends(&self) -> &'a [u32] {
        self.ends
    }

    pub(crate) fn sources(&self) -> &'a [u32] {
        self.neighbours
    }

    /// The arcs into `node` as a GCN counts them, which is with one self-loop at most; and whether
    /// there is one.
    #[cfg_attr(x86_simd, inline(always))]
    #[cfg_attr(not(x86_simd), inline(never))]
    pub(crate) fn gcn_arcs(&self, node: usize) -> (usize, bool) {
        let senders = self.neighbours(node);
        let Some(first) = senders.iter().position(|&sender| sender as usize == node) else {
            return (senders.len(), false);
        };
        let repeats = senders.iter().skip(first + 1).take_while(|&&sender| sender as usize == node);
        (senders.len() - repeats.count(), true)
    }
}

/// What arcs carry is listed in their own order: node 0's neighbours, then node 1's, and so on. A
/// model ignores what it does not read. [`EdgeList`](crate::EdgeList) puts edges in that order.
#[cfg(feature = "edges")]
impl<'a> Graph<'a> {
    /// As [`new`](Self::new), but a list may name a neighbour more than once. Only a model that
    /// [keeps parallel arcs](crate::Model::keeps_parallel_arcs) takes a graph that does.
    ///
    /// # Errors
    ///
    /// As [`new`](Self::new).
    pub fn with_parallel_arcs(offsets: &'a [u32], neighbours: &'a [u32]) -> Result<Self, Error> {
        match Self::new(offsets, neighbours) {
            Err(Error::UnsortedNeighbours { .. }) => {
                let mut graph = Self::checked::<0>(offsets, neighbours)?;
                graph.arc_data.parallel = 1;
                Ok(graph)
            }
            simple => simple,
        }
    }

    /// For lists that were checked before; `parallel` if one names a neighbour twice. Should they not
    /// be sound, a run gives an error or a wrong result.
    #[doc(hidden)]
    #[inline]
    pub fn known_to_be_sound(offsets: &'a [u32], neighbours: &'a [u32], parallel: bool) -> Self {
        let mut graph = Self::from_checked(offsets.get(1..).unwrap_or_default(), neighbours);
        graph.arc_data.parallel = parallel.into();
        graph
    }

    /// Adds a label for each arc.
    #[must_use]
    pub fn with_arc_labels(mut self, labels: &'a [Label]) -> Self {
        self.arc_data.labels = labels;
        self
    }

    /// Adds raw attributes, arc after arc.
    #[must_use]
    pub fn with_arc_attributes(mut self, attributes: &'a [f32]) -> Self {
        self.arc_data.attributes = attributes;
        self
    }

    /// Adds a weight for each arc.
    #[must_use]
    pub fn with_arc_weights(mut self, weights: &'a [f32]) -> Self {
        self.arc_data.weights = weights;
        self
    }

    /// Each arc's label; empty if there are none.
    pub fn arc_labels(&self) -> &'a [Label] {
        self.arc_data.labels
    }

    /// The attributes, arc after arc; empty if there are none.
    pub fn arc_attributes(&self) -> &'a [f32] {
        self.arc_data.attributes
    }

    /// Each arc's weight; empty if there are none.
    pub fn arc_weights(&self) -> &'a [f32] {
        self.arc_data.weights
    }

    pub(crate) fn has_parallel_arcs(&self) -> bool {
        self.arc_data.parallel != 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_check_passes_exactly_the_sound_lists() {
        for case in 0..4_u32.pow(3) * 5_u32.pow(3) {
            let neighbours = [1, 4, 16].map(|unit| case / unit % 4);
            let offsets = [0, case / 64 % 5, case / 320 % 5, case / 1600];
            let rises = |ends: &[u32]| {
                let list = neighbours.get(ends[0] as usize..ends[1] as usize);
                list.is_some_and(|list| list.is_sorted_by(|a, b| a < b))
            };
            let sound =
                offsets[3] == 3 && offsets.windows(2).all(rises) && !neighbours.contains(&3);
            assert_eq!(strictly_sorted(&offsets, &neighbours), sound, "{offsets:?} {neighbours:?}");
        }
    }

    #[test]
    fn each_fault_has_its_error() {
        for offsets in [&[][..], &[1, 2], &[0, 1], &[0, 3], &[0, 2, 1, 2]] {
            let neighbours = if offsets.len() > 2 { [0, 1] } else { [0, 0] };
            assert_eq!(Graph::new(offsets, &neighbours), Err(Error::BadOffsets), "{offsets:?}");
        }
        assert_eq!(Graph::new(&[0, 1, 1], &[2]), Err(Error::NoSuchNode { node: 2, nodes: 2 }));
        assert_eq!(Graph::new(&[0, 0, 2], &[1, 0]), Err(Error::UnsortedNeighbours { node: 1 }));
        assert_eq!(Graph::new(&[0, 2, 2], &[1, 1]), Err(Error::UnsortedNeighbours { node: 0 }));
    }
}
