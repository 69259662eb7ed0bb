//! Tables as spreadsheets and scripts save them: of edges, of nodes and of graphs.

mod edge_cells;
pub(super) mod edges;
pub(super) mod graphs;
mod header;
mod layout;
mod rows;
