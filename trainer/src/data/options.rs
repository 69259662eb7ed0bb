//! How files are read.

use std::path::PathBuf;

use graphcam_chem::Columns;

use super::headings::Expected;

/// How files are read. Each field is also an option of the command line, spelled with hyphens.
///
/// A key is a JSON key, a GraphML `attr.name` or a table's column. In a TU folder it names a file:
/// the node key `gt` stands for `NAME_node_gt.txt`.
///
/// ```
/// use graphcam::data::{self, ReadOptions};
///
/// let mut options = ReadOptions::default();
/// options.node_label = Some("element".into());
/// let json = r#"{"nodes": [{"id": 1, "element": "C"}], "edges": []}"#;
/// let methane = data::parse("methane.json", json.as_bytes(), &options)?;
/// assert_eq!(methane.label_name("C".into()), Some("C"));
/// # Ok::<(), graphcam::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The key of a node's category, instead of `label`.
    pub node_label: Option<String>,
    /// The keys of a node's numbers, which are joined in this order, instead of `x`.
    pub node_attributes: Vec<String>,
    /// The key of a node's ground truth, instead of `gt`.
    pub node_gt: Option<String>,
    /// Keys of further 0/1 masks. Each becomes a pattern of that name.
    pub node_mask: Vec<String>,
    /// The key of a graph's class, instead of `label`.
    pub graph_label: Option<String>,
    /// The key of a node's id, instead of `id`.
    pub node_id: Option<String>,
    /// Leaves out the nodes' categories.
    pub no_node_labels: bool,
    /// Leaves out the nodes' numbers.
    pub no_node_attributes: bool,
    /// Whether edges are directed, whatever the file says.
    pub directed: Option<bool>,
    /// The format of a file, instead of the one that its contents suggest.
    pub data_format: Option<Format>,
    /// A table with a row for each node of an edge table.
    pub node_table: Option<PathBuf>,
    /// A table with a row for each graph, which holds its name and its class.
    pub graph_table: Option<PathBuf>,
    /// The columns of an edge's two ends, by name or counted from 1.
    pub edge_columns: Option<[String; 2]>,
    /// Whether the first row of an edge table or a matrix is a header.
    pub edge_header: Option<bool>,
    /// Reads `1,5` in a table as one and a half, as is done anyway between semicolons.
    pub decimal_comma: bool,
    // The id of a stored study is a hash of these options, which a field below must leave as it
    // was unless it is set.
    /// The key of an edge's category, instead of `label`.
    #[serde(skip_serializing_if = "is_default")]
    pub edge_label: Option<String>,
    /// The keys of an edge's numbers, which are joined in this order, instead of `x`.
    #[serde(skip_serializing_if = "is_default")]
    pub edge_attributes: Vec<String>,
    /// The key of an edge's weight, instead of `weight`.
    #[serde(skip_serializing_if = "is_default")]
    pub edge_weight: Option<String>,
    /// Leaves out the edges' categories, numbers and weights.
    #[serde(skip_serializing_if = "is_default")]
    pub no_edge_data: bool,
    /// Whether a model predicts something of each graph or of each node.
    #[serde(skip_serializing_if = "is_default")]
    pub level: Level,
    /// The keys of what it predicts, instead of a graph's class or else `y`. Each may hold a list.
    #[serde(skip_serializing_if = "is_default")]
    pub target: Vec<String>,
    /// The key by which graphs, or at [`Level::Node`] nodes, are split for training. The command
    /// line takes it from `--split`.
    #[serde(skip_serializing_if = "is_default")]
    pub split_key: Option<String>,
    /// The column that parts a table's rows into graphs, or the key of a graph's id. A table of
    /// graphs is matched by it. In a table of nodes it may be several columns, with commas.
    #[serde(skip_serializing_if = "is_default")]
    pub graph_id: Option<String>,
    /// The column of a table that holds molecules, instead of `smiles`.
    #[serde(skip_serializing_if = "is_default")]
    pub smiles: Option<String>,
    /// Whose features a molecule gets, instead of OGB's. The command line takes it from a model.
    #[serde(skip_serializing_if = "is_default")]
    pub featurizer: Option<Columns>,
    /// Keeps the chirality column, which depends on how a molecule is spelled. Otherwise it is 0.
    #[serde(skip_serializing_if = "is_default")]
    pub chirality: bool,
    /// Each `NAME=PATTERN` marks the atoms that match the SMARTS as a pattern of that name.
    #[serde(skip_serializing_if = "is_default")]
    pub smarts: Vec<String>,
    /// Leaves out each graph of a sensor log that lacks a row or a value, and does not fail.
    #[serde(skip_serializing_if = "is_default")]
    pub skip_incomplete: bool,
    /// What a model reads. The command line takes it from that model.
    #[serde(skip)]
    pub(crate) expected: Expected,
    /// The molecules are for a model that may have been trained with either featurizer.
    #[serde(skip)]
    pub(crate) needs_featurizer: bool,
    /// Unless `directed` says otherwise, TU data's one-way arcs stay so, as in PyG. The command line
    /// takes it from an imported model.
    #[serde(skip)]
    pub(crate) one_way_arcs: bool,
    /// Each graph [keeps](super::graph::Kept) all that its file says of it.
    #[serde(skip)]
    pub(crate) keeps_documents: bool,
    /// The text is one graph of data that has been read whole, so it may lack a key that is named.
    #[serde(skip)]
    pub(crate) is_excerpt: bool,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// What a model makes a prediction for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Level {
    /// Each graph.
    #[default]
    Graph,
    /// Each node.
    Node,
}

impl Level {
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Graph => "graph",
            Self::Node => "node",
        }
    }
}

/// A format of graph files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// Node-link JSON, or JSON Lines.
    Json,
    /// GraphML.
    GraphMl,
    /// The text format of the GIN and DGCNN benchmarks.
    Gin,
    /// An edge list, or a CSV or TSV table of edges.
    Edges,
    /// An adjacency matrix, with or without names.
    Matrix,
    /// Molecules: a table with a column of SMILES, or a string and a name on each line.
    Smiles,
}
