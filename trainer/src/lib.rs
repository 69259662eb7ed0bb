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
// For the explorer, the modules that need a system are left out, and with them the only users of much else.
#![cfg_attr(target_family = "wasm", allow(dead_code, unused_imports))]

pub mod analysis;
#[cfg(not(target_family = "wasm"))]
mod architectures;
#[cfg(not(target_family = "wasm"))]
#[doc(hidden)]
pub mod cli;
mod compile;
pub mod data;
#[cfg(not(target_family = "wasm"))]
pub mod device;
mod error;
#[doc(hidden)]
pub mod explorer;
mod export;
mod files;
#[cfg(not(target_family = "wasm"))]
pub mod import;
mod model;
#[doc(hidden)]
pub mod program;
#[cfg(not(target_family = "wasm"))]
pub mod quantize;
pub mod report;
#[cfg(not(target_family = "wasm"))]
pub mod study;
#[cfg(not(target_family = "wasm"))]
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
