//! [`ReadOptions`] as flags, which the command line and the explorer take.

use std::path::PathBuf;

use clap::builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser};
use graphcam_chem::Columns;

use super::options::{Format, Level, ReadOptions};

#[derive(clap::Args)]
#[command(next_help_heading = "Reading data")]
pub(crate) struct ReadArgs {
    /// The key or column of a node's category, which may be that of its id [default: the model's, or label]
    #[arg(long, value_name = "KEY")]
    node_label: Option<String>,
    /// The keys or columns of a node's numbers [default: the model's, those of a sensor log, or x]
    #[arg(long, value_name = "KEY,…", value_delimiter = ',')]
    node_attributes: Vec<String>,
    /// The key or column of a node's ground truth, 0 or 1 [default: gt]
    #[arg(long, value_name = "KEY")]
    node_gt: Option<String>,
    /// Keys or columns of further 0/1 masks, each a pattern of that name
    #[arg(long, value_name = "KEY,…", value_delimiter = ',')]
    node_mask: Vec<String>,
    /// The key or column of a graph's class [default: label]
    #[arg(long, value_name = "KEY")]
    graph_label: Option<String>,
    /// The keys or columns of what a model predicts [default: a graph's class, or else y]
    #[arg(long, value_name = "KEY,…", value_delimiter = ',')]
    target: Vec<String>,
    /// Whether a model predicts something of each graph or of each node [default: graph]
    #[arg(long, value_name = "LEVEL", value_parser = levels())]
    level: Option<Level>,
    /// The key or column of an edge's category [default: the model's, or label]
    #[arg(long, value_name = "KEY")]
    edge_label: Option<String>,
    /// The keys or columns of an edge's numbers [default: the model's, or x]
    #[arg(long, value_name = "KEY,…", value_delimiter = ',')]
    edge_attributes: Vec<String>,
    /// The key or column of an edge's weight [default: the model's, or weight]
    #[arg(long, value_name = "KEY", hide_short_help = true)]
    edge_weight: Option<String>,
    /// The key or column of a node's id [default: id]
    #[arg(long, value_name = "KEY", hide_short_help = true)]
    node_id: Option<String>,
    /// The column that parts a table into graphs, or the key of a graph's id [default: graph]
    #[arg(long, value_name = "KEY", hide_short_help = true)]
    graph_id: Option<String>,
    /// Leave out the nodes' categories
    #[arg(long, conflicts_with = "node_label", hide_short_help = true)]
    no_node_labels: bool,
    /// Leave out the nodes' numbers
    #[arg(long, conflicts_with = "node_attributes", hide_short_help = true)]
    no_node_attributes: bool,
    /// Leave out the edges' categories, numbers and weights
    #[arg(long, conflicts_with_all = ["edge_label", "edge_attributes", "edge_weight"])]
    #[arg(hide_short_help = true)]
    no_edge_data: bool,
    /// Send messages only from an edge's source to its target, whatever the file says
    #[arg(long, hide_short_help = true)]
    directed: bool,
    /// Send messages both ways along each edge, whatever the file says
    #[arg(long, conflicts_with = "directed", hide_short_help = true)]
    undirected: bool,
    /// The format of a file [default: found from its contents]
    #[arg(long, value_name = "FORMAT", value_parser = formats(), hide_short_help = true)]
    data_format: Option<Format>,
    /// A table with a row for each node of an edge table, or a sensor log
    #[arg(long, value_name = "FILE", hide_short_help = true)]
    node_table: Option<PathBuf>,
    /// A table with the name and the class of each graph
    #[arg(long, value_name = "FILE", hide_short_help = true)]
    graph_table: Option<PathBuf>,
    /// The columns of an edge's ends, by name or counted from 1 [default: source,target]
    #[arg(long, value_name = "FROM,TO", value_parser = pair, hide_short_help = true)]
    edge_columns: Option<[String; 2]>,
    /// Whether the first row of an edge table or a matrix is a header
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new())]
    #[arg(hide_short_help = true, hide_possible_values = true)]
    edge_header: Option<bool>,
    /// Read 1,5 in a table as one and a half
    #[arg(long, hide_short_help = true)]
    decimal_comma: bool,
    /// Leave out each graph of a sensor log that lacks a row or a value
    #[arg(long, hide_short_help = true)]
    skip_incomplete: bool,
    /// The column that holds molecules [default: smiles]
    #[arg(long, value_name = "COLUMN", help_heading = MOLECULES)]
    smiles: Option<String>,
    /// Whose atom and bond features to give [default: the model's, or else ogb]
    #[arg(long, value_parser = featurizers(), help_heading = MOLECULES)]
    pub featurizer: Option<Columns>,
    /// Keep the chirality column, which depends on how a molecule is spelled [default: as the model
    /// does; `train` leaves it out]
    #[arg(long, help_heading = MOLECULES, hide_short_help = true)]
    pub chirality: bool,
    /// Set the chirality column to 0
    #[arg(long, conflicts_with = "chirality", help_heading = MOLECULES, hide_short_help = true)]
    pub no_chirality: bool,
    /// Mark the atoms that match a SMARTS pattern as ground truth; may be repeated
    #[arg(long, value_name = "NAME=PATTERN", help_heading = MOLECULES)]
    smarts: Vec<String>,
}

