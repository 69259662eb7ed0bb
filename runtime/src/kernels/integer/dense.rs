//! The dense step in integers: `y = clip(activation(rescale(b + W x)))`.
//!
//! The small processors that need it have too few registers for a tile of sums, so the sums stay in
//! memory, and the tile is wide: that way each input is tested for zero only once or twice.

#[cfg(cortex_m_dsp)]
pub(super) use super::dsp::accumulate;
use super::rounding::clip;
use crate::error::{At, Fault};
use crate::format::{LANES, Rescale, padded};
use crate::kernels::{Machine, Rows};
use crate::tensor::{Dense, PairWeights};

pub(super) const TILE: usize = 4 * LANES;

#[inline(never)]
pub(super) fn dense(
    machine: &mut Machine,
    dense: &Dense<'_>,
    input: Rows<'_, i16>,
    count: usize,
    output: &mut [i16],
) -> Result<(), Fault> {
    let (stride, parameters) = (padded(dense.outputs), dense.integers()?);
    let weights: &[PairWeights] = parameters.weights.as_chunks().0;
    let floor = dense.activation.floor();
    let mut tile = [0; TILE];
    for row in 0..count {
        // With an odd number of inputs, the last pair's second weights are zero.
        let (x, _) = input.row(row)?.span(0, dense.inputs.next_multiple_of(2))?.as_chunks();
        for (index, y) in output.span_mut(row * stride, stride)?.chunks_mut(TILE).enumerate() {
            let first = index * TILE;
            let sums = tile.span_mut(0, y.len())?;
            sums.iter_mut()
                .zip(parameters.bias.span(first, y.len())?)
                .for_each(|(sum, bias)| *sum = *bias);
            let (groups, _) = sums.as_chunks_mut();
            for (pair, &inputs) in x.iter().enumerate().filter(|(_, [a, b])| a | b != 0) {
                accumulate(
                    groups,
                    inputs,
                    weights.span((pair * stride + first) / LANES, groups.len())?,
                );
            }
            let rescales = parameters.rescale.span(first, y.len())?;
            for ((y, &sum), &rescale) in y.iter_mut().zip(&*sums).zip(rescales) {
                *y = if sum <= floor { 0 } else { clip(rescaled(sum, rescale), machine) };
            }
        }
    }
    Ok(())
}

/// Adds the products of a pair of inputs to the sums.
#[cfg(not(cortex_m_dsp))]
#[inline(never)]
pub(super) fn accumulate(sums: &mut [[i32; LANES]], inputs: [i16; 2], weights: &[PairWeights]) {
    #[inline(always)]
    fn add(sums: &mut [[i32; LANES]], weights: &[PairWeights], product: impl Fn(i32, i32) -> i32) {
        for (sums, weights) in sums.iter_mut().zip(weights) {
            let words: &[[i8; 4]; LANES / 2] = bytemuck::cast_ref(weights);
            for ([even, odd], &[a, b, c, d]) in sums.as_chunks_mut().0.iter_mut().zip(words) {
                *even = even.wrapping_add(product(a.into(), c.into()));
                *odd = odd.wrapping_add(product(b.into(), d.into()));
            }
        }
    }
    match inputs.map(i32::from) {
        [first, 0] => add(sums, weights, |weight, _| first * weight),
        [0, second] => add(sums, weights, |_, weight| second * weight),
        [first, second] => add(sums, weights, |a, b| first * a + second * b),
    }
}

/// The product's upper 32 bits come from two 32-bit multiplications, as a Cortex-M0 has no other.
#[inline(always)]
fn rescaled(sum: i32, Rescale { multiplier, shift }: Rescale) -> i32 {
    let multiplier = i32::from(multiplier);
    let product = (sum >> 16) * multiplier + (((sum & 0xFFFF) * multiplier) >> 16);
    let half = 1_u32.wrapping_shl(shift.into()) >> 1;
    product.wrapping_add_unsigned(half).wrapping_shr(shift.into())
}
