//! The loops that a model is made of. Files of every version decode into these.
//!
//! A stage reads and writes *tables*: a row for each colour, somewhere in the workspace. Each file
//! opens with its equation, in which `N(v)` are the nodes that send to `v`, and every aggregate of
//! no neighbours is 0.

#[cfg(feature = "batch")]
mod batch;
mod convolve;
#[cfg(feature = "batch")]
mod decoded;
mod fused;
#[cfg(feature = "gesn")]
mod gesn;
mod layer;
#[cfg(feature = "program")]
mod map;
mod pass;
#[cfg(feature = "pna")]
mod pna;
mod share;
mod stage;
#[cfg(feature = "program")]
mod tables;
mod update;

#[cfg(feature = "batch")]
pub(crate) use decoded::{Decoded, Parting};
pub(crate) use fused::{Layers, check_layer, take_layer, without_fused_loops};
pub(crate) use layer::Written;
#[cfg(feature = "program")]
pub(crate) use map::{Domain, Sources};
pub(crate) use pass::{Pass, Room, Rooms};
pub(crate) use stage::Stage;
