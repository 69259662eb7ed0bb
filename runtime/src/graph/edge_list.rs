//! From a list of edges with their data to a graph that keeps every one of them.

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::edges::{Direction, group_by_target, split_storage};
use super::view::Graph;
use crate::error::{At, Fault};
use crate::kernels::copy;
use crate::sort::sort_by_key;
use crate::{Error, Label};

/// Edges in any order, with what they carry. Unlike [`Graph::from_edges`], it keeps an edge that
/// is given twice, as PyTorch Geometric does.
///
/// ```
/// use graphcam_runtime::{Direction, EdgeList, Label};
///
/// // O = C − C: each bond once, and its type beside it.
/// let bonds = ["single", "double"].map(Label::named);
/// let edges = EdgeList::new(&[[1, 2], [0, 1]], Direction::Undirected).with_labels(&bonds);
/// let mut storage = vec![0; edges.storage_words(3)];
/// let graph = edges.build(3, &mut storage)?;
/// assert_eq!(graph.neighbours(1), [0, 2]);
/// assert_eq!(graph.arc_labels(), ["double", "double", "single", "single"].map(Label::named));
/// # Ok::<(), graphcam_runtime::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct EdgeList<'e> {
    ends: &'e [[u32; 2]],
    direction: Direction,
    labels: &'e [Label],
    attributes: &'e [f32],
    weights: &'e [f32],
}

impl<'e> EdgeList<'e> {
    /// Edges `[from, to]` that carry nothing yet. List an undirected edge once.
    pub fn new(ends: &'e [[u32; 2]], direction: Direction) -> Self {
        Self { ends, direction, labels: &[], attributes: &[], weights: &[] }
    }

    /// Adds a label for each edge.
    pub fn with_labels(self, labels: &'e [Label]) -> Self {
        Self { labels, ..self }
    }

    /// Adds raw attributes, edge after edge.
    pub fn with_attributes(self, attributes: &'e [f32]) -> Self {
        Self { attributes, ..self }
    }

    /// Adds a weight for each edge.
    pub fn with_weights(self, weights: &'e [f32]) -> Self {
        Self { weights, ..self }
    }

    /// Enough storage for [`build`](Self::build): a word for each node; and for each arc, one and
    /// one more for each value that it carries.
    pub fn storage_words(&self, nodes: usize) -> usize {
        let words =
            self.ends.len() + self.labels.len() + self.attributes.len() + self.weights.len();
        let arcs_per_edge = match self.direction {
            Direction::Undirected => 2,
            Direction::Directed => 1,
        };
        nodes.saturating_add(words.saturating_mul(arcs_per_edge))
    }

