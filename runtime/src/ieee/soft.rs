//! IEEE 754's binary32 in 32-bit integers, rounded to nearest. It needs no wide product and no count
//! of leading zeros, as a Cortex-M0 has neither.
//!
//! The work is done on bits, by functions that are not inlined: a compiler that sees where bits came
//! from turns tests on them back into comparisons of floats.

#![cfg_attr(test, allow(dead_code))]

const SIGN: u32 = 1 << 31;
const ONE: u32 = 1 << 23;
const INFINITY: u32 = 0xFF << 23;
const NAN: u32 = INFINITY | ONE >> 1;
const BIAS: i32 = 127;

macro_rules! on_bits {
    ($($name:ident($($argument:ident),*) -> $result:ty = $body:expr;)*) => {$(
        #[inline(always)]
        pub(crate) fn $name($($argument: f32),*) -> $result {
            $(let $argument = $argument.to_bits();)*
            $body
        }
    )*};
}

on_bits! {
    add(a, b) -> f32 = f32::from_bits(sum(a, b));
    sub(a, b) -> f32 = f32::from_bits(sum(a, b ^ SIGN));
    mul(a, b) -> f32 = f32::from_bits(product(a, b));
    div(a, b) -> f32 = f32::from_bits(quotient(a, b));
    square_root(x) -> f32 = f32::from_bits(root(x));
    less(a, b) -> bool = order(a, b) < 0;
    at_most(a, b) -> bool = order(a, b) <= 0;
    equal(a, b) -> bool = order(a, b) == 0;
    is_nan(x) -> bool = x << 1 > INFINITY << 1;
    is_finite(x) -> bool = x << 1 < INFINITY << 1;
    to_i32(x) -> i32 = truncated(x);
}

#[inline(always)]
pub(crate) fn from_count(count: usize) -> f32 {
    f32::from_bits(whole(0, count as u32, 0))
}

#[inline(always)]
pub(crate) fn from_i32(value: i32) -> f32 {
    f32::from_bits(whole(value as u32 & SIGN, value.unsigned_abs(), 0))
}

#[inline(never)]
pub(crate) fn from_i64(value: i64) -> f32 {
    let (mut size, mut halvings) = (value.unsigned_abs(), 0);
    while size > u32::MAX.into() {
        (size, halvings) = (size >> 1 | size & 1, halvings + 1);
    }
    f32::from_bits(whole(if value < 0 { SIGN } else { 0 }, size as u32, halvings))
}

pub(crate) fn keeps_subnormals() -> bool {
    true
}

/// `digits / 2^shift`, whose last bit also tells whether anything was lost.
#[inline(always)]
fn shortened(digits: u32, shift: u32) -> u32 {
    let kept = digits >> shift.min(31);
    kept | u32::from(kept << shift.min(31) != digits)
}

/// The float nearest to `digits × 2^(exponent − BIAS − 31)`. `digits` is not 0.
#[inline(always)]
fn nearest(sign: u32, mut exponent: i32, mut digits: u32) -> u32 {
    while digits & SIGN == 0 {
        (exponent, digits) = (exponent - 1, digits << 1);
    }
    if (exponent - 1) as u32 >= 254 {
        if exponent > 0 {
            return sign | INFINITY;
        }
        (exponent, digits) = (1, shortened(digits, (1 - exponent) as u32));
    }
    // The leading digit adds 1 to the exponent, and so does a carry out of the others.
    let bits = (((exponent - 1) as u32) << 23) + (digits >> 8);
    sign | (bits + u32::from((digits << 24 | bits & 1) > SIGN))
}

/// The exponent and the 24 digits of a finite `size`, which is not 0.
#[inline(always)]
fn parts(size: u32) -> (i32, u32) {
    if size >= ONE {
        return ((size >> 23) as i32, size & (ONE - 1) | ONE);
    }
    subnormal_parts(size)
}

#[cold]
#[inline(never)]
fn subnormal_parts(mut digits: u32) -> (i32, u32) {
    let mut exponent = 1;
    while digits < ONE {
        (exponent, digits) = (exponent - 1, digits << 1);
    }
    (exponent, digits)
}

#[inline(never)]
fn sum(a: u32, b: u32) -> u32 {
    let (large, small) = if a << 1 < b << 1 { (b, a) } else { (a, b) };
    if large << 1 >= INFINITY << 1 {
        return if large ^ small == SIGN { NAN } else { large };
    } else if small << 1 == 0 {
        return if large << 1 == 0 { large & small } else { large };
    }
    let ((exponent, digits), (lower, others)) = (parts(large & !SIGN), parts(small & !SIGN));
    let (digits, others) = (digits << 7, shortened(others << 7, (exponent - lower) as u32));
    match if (large ^ small) & SIGN == 0 { digits + others } else { digits - others } {
        0 => 0,
        digits => nearest(large & SIGN, exponent + 1, digits),
    }
}

#[inline(never)]
fn product(a: u32, b: u32) -> u32 {
    let (sign, a, b) = ((a ^ b) & SIGN, a & !SIGN, b & !SIGN);
    if a.wrapping_sub(1) >= INFINITY - 1 || b.wrapping_sub(1) >= INFINITY - 1 {
        return match (a.min(b), a.max(b)) {
            (0, ..INFINITY) => sign,
            (1.., INFINITY) => sign | INFINITY,
            _ => NAN,
        };
    }
    let ((of_a, a), (of_b, b)) = (parts(a), parts(b));
    // The upper 32 of the product's 48 bits.
    let middle = (a >> 8) * (b & 0xFF) + (((a & 0xFF) * b) >> 8);
    let digits = (a >> 8) * (b >> 8) + (middle >> 8);
    nearest(sign, of_a + of_b - BIAS + 1, digits | u32::from(a.wrapping_mul(b) << 16 != 0))
}

