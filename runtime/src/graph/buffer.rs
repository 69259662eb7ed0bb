//! A graph of fixed capacity that is built a node and an edge at a time.

use heapless::{Vec, VecView};

use super::Graph;
use crate::{Error, Label, MAX_NODES};

/// A graph with room for `NODES` nodes and `ARCS` arcs, and `ATTRIBUTES` numbers on each node.
///
/// An undirected edge takes two arcs, and repeats are merged. A failed call changes nothing.
/// Adding an edge takes time in proportion to the graph's size, so build large graphs with
/// [`Graph::from_edges`].
///
/// ```
/// use graphcam_runtime::{Error, GraphBuf};
///
/// let mut graph = GraphBuf::<2, 2, 3>::new();
/// let a = graph.add_node_with(0, [0.5, 1.0, -2.0])?;
/// let b = graph.add_node_with(0, [0.0, 0.3, 4.0])?;
/// graph.add_edge(a, b)?;
/// graph.add_edge(b, a)?;
/// assert_eq!(graph.view().arcs(), 2);
/// assert_eq!(graph.add_node(), Err(Error::TooManyNodes { capacity: 2 }));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct GraphBuf<const NODES: usize, const ARCS: usize, const ATTRIBUTES: usize = 0> {
    ends: Vec<u32, NODES>,
    neighbours: Vec<u32, ARCS>,
    /// Kept only while every node has one, so that a model notices a node without.
    labels: Vec<Label, NODES>,
    attributes: Vec<[f32; ATTRIBUTES], NODES>,
}

impl<const NODES: usize, const ARCS: usize, const ATTRIBUTES: usize>
    GraphBuf<NODES, ARCS, ATTRIBUTES>
{
    /// A graph with no nodes.
    pub const fn new() -> Self {
        const { assert!(NODES <= MAX_NODES) };
        Self {
            ends: Vec::new(),
            neighbours: Vec::new(),
            labels: Vec::new(),
            attributes: Vec::new(),
        }
    }

    /// Adds a node with neither label nor attributes, and returns its index.
    ///
    /// # Errors
    ///
    /// When the graph already has `NODES` nodes.
    pub fn add_node(&mut self) -> Result<u32, Error> {
        let node = self.ends.len() as u32;
        let end = self.neighbours.len() as u32;
        self.ends.push(end).map_err(|_| Error::TooManyNodes { capacity: NODES })?;
        Ok(node)
    }

    /// Adds a node with a label, and returns its index.
    ///
    /// # Errors
    ///
    /// When the graph already has `NODES` nodes.
    pub fn add_labelled_node(&mut self, label: impl Into<Label>) -> Result<u32, Error> {
        let node = self.add_node()?;
        // There is room: `labels` is never longer than `ends`.
        let _ = self.labels.push(label.into());
        Ok(node)
    }

    /// Adds a node with a label and raw attributes, and returns its index. Any label will do for
    /// a model that reads none.
    ///
    /// # Errors
    ///
    /// When the graph already has `NODES` nodes.
    pub fn add_node_with(
        &mut self,
        label: impl Into<Label>,
        attributes: [f32; ATTRIBUTES],
    ) -> Result<u32, Error> {
        let node = self.add_labelled_node(label)?;
        let _ = self.attributes.push(attributes);
        Ok(node)
    }

    /// Joins two nodes in both directions.
    ///
    /// # Errors
    ///
    /// When a node does not exist, or the arcs do not fit.
    pub fn add_edge(&mut self, a: u32, b: u32) -> Result<(), Error> {
        let arcs = [[a, b], [b, a]];
        let arcs = if a == b { arcs.split_at(1).0 } else { &arcs };
        insert(&mut self.ends, &mut self.neighbours, arcs)
    }

    /// Lets `from` send to `to`, but not the other way.
    ///
    /// ```
    /// let mut graph = graphcam_runtime::GraphBuf::<2, 1>::new();
    /// let (sensor, hub) = (graph.add_labelled_node("sensor")?, graph.add_labelled_node("hub")?);
    /// graph.add_arc(sensor, hub)?;
    /// assert_eq!(graph.view().neighbours(1), [sensor]);
    /// graph.clear();
    /// assert_eq!(graph.view().nodes(), 0);
    /// # Ok::<(), graphcam_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// When a node does not exist, or the arc does not fit.
    pub fn add_arc(&mut self, from: u32, to: u32) -> Result<(), Error> {
        insert(&mut self.ends, &mut self.neighbours, &[[from, to]])
    }

    /// Removes all nodes and edges.
    pub fn clear(&mut self) {
        self.ends.clear();
        self.neighbours.clear();
        self.labels.clear();
        self.attributes.clear();
    }

    /// The graph as a model takes it.
    pub fn view(&self) -> Graph<'_> {
        Graph::from_checked(&self.ends, &self.neighbours)
            .with_labels(&self.labels)
            .with_attributes(self.attributes.as_flattened())
    }
}

