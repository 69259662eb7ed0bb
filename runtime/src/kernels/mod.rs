//! The arithmetic. Its order of operations is what makes every target give the same bits.
//!
//! Activations are rows of numbers, each padded to a multiple of [`LANES`](crate::format::LANES).

#[cfg(x86_simd)]
mod avx2;
#[cfg(feature = "float")]
mod float;
#[cfg(feature = "functions")]
mod functions;
#[cfg(all(native_simd, feature = "program"))]
mod group;
#[cfg(feature = "integer")]
mod integer;
mod machine;
#[cfg(feature = "pna")]
mod moments;
mod number;
mod plain;
mod pool;
#[cfg(any(feature = "gesn", feature = "functions"))]
mod tanh;

#[cfg(x86_simd)]
pub(crate) use avx2::{Avx2, Bytes, Words};
#[cfg(feature = "program")]
pub(crate) use float::rows as float_rows;
#[cfg(all(native_simd, feature = "program"))]
pub(crate) use group::Group;
#[cfg(all(feature = "program", feature = "integer"))]
pub(crate) use integer::rows as integer_rows;
pub(crate) use machine::Machine;
#[cfg(feature = "pna")]
pub(crate) use moments::Moments;
pub(crate) use number::{Aggregate, Divisor, Number, Rows};
pub(crate) use plain::{carry, copy, finite};
pub(crate) use pool::pool;
#[cfg(feature = "batch")]
pub(crate) use pool::pool_rows;
#[cfg(feature = "gesn")]
pub(crate) use tanh::tanh;