    /// Builds the graph in `storage`. The lists are free again afterwards.
    ///
    /// # Errors
    ///
    /// When an edge names a node that does not exist, a list has not the same number of values for
    /// each edge, or `storage` is too short.
    pub fn build<'a>(&self, nodes: usize, storage: &'a mut [u32]) -> Result<Graph<'a>, Error> {
        let edges = self.ends.len();
        let per_edge = |values: usize| values.checked_div(edges).unwrap_or(0);
        let (labels, weights) = (self.labels.len(), self.weights.len());
        let (attributes, per_arc) = (self.attributes.len(), per_edge(self.attributes.len()));
        if labels != 0 && labels != edges {
            return Err(Error::WrongEdgeLabelCount { expected: edges, found: labels });
        } else if weights != 0 && weights != edges {
            return Err(Error::WrongEdgeWeightCount { expected: edges, found: weights });
        } else if attributes != per_arc * edges {
            return Err(Error::WrongEdgeAttributeCount { per_edge: per_arc, found: attributes });
        }
        let (ends, mut rest) = split_storage(nodes, self.ends, storage)?;
        let words = 1 + per_edge(labels) + per_arc + per_edge(weights);
        let capacity = (rest.len() / words.max(1)).min(i32::MAX as usize);
        // Until the data is in place, an arc is twice its edge's index, plus 1 if it runs backwards.
        let arcs = (0_u32..).zip(self.ends).flat_map(|(edge, &[from, to])| {
            let arcs = [[edge.wrapping_mul(2), to], [edge.wrapping_mul(2) | 1, from]];
            arcs.into_iter().take(self.direction.arcs(from, to))
        });
        let count = arcs.clone().count();
        if count > capacity {
            return Err(Error::TooManyArcs { capacity });
        }
        let order = rest.split_off_mut(..count).ok_or(Fault::Shape)?;
        group_by_target(arcs, ends, order)?;
        let sender = |arc: u32| self.ends.as_flattened().get(arc as usize).copied().unwrap_or(0);
        let (mut start, mut parallel) = (0, false);
        for &end in &*ends {
            let list = order.get_mut(start..end as usize).ok_or(Fault::Shape)?;
            sort_by_key(list, sender);
            parallel |= list.iter().zip(list.iter().skip(1)).any(|(&a, &b)| sender(a) == sender(b));
            start = end as usize;
        }
        let labels = by_arc(self.labels, per_edge(labels), order, &mut rest)?;
        let attributes = by_arc(self.attributes, per_arc, order, &mut rest)?;
        let weights = by_arc(self.weights, per_edge(weights), order, &mut rest)?;
        order.iter_mut().for_each(|arc| *arc = sender(*arc));
        let mut graph = Graph::from_checked(ends, order);
        graph.arc_data = super::ArcData { labels, attributes, weights, parallel: parallel.into() };
        Ok(graph)
    }
}

/// Copies each arc's `width` values from its edge into `storage`.
fn by_arc<'a, T: Pod>(
    values: &[T],
    width: usize,
    order: &[u32],
    storage: &mut &'a mut [u32],
) -> Result<&'a [T], Fault> {
    let (values, words): (&[u32], _) = (cast_slice(values), order.len() * width);
    let words = storage.split_off_mut(..words).ok_or(Fault::Shape)?;
    for (arc, &half) in order.iter().enumerate() {
        let row = values.span(half as usize / 2 * width, width)?;
        copy(words.span_mut(arc * width, width)?, row);
    }
    Ok(cast_slice_mut(words))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_parallel_edges_each_with_its_data_and_a_self_loop_once() {
        let edges = EdgeList::new(&[[2, 0], [1, 1], [0, 2], [0, 1]], Direction::Undirected)
            .with_weights(&[1.0, 2.0, 3.0, 4.0])
            .with_attributes(&[10.0, 11.0, 20.0, 21.0, 30.0, 31.0, 40.0, 41.0]);
        let mut storage = [9; 3 + 7 * 4];
        let graph = edges.build(3, &mut storage).unwrap();
        assert_eq!(
            [0, 1, 2].map(|node| graph.neighbours(node)),
            [&[1, 2, 2][..], &[0, 1], &[0, 0]]
        );
        assert_eq!(graph.arc_weights(), [4.0, 1.0, 3.0, 4.0, 2.0, 1.0, 3.0]);
        assert_eq!(graph.arc_attributes()[..4], [40.0, 41.0, 10.0, 11.0]);
        assert!(graph.has_parallel_arcs());
        assert_eq!(edges.build(3, &mut storage[1..]), Err(Error::TooManyArcs { capacity: 6 }));
    }

    #[test]
    fn refuses_a_list_that_is_not_one_for_each_edge() {
        let edges = EdgeList::new(&[[0, 1], [1, 0]], Direction::Directed);
        let error = |edges: EdgeList<'_>| edges.build(2, &mut [0; 32]).err();
        let (expected, found) = (2, 1);
        assert_eq!(
            error(edges.with_labels(&[7.into()])),
            Some(Error::WrongEdgeLabelCount { expected, found })
        );
        assert_eq!(
            error(edges.with_weights(&[1.0])),
            Some(Error::WrongEdgeWeightCount { expected, found })
        );
        assert_eq!(
            error(edges.with_attributes(&[1.0; 3])),
            Some(Error::WrongEdgeAttributeCount { per_edge: 1, found: 3 })
        );
    }
}
