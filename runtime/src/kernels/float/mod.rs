//! Kernels for float models.
//!
//! A dense step is `y[o] = b[o] + x[0] W[0][o] + x[1] W[1][o] + ...`, from left to right, with
//! each product rounded. Kernels may skip an input that is zero: weights are finite and no bias is
//! −0, so a running sum is never −0, and adding ±0 to it changes nothing.

mod aggregate;
mod dense;
#[cfg(cortex_m_fpu)]
mod fpu;
mod roots;
#[cfg(feature = "program")]
pub(crate) mod rows;
#[cfg(simd)]
mod simd;

pub(super) use roots::square_roots;

use super::{Aggregate, Machine, Number, Rows};
use crate::error::Fault;
use crate::ieee::{div, from_count, square_root};
use crate::tensor::Dense;

impl Number for f32 {
    const INTEGER: bool = false;

    fn from_feature(feature: f32, _: f32, _: &mut Machine) -> f32 {
        feature
    }

    fn real(self, _: f32) -> f32 {
        self
    }

    #[cfg_attr(all(feature = "shifts", not(simd)), inline(never))]
    #[cfg_attr(any(not(feature = "shifts"), simd), inline(always))]
    #[cfg_attr(not(simd), allow(unused_variables))]
    fn dense(
        machine: &mut Machine,
        dense: &Dense<'_>,
        input: Rows<'_, f32>,
        count: usize,
        output: &mut [f32],
    ) -> Result<(), Fault> {
        #[cfg(feature = "shifts")]
        if dense.shifted {
            return super::integer::shifted::dense(dense, input, count, output);
        }
        #[cfg(simd)]
        if machine.has_simd() {
            return simd::dense(*machine, dense, input, count, output);
        }
        dense::dense(dense, input, count, output)
    }

    #[inline(always)]
    fn aggregate(
        _: &mut Machine,
        aggregate: &Aggregate<'_, f32>,
        output: &mut [f32],
    ) -> Result<(), Fault> {
        aggregate::aggregate(aggregate, output)
    }

    fn divide_by_root(row: &mut [f32], count: u32) {
        let root = square_root(from_count(count as usize));
        row.iter_mut().for_each(|value| *value = div(*value, root));
    }
}
