//! The runtime's promises, on the host.

mod bad_graphs;
mod bad_models;
mod golden;
mod programs;
mod properties;
mod tiny_model;
