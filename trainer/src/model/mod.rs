//! A model file on the host, and running it over a data set.

mod batches;
mod file;
mod inputs;
mod outliers;
mod probe;
mod runner;
mod wording;

pub use file::ModelFile;
#[doc(hidden)]
pub use outliers::{OutOfRange, out_of_range};
pub(crate) use probe::{feature_rows, features_of, probe};
pub use runner::Runner;
