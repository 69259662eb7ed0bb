//! The one description of a model: a list of operations, each of which gives one value.
//!
//! An architecture, an import or a stored file builds a [`Program`]. Training, quantisation and
//! export interpret it, so they know operations and no architectures. It is no stable interface.

#![allow(missing_docs)]

mod builder;
mod check;
mod definition;
mod fuse;
mod inputs;
mod layers;
mod linear;
mod op;
mod outline;
mod passes;
mod print;
mod radius;

pub use builder::Builder;
pub use definition::{Instruction, Layer, Output, Program};
pub(crate) use fuse::{DenseStep, FusedLayer, fused_layers};
pub use graphcam_runtime::Task;
pub use graphcam_runtime::format::{Activation, Link, Normalisation, Pna, Scaler, Statistic};
pub use inputs::{EdgeFeatures, Features, Inputs};
pub use layers::Readout;
pub use linear::{BatchNorm, Linear};
pub use op::{Affine, Arcs, Binary, Domain, End, Function, Loops, Op, Reducer, TensorId, Value};
pub use outline::Outline;
pub(crate) use passes::LinearHead;
