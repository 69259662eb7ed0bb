//! Tables as spreadsheets and scripts save them: of edges, of nodes and of graphs.

pub(super) mod edges;
pub(super) mod graphs;
mod header;
mod layout;
mod rows;
