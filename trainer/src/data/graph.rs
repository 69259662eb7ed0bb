//! One graph, as the user gave it.

use std::collections::BTreeMap;
use std::fmt;

use graphcam_runtime::{Direction, Label, MAX_NODES};

use super::arcs::{Arcs, ArcsRef};
use super::listings::each_arc;
use crate::{Error, Result};

/// The pattern that a data set's own ground truth marks: see [`Graph::mask`].
pub const MOTIF: &str = "motif";

/// What the user calls a node.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum NodeId {
    /// A whole number.
    Number(i64),
    /// Anything else.
    Text(String),
}

impl fmt::Display for NodeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum NodeIds {
    CountedFrom(i64),
    Listed(Vec<NodeId>),
}

/// What a graph is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Element {
    Node,
    Edge,
}

/// What a molecule is besides a graph.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Written {
    pub smiles: String,
    /// Among all rows of its table, the skipped ones too, from 0.
    pub row: usize,
    pub line: Option<usize>,
    pub elements: Vec<&'static str>,
    /// For each SMARTS pattern, the atoms of each match.
    pub matches: Vec<Vec<Vec<u32>>>,
}

/// All that a file says of one graph, as node-link JSON.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kept {
    /// The file's own text.
    Verbatim(String),
    /// From GraphML or tables, under their keys.
    Converted(String),
}

/// A graph with its raw features, its class and its ground truth.
///
/// ```
/// use graphcam::{data::Graph, runtime::Direction};
///
/// let path = Graph::from_edges(3, &[[0, 1], [2, 1], [1, 0]], Direction::Undirected)?;
/// assert_eq!(path.neighbours(1), [0, 2]);
/// assert_eq!(path.edges().count(), 2);
/// # Ok::<(), graphcam::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Graph {
    pub(crate) name: Option<String>,
    pub(crate) ids: NodeIds,
    pub(crate) directed: bool,
    pub(crate) offsets: Vec<u32>,
    pub(crate) neighbours: Vec<u32>,
    /// Only where the graph has edge data or parallel arcs: see [`all_arcs`](Self::all_arcs).
    pub(super) unmerged: Option<Box<Arcs>>,
    /// One for each node, or none. The data set has their names.
    pub(crate) labels: Vec<Label>,
    /// Node after node.
    pub(crate) attributes: Vec<f32>,
    /// An index into the data set's classes.
    pub(crate) class: Option<usize>,
    /// Ground truth by pattern. The data's own `gt` is `motif`.
    pub(crate) masks: BTreeMap<String, Vec<bool>>,
    pub(crate) written: Option<Box<Written>>,
    /// Only if the options ask for it, and the format has keys.
    pub(crate) kept: Option<Box<Kept>>,
}

impl Graph {
    /// A graph without features, whose nodes are numbered from 0. Repeated edges are merged.
    ///
    /// # Errors
    ///
    /// When an edge names a node that does not exist.
    pub fn from_edges(nodes: usize, edges: &[[u32; 2]], direction: Direction) -> Result<Self> {
        let is_two_way = direction == Direction::Undirected;
        check_edges(nodes, edges, is_two_way).map_err(Error::new)?;
        let mut arcs = Arcs::with_capacity(nodes, edges.len());
        each_arc(
            nodes,
            edges,
            |_| is_two_way,
            |[from, to], _| {
                arcs.end_nodes_before(to as usize);
                arcs.senders.push(from);
            },
        );
        arcs.end_nodes_before(nodes);
        Ok(Self::from_merged(arcs, !is_two_way))
    }

    /// As [`from_edges`](Self::from_edges), of `arcs` without data or parallel ones.
    pub(super) fn from_merged(arcs: Arcs, directed: bool) -> Self {
        Self {
            name: None,
            ids: NodeIds::CountedFrom(0),
            directed,
            offsets: arcs.offsets,
            neighbours: arcs.senders,
            unmerged: None,
            labels: Vec::new(),
            attributes: Vec::new(),
            class: None,
            masks: BTreeMap::new(),
            written: None,
            kept: None,
        }
    }

