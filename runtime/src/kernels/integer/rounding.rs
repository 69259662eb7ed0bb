//! From wide integers to narrow ones.

use crate::kernels::Machine;

#[inline(always)]
pub(super) fn clip(value: i32, machine: &mut Machine) -> i16 {
    i16::try_from(value).unwrap_or_else(|_| {
        machine.saturated = true;
        if value < 0 { i16::MIN } else { i16::MAX }
    })
}

/// `value / 2^shift`, with halves rounded up.
#[inline(always)]
pub(super) fn rounded(value: i32, shift: u32) -> i32 {
    match shift.checked_sub(1) {
        Some(shift) => {
            let halves = value.wrapping_shr(shift);
            (halves >> 1) + (halves & 1)
        }
        None => value,
    }
}

/// `2^15 / √count`, rounded down.
pub(super) fn inverse_root(count: u32) -> i32 {
    let square = (1 << 30) / count.max(1);
    let bits = (0..16).rev().map(|bit| 1_u32 << bit);
    bits.fold(0, |root, bit| if (root | bit).pow(2) <= square { root | bit } else { root }) as i32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inverse_roots_match_floats() {
        for count in (1..5000).chain([1 << 24]) {
            assert_eq!(inverse_root(count), (32768.0 / libm::sqrt(count.into())) as i32);
        }
    }

    #[test]
    fn rounding_holds_at_the_ends_of_the_range() {
        assert_eq!([5, 6, -5, -6, -7].map(|value| rounded(value, 2)), [1, 2, -1, -1, -2]);
        assert_eq!([i32::MAX, i32::MIN].map(|value| rounded(value, 1)), [1 << 30, -(1 << 30)]);
    }
}
