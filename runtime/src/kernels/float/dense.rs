//! The dense step for processors without SIMD: a tile of sums stays in registers while the inputs
//! pass by.

#[cfg(cortex_m_fpu)]
use super::fpu::activate;
use crate::error::{At, Fault};
use crate::format::{LANES, padded};
use crate::ieee::{add, mul};
use crate::kernels::Rows;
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
            let (columns, y) = (dense.floats().get(done..), y.get_mut(done..));
            let (columns, y) = columns.zip(y).ok_or(Fault::Shape)?;
            // The narrowest tile is for the classifier, whose few outputs are mostly padding.
            done += match dense.outputs - done {
                ..=2 => tile::<2>(x, columns, stride, y),
                3..=LANES => tile::<LANES>(x, columns, stride, y),
                _ => tile::<{ 2 * LANES }>(x, columns, stride, y),
            }?;
        }
        y.get_mut(done..).ok_or(Fault::Shape)?.fill(0.0);
        if !activate(dense.activation.floor() == 0, y.as_chunks_mut().0) {
            return Err(Fault::NonFinite);
        }
    }
    Ok(())
}

/// Computes the first `WIDTH` of `y`, or several such tiles, and returns how many outputs that is.
#[inline(always)]
fn tile<const WIDTH: usize>(
    x: &[f32],
    columns: &[f32],
    stride: usize,
    y: &mut [f32],
) -> Result<usize, Fault> {
    #[cfg(cortex_m_fpu)]
    if WIDTH >= LANES {
        let tiles = y.as_chunks_mut::<WIDTH>().0;
        return super::fpu::sums(x, columns, stride, tiles).map(|()| tiles.len() * WIDTH);
    }
    let y = y.first_chunk_mut::<WIDTH>().ok_or(Fault::Shape)?;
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

/// Applies a ReLU if there is one, and returns whether all of `y` was finite.
#[cfg(not(cortex_m_fpu))]
#[inline(always)]
fn activate(relu: bool, y: &mut [[f32; 4]]) -> bool {
    let (mut carries, floor) = (0, if relu { 0 } else { i32::MIN });
    for value in y.as_flattened_mut() {
        carries |= crate::kernels::carry(*value);
        *value = f32::from_bits((value.to_bits() as i32).max(floor) as u32);
    }
    carries >= 0
}
