//! libm's functions, which use the application's floats. They are given only numbers for which no
//! step of theirs is subnormal, so it does not matter whether those flush.

/// 0 where the result would be below about 10⁻³⁸.
#[inline(never)]
pub(crate) fn library_exp(x: f32) -> f32 {
    if x < -87.0 { 0.0 } else { libm::expf(x) }
}

/// For `x ≥ 1`.
#[inline(never)]
pub(crate) fn library_ln(x: f32) -> f32 {
    libm::logf(x)
}
