//! Graphs and data sets: reading, generating and splitting them.

mod annotated;
mod arcs;
mod assemble;
mod dataset;
mod edge_list;
pub(crate) mod fetch;
mod generate;
mod graph;
mod names;
mod options;
mod read;
pub(crate) mod seeded;
pub mod split;
mod summary;
#[cfg(test)]
mod tests;
pub(crate) mod write;

pub use annotated::Annotated;
pub(crate) use arcs::ArcsRef;
pub use dataset::Dataset;
pub use generate::BuiltIn;
pub use graph::{Graph, MOTIF, NodeId};
pub use options::{Format, ReadOptions};
pub(crate) use read::limits;
pub use read::{load, parse};
pub(crate) use summary::Summary;
