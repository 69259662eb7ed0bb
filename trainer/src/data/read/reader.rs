//! What every format reads into.

use std::collections::BTreeMap;

use super::edge_data::EdgeFindings;
use super::examples::Examples;
use super::limits;
use super::notes::{Notes, Owner};
use super::text::Text;
use crate::Result;
use crate::data::{Annotated, Dataset, Headings, ReadOptions};

/// What has been read so far.
pub(super) struct Reader<'o> {
    pub options: &'o ReadOptions,
    pub name: String,
    pub graphs: Vec<Annotated>,
    /// They take the place of all else.
    pub molecules: Option<Dataset>,
    pub notes: Notes,
    /// The names of the columns are those of the first graph that has any.
    pub headings: Headings,
    /// The columns of a sensor log that hold its numbers, unless the user names others.
    pub readings: Vec<String>,
    /// Its file, which stands for the data, and not that of its edges.
    pub log_origin: Option<String>,
    pub edge_findings: EdgeFindings,
    /// [`ReadOptions::edge_keys`], which each edge is held against.
    pub edge_keys: Vec<&'o str>,
    pub examples: Examples<'o>,
    pub bytes_left: u64,
    /// Until a table of edges or a matrix takes it.
    pub node_table: Option<Text>,
    pub graph_table: Option<Text>,
    /// What that table may call the graphs: under each key, the graphs that have it and its values.
    pub aliases: BTreeMap<String, Vec<(usize, String)>>,
    /// The graphs that were matrices of 0 and 1.
    pub binary_matrices: usize,
}

impl<'o> Reader<'o> {
    pub fn new(name: &str, options: &'o ReadOptions) -> Self {
        Self {
            options,
            name: name.into(),
            graphs: Vec::new(),
            molecules: None,
            notes: Notes::default(),
            headings: Headings::default(),
            readings: Vec::new(),
            log_origin: None,
            edge_findings: EdgeFindings::default(),
            edge_keys: options.edge_keys(),
            examples: Examples::new(options),
            bytes_left: limits::BYTES,
            node_table: None,
            graph_table: None,
            aliases: BTreeMap::new(),
            binary_matrices: 0,
        }
    }

    /// `key` tells the graphs apart. Unless it is among their data too, only `--graph-id` can ask
    /// for it.
    pub fn found_graph_id(&mut self, key: &str) {
        if self.options.graph_id.is_some() || self.notes.keys(Owner::Graph).any(|had| had.0 == key)
        {
            self.notes.key(Owner::Graph, key, true);
        }
    }

    pub fn add(&mut self, graph: Annotated) -> Result<()> {
        self.examples.end_graph(graph.graph.nodes());
        self.graphs.push(graph);
        limits::check(self.graphs.len(), limits::GRAPHS, "graphs")
    }
}
