//! The dense step in integers: `y = clip(rescale(activation(b + W x)))`.

use super::products::{TILE, add_products};
use super::rounding::{clip, rounded};
use crate::error::{At, Fault};
use crate::format::{Rescale, padded};
use crate::kernels::{Machine, Rows, copy};
use crate::tensor::Dense;

#[cfg_attr(cortex_m_dsp, inline(never))]
#[cfg_attr(not(cortex_m_dsp), inline(always))]
pub(super) fn dense(
    machine: &mut Machine,
    dense: &Dense<'_>,
    input: Rows<'_, i16>,
    count: usize,
    output: &mut [i16],
) -> Result<(), Fault> {
    #[cfg(cortex_m_helium)]
    let done = super::helium::dense(machine, dense, input, count, output)?;
    #[cfg(all(cortex_m_dsp, not(cortex_m_helium)))]
    let done = match count {
        ..super::strips::LEAST_ROWS => 0,
        _ => super::strips::dense(dense, input, count, output)?,
    };
    #[cfg(not(cortex_m_dsp))]
    let done = 0;
    if done == count { Ok(()) } else { row_by_row(machine, dense, input, done..count, output) }
}

#[inline(never)]
fn row_by_row(
    machine: &mut Machine,
    dense: &Dense<'_>,
    input: Rows<'_, i16>,
    rows: core::ops::Range<usize>,
    output: &mut [i16],
) -> Result<(), Fault> {
    let (stride, parameters) = (padded(dense.outputs), dense.integers()?);
    let floor = dense.activation.floor();
    let mut sums = [0; TILE];
    for row in rows {
        // With an odd number of inputs, the last pair's second weights are zero.
        let (x, _) = input.row(row)?.span(0, dense.inputs.next_multiple_of(2))?.as_chunks();
        let y = output.span_mut(row * stride, stride)?;
        let mut first = 0;
        while first < stride {
            let width = TILE.min(stride - first);
            let sums = sums.span_mut(0, width)?;
            copy(sums, parameters.bias.span(first, width)?);
            add_products(sums, x, parameters.weights.get(first / 2..).unwrap_or(&[]), stride / 2)?;
            let rescale = parameters.rescale.span(first, width)?;
            finish(machine, y.span_mut(first, width)?, sums, rescale, floor);
            first += width;
        }
    }
    Ok(())
}

#[inline(never)]
fn finish(machine: &mut Machine, y: &mut [i16], sums: &[i32], rescale: &[Rescale], floor: i32) {
    for ((y, &sum), rescale) in y.iter_mut().zip(sums).zip(rescale) {
        *y = if sum < floor { 0 } else { clip(rescaled(sum, *rescale), machine) };
    }
}

#[inline(always)]
fn rescaled(sum: i32, Rescale { multiplier, shift }: Rescale) -> i32 {
    let product = if cfg!(armv6m) {
        // It has no product of more than 32 bits.
        let multiplier = i32::from(multiplier);
        (sum >> 16) * multiplier + (((sum & 0xFFFF) * multiplier) >> 16)
    } else {
        ((i64::from(sum) * i64::from(multiplier)) >> 16) as i32
    };
    rounded(product, u32::from(shift) % 32)
}
