//! The sum over all nodes.
//!
//! It is taken in 64-bit fixed point, relative to the largest term. Integer addition has no order,
//! so the numbering of the nodes cannot matter, and a million terms lose no more than a few do.

use crate::ieee::{from_i64, mul};
#[cfg(feature = "batch")]
use crate::{error::Fault, format::LANES};

const MANTISSA_BITS: u32 = 23;

/// Bits kept below the last bit of the largest term. With the 24 of a mantissa and the 24 of
/// [`MAX_NODES`](crate::MAX_NODES), the sum stays below 2⁶².
const GUARD_BITS: u32 = 14;

#[inline(always)]
fn exponent(term: f32) -> u32 {
    (term.abs().to_bits() >> MANTISSA_BITS).max(1)
}

/// `term` in fixed point, where `largest` is the greatest exponent of any.
#[inline(always)]
fn fixed(term: f32, largest: u32) -> i64 {
    // Leaves the leading 1 of a normal number in place.
    let mantissa = term.abs().to_bits() - ((exponent(term) - 1) << MANTISSA_BITS);
    let size = ((u64::from(mantissa) << GUARD_BITS) >> (largest - exponent(term)).min(63)) as i64;
    if term.is_sign_negative() { -size } else { size }
}

/// It is not finite if a term was not.
#[inline(always)]
fn float(total: i64, largest: u32) -> f32 {
    const STEP: f32 = 1.0 / (1_u64 << (MANTISSA_BITS + GUARD_BITS)) as f32;
    mul(mul(from_i64(total), STEP), f32::from_bits(largest << MANTISSA_BITS))
}

/// `Σ counts[i] * terms[i]`. Past the end of `counts`, each term counts once.
#[cfg_attr(simd, inline(always))]
#[cfg_attr(not(simd), inline(never))]
pub(crate) fn pool(terms: &[f32], counts: &[u32]) -> f32 {
    let largest = terms.iter().fold(1, |largest, &term| exponent(term).max(largest));
    let mut total = 0_i64;
    if cfg!(simd) && counts.len() == terms.len() {
        for (&term, &count) in terms.iter().zip(counts) {
            total += fixed(term, largest) * i64::from(count);
        }
    } else {
        for (place, &term) in terms.iter().enumerate() {
            total += fixed(term, largest) * i64::from(counts.get(place).copied().unwrap_or(1));
        }
    }
    float(total, largest)
}

/// The [`pool`] or the maximum of each channel of some `nodes`' rows, a group of channels at a time.
/// Both are 0 without any node.
#[cfg(feature = "batch")]
#[inline(always)]
pub(crate) fn pool_rows<'r>(
    nodes: &[u32],
    row: impl Fn(u32) -> Result<&'r [f32], Fault>,
    maximum: bool,
    pooled: &mut [f32],
) -> Result<(), Fault> {
    for (first, pooled) in (0..).step_by(LANES).zip(pooled.chunks_mut(LANES)) {
        let group = |node| {
            let (rest, mut group) = (row(node)?.get(first..).unwrap_or_default(), [0.0; LANES]);
            match rest.first_chunk() {
                Some(whole) => group = *whole,
                None => group.iter_mut().zip(rest).for_each(|(lane, value)| *lane = *value),
            }
            Ok(group.map(|term| term + 0.0))
        };
        let (mut largest, mut totals) = ([1; LANES], [0; LANES]);
        let mut greatest = [if nodes.is_empty() { 0.0 } else { f32::MIN }; LANES];
        for &node in nodes {
            for ((largest, greatest), term) in
                largest.iter_mut().zip(&mut greatest).zip(group(node)?)
            {
                *largest = exponent(term).max(*largest);
                *greatest = if *greatest < term { term } else { *greatest };
            }
        }
        if largest.contains(&exponent(f32::INFINITY)) {
            return Err(Fault::NonFinite);
        }
        for &node in if maximum { &[] } else { nodes } {
            for ((total, &largest), term) in totals.iter_mut().zip(&largest).zip(group(node)?) {
                *total += fixed(term, largest);
            }
        }
        for (((pooled, total), largest), greatest) in
            pooled.iter_mut().zip(totals).zip(largest).zip(greatest)
        {
            *pooled = if maximum { greatest } else { float(total, largest) };
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::pool;

    #[test]
    fn is_exact_where_a_running_sum_is_not() {
        assert_eq!(pool(&[1e8, 1.0, -1e8], &[1, 3, 1]), 3.0);
        assert_eq!(pool(&[0.1], &[1 << 24]), 0.1 * (1 << 24) as f32);
    }

    #[test]
    fn covers_the_whole_range() {
        assert_eq!(pool(&[], &[]).to_bits(), 0);
        assert_eq!(pool(&[f32::from_bits(3), f32::MIN_POSITIVE], &[2, 1]).to_bits(), 0x80_0006);
        assert_eq!(pool(&[f32::MAX, f32::from_bits(1)], &[1, 1]), f32::MAX);
        assert_eq!(pool(&[f32::MIN], &[2]), f32::NEG_INFINITY);
    }
}
