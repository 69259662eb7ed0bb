//! The dense step for processors without SIMD: a tile of sums stays in registers while the inputs
//! pass by.

use crate::error::{At, Fault};
use crate::format::{Activation, LANES, padded};
use crate::ieee::{add, mul};
use crate::kernels::{Rows, carry};
use crate::tensor::Dense;

#[inline(never)]
pub(super) fn dense(
    dense: &Dense<'_>,
    input: Rows<'_, f32>,
    count: usize,
    output: &mut [f32],
) -> Result<(), Fault> {
    let stride = padded(dense.outputs);
    for row in 0..count {
        let x = input.row(row)?.span(0, dense.inputs)?;
        let y = output.span_mut(row * stride, stride)?;
        let mut done = 0;
        while done < dense.outputs {
            // The narrowest tile is for the classifier, whose few outputs are mostly padding.
            done += match dense.outputs - done {
                ..=2 => tile::<2>(dense, x, done, y),
                3..=LANES => tile::<LANES>(dense, x, done, y),
                _ => tile::<{ 2 * LANES }>(dense, x, done, y),
            }?;
        }
        y.get_mut(done..).ok_or(Fault::Shape)?.fill(0.0);
        activate(dense.activation, y)?;
    }
    Ok(())
}

/// Computes the `WIDTH` outputs from `first` on, and returns `WIDTH`.
#[inline(always)]
fn tile<const WIDTH: usize>(
    dense: &Dense<'_>,
    x: &[f32],
    first: usize,
    y: &mut [f32],
) -> Result<usize, Fault> {
    let (columns, stride) = (dense.floats().get(first..).ok_or(Fault::Shape)?, y.len());
    let y = y.span_mut(first, WIDTH)?.first_chunk_mut::<WIDTH>().ok_or(Fault::Shape)?;
    #[cfg(cortex_m_fpu)]
    if WIDTH >= LANES {
        return super::fpu::sums(x, columns, stride, y).map(|()| WIDTH);
    }
    sums(x, columns, stride, y).map(|()| WIDTH)
}

/// `y = b + x W`, where `columns` starts with `b`, and each input's weights lie `stride` further on.
#[inline(always)]
fn sums<const WIDTH: usize>(
    x: &[f32],
    columns: &[f32],
    stride: usize,
    y: &mut [f32; WIDTH],
) -> Result<(), Fault> {
    let mut sums = *columns.first_chunk::<WIDTH>().ok_or(Fault::Shape)?;
    let mut start = 0;
    for &input in x {
        start += stride;
        // On bits, because a float comparison is a library call where there is no FPU.
        if input.to_bits() != 0 {
            for (sum, weight) in sums.iter_mut().zip(columns.span(start, WIDTH)?) {
                *sum = add(*sum, mul(input, *weight));
            }
        }
    }
    *y = sums;
    Ok(())
}

/// `y` is whole groups of lanes.
#[inline(always)]
fn activate(activation: Activation, y: &mut [f32]) -> Result<(), Fault> {
    let mut carries = 0;
    for values in y.as_chunks_mut::<4>().0 {
        carries = values.iter().fold(carries, |all, &value| all | carry(value));
        if activation.floor() == 0 {
            *values = values.map(|value| f32::from_bits((value.to_bits() as i32).max(0) as u32));
        }
    }
    if carries < 0 { Err(Fault::NonFinite) } else { Ok(()) }
}
