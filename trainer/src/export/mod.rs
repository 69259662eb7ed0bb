//! Between a [`Program`](crate::program::Program) and the bytes of a model file.

mod container;
mod cost;
mod provenance;
mod read;
mod read_v1;
mod schema;
mod stored_program;
mod write;

pub(crate) use container::{AlignedBytes, with_section};
pub(crate) use cost::{cargo_features, multiply_adds};
pub use provenance::{Field, MatrixNorm, Provenance, TestSplit};
pub(crate) use read::program_of;
pub(crate) use schema::{Schema, ranges_of, ranges_section};
pub(crate) use write::write;
