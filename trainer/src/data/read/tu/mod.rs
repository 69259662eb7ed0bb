//! TUDataset's format: `NAME_A.txt` lists arcs between nodes that count from 1 across all graphs,
//! and each other file has a line for each node, arc or graph.

mod edges;
mod empty;
mod membership;
mod parts;
mod set;
mod targets;

pub(super) use parts::prefix_of;
pub(super) use set::read;
