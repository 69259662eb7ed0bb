//! A list of graphs with the names that they share.

use std::collections::BTreeMap;
use std::ops::Range;

use graphcam_chem::Featurizer;
use graphcam_runtime::Label;

use super::column::{Column, Columns};
use super::graph::Graph;
use super::headings::Headings;
use super::options::Level;
use crate::wording::{find, prefixed, quoted};
use crate::{Error, Result};

/// Graphs from one source: see [`load`](super::load), [`from_json`](Self::from_json) and
/// [`from_graphs`](Self::from_graphs).
///
/// ```
/// let data = graphcam::data::load("../tests/samples/acids.jsonl", &Default::default())?;
/// assert_eq!((data.name(), data.graphs().len()), ("acids", 2));
/// assert_eq!(data.label_name("C".into()), Some("C"));
/// assert_eq!(data.subset(&[1]).classes(), ["acid", "base"]);
/// data.notes().iter().for_each(|note| eprintln!("{note}"));
/// # Ok::<(), graphcam::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Dataset {
    pub(crate) name: String,
    /// The source as the user wrote it, for messages.
    pub(crate) origin: String,
    pub(crate) graphs: Vec<Graph>,
    pub(crate) classes: Vec<String>,
    /// The names of all node labels, sorted as classes are.
    pub(crate) labels: Vec<String>,
    /// Attributes on each node.
    pub(crate) attributes: usize,
    /// The names of all edge labels, sorted as classes are.
    pub(crate) edge_labels: Vec<String>,
    /// Attributes on each edge.
    pub(crate) edge_attributes: usize,
    pub(crate) edge_weights: bool,
    /// Why edge data under a usual key was left out, with file and line. A command that needs
    /// edge data fails with it.
    pub(crate) edge_problem: Option<String>,
    /// Whether the examples are the graphs, or all nodes of all graphs in order.
    pub(crate) level: Level,
    pub(crate) columns: Columns,
    pub(crate) headings: Headings,
    /// Only molecules have it.
    pub(crate) chemistry: Option<Chemistry>,
    /// What the reader merged, dropped or left unused: a line each.
    pub(crate) notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Chemistry {
    pub featurizer: Featurizer,
    /// The rows that were no molecules.
    pub skipped: usize,
}

impl Dataset {
    /// Without a name or a graph, to be filled in.
    pub(crate) fn empty() -> Self {
        Self {
            name: String::new(),
            origin: String::new(),
            graphs: Vec::new(),
            classes: Vec::new(),
            labels: Vec::new(),
            attributes: 0,
            edge_labels: Vec::new(),
            edge_attributes: 0,
            edge_weights: false,
            edge_problem: None,
            level: Level::Graph,
            columns: Columns::default(),
            headings: Headings::default(),
            chemistry: None,
            notes: Vec::new(),
        }
    }

    /// The name of the file, folder or built-in set, without the folders above it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The graphs, in the order of the source.
    pub fn graphs(&self) -> &[Graph] {
        &self.graphs
    }

    /// The user's class labels, sorted: numerically where all are numbers.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The user's name for a node label.
    pub fn label_name(&self, label: Label) -> Option<&str> {
        self.labels.iter().map(String::as_str).find(|name| Label::named(name) == label)
    }

    /// How the graphs were made, if they are molecules.
    pub fn featurizer(&self) -> Option<Featurizer> {
        self.chemistry.map(|chemistry| chemistry.featurizer)
    }

    /// What the reader merged, dropped or left unused: a sentence each.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The graphs at `indices`, in that order. Classes and labels stay those of the whole.
    ///
    /// # Panics
    ///
    /// When an index is past the last graph.
    #[must_use]
    pub fn subset(&self, indices: &[usize]) -> Self {
        let ranges = self.examples_by_graph();
        let examples: Vec<_> = indices.iter().flat_map(|&index| ranges[index].clone()).collect();
        Self {
            name: self.name.clone(),
            origin: self.origin.clone(),
            graphs: indices.iter().map(|&index| self.graphs[index].clone()).collect(),
            classes: self.classes.clone(),
            labels: self.labels.clone(),
            attributes: self.attributes,
            edge_labels: self.edge_labels.clone(),
            edge_attributes: self.edge_attributes,
            edge_weights: self.edge_weights,
            edge_problem: self.edge_problem.clone(),
            level: self.level,
            columns: self.columns.subset(&examples),
            headings: self.headings.clone(),
            chemistry: self.chemistry,
            notes: Vec::new(),
        }
    }

    /// The [`subset`](Self::subset) at `indices`, and then `more` graphs, which take the class and
    /// the targets of the graph `like`.
    pub(crate) fn with_more(&self, indices: &[usize], like: usize, more: Vec<Graph>) -> Self {
        let mut data = self.subset(&[indices, &vec![like; more.len()]].concat());
        for (place, graph) in data.graphs[indices.len()..].iter_mut().zip(more) {
            *place = Graph { class: place.class, ..graph };
        }
        data
    }

    /// The source as the user wrote it, for a message.
    pub(crate) fn origin(&self) -> &str {
        &self.origin
    }

    /// Where graph `index` is, for a message.
    pub(crate) fn place(&self, index: usize) -> String {
        prefixed(&self.with_line(&self.origin, index), &self.title(index))
    }