    /// The number of nodes.
    pub fn nodes(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The number of arcs: two for each undirected edge, one for each self-loop.
    pub fn arcs(&self) -> usize {
        self.neighbours.len()
    }

    /// The nodes that send to `node`, ascending.
    pub fn neighbours(&self, node: usize) -> &[u32] {
        &self.neighbours[self.offsets[node] as usize..self.offsets[node + 1] as usize]
    }

    /// Each edge once, as `[from, to]`.
    pub fn edges(&self) -> impl Iterator<Item = [u32; 2]> {
        (0..self.nodes())
            .flat_map(|to| self.neighbours(to).iter().map(move |&from| [from, to as u32]))
            .filter(|[from, to]| self.directed || from <= to)
    }

    /// What the user calls `node`.
    pub fn id(&self, node: usize) -> NodeId {
        match &self.ids {
            NodeIds::CountedFrom(first) => NodeId::Number(first + node as i64),
            NodeIds::Listed(ids) => ids[node].clone(),
        }
    }

    /// The ids that are not numbers.
    pub(super) fn id_words(&self) -> impl Iterator<Item = &str> {
        let ids = match &self.ids {
            NodeIds::CountedFrom(_) => &[][..],
            NodeIds::Listed(ids) => ids,
        };
        ids.iter().filter_map(|id| match id {
            NodeId::Text(word) => Some(word.as_str()),
            _ => None,
        })
    }

    /// The graph's class, as an index into [`Dataset::classes`](super::Dataset::classes).
    pub fn class(&self) -> Option<usize> {
        self.class
    }

    /// The graph's own name, or that of its file in a folder of graphs.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The string that a molecule was read from.
    pub fn smiles(&self) -> Option<&str> {
        self.written.as_ref().map(|written| written.smiles.as_str())
    }

    /// Whether messages travel along an edge in one direction only.
    pub fn is_directed(&self) -> bool {
        self.directed
    }

    /// Which nodes belong to `pattern`. The data's own ground truth is [`MOTIF`].
    pub fn mask(&self, pattern: &str) -> Option<&[bool]> {
        self.masks.get(pattern).map(Vec::as_slice)
    }

    /// The mean number of neighbours of a node, or 0 without nodes.
    pub fn average_degree(&self) -> f64 {
        self.arcs() as f64 / self.nodes().max(1) as f64
    }

    /// The graph as the runtime takes it. Its structure is checked anew on each call.
    pub fn view(&self) -> graphcam_runtime::Graph<'_> {
        self.view_of(self.merged_arcs())
    }

    /// As [`view`](Self::view); or for a model that
    /// [keeps parallel arcs](graphcam_runtime::Model::keeps_parallel_arcs), with those and with all
    /// that the edges carry.
    #[inline]
    pub fn view_for(&self, keeps_parallel_arcs: bool) -> graphcam_runtime::Graph<'_> {
        self.view_of(if keeps_parallel_arcs { self.all_arcs() } else { self.merged_arcs() })
    }

    /// The lists were sound when they were made, so no run checks them again.
    #[inline]
    fn view_of<'g>(&'g self, arcs: ArcsRef<'g>) -> graphcam_runtime::Graph<'g> {
        use graphcam_runtime::Graph as View;

        let parallel = arcs.senders.len() > self.neighbours.len();
        let view = View::known_to_be_sound(arcs.offsets, arcs.senders, parallel);
        debug_assert_eq!(Ok(view), View::with_parallel_arcs(arcs.offsets, arcs.senders));
        view.with_labels(&self.labels)
            .with_attributes(&self.attributes)
            .with_arc_labels(arcs.labels)
            .with_arc_attributes(arcs.attributes)
            .with_arc_weights(arcs.weights)
    }

    /// The arcs with their data, and with parallel ones kept apart.
    pub(crate) fn all_arcs(&self) -> ArcsRef<'_> {
        self.unmerged.as_deref().map_or_else(|| self.merged_arcs(), Arcs::borrowed)
    }

    pub(crate) fn merged_arcs(&self) -> ArcsRef<'_> {
        ArcsRef::plain(&self.offsets, &self.neighbours)
    }

    /// The nodes to `keep`, with their ids and data, and the arcs between them with theirs.
    pub(crate) fn induced(&self, keep: &dyn Fn(usize) -> bool) -> Self {
        let kept: Vec<_> = (0..self.nodes()).filter(|&node| keep(node)).collect();
        let mut numbers = vec![None; self.nodes()];
        kept.iter().zip(0..).for_each(|(&node, number)| numbers[node] = Some(number));
        let Arcs { offsets, senders: neighbours, .. } = self.merged_arcs().induced(&numbers);
        let unmerged = self.unmerged.as_ref().map(|arcs| arcs.borrowed().induced(&numbers));
        let masks = self.masks.iter().map(|(name, mask)| (name.clone(), self.rows(mask, &kept)));
        Self {
            name: self.name.clone(),
            ids: NodeIds::Listed(kept.iter().map(|&node| self.id(node)).collect()),
            directed: self.directed,
            unmerged: unmerged.and_then(|arcs| arcs.unless_plain(neighbours.len())),
            offsets,
            neighbours,
            labels: self.rows(&self.labels, &kept),
            attributes: self.rows(&self.attributes, &kept),
            class: self.class,
            masks: masks.collect(),
            written: None,
            kept: None,
        }
    }

    /// What belongs to `nodes` in `list`, which has as many values for each node.
    fn rows<T: Copy>(&self, list: &[T], nodes: &[usize]) -> Vec<T> {
        let width = list.len() / self.nodes().max(1);
        nodes.iter().flat_map(|node| &list[node * width..][..width]).copied().collect()
    }
}

/// Fails as the runtime would for these edges.
fn check_edges(
    nodes: usize,
    edges: &[[u32; 2]],
    is_two_way: bool,
) -> Result<(), graphcam_runtime::Error> {
    use graphcam_runtime::Error::{NoSuchNode, TooManyArcs, TooManyNodes};
    if nodes > MAX_NODES {
        return Err(TooManyNodes { capacity: MAX_NODES });
    }
    if let Some(&node) = edges.as_flattened().iter().find(|&&node| node as usize >= nodes) {
        return Err(NoSuchNode { node, nodes });
    }
    let reverses = edges.iter().filter(|[from, to]| is_two_way && from != to).count();
    match u32::try_from(edges.len() + reverses) {
        Ok(_) => Ok(()),
        Err(_) => Err(TooManyArcs { capacity: u32::MAX as usize }),
    }
}
