//! Exponential, logarithm and their kin. They are made of `+ − × ÷` and comparisons in a fixed
//! order, so no library's version can change a bit. NaN gives NaN.

use core::f32::consts::{FRAC_2_SQRT_PI, LOG2_E, SQRT_2};

use crate::ieee::{add, div, equal, from_i32, is_nan, less, mul, sub};

/// ln 2 in two parts, of which the first times any exponent is exact.
const LN_2: [f32; 2] = [0.693_359_4, -2.121_944_4e-4];

/// From the highest power down.
#[inline(always)]
fn horner<const COUNT: usize>(x: f32, coefficients: [f32; COUNT]) -> f32 {
    coefficients.into_iter().reduce(|sum, next| add(mul(sum, x), next)).unwrap_or(0.0)
}

/// `numerator` over each of `terms`.
const fn over<const COUNT: usize>(numerator: f32, mut terms: [f32; COUNT]) -> [f32; COUNT] {
    let mut rest = terms.as_mut_slice();
    while let [term, others @ ..] = rest {
        *term = numerator / *term;
        rest = others;
    }
    terms
}

/// `2ⁿ exp(r)` with `|r| ≤ ln 2 / 2`, by Taylor's series.
#[cfg_attr(simd, inline(always))]
#[cfg_attr(not(simd), inline(never))]
pub(crate) fn exp(x: f32) -> f32 {
    /// Adding it rounds to a whole number, which lands in the last bits.
    const ROUNDER: f32 = 12_582_912.0;
    let x = if less(89.0, x) { 89.0 } else { x };
    let x = if less(x, -104.0) { -104.0 } else { x };
    let shifted = add(mul(x, LOG2_E), ROUNDER);
    let (whole, n) =
        (sub(shifted, ROUNDER), shifted.to_bits().wrapping_sub(ROUNDER.to_bits()) as i32);
    let r = sub(sub(x, mul(whole, LN_2[0])), mul(whole, LN_2[1]));
    let series = horner(r, const { over(1.0, [5040.0, 720.0, 120.0, 24.0, 6.0, 2.0, 1.0, 1.0]) });
    // In two halves, as 2ⁿ itself may be beyond a float.
    let power = |n: i32| f32::from_bits((n.wrapping_add(127) as u32) << 23);
    mul(mul(series, power(n >> 1)), power(n.wrapping_sub(n >> 1)))
}

/// `n ln 2 + 2 atanh((m − 1) / (m + 1))` for `x = 2ⁿ m`, with `m` between `√½` and `√2`.
#[inline(never)]
pub(crate) fn ln(x: f32) -> f32 {
    if is_nan(x) || less(x, 0.0) {
        return f32::NAN;
    } else if equal(x, 0.0) {
        return f32::NEG_INFINITY;
    } else if equal(x, f32::INFINITY) {
        return x;
    }
    let (bits, bias) = if less(x, f32::MIN_POSITIVE) {
        (mul(x, 8_388_608.0).to_bits(), 150)
    } else {
        (x.to_bits(), 127)
    };
    let (n, m) = ((bits >> 23) as i32 - bias, f32::from_bits(bits & 0x7F_FFFF | 0x3F80_0000));
    let (n, m) = if less(SQRT_2, m) { (from_i32(n + 1), mul(m, 0.5)) } else { (from_i32(n), m) };
    let s = div(sub(m, 1.0), add(m, 1.0));
    let series = horner(mul(s, s), const { over(2.0, [9.0, 7.0, 5.0, 3.0, 1.0]) });
    add(add(mul(s, series), mul(n, LN_2[1])), mul(n, LN_2[0]))
}

#[inline(always)]
pub(crate) fn sigmoid(x: f32) -> f32 {
    div(1.0, add(1.0, exp(-x)))
}

/// Taylor's series below a half, and formula 7.1.26 of Abramowitz and Stegun from there on.
#[cfg_attr(simd, inline(always))]
#[cfg_attr(not(simd), inline(never))]
pub(crate) fn erf(x: f32) -> f32 {
    let square = mul(x, x);
    if less(x.abs(), 0.5) {
        let terms = const { over(1.0, [-1320.0, 216.0, -42.0, 10.0, -3.0, 1.0]) };
        return mul(mul(x, horner(square, terms)), FRAC_2_SQRT_PI);
    }
    let t = div(1.0, add(1.0, mul(0.327_591_1, x.abs())));
    let terms = [1.061_405_4, -1.453_152_1, 1.421_413_8, -0.284_496_72, 0.254_829_6];
    sub(1.0, mul(mul(t, horner(t, terms)), exp(-square))).copysign(x)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn floats() -> impl Iterator<Item = f32> {
        (1..f32::MAX.to_bits()).step_by(4099).map(f32::from_bits).flat_map(|x| [x, -x])
    }

    #[test]
    fn each_is_within_its_stated_error_of_double_precision() {
        let relative = |found: f32, right: f64| (f64::from(found) / right - 1.0).abs();
        for x in floats() {
            let wide = f64::from(x);
            assert!(x.abs() > 87.0 || relative(exp(x), libm::exp(wide)) < 2e-7, "exp {x}");
            assert!(x < 0.0 || x == 1.0 || relative(ln(x), libm::log(wide)) < 3e-7, "ln {x}");
            assert!((f64::from(erf(x)) - libm::erf(wide)).abs() < 5e-7, "erf {x}");
            let logistic = 1.0 / (1.0 + libm::exp(-wide));
            assert!((f64::from(sigmoid(x)) - logistic).abs() < 2e-7, "sigmoid {x}");
        }
    }

    #[test]
    fn the_ends_are_those_of_ieee_754() {
        const INFINITY: f32 = f32::INFINITY;
        assert_eq!(
            [0.0, 88.8, INFINITY, -104.0, -INFINITY].map(exp),
            [1.0, INFINITY, INFINITY, 0.0, 0.0]
        );
        assert_eq!([1.0, 0.0, INFINITY].map(ln), [0.0, -INFINITY, INFINITY]);
        assert_eq!([0.0, INFINITY, -INFINITY].map(erf), [0.0, 1.0, -1.0]);
        assert_eq!([0.0, INFINITY, -INFINITY].map(sigmoid), [0.5, 1.0, 0.0]);
        assert!([exp, ln, erf, sigmoid].iter().all(|function| function(f32::NAN).is_nan()));
        assert!(ln(-1.0).is_nan());
    }
}
