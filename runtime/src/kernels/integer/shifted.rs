//! The dense step with a shift for each row: `y = activation(scale × (b + Σ w × x 2^k))`.
//!
//! Where nodes differ in size by more than 16 bits can span, as hubs and leaves do, rows are kept in
//! floats. This step shifts each into 16 bits of its own, so its multiply-adds are still integers.

use super::products::{TILE, add_products};
use super::rounding::rounded;
use crate::error::{At, Fault};
use crate::format::padded;
use crate::ieee::{from_i32, mul};
use crate::kernels::Rows;
use crate::tensor::Dense;

const MANTISSA_BITS: u32 = 23;
const NOT_FINITE: i32 = 0xFF;

/// A float is a whole number of 30 bits, times 2 to its exponent less this.
const EXPONENT_OFFSET: i32 = 127 + 29;

/// From those 30 bits to the 15 of an input's magnitude.
const SHORTENING: i32 = 15;

/// So many inputs of 15 bits keep a sum within 30.
const SAFE_INPUTS: u32 = 256;

#[inline(never)]
pub(crate) fn dense(
    dense: &Dense<'_>,
    input: Rows<'_, f32>,
    count: usize,
    output: &mut [f32],
) -> Result<(), Fault> {
    let (stride, parameters) = (padded(dense.outputs), dense.shifted_parameters()?);
    let floor = dense.activation.floor();
    for row in 0..count {
        let x = input.row(row)?.span(0, dense.inputs)?;
        let shift = shift_of(x, parameters.exponents)?;
        let short = |index: usize| match (x.get(index), parameters.exponents.get(index)) {
            (Some(&value), Some(&k)) if exponent(value) != 0 => {
                whole(value, shift - i32::from(k)).min(i16::MAX.into()) as i16
            }
            _ => 0,
        };
        let y = output.span_mut(row * stride, stride)?;
        let mut first = 0;
        while first < stride {
            let mut sums = [0; TILE];
            let (mut shorts, mut done) = ([0; TILE], 0);
            while done < x.len() {
                let shorts = shorts.span_mut(0, TILE.min((x.len() - done).next_multiple_of(2)))?;
                (done..).zip(&mut *shorts).for_each(|(index, to)| *to = short(index));
                let weights = parameters.weights.get((done / 2 * stride + first) / 2..);
                let sums = sums.span_mut(0, TILE.min(stride - first))?;
                add_products(sums, shorts.as_chunks().0, weights.unwrap_or(&[]), stride / 2)?;
                done += TILE;
            }
            for (place, &sum) in (first..stride).zip(&sums) {
                let value = match parameters.outputs.get(place) {
                    Some(&[bias, scale]) => finish(sum, shift, bias, scale, floor)?,
                    None => 0.0,
                };
                y.put(place, value)?;
            }
            first += TILE;
        }
    }
    Ok(())
}

/// 0 for zero, and for a subnormal number, which counts as zero.
#[inline(always)]
fn exponent(value: f32) -> i32 {
    (value.to_bits() << 1 >> (MANTISSA_BITS + 1)) as i32
}

/// The least at which every input fits 16 bits, and any sum of them 31.
#[inline(always)]
fn shift_of(x: &[f32], exponents: &[i8]) -> Result<i32, Fault> {
    let (mut largest, mut count) = (i32::from(i8::MIN), 0_u32);
    for (&value, &k) in x.iter().zip(exponents) {
        match exponent(value) {
            0 => {}
            NOT_FINITE => return Err(Fault::NonFinite),
            own => (largest, count) = (largest.max(own + i32::from(k)), count + 1),
        }
    }
    while count > SAFE_INPUTS {
        (largest, count) = (largest + 1, count.div_ceil(2));
    }
    Ok(largest + SHORTENING)
}

/// `value` in steps of `2^(shift − EXPONENT_OFFSET)`, with halves rounded away from zero. `shift` is
/// no less than its exponent.
#[inline(never)]
fn whole(value: f32, shift: i32) -> i32 {
    let mantissa = (value.to_bits() << 8 | 1 << 31) >> 2;
    let size = rounded(mantissa as i32, (shift - exponent(value)).min(31) as u32);
    if value.is_sign_negative() { -size } else { size }
}

/// One output, from its sum at `shift`. A bias that is larger than the sum can be sets the shift.
#[inline(always)]
fn finish(sum: i32, shift: i32, bias: f32, scale: f32, floor: i32) -> Result<f32, Fault> {
    let (total, shift) = match exponent(bias) {
        0 => (sum, shift),
        own => {
            let common = shift.max(own);
            let sum = rounded(sum, (common - shift).min(31) as u32);
            (sum.wrapping_add(whole(bias, common)), common)
        }
    };
    if total <= floor {
        return Ok(0.0);
    }
    // The power of two goes on the bits, as a product is a library call where there is no FPU.
    let (product, power) = (mul(from_i32(total), scale), shift - EXPONENT_OFFSET);
    match (exponent(product), exponent(product) + power) {
        (NOT_FINITE, _) | (1.., NOT_FINITE..) => Err(Fault::NonFinite),
        (0, _) | (_, ..=0) => Ok(0.0),
        _ => Ok(f32::from_bits(product.to_bits().wrapping_add_signed(power << MANTISSA_BITS))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_row_can_overflow_a_sum() {
        let largest = 2_f32.next_down();
        for count in [1, 256, 257, 512, 513, 4000] {
            let shift = shift_of(&[largest; 4000][..count], &[0; 4000]).unwrap();
            let sum = i64::from(whole(-largest, shift)) * -128 * count as i64;
            assert!(sum <= 1 << 30 && (count == 1 || sum > 1 << 29), "{count}: {sum}");
        }
    }

    #[test]
    fn an_output_holds_at_the_ends_of_the_range() {
        let one = |shift, bias, scale| finish(1, shift, bias, scale, i32::MIN).ok();
        assert_eq!(one(EXPONENT_OFFSET, 0.0, 3.0), Some(3.0));
        assert_eq!(one(EXPONENT_OFFSET - 2, -1.0, 4.0), Some(-3.0));
        assert_eq!(one(-100, 1e30, 1.0), Some(1e30));
        assert_eq!(one(EXPONENT_OFFSET - 127, 0.0, -1.0).map(f32::to_bits), Some(0));
        assert_eq!(one(EXPONENT_OFFSET + 128, 0.0, 1.0), None);
        assert!(shift_of(&[1.0, f32::NAN], &[0; 2]).is_err());
    }
}
