//! The hyperbolic tangent, as `x P(x²) / Q(x²)`: a minimax fit between −9 and 9.
//!
//! libm's branches on the size of `x`, so it cannot use SIMD, and took most of a reservoir's time.

use crate::ieee::{add, div, less, mul};

/// From the highest power down.
const NUMERATOR: [f32; 5] = [1.3419826e-8, 2.0661266e-5, 3.4989961e-3, 0.1338398, 1.0];
const DENOMINATOR: [f32; 5] = [7.804731e-7, 3.2910387e-4, 2.5890207e-2, 0.467173, 1.0];

/// For a finite `x`.
#[cfg_attr(simd, inline(always))]
#[cfg_attr(not(simd), inline(never))]
pub(crate) fn tanh(x: f32) -> f32 {
    let x = within(x, 9.0);
    let square = mul(x, x);
    let horner =
        |[first, rest @ ..]: [f32; 5]| rest.iter().fold(first, |sum, &c| add(mul(sum, square), c));
    within(div(mul(x, horner(NUMERATOR)), horner(DENOMINATOR)), 1.0)
}

#[inline(always)]
fn within(x: f32, limit: f32) -> f32 {
    let below = if less(x, limit) { x } else { limit };
    if less(-limit, below) { below } else { -limit }
}

#[cfg(test)]
mod tests {
    use super::tanh;

    #[test]
    fn is_within_four_parts_in_ten_million_and_odd() {
        for x in (1..f32::MAX.to_bits()).step_by(1009).map(f32::from_bits) {
            let error = f64::from(tanh(x)) / libm::tanh(x.into()) - 1.0;
            assert!(error.abs() < 4e-7, "{x}: {error}");
            assert_eq!(tanh(-x), -tanh(x));
        }
    }

    #[test]
    fn is_exact_at_zero_and_at_the_ends() {
        assert_eq!(
            [0.0, 9.0, f32::MAX].map(|x| tanh(x).to_bits()),
            [0.0, 1.0, 1.0].map(f32::to_bits)
        );
    }
}
