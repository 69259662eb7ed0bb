//! One row's products with a tile of 8-bit weights. Inputs that are zero are skipped.

#[cfg(armv6m)]
mod armv6m;
#[cfg(cortex_m_dsp)]
mod dsp;
#[cfg(not(any(armv6m, cortex_m_dsp)))]
mod portable;

#[cfg(armv6m)]
use armv6m::add;
#[cfg(cortex_m_dsp)]
use dsp::add;
#[cfg(not(any(armv6m, cortex_m_dsp)))]
use portable::add;

use crate::error::{At, Fault};
use crate::format::LANES;

/// The outputs whose sums are taken together.
pub(super) const TILE: usize = 4 * LANES;

/// `sums += x W`, for whole groups of [`LANES`] outputs. `weights` starts at the first of them, and
/// has `stride` words for each pair of inputs.
#[inline(never)]
pub(super) fn add_products(
    sums: &mut [i32],
    x: &[[i16; 2]],
    weights: &[u32],
    stride: usize,
) -> Result<(), Fault> {
    let Some(last) = x.len().checked_sub(1) else { return Ok(()) };
    if (last | stride | sums.len()) >> 16 != 0 {
        return Err(Fault::Shape);
    }
    let weights = weights.span(0, last * stride + sums.len() / 2)?;
    #[allow(unsafe_code, unused_unsafe)]
    // SAFETY: `x` is not empty, and `weights` was just measured.
    unsafe {
        add(sums.as_chunks_mut().0, x, weights, stride);
    }
    Ok(())
}
