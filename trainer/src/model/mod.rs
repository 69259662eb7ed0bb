//! A model file on the host, and running it over a data set.

mod file;
mod probe;
mod runner;
mod wording;

pub use file::ModelFile;
pub(crate) use probe::{feature_rows, features_of, probe};
pub use runner::Runner;
