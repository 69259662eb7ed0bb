//! A group of lanes, which compilers keep in a vector. The processor must have SIMD.

#![allow(unsafe_code)]

use crate::format::LANES;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Group(pub [f32; LANES]);

impl Group {
    #[inline(always)]
    pub fn splat(value: f32) -> Self {
        Self([value; LANES])
    }

    #[inline(always)]
    pub unsafe fn load(from: *const f32) -> Self {
        // SAFETY: the caller has a whole group there.
        #[cfg(x86_simd)]
        return bytemuck::cast(unsafe { core::arch::x86_64::_mm256_loadu_ps(from) });
        // SAFETY: as above.
        #[cfg(not(x86_simd))]
        return unsafe { from.cast::<Self>().read() };
    }

    /// Reads no more than `count` lanes. The others are zero.
    #[inline(always)]
    pub unsafe fn load_first(from: *const f32, count: usize) -> Self {
        #[cfg(x86_simd)]
        // SAFETY: the caller has so many floats there, and a masked lane is not read.
        return bytemuck::cast(unsafe {
            use core::arch::x86_64::*;
            let lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
            _mm256_maskload_ps(from, _mm256_cmpgt_epi32(_mm256_set1_epi32(count as i32), lanes))
        });
        #[cfg(not(x86_simd))]
        return Self(core::array::from_fn(|lane| match lane < count {
            // SAFETY: the caller has so many floats there.
            true => unsafe { *from.add(lane) },
            false => 0.0,
        }));
    }

    #[inline(always)]
    pub unsafe fn store(self, to: *mut f32) {
        // SAFETY: the caller has a whole group there.
        #[cfg(x86_simd)]
        return unsafe { core::arch::x86_64::_mm256_storeu_ps(to, bytemuck::cast(self)) };
        // SAFETY: as above.
        #[cfg(not(x86_simd))]
        return unsafe { to.cast::<Self>().write(self) };
    }

    /// Writes no more than `count` lanes.
    #[inline(always)]
    pub unsafe fn store_first(self, to: *mut f32, count: usize) {
        // SAFETY: the caller has so many floats there.
        unsafe {
            match count {
                LANES.. => self.store(to),
                4 => to.cast::<[f32; 4]>().write(bytemuck::cast::<_, [[f32; 4]; 2]>(self)[0]),
                _ => (0..count).zip(self.0).for_each(|(lane, value)| *to.add(lane) = value),
            }
        }
    }

    #[inline(always)]
    pub fn zip(mut self, other: Self, work: impl Fn(f32, f32) -> f32) -> Self {
        for (lane, &other) in self.0.iter_mut().zip(&other.0) {
            *lane = work(*lane, other);
        }
        self
    }

    /// Passes `values` on, and unless they are finite spoils `self`, which starts as zeros.
    #[inline(always)]
    pub unsafe fn note(&mut self, values: Self) -> Self {
        #[cfg(x86_simd)]
        // SAFETY: the processor has AVX2.
        unsafe {
            use core::arch::x86_64::*;
            let zeros = _mm256_sub_ps(bytemuck::cast(values), bytemuck::cast(values));
            *self = bytemuck::cast(_mm256_or_ps(bytemuck::cast(*self), zeros));
        }
        #[cfg(not(x86_simd))]
        (*self = self.zip(values, |all, value| all + value * 0.0));
        values
    }

    /// Whether all that it has [noted](Self::note) was finite.
    #[inline(always)]
    pub fn is_clean(self) -> bool {
        self.0.iter().fold(true, |clean, &lane| clean & (lane == 0.0))
    }

    /// `other` if `condition` holds, without a branch.
    #[inline(always)]
    pub unsafe fn unless(self, condition: bool, other: Self) -> Self {
        #[cfg(x86_simd)]
        // SAFETY: the processor has AVX2.
        return bytemuck::cast(unsafe {
            use core::arch::x86_64::*;
            let mask = _mm256_castsi256_ps(_mm256_set1_epi32(-i32::from(condition)));
            _mm256_blendv_ps(bytemuck::cast(self), bytemuck::cast(other), mask)
        });
        #[cfg(not(x86_simd))]
        return core::hint::select_unpredictable(condition, other, self);
    }
}
