//! The runtime's promises, on the host.

mod bad_graphs;
mod bad_models;
mod bad_programs;
mod batches;
mod golden;
mod programs;
mod properties;
mod tiny_edges;
mod tiny_model;
