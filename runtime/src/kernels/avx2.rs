//! Vectors of bytes and of words, for finding colours. Compilers vectorise too little of that alone.
//!
//! Only an [`Avx2`] makes one, so their methods are safe.

#![allow(unsafe_code)]

use core::arch::x86_64::*;

use bytemuck::cast;

use super::Machine;

/// Proof that the processor has AVX2.
#[derive(Clone, Copy)]
pub(crate) struct Avx2(());

#[derive(Clone, Copy)]
pub(crate) struct Bytes(__m256i);

#[derive(Clone, Copy)]
pub(crate) struct Words(__m256i);

/// Methods that are nothing but intrinsics on registers.
macro_rules! intrinsics {
    ($($(#[$doc:meta])* fn $name:ident($($argument:tt)*) -> $result:ty $body:block)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        #[allow(unused_unsafe)]
        pub fn $name($($argument)*) -> $result {
            // SAFETY: `self` proves that the processor has them.
            unsafe { $body }
        }
    )*};
}

impl Avx2 {
    #[inline(always)]
    pub fn of(machine: Machine) -> Option<Self> {
        machine.has_simd().then_some(Self(()))
    }

    /// The first eight of `values`, with zeros past their end.
    #[inline(always)]
    pub fn load<T: bytemuck::Pod>(self, values: &[T]) -> Words {
        let count = (size_of_val(values) / 4).min(Words::COUNT);
        // An empty list may lie nowhere, and to find that it needs no memory takes a processor long.
        let from = core::hint::select_unpredictable(
            count == 0,
            core::ptr::from_ref(&0),
            values.as_ptr().cast(),
        );
        // SAFETY: `self` proves that the processor has it, and a masked lane is not read.
        Words(unsafe { _mm256_maskload_epi32(from, self.first(count).0) })
    }

    intrinsics! {
        fn bytes(self, lanes: [u8; Bytes::COUNT]) -> Bytes { Bytes(cast(lanes)) }
        fn byte(self, value: u8) -> Bytes { Bytes(_mm256_set1_epi8(value as i8)) }
        fn word(self, value: u32) -> Words { Words(_mm256_set1_epi32(value as i32)) }
        fn widened(self, bytes: [u8; Words::COUNT]) -> Words {
            Words(_mm256_cvtepu8_epi32(_mm_cvtsi64_si128(i64::from_le_bytes(bytes))))
        }
        /// Each lane's own number.
        fn byte_places(self) -> Bytes {
            let eight = |first: i64| 0x0706_0504_0302_0100 + first * 0x0101_0101_0101_0101;
            Bytes(_mm256_setr_epi64x(eight(0), eight(8), eight(16), eight(24)))
        }
        fn word_places(self) -> Words { Words(_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7)) }
        /// All ones in the first `count` lanes.
        fn first(self, count: usize) -> Words {
            Words(_mm256_cmpgt_epi32(self.word(count as u32).0, self.word_places().0))
        }
        /// All ones in each lane whose bit is set.
        fn spread(self, bits: u32) -> Bytes {
            let eight = |byte: i64| byte * 0x0101_0101_0101_0101;
            let bytes = _mm256_setr_epi64x(eight(0), eight(1), eight(2), eight(3));
            let own = Bytes(_mm256_set1_epi64x(0x8040_2010_0804_0201_u64 as i64));
            Bytes(_mm256_shuffle_epi8(self.word(bits).0, bytes)).and(own).equal(own)
        }
        /// The lowest bytes of the first 32 `words`, which are below 256.
        fn narrowed(self, words: &[u32]) -> Bytes {
            let eight = |first: usize| words.get(first..).unwrap_or_default();
            let low = _mm256_packus_epi32(self.load(words).0, self.load(eight(8)).0);
            let high = _mm256_packus_epi32(self.load(eight(16)).0, self.load(eight(24)).0);
            let order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
            Bytes(_mm256_permutevar8x32_epi32(_mm256_packus_epi16(low, high), order))
        }
    }
}

impl Bytes {
    pub const COUNT: usize = 32;

