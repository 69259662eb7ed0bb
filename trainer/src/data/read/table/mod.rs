//! Tables as spreadsheets and scripts save them: of edges, of nodes and of graphs, and matrices.

mod doubts;
mod edge_cells;
pub(super) mod edges;
mod first_row;
pub(super) mod graphs;
mod grid;
mod header;
pub(super) mod keyed;
mod layout;
mod matching;
pub(super) mod matrix;
mod nodes;
mod parting;
mod rivals;
mod rows;
pub(super) mod square;
mod survey;
