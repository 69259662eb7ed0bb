//! Eight lanes of AVX2.

#![allow(unsafe_op_in_unsafe_fn)]

use core::arch::x86_64::*;

use super::lanes::Lanes;

#[derive(Clone, Copy)]
pub(super) struct Avx2(__m256);

impl Lanes for Avx2 {
    const COUNT: usize = 8;

    #[inline(always)]
    unsafe fn load(from: *const f32) -> Self {
        Self(_mm256_loadu_ps(from))
    }

    #[inline(always)]
    unsafe fn store(self, to: *mut f32) {
        _mm256_storeu_ps(to, self.0);
    }

    #[inline(always)]
    unsafe fn splat(value: f32) -> Self {
        Self(_mm256_set1_ps(value))
    }

    #[inline(always)]
    unsafe fn add(self, other: Self) -> Self {
        Self(_mm256_add_ps(self.0, other.0))
    }

    #[inline(always)]
    unsafe fn sub(self, other: Self) -> Self {
        Self(_mm256_sub_ps(self.0, other.0))
    }

    #[inline(always)]
    unsafe fn mul(self, other: Self) -> Self {
        Self(_mm256_mul_ps(self.0, other.0))
    }

    #[inline(always)]
    unsafe fn or(self, other: Self) -> Self {
        Self(_mm256_or_ps(self.0, other.0))
    }

    #[inline(always)]
    unsafe fn sqrt(self) -> Self {
        Self(_mm256_sqrt_ps(self.0))
    }

    #[inline(always)]
    unsafe fn relu(self) -> Self {
        Self(_mm256_max_ps(self.0, _mm256_setzero_ps()))
    }

    #[inline(always)]
    unsafe fn nonzero(self) -> u32 {
        let zero = _mm256_cmpeq_epi32(_mm256_castps_si256(self.0), _mm256_setzero_si256());
        _mm256_movemask_ps(_mm256_castsi256_ps(zero)) as u32 ^ 0xFF
    }

    /// Packing saturates, so no lane turns to zero.
    #[inline(always)]
    unsafe fn nonzero_of_32(from: impl Fn(usize) -> Self) -> u32 {
        let low =
            _mm256_packs_epi32(_mm256_castps_si256(from(0).0), _mm256_castps_si256(from(8).0));
        let high =
            _mm256_packs_epi32(_mm256_castps_si256(from(16).0), _mm256_castps_si256(from(24).0));
        let zero = _mm256_cmpeq_epi8(_mm256_packs_epi16(low, high), _mm256_setzero_si256());
        let order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
        !_mm256_movemask_epi8(_mm256_permutevar8x32_epi32(zero, order)) as u32
    }
}