const MOLECULES: &str = "Molecules";

fn featurizers() -> impl TypedValueParser<Value = Columns> {
    PossibleValuesParser::new(["ogb", "pyg"]).try_map(|name| name.parse::<Columns>())
}

fn formats() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(["json", "graphml", "gin", "edges", "matrix", "smiles"])
        .try_map(|name| serde_json::from_value::<Format>(name.into()))
}

fn levels() -> impl TypedValueParser<Value = Level> {
    PossibleValuesParser::new(["graph", "node"])
        .try_map(|name| serde_json::from_value::<Level>(name.into()))
}

fn pair(text: &str) -> Result<[String; 2], &'static str> {
    match text.split(',').map(str::trim).collect::<Vec<_>>()[..] {
        [from, to] if from != to => Ok([from.into(), to.into()]),
        _ => Err("name two columns, such as source,target"),
    }
}

impl ReadArgs {
    pub fn options(&self) -> ReadOptions {
        ReadOptions {
            node_label: self.node_label.clone(),
            node_attributes: self.node_attributes.clone(),
            node_gt: self.node_gt.clone(),
            node_mask: self.node_mask.clone(),
            graph_label: self.graph_label.clone(),
            node_id: self.node_id.clone(),
            no_node_labels: self.no_node_labels,
            no_node_attributes: self.no_node_attributes,
            directed: (self.directed || self.undirected).then_some(self.directed),
            data_format: self.data_format,
            node_table: self.node_table.clone(),
            graph_table: self.graph_table.clone(),
            edge_columns: self.edge_columns.clone(),
            edge_header: self.edge_header,
            decimal_comma: self.decimal_comma,
            edge_label: self.edge_label.clone(),
            edge_attributes: self.edge_attributes.clone(),
            edge_weight: self.edge_weight.clone(),
            no_edge_data: self.no_edge_data,
            level: self.level.unwrap_or_default(),
            target: self.target.clone(),
            split_key: None,
            graph_id: self.graph_id.clone(),
            smiles: self.smiles.clone(),
            featurizer: self.featurizer,
            chirality: self.chirality,
            smarts: self.smarts.clone(),
            skip_incomplete: self.skip_incomplete,
            expected: Default::default(),
            needs_featurizer: false,
            one_way_arcs: false,
            keeps_documents: false,
            is_excerpt: false,
        }
    }

    /// The options under which a molecule has the columns that its featurizer's own library gives.
    pub fn options_with_all_columns(&self) -> ReadOptions {
        ReadOptions { chirality: !self.no_chirality, ..self.options() }
    }
}
