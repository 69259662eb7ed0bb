//! What a model says of its inputs, in sections that release 1 skips.

use serde::{Deserialize, Serialize};

/// Each list is its items, one after another, and may be empty.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct SchemaRecord<'a> {
    /// A name for each attribute of a node.
    pub node_columns: &'a [u8],
    pub edge_columns: &'a [u8],
    /// The ids of the nodes that all graphs of training had.
    pub skeleton_nodes: &'a [u8],
    /// The `[from, to]` of each arc between those.
    pub skeleton_arcs: &'a [u8],
    /// A node's label is its id.
    pub labels_are_ids: bool,
}

/// In the byte that starts the section of ranges: no node of training had one value in all columns.
pub const NEVER_FLAT: u8 = 1;
