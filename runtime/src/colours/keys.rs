//! The hashes that keys are made of.

use crate::kernels::Machine;
#[cfg(x86_simd)]
use crate::kernels::{Avx2, Words};

const OFFSET: u32 = 0x7F4A_7C15;
const FACTOR: u32 = 0x9E37_79B1;

/// Folds `word` into `hash`.
#[inline(always)]
pub(crate) fn mix(hash: u32, word: u32) -> u32 {
    let mixed = (hash.rotate_left(5) ^ word).wrapping_add(OFFSET).wrapping_mul(FACTOR);
    mixed ^ (mixed >> 15)
}

/// [`mix`] in each lane.
#[cfg(x86_simd)]
#[inline(always)]
pub(super) fn mix_each(avx2: Avx2, hashes: Words, words: Words) -> Words {
    let mixed = hashes.rotate_left(5).xor(words).add(avx2.word(OFFSET)).mul(avx2.word(FACTOR));
    mixed.xor(mixed.shr(15))
}

/// Both zeros give the same features, so they have the same bits here.
#[inline(always)]
pub(crate) fn canonical_bits(value: &f32) -> u32 {
    if value.to_bits() << 1 == 0 { 0 } else { value.to_bits() }
}

/// A sum, so that SIMD can take the words side by side. With fewer rounds of `mix`, rows of a few
/// round numbers would collide.
#[cfg_attr(all(feature = "program", not(simd)), inline(never))]
#[cfg_attr(any(not(feature = "program"), simd), inline(always))]
#[cfg_attr(not(x86_simd), allow(unused_variables))]
pub(crate) fn hash(machine: Machine, values: &[f32]) -> u32 {
    #[cfg(x86_simd)]
    if let Some(avx2) = Avx2::of(machine) {
        let (zeros, mut places, mut rest) = (avx2.word(0), avx2.word_places(), values);
        let mut sums = zeros;
        while !rest.is_empty() {
            let words = mix_each(avx2, zeros, avx2.load(rest).canonical());
            let terms = mix_each(avx2, mix_each(avx2, words, places), zeros);
            sums = sums.add(terms.and(avx2.first(rest.len().min(Words::COUNT))));
            places = places.add(avx2.word(Words::COUNT as u32));
            rest = rest.get(Words::COUNT..).unwrap_or_default();
        }
        return sums.sum();
    }
    let words = values.iter().map(canonical_bits);
    let terms = words.enumerate().map(|(place, word)| mix(mix(mix(0, word), place as u32), 0));
    terms.fold(0, u32::wrapping_add)
}

/// Whether two lists of one length have the same [`canonical_bits`].
#[inline(always)]
#[cfg_attr(not(x86_simd), allow(unused_variables))]
pub(crate) fn same(machine: Machine, a: &[f32], b: &[f32]) -> bool {
    #[cfg(x86_simd)]
    if let Some(avx2) = Avx2::of(machine).filter(|_| a.len() <= Words::COUNT) {
        return avx2.load(a).canonical().xor(avx2.load(b).canonical()).is_zero();
    }
    a.iter().zip(b).all(|(a, b)| canonical_bits(a) == canonical_bits(b))
}

/// `far` is the key of the node at an arc's other end.
#[inline(always)]
pub(super) fn arc_key(far: u32, [label, weight, rest]: [u32; 3]) -> u32 {
    mix(mix(mix(far, label), weight), rest)
}

/// In a third of the instructions, for keys that decide no order.
#[inline(always)]
pub(crate) fn quick_hash(values: &[f32]) -> u32 {
    let words = values.iter().map(|value| value.to_bits());
    words.fold(0, |hash, word| (word ^ hash.rotate_left(13)).wrapping_mul(FACTOR))
}

#[cfg(test)]
mod tests {
    extern crate std;
    use std::collections::HashSet;

    #[test]
    fn rows_of_zeros_and_ones_hash_apart() {
        let row = |ones: [usize; 2]| {
            super::hash(
                super::Machine::detect(),
                &core::array::from_fn::<_, 128, _>(|place| ones.contains(&place).into()),
            )
        };
        let rows = (0..128).flat_map(|first| (0..=first).map(move |second| row([first, second])));
        assert_eq!(rows.collect::<HashSet<_>>().len(), 128 * 129 / 2);
    }
}
