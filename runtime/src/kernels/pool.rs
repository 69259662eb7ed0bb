//! The sum over all nodes.
//!
//! It is taken in 64-bit fixed point, relative to the largest term. Integer addition has no order,
//! so the numbering of the nodes cannot matter, and a million terms lose no more than a few do.

use crate::ieee::{from_i64, mul};

const MANTISSA_BITS: u32 = 23;

/// Bits kept below the last bit of the largest term. With the 24 of a mantissa and the 24 of
/// [`MAX_NODES`](crate::MAX_NODES), the sum stays below 2⁶².
const GUARD_BITS: u32 = 14;

/// `Σ counts[i] * terms[i]`, for finite terms. Past the end of `counts`, each term counts once.
#[cfg_attr(simd, inline(always))]
#[cfg_attr(all(feature = "program", not(simd)), inline(never))]
pub(crate) fn pool(terms: &[f32], counts: &[u32]) -> f32 {
    let exponent = |term: f32| (term.abs().to_bits() >> MANTISSA_BITS).max(1);
    let largest = terms.iter().fold(1, |largest, &term| exponent(term).max(largest));
    let fixed = |term: f32| {
        // Leaves the leading 1 of a normal number in place.
        let mantissa = term.abs().to_bits() - ((exponent(term) - 1) << MANTISSA_BITS);
        let size = (i64::from(mantissa) << GUARD_BITS) >> (largest - exponent(term)).min(63);
        if term.is_sign_negative() { -size } else { size }
    };
    let mut total = 0_i64;
    if cfg!(simd) && counts.len() == terms.len() {
        terms
            .iter()
            .zip(counts)
            .for_each(|(&term, &count)| total += fixed(term) * i64::from(count));
    } else {
        for (place, &term) in terms.iter().enumerate() {
            total += fixed(term) * i64::from(counts.get(place).copied().unwrap_or(1));
        }
    }
    const STEP: f32 = 1.0 / (1_u64 << (MANTISSA_BITS + GUARD_BITS)) as f32;
    mul(mul(from_i64(total), STEP), f32::from_bits(largest << MANTISSA_BITS))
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
