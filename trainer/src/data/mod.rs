//! Graphs and data sets: reading, generating and splitting them.

mod annotated;
mod arcs;
mod arrange;
mod arrays;
mod assemble;
mod column;
mod cut;
mod dataset;
mod edge_list;
pub(crate) mod examples;
#[cfg(not(target_family = "wasm"))]
pub(crate) mod fetch;
mod flags;
mod generate;
mod graph;
mod headings;
mod listings;
mod molecules;
mod names;
mod options;
mod precision;
mod reach;
mod read;
mod rewire;
pub(crate) mod seeded;
mod skeleton;
pub mod split;
mod summary;
mod surroundings;
pub(crate) mod targets;
#[cfg(test)]
mod tests;
pub(crate) mod value;
pub(crate) mod write;

pub use annotated::Annotated;
pub(crate) use arcs::ArcsRef;
#[doc(hidden)]
pub use arrays::Arrays;
pub(crate) use cut::{Cut, Cutter};
pub use dataset::Dataset;
pub(crate) use flags::ReadArgs;
pub use generate::BuiltIn;
pub(crate) use graph::{Element, Kept};
pub use graph::{Graph, MOTIF, NodeId};
pub(crate) use headings::{Expected, Headings, list_of};
#[doc(hidden)]
pub use headings::{LogKeys, NamedKeys};
pub(crate) use molecules::Recipe;
pub use options::{Format, Level, ReadOptions};
pub(crate) use reach::Reach;
pub(crate) use read::{Opened, Outline, Row, Rows, limits, open, parse_together};
pub use read::{load, parse};
pub(crate) use rewire::Rewirer;
pub(crate) use skeleton::Skeleton;
pub(crate) use summary::Summary;
pub(crate) use surroundings::Surroundings;
