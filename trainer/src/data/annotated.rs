//! A graph in memory, with the user's own names for its labels and its class.

use std::collections::BTreeSet;

use graphcam_runtime::Direction;

use super::edge_list::EdgeList;
use super::graph::Graph;
use super::names::coded;
use crate::Result;

/// A graph with its features, class and ground truth, on its way into a
/// [`Dataset`](super::Dataset).
///
/// ```
/// use graphcam::data::{Annotated, Dataset, Graph, MOTIF};
/// use graphcam::runtime::Direction;
///
/// let water = Annotated::new(Graph::from_edges(3, &[[0, 1], [0, 2]], Direction::Undirected)?)
///     .with_labels(["O", "H", "H"])
///     .with_attributes([16.0, 1.0, 1.0])
///     .with_mask(MOTIF, [true, false, false])
///     .with_class("polar");
/// let data = Dataset::from_graphs("solvents", [water])?;
/// assert_eq!(data.classes(), ["polar"]);
/// # Ok::<(), graphcam::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Annotated {
    pub(super) graph: Graph,
    pub(super) label_names: BTreeSet<String>,
    pub(super) class: Option<String>,
    /// Only where it may say more than `graph` does. If `graph` has unmerged arcs, they are its.
    pub(super) edges: Option<Box<EdgeList>>,
}

impl Annotated {
    /// Takes the nodes and edges of `graph`, and leaves what else it has.
    pub fn new(graph: Graph) -> Self {
        let (labels, attributes, masks, written) = Default::default();
        let graph =
            Graph { labels, attributes, masks, written, class: None, unmerged: None, ..graph };
        Self { graph, label_names: BTreeSet::new(), class: None, edges: None }
    }

    /// A graph whose nodes are numbered from 0, and whose edges take their data in this order.
    ///
    /// An edge that is listed again is a parallel one. But in an undirected graph, `[u, v]` and
    /// `[v, u]` are the two directions of one edge, each with its own data.
    ///
    /// ```
    /// use graphcam::data::{Annotated, Dataset};
    /// use graphcam::runtime::Direction;
    ///
    /// let cyanide = Annotated::from_edges(3, &[[0, 1], [1, 2]], Direction::Undirected)?
    ///     .with_labels(["H", "C", "N"])
    ///     .with_edge_labels(["single", "triple"])
    ///     .with_edge_attributes([1.06, 1.16]);
    /// Dataset::from_graphs("poisons", [cyanide])?;
    /// # Ok::<(), graphcam::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// When an edge names a node that does not exist.
    pub fn from_edges(nodes: usize, edges: &[[u32; 2]], direction: Direction) -> Result<Self> {
        let graph = Self::new(Graph::from_edges(nodes, edges, direction)?);
        Ok(Self { edges: Some(Box::new(EdgeList::new(edges.into()))), ..graph })
    }

    /// Gives each node a category.
    #[must_use]
    pub fn with_labels(mut self, labels: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        (self.graph.labels, self.label_names) = coded(labels);
        self
    }

    /// Gives each node the same count of numbers, node after node.
    #[must_use]
    pub fn with_attributes(mut self, attributes: impl Into<Vec<f32>>) -> Self {
        self.graph.attributes = attributes.into();
        self
    }

    /// Gives each edge a category: in the order given to [`from_edges`](Self::from_edges), or else
    /// in that of [`Graph::edges`].
    #[must_use]
    pub fn with_edge_labels(mut self, labels: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let edges = self.edge_list();
        (edges.labels, edges.label_names) = coded(labels);
        self
    }

    /// Gives each edge the same count of numbers, edge after edge as for
    /// [labels](Self::with_edge_labels).
    #[must_use]
    pub fn with_edge_attributes(mut self, attributes: impl Into<Vec<f32>>) -> Self {
        self.edge_list().attributes = attributes.into();
        self
    }

    /// Gives each edge a weight, in the same order as for [labels](Self::with_edge_labels).
    #[must_use]
    pub fn with_edge_weights(mut self, weights: impl Into<Vec<f32>>) -> Self {
        self.edge_list().weights = weights.into();
        self
    }

    /// The list, if there is one, for a change that the arcs must then follow.
    pub(super) fn edges_to_change(&mut self) -> Option<&mut EdgeList> {
        let edges = self.edges.as_deref_mut()?;
        self.graph.unmerged = None;
        Some(edges)
    }

    fn edge_list(&mut self) -> &mut EdgeList {
        self.edges.get_or_insert_with(|| Box::new(EdgeList::new(self.graph.edges().collect())))
    }

    /// Marks the nodes that belong to `pattern`.
    #[must_use]
    pub fn with_mask(mut self, pattern: &str, mask: impl Into<Vec<bool>>) -> Self {
        self.graph.masks.insert(pattern.into(), mask.into());
        self
    }

    /// Gives the graph a class.
    #[must_use]
    pub fn with_class(mut self, class: impl Into<String>) -> Self {
        self.class = Some(class.into());
        self
    }

    /// Gives the graph a name, for messages and pictures.
    #[must_use]
    pub fn with_name(mut self, name: impl Into<String>) -> Self {
        self.graph.name = Some(name.into());
        self
    }
}