    /// What each of its graphs is.
    pub(crate) fn noun(&self) -> &'static str {
        if self.chemistry.is_some() { "molecule" } else { "graph" }
    }

    /// `graph 3`, or `graph 3 (benzene)`.
    pub(crate) fn title(&self, index: usize) -> String {
        let name = self.graphs.get(index).and_then(Graph::name);
        let name = name.map(|name| format!(" ({name})")).unwrap_or_default();
        format!("graph {}{name}", self.number(index))
    }

    /// What the user calls graph `index`. A row that was skipped keeps its number to itself.
    pub(crate) fn number(&self, index: usize) -> usize {
        self.graphs.get(index).and_then(|graph| Some(graph.written.as_ref()?.row)).unwrap_or(index)
    }

    /// The index of the graph with a [`number`](Self::number).
    pub(crate) fn index(&self, number: usize) -> Result<usize> {
        let count = self.graphs.len() + self.chemistry.map_or(0, |chemistry| chemistry.skipped);
        let found = (0..self.graphs.len()).find(|&index| self.number(index) == number);
        let message = || match number < count {
            true => {
                format!("graph {number} is a row that was skipped; correct it, or choose another")
            }
            false => format!("there is no graph {number} among its {count}, counted from 0"),
        };
        found.ok_or_else(|| Error::new(message()).at(&self.origin))
    }

    /// The place of the node with this `id` in graph `index`.
    #[doc(hidden)]
    pub fn node_named(&self, index: usize, id: &str) -> Result<usize> {
        let graph = &self.graphs[index];
        let ids = Vec::from_iter((0..graph.nodes()).map(|node| graph.id(node).to_string()));
        find("node", id, ids.iter().map(String::as_str))
            .map_err(|error| error.at(self.place(index)))
    }

    /// Gives the nodes of all graphs, in order, the ground truth of a `pattern`.
    #[doc(hidden)]
    pub fn mark(&mut self, pattern: &str, mask: &[bool]) -> Result<()> {
        let ranges = self.examples_at(Level::Node);
        let (nodes, marks) = (ranges.last().map_or(0, |range| range.end), mask.len());
        if marks != nodes {
            let message =
                format!("the ground truth has {marks} marks for {nodes} nodes; give one each");
            return Err(Error::new(message));
        }
        for (graph, range) in self.graphs.iter_mut().zip(ranges) {
            graph.masks.insert(pattern.into(), mask[range].to_vec());
        }
        Ok(())
    }

    /// For a picture: no model reads the new names.
    pub(crate) fn with_labels_renamed(mut self, names: &BTreeMap<String, String>) -> Self {
        let code = |(old, new): (&String, &String)| (Label::named(old), Label::named(new));
        let codes = Vec::from_iter(names.iter().map(code));
        for label in self.graphs.iter_mut().flat_map(|graph| &mut graph.labels) {
            *label = codes.iter().find(|(old, _)| old == label).map_or(*label, |&(_, new)| new);
        }
        self.labels.extend(names.values().cloned());
        self
    }

    fn with_line(&self, file: &str, index: usize) -> String {
        let line = self.graphs.get(index).and_then(|graph| graph.written.as_ref()?.line);
        line.map_or(file.into(), |line| format!("{file}:{line}"))
    }

    /// The examples of each graph: itself, or its nodes.
    pub(crate) fn examples_by_graph(&self) -> Vec<Range<usize>> {
        self.examples_at(self.level)
    }

    pub(super) fn examples_at(&self, level: Level) -> Vec<Range<usize>> {
        let counts = self.graphs.iter().map(|graph| match level {
            Level::Graph => 1,
            Level::Node => graph.nodes(),
        });
        counts.scan(0, |end, count| Some(std::mem::replace(end, *end + count)..*end)).collect()
    }

    /// An error in what `column` holds for `example`.
    pub(super) fn fault(&self, column: &Column, example: usize, message: &str) -> Error {
        let ranges = self.examples_by_graph();
        let index = ranges.partition_point(|range| range.end <= example);
        let graph = &self.graphs[index];
        let node = match self.level {
            Level::Graph => String::new(),
            Level::Node => {
                format!(", node {}", quoted(&graph.id(example - ranges[index].start).to_string()))
            }
        };
        Error::new(format!("{}{node}, {}: {message}", self.title(index), quoted(&column.name)))
            .at(self.with_line(column.file.as_ref().unwrap_or(&self.origin), index))
    }

    /// A hash of structure, node features and classes, which tells this data from other data.
    /// Model files store it, so it must never change: edge data and targets are no part of it.
    pub(crate) fn fingerprint(&self) -> u64 {
        static HASH: crc::Crc<u64> = crc::Crc::<u64>::new(&crc::CRC_64_XZ);
        let mut digest = HASH.digest();
        for graph in &self.graphs {
            let class = graph.class.map_or(u32::MAX, |class| class as u32);
            digest.update(bytemuck::cast_slice(&[graph.nodes() as u32, class]));
            digest.update(bytemuck::cast_slice(&graph.offsets));
            digest.update(bytemuck::cast_slice(&graph.neighbours));
            digest.update(bytemuck::cast_slice(&graph.labels));
            digest.update(bytemuck::cast_slice(&graph.attributes));
        }
        digest.finalize()
    }
}
