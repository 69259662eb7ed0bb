//! Kernels with SIMD. Lanes run across outputs, so each sum keeps the portable order.

#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod lanes;
#[cfg(target_arch = "aarch64")]
mod neon;
mod product;
#[cfg(target_arch = "wasm32")]
mod wasm;

#[cfg(target_arch = "x86_64")]
use avx2::Avx2 as Native;
use lanes::Lanes;
#[cfg(target_arch = "aarch64")]
use neon::Neon as Native;
use product::Product;
#[cfg(target_arch = "wasm32")]
use wasm::Simd128 as Native;

use crate::error::Fault;
use crate::kernels::{Machine, Rows};
use crate::tensor::Dense;

/// `machine` must have SIMD.
#[inline(never)]
pub(super) fn dense(
    machine: Machine,
    dense: &Dense<'_>,
    input: Rows<'_, f32>,
    count: usize,
    output: &mut [f32],
) -> Result<(), Fault> {
    let product = Product::new(dense, input, count, output)?;
    let finite = match machine {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: the machine has both sets of instructions.
        _ if machine.has_avx512() => machine.vectorised(
            #[inline(always)]
            || unsafe { product.run::<avx512::Avx512, Native>() },
        ),
        // SAFETY: the machine has SIMD.
        _ if machine.has_simd() => machine.vectorised(
            #[inline(always)]
            || unsafe { product.run::<Native, Native>() },
        ),
        _ => return Err(Fault::Shape),
    };
    // The test also fails where only the total of all sums overflows.
    if finite { Ok(()) } else { super::dense::dense(dense, input, count, output) }
}

/// `machine` must have SIMD, and `values` be whole vectors.
#[inline(always)]
pub(super) fn square_roots(machine: Machine, values: &mut [f32]) {
    if machine.has_simd() {
        for vector in values.as_chunks_mut::<{ Native::COUNT }>().0 {
            // SAFETY: the machine has SIMD, and the chunk is a whole vector.
            unsafe { Native::load(vector.as_ptr()).sqrt().store(vector.as_mut_ptr()) };
        }
    }
}
