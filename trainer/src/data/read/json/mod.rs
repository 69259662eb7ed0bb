//! Node-link JSON as networkx and d3 write it: one graph, a list of graphs, or a graph a line.

mod editing;
mod graphs;
mod ids;
mod outline;
mod values;

pub(super) use graphs::read;
pub(crate) use outline::Outline;
