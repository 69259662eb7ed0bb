//! The arithmetic. Its order of operations is what makes every target give the same bits.
//!
//! Activations are rows of numbers, each padded to a multiple of [`LANES`](crate::format::LANES).

#[cfg(x86_simd)]
mod bytes;
#[cfg(feature = "float")]
mod float;
#[cfg(feature = "integer")]
mod integer;
mod machine;
#[cfg(feature = "pna")]
mod moments;
mod number;
mod pool;
#[cfg(feature = "gesn")]
mod tanh;

#[cfg(x86_simd)]
pub(crate) use bytes::Bytes;
pub(crate) use machine::Machine;
#[cfg(feature = "pna")]
pub(crate) use moments::Moments;
pub(crate) use number::{Aggregate, Divisor, Number, Rows};
pub(crate) use pool::pool;
#[cfg(feature = "gesn")]
pub(crate) use tanh::tanh;
