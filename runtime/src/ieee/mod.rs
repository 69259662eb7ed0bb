//! Every operation on floats that a result depends on.
//!
//! Where there is no FPU, a compiler turns `a + b` into a call that the application may answer with a
//! routine of its own. The RP2040's, in the Pico SDK and in rp2040-hal, flush subnormal numbers to
//! zero. So on ARMv6-M these functions compute in integers. Elsewhere they are the operators: on
//! larger cores the compiler's routines are the faster.

mod library;
#[cfg(not(soft_float))]
mod native;
#[cfg(any(soft_float, test))]
mod soft;

pub(crate) use library::{library_exp, library_ln};
#[cfg(not(soft_float))]
pub(crate) use native::*;
#[cfg(soft_float)]
pub(crate) use soft::*;
