//! Node-link JSON as networkx and d3 write it: one graph, a list of graphs, or a graph a line.

mod graphs;
mod ids;
mod values;

pub(super) use graphs::read;
