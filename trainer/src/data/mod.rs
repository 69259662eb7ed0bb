//! Graphs and data sets: reading, generating and splitting them.

mod annotated;
mod dataset;
pub(crate) mod fetch;
mod generate;
mod graph;
mod options;
mod read;
pub(crate) mod seeded;
pub mod split;
mod summary;
pub(crate) mod write;

pub use annotated::Annotated;
pub use dataset::Dataset;
pub use generate::BuiltIn;
pub use graph::{Graph, MOTIF, NodeId};
pub use options::{Format, ReadOptions};
pub(crate) use read::limits;
pub use read::{load, parse};
pub(crate) use summary::Summary;