    intrinsics! {
        fn lanes(self) -> [u8; Self::COUNT] { cast(self.0) }
        fn add(self, other: Self) -> Self { Self(_mm256_add_epi8(self.0, other.0)) }
        fn and(self, other: Self) -> Self { Self(_mm256_and_si256(self.0, other.0)) }
        fn or(self, other: Self) -> Self { Self(_mm256_or_si256(self.0, other.0)) }
        fn min(self, other: Self) -> Self { Self(_mm256_min_epu8(self.0, other.0)) }
        fn max(self, other: Self) -> Self { Self(_mm256_max_epu8(self.0, other.0)) }
        /// All ones where they are equal.
        fn equal(self, other: Self) -> Self { Self(_mm256_cmpeq_epi8(self.0, other.0)) }
        /// All ones where it is no less than `other`.
        fn reaches(self, other: Self) -> Self { self.max(other).equal(self) }
        /// `other` where `mask` has all ones.
        fn or_where(self, mask: Self, other: Self) -> Self {
            Self(_mm256_blendv_epi8(self.0, other.0, mask.0))
        }
        /// The highest bit of each lane.
        fn mask(self) -> u32 { _mm256_movemask_epi8(self.0) as u32 }
        /// Each lane's predecessor, and 0 for the first.
        fn shifted(self) -> Self {
            Self(_mm256_alignr_epi8::<15>(self.0, _mm256_permute2x128_si256::<0x08>(self.0, self.0)))
        }
        /// The lanes at `indices` modulo 32, or 0 for an index of 128 or more.
        fn look_up(self, indices: Self) -> Self {
            let low = _mm256_shuffle_epi8(_mm256_permute4x64_epi64::<0x44>(self.0), indices.0);
            let high = _mm256_shuffle_epi8(_mm256_permute4x64_epi64::<0xEE>(self.0), indices.0);
            Self(_mm256_blendv_epi8(low, high, _mm256_slli_epi16::<3>(indices.0)))
        }
        /// For each lane of a mask, how many of those before it have all ones.
        fn counts_before(self) -> Self {
            let mut sums = _mm256_add_epi8(self.0, _mm256_slli_si256::<1>(self.0));
            sums = _mm256_add_epi8(sums, _mm256_slli_si256::<2>(sums));
            sums = _mm256_add_epi8(sums, _mm256_slli_si256::<4>(sums));
            sums = _mm256_add_epi8(sums, _mm256_slli_si256::<8>(sums));
            let halves = _mm256_shuffle_epi8(sums, _mm256_set1_epi8(15));
            sums = _mm256_add_epi8(sums, _mm256_permute2x128_si256::<0x08>(halves, halves));
            Self(_mm256_sub_epi8(self.0, sums))
        }
    }
}

impl Words {
    pub const COUNT: usize = 8;

    /// The words of `table` at these places, modulo its length. If they are all among its first 16,
    /// `is_near` makes that faster.
    #[inline(always)]
    pub fn look_up<const LENGTH: usize>(self, table: &[u32; LENGTH], is_near: bool) -> Self {
        const { assert!(LENGTH.is_power_of_two() && LENGTH >= 2 * Self::COUNT) };
        // SAFETY: `self` proves that the processor has them, and all reads lie in the table.
        Self(unsafe {
            if is_near {
                let eight = table.as_ptr().cast::<__m256i>();
                let low = _mm256_permutevar8x32_epi32(eight.read_unaligned(), self.0);
                let high = _mm256_permutevar8x32_epi32(eight.add(1).read_unaligned(), self.0);
                cast(_mm256_blendv_ps(cast(low), cast(high), cast(_mm256_slli_epi32::<28>(self.0))))
            } else {
                let places = _mm256_and_si256(self.0, _mm256_set1_epi32(LENGTH as i32 - 1));
                _mm256_i32gather_epi32::<4>(table.as_ptr().cast(), places)
            }
        })
    }

    intrinsics! {
        fn lanes(self) -> [u32; Self::COUNT] { cast(self.0) }
        fn add(self, other: Self) -> Self { Self(_mm256_add_epi32(self.0, other.0)) }
        fn and(self, other: Self) -> Self { Self(_mm256_and_si256(self.0, other.0)) }
        fn xor(self, other: Self) -> Self { Self(_mm256_xor_si256(self.0, other.0)) }
        fn mul(self, other: Self) -> Self { Self(_mm256_mullo_epi32(self.0, other.0)) }
        fn shr(self, bits: u32) -> Self { Self(_mm256_srlv_epi32(self.0, _mm256_set1_epi32(bits as i32))) }
        fn rotate_left(self, bits: u32) -> Self {
            Self(_mm256_sllv_epi32(self.0, _mm256_set1_epi32(bits as i32))).xor(self.shr(32 - bits))
        }
        /// As the bits of floats, with 0 for −0.
        fn canonical(self) -> Self {
            Self(_mm256_andnot_si256(_mm256_cmpeq_epi32(self.0, _mm256_set1_epi32(i32::MIN)), self.0))
        }
        fn or(self, other: Self) -> Self { Self(_mm256_or_si256(self.0, other.0)) }
        /// All ones where they are equal.
        fn equal(self, other: Self) -> Self { Self(_mm256_cmpeq_epi32(self.0, other.0)) }
        fn min(self, other: Self) -> Self { Self(_mm256_min_epu32(self.0, other.0)) }
        fn max(self, other: Self) -> Self { Self(_mm256_max_epu32(self.0, other.0)) }
        fn is_zero(self) -> bool { _mm256_testz_si256(self.0, self.0) != 0 }
        fn sum(self) -> u32 {
            let four = _mm_add_epi32(_mm256_castsi256_si128(self.0), _mm256_extracti128_si256::<1>(self.0));
            let two = _mm_add_epi32(four, _mm_shuffle_epi32::<0b1110>(four));
            _mm_cvtsi128_si32(_mm_add_epi32(two, _mm_shuffle_epi32::<1>(two))) as u32
        }
    }
}