/// Inserts all of `arcs` or none. It is not generic, so it exists once in flash.
fn insert(ends: &mut [u32], neighbours: &mut VecView<u32>, arcs: &[[u32; 2]]) -> Result<(), Error> {
    let (nodes, capacity) = (ends.len(), neighbours.capacity());
    if let Some(&node) = arcs.as_flattened().iter().find(|&&node| node as usize >= nodes) {
        return Err(Error::NoSuchNode { node, nodes });
    }
    let new = arcs.iter().filter(|&&arc| place(ends, neighbours, arc).is_some()).count();
    if neighbours.len() + new > capacity {
        return Err(Error::TooManyArcs { capacity });
    }
    for &[from, to] in arcs {
        let Some(place) = place(ends, neighbours, [from, to]) else { continue };
        let mut carried = from;
        for later in neighbours.iter_mut().skip(place) {
            carried = core::mem::replace(later, carried);
        }
        neighbours.push(carried).map_err(|_| Error::TooManyArcs { capacity })?;
        ends.iter_mut().skip(to as usize).for_each(|end| *end += 1);
    }
    Ok(())
}

/// Where the arc belongs, or `None` if it is there already.
fn place(ends: &[u32], neighbours: &[u32], [from, to]: [u32; 2]) -> Option<usize> {
    let arcs = Graph::from_checked(ends, neighbours).arcs_into(to as usize).ok()?;
    Some(arcs.start + neighbours.get(arcs)?.binary_search(&from).err()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn three_nodes<const ARCS: usize>() -> GraphBuf<3, ARCS> {
        let mut graph = GraphBuf::new();
        for node in 0..3 {
            assert_eq!(graph.add_node(), Ok(node));
        }
        graph
    }

    #[test]
    fn the_order_of_edges_does_not_matter() {
        let mut edges = [(2, 1), (0, 1), (1, 1), (1, 2), (1, 1)];
        for _ in 0..edges.len() {
            let mut graph = three_nodes::<5>();
            edges.rotate_left(1);
            edges.iter().for_each(|&(a, b)| graph.add_edge(a, b).unwrap());
            assert_eq!(Ok(graph.view()), Graph::new(&[0, 1, 4, 5], &[1, 0, 1, 2, 1]));
        }
    }

    #[test]
    fn a_failed_call_changes_nothing() {
        let mut graph = three_nodes::<3>();
        graph.add_edge(0, 1).unwrap();
        let before = graph.clone();
        assert_eq!(graph.add_edge(1, 2), Err(Error::TooManyArcs { capacity: 3 }));
        assert_eq!(graph.add_edge(1, 3), Err(Error::NoSuchNode { node: 3, nodes: 3 }));
        assert_eq!(graph.view(), before.view());
        assert_eq!(graph.add_arc(1, 2), Ok(()));
    }
}