#[inline(never)]
fn quotient(a: u32, b: u32) -> u32 {
    let (sign, a, b) = ((a ^ b) & SIGN, a & !SIGN, b & !SIGN);
    match (a, b) {
        (1..INFINITY, 1..INFINITY) => {}
        (0, 1..=INFINITY) | (..INFINITY, INFINITY) => return sign,
        (1..=INFINITY, 0) | (INFINITY, ..INFINITY) => return sign | INFINITY,
        _ => return NAN,
    }
    let ((of_a, mut rest), (of_b, b)) = (parts(a), parts(b));
    let mut digits = 0;
    let mut exponent = of_a - of_b + BIAS + 26;
    while digits < 1 << 25 {
        digits <<= 1;
        if rest >= b {
            (rest, digits) = (rest - b, digits + 1);
        }
        (rest, exponent) = (rest << 1, exponent - 1);
    }
    nearest(sign, exponent, digits << 6 | u32::from(rest != 0))
}

/// Digit by digit, as on paper.
#[inline(never)]
fn root(x: u32) -> u32 {
    match x {
        0 | SIGN | INFINITY => return x,
        1..INFINITY => {}
        _ => return NAN,
    }
    let (exponent, digits) = parts(x);
    let power = exponent - BIAS;
    let (mut rest, mut found, mut place) = (digits << (1 + (power & 1)), 0, ONE << 1);
    while place != 0 {
        if rest >= 2 * found + place {
            (rest, found) = (rest - (2 * found + place), found + place);
        }
        (rest, place) = (rest << 1, place >> 1);
    }
    nearest(0, (power >> 1) + BIAS, found << 7 | u32::from(rest != 0))
}

/// Below, at or above 0, as `a` stands to `b`. Above if either is NaN.
#[inline(never)]
fn order(a: u32, b: u32) -> i32 {
    if a << 1 > INFINITY << 1 || b << 1 > INFINITY << 1 {
        return 1;
    }
    let [a, b] = [a, b].map(|x| if x & SIGN == 0 { x } else { SIGN.wrapping_sub(x) } as i32);
    i32::from(a > b) - i32::from(a < b)
}

#[inline(never)]
fn whole(sign: u32, size: u32, halvings: i32) -> u32 {
    let (mut exponent, mut digits) = (BIAS + 31 + halvings, size);
    for shift in [16, 8, 4] {
        if digits >> (32 - shift) == 0 {
            (exponent, digits) = (exponent - shift, digits << shift);
        }
    }
    if size == 0 { 0 } else { nearest(sign, exponent, digits) }
}

#[inline(never)]
fn truncated(x: u32) -> i32 {
    let size = match (x << 1 >> 24) as i32 - BIAS {
        _ if x << 1 > INFINITY << 1 => 0,
        ..0 => 0,
        power @ 0..31 => ((x << 8 | SIGN) >> (31 - power)) as i32,
        _ => return if x & SIGN == 0 { i32::MAX } else { i32::MIN },
    };
    if x & SIGN == 0 { size } else { -size }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::colours::mix;

    /// Few digits give ties and exact results, and the exponents include both ends of the range.
    fn floats(count: u32) -> impl Iterator<Item = f32> + Clone {
        let ends = [0, 1, 2, ONE - 1, ONE, ONE + 1, 0x3F80_0000, INFINITY - 1, INFINITY, NAN];
        let drawn = (0..count).map(|index| {
            let [digits, choice, any] = [1, 2, 3].map(|stream| mix(mix(index, stream), index));
            let masks = [ONE - 1, ONE - 1, ONE - (ONE >> 3), ONE >> 1 | 3, (ONE - 1) >> (any % 23)];
            let exponents =
                [0, any % 30, 100 + any % 54, 120 + any % 14, 225 + any % 30, any % 255];
            let digits =
                (digits | if choice % 7 == 0 { !3 } else { 0 }) & masks[choice as usize % 5];
            exponents[(choice >> 8) as usize % 6] << 23 | digits
        });
        ends.into_iter().chain(drawn).flat_map(|bits| [bits, bits | SIGN]).map(f32::from_bits)
    }

    fn same(found: f32, right: f32) -> bool {
        found.to_bits() == right.to_bits() || found.is_nan() && right.is_nan()
    }

    #[test]
    fn pairs_give_the_processors_bits() {
        for a in floats(1200) {
            for b in floats(1200) {
                let pairs = [
                    (add(a, b), a + b),
                    (sub(a, b), a - b),
                    (mul(a, b), a * b),
                    (div(a, b), a / b),
                ];
                assert!(pairs.iter().all(|&(x, y)| same(x, y)), "{a:e} {b:e}: {pairs:?}");
                assert_eq!([less(a, b), at_most(a, b), equal(a, b)], [a < b, a <= b, a == b]);
            }
        }
    }

    #[test]
    fn roots_and_conversions_give_the_processors_bits() {
        for x in floats(300_000) {
            assert!(same(square_root(x), libm::sqrtf(x)), "{x:e}");
            assert_eq!((to_i32(x), is_nan(x), is_finite(x)), (x as i32, x.is_nan(), x.is_finite()));
            let bits = x.to_bits();
            for word in [bits, bits >> (bits % 31), bits.rotate_left(9)] {
                assert!(same(from_count(word as usize), word as f32), "{word}");
                assert!(same(from_i32(word as i32), word as i32 as f32), "{word}");
                let wide = i64::from(word as i32) << (bits % 33) | i64::from(bits & 1);
                assert!(same(from_i64(wide), wide as f32), "{wide}");
            }
        }
    }
}
