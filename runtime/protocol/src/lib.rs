//! The side of `graphcam verify` that runs on a device: no `std` and no heap.
//!
//! Give a [`Server`] the model, some memory and a serial port, and `graphcam verify --port` can
//! hold the device's results against the host's, bit for bit.
//!
//! ```
//! use embedded_io::{Read, Write};
//! use graphcam_protocol::Server;
//! use graphcam_runtime::{Model, include_model};
//!
//! fn answer_verify<Uart: Read + Write>(uart: &mut Uart) -> Result<(), Uart::Error> {
//!     let model = Model::from_bytes(include_model!("../../testdata/tiny.gcam"));
//!     let mut memory = [0; 1024];
//!     Server::new(model, &mut memory).serve(uart)
//! }
//! ```
//!
//! This crate turns on none of the runtime's cargo features: the firmware's own choice holds.

#![no_std]
#![deny(missing_docs, unsafe_code)]

#[doc(hidden)]
pub mod frame;
#[doc(hidden)]
pub mod message;
mod meter;
mod server;
mod status;

pub use frame::VERSION;
pub use meter::Meter;
pub use server::Server;
#[doc(hidden)]
pub use status::Status;
