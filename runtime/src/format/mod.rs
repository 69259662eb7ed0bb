//! The records of a model file, shared by the loader and by the host's writer.
//!
//! The bytes are stable, and `docs/format.md` specifies them. These Rust types are not: they are
//! public only so that the `graphcam` crate can write what this crate reads.

#![allow(missing_docs)]

mod fields;
mod frame;
mod schema;
mod v1;
mod v2;

pub use frame::{CHECKSUM, Header, LANES, MAGIC, Section, padded, records, tag, take};
pub(crate) use frame::{check_names, section};
pub use schema::{NEVER_FLAT, SchemaRecord};
pub use v1::{
    Activation, Aggregator, DenseRecord, EncodingRecord, FixedPoint, LayerKind, LayerRecord,
    Layout, Normalisation, NumberType, Pna, Pooling, ReadoutRecord, Rescale, Scaler, Statistic,
    Tensor, paired_index,
};
pub use v2::{
    Cells, Link, Op, Operand, PlanRecord, Space, StageKind, StageRecord, Step, Task, flag, plan,
};
