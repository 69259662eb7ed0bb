//! The loops that a model is made of. Files of every version decode into these.
//!
//! A stage reads and writes *tables*: a row for each colour, somewhere in the workspace. Each file
//! opens with its equation, in which `N(v)` are the nodes that send to `v`, and every aggregate of
//! no neighbours is 0.

mod convolve;
mod fused;
#[cfg(feature = "gesn")]
mod gesn;
mod layer;
mod pass;
#[cfg(feature = "pna")]
mod pna;
mod share;
mod stage;
mod update;

pub(crate) use fused::{check_layer, take_layer};
pub(crate) use layer::Rooms;
pub(crate) use pass::{Pass, Room};
pub(crate) use stage::Stage;
