//! Tables as spreadsheets and scripts save them: of edges, of nodes and of graphs, and matrices.

mod doubts;
mod edge_cells;
pub(super) mod edges;
mod ends;
mod first_row;
pub(super) mod graphs;
mod grid;
mod header;
pub(super) mod keyed;
pub(super) mod layout;
pub(super) mod log;
mod matching;
pub(super) mod matrix;
mod node_table;
mod nodes;
mod parting;
mod rivals;
pub(super) mod rows;
pub(super) mod square;
mod survey;
