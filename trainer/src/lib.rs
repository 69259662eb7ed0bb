//! The host side of graphcam: read graphs, train or import a model, explain its predictions,
//! measure which pattern it learned, and verify it on a device.
//!
//! Every prediction and explanation comes from [`runtime`], the code that also runs on the device.
//!
//! ```
//! use graphcam::{ModelFile, data};
//!
//! let model = ModelFile::open("../models/ba2grid-gin3.gcam")?;
//! let data = data::load("ba2grid", &data::ReadOptions::default())?;
//! let mut runner = model.runner();
//! let result = runner.explain(&data, 0)?;
//! assert_eq!(result.cam(result.class()).len(), data.graphs()[0].nodes());
//! # Ok::<(), graphcam::Error>(())
//! ```
//!
//! The default feature `torch` adds gradient training. All else builds without libtorch.

#![deny(unsafe_code)]

pub mod analysis;
mod architectures;
#[doc(hidden)]
pub mod cli;
mod compile;
pub mod data;
pub mod device;
mod error;
mod export;
mod files;
pub mod import;
mod model;
#[doc(hidden)]
pub mod program;
pub mod quantize;
pub mod report;
pub mod study;
pub mod train;
mod wording;

pub use error::{Error, Result};
#[doc(hidden)]
pub use export::{Field, MatrixNorm, Provenance, TestSplit};
#[doc(hidden)]
pub use files::write_atomically;
pub use graphcam_chem as chem;
pub use graphcam_runtime as runtime;
pub use model::{ModelFile, Runner};
#[doc(hidden)]
pub use model::{OutOfRange, out_of_range};
