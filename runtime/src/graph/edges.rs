//! From a list of edges to lists of neighbours, in linear time.

use super::Graph;
use crate::error::{At, Fault};
use crate::sort::sort_by_key;
use crate::{Error, MAX_NODES};

/// Which way messages travel along an edge `[from, to]`.
///
/// ```
/// use graphcam_runtime::{Direction, Graph};
///
/// let mut storage = [0; 3];
/// let graph = Graph::from_edges(2, &[[0, 1]], Direction::Directed, &mut storage)?;
/// assert_eq!((graph.neighbours(0), graph.neighbours(1)), (&[][..], &[0][..]));
/// # Ok::<(), graphcam_runtime::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Direction {
    /// Both ways.
    Undirected,
    /// Only from `from` to `to`.
    Directed,
}

impl Direction {
    /// The number of arcs that an edge makes.
    pub(super) fn arcs(self, from: u32, to: u32) -> usize {
        match self {
            Self::Undirected => 1 + usize::from(from != to),
            Self::Directed => 1,
        }
    }
}

impl<'a> Graph<'a> {
    /// Builds a graph in `storage` from edges in any order, merging repeats.
    ///
    /// `storage` needs a word for each node, and one for each arc before merging.
    ///
    /// ```
    /// use graphcam_runtime::{Direction, Graph};
    ///
    /// let mut storage = [0; 3 + 6];
    /// let edges = [[2, 1], [0, 1], [1, 0]];
    /// let graph = Graph::from_edges(3, &edges, Direction::Undirected, &mut storage)?;
    /// assert_eq!(graph.neighbours(1), [0, 2]);
    /// # Ok::<(), graphcam_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// When an edge names a node that does not exist, or `storage` is too short.
    pub fn from_edges(
        nodes: usize,
        edges: &[[u32; 2]],
        direction: Direction,
        storage: &'a mut [u32],
    ) -> Result<Self, Error> {
        let (ends, neighbours) = split_storage(nodes, edges, storage)?;
        let arcs = edges.iter().flat_map(|&[from, to]| {
            [[from, to], [to, from]].into_iter().take(direction.arcs(from, to))
        });
        let capacity = neighbours.len().min(u32::MAX as usize);
        if arcs.clone().count() > capacity {
            return Err(Error::TooManyArcs { capacity });
        }
        group_by_target(arcs, ends, neighbours)?;
        let kept = sort_and_merge(ends, neighbours)?;
        Ok(Self::from_checked(ends, (*neighbours).span(0, kept)?))
    }
}

/// The nodes' part of `storage` and the rest, if `edges` name no other nodes.
pub(super) fn split_storage<'a>(
    nodes: usize,
    edges: &[[u32; 2]],
    storage: &'a mut [u32],
) -> Result<(&'a mut [u32], &'a mut [u32]), Error> {
    let capacity = storage.len().min(MAX_NODES);
    let split = storage.split_at_mut_checked(nodes).filter(|_| nodes <= capacity);
    let parts = split.ok_or(Error::TooManyNodes { capacity })?;
    if let Some(&node) = edges.as_flattened().iter().find(|&&node| node as usize >= nodes) {
        return Err(Error::NoSuchNode { node, nodes });
    }
    Ok(parts)
}

/// A counting sort of `[value, node]` by node. `ends` holds the counts, then the starts, which the arcs push to the ends.
pub(crate) fn group_by_target(
    arcs: impl Iterator<Item = [u32; 2]> + Clone,
    ends: &mut [u32],
    neighbours: &mut [u32],
) -> Result<(), Fault> {
    ends.fill(0);
    for [_, to] in arcs.clone() {
        ends.put(to as usize, ends.at(to as usize)? + 1)?;
    }
    let mut start = 0;
    for count in ends.iter_mut() {
        start += core::mem::replace(count, start);
    }
    for [from, to] in arcs {
        let place = ends.at(to as usize)?;
        neighbours.put(place as usize, from)?;
        ends.put(to as usize, place + 1)?;
    }
    Ok(())
}

/// Returns the number of arcs that remain.
fn sort_and_merge(ends: &mut [u32], neighbours: &mut [u32]) -> Result<usize, Fault> {
    let (mut start, mut kept) = (0, 0);
    for end in ends {
        let arcs = start..*end as usize;
        start = arcs.end;
        sort_by_key(neighbours.span_mut(arcs.start, arcs.len())?, core::convert::identity);
        let mut last = None;
        for arc in arcs {
            let neighbour = neighbours.at(arc)?;
            if last.replace(neighbour) != Some(neighbour) {
                neighbours.put(kept, neighbour)?;
                kept += 1;
            }
        }
        *end = kept as u32;
    }
    Ok(kept)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn merges_repeats_and_keeps_a_self_loop_once() {
        let edges = [[2, 0], [1, 1], [0, 2], [1, 1], [0, 1]];
        let mut storage = [9; 12];
        let graph = Graph::from_edges(4, &edges, Direction::Undirected, &mut storage);
        assert_eq!(graph, Graph::new(&[0, 2, 4, 5, 5], &[1, 2, 0, 1, 0]));
        let graph = Graph::from_edges(4, &edges, Direction::Directed, &mut storage);
        assert_eq!(graph, Graph::new(&[0, 1, 3, 4, 4], &[2, 0, 1, 0]));
    }

    #[test]
    fn refuses_what_does_not_fit() {
        let build = |nodes, storage: &mut [u32]| {
            Graph::from_edges(nodes, &[[0, 1]], Direction::Undirected, storage).err()
        };
        assert_eq!(build(2, &mut [0; 1]), Some(Error::TooManyNodes { capacity: 1 }));
        assert_eq!(build(2, &mut [0; 3]), Some(Error::TooManyArcs { capacity: 1 }));
        assert_eq!(build(1, &mut [0; 9]), Some(Error::NoSuchNode { node: 1, nodes: 1 }));
    }
}
