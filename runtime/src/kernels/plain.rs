//! Copying a row, and checking one.

use crate::error::Fault;
use crate::ieee::is_finite;

/// Copies as much as both hold. Unlike `copy_from_slice`, it cannot panic.
#[cfg_attr(simd, inline(always))]
#[cfg_attr(not(simd), inline(never))]
pub(crate) fn copy<T: Copy>(to: &mut [T], from: &[T]) {
    to.iter_mut().zip(from).for_each(|(to, from)| *to = *from);
}

#[cfg_attr(simd, inline(always))]
#[cfg_attr(not(simd), inline(never))]
pub(crate) fn finite(values: &[f32]) -> Result<(), Fault> {
    let finite = values.iter().fold(true, |finite, &value| finite & is_finite(value));
    if finite { Ok(()) } else { Err(Fault::NonFinite) }
}

/// Negative only if `value` is not finite, as one more in its exponent then reaches the sign. Many
/// of these join without a comparison.
#[inline(always)]
pub(crate) fn carry(value: f32) -> i32 {
    (value.to_bits().wrapping_add(1 << 23) ^ value.to_bits()) as i32
}
