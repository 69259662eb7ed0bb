//! The hashes that keys are made of.

/// Folds `word` into `hash`.
#[inline(always)]
pub(crate) fn mix(hash: u32, word: u32) -> u32 {
    let mixed = (hash.rotate_left(5) ^ word).wrapping_add(0x7F4A_7C15).wrapping_mul(0x9E37_79B1);
    mixed ^ (mixed >> 15)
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
pub(crate) fn hash(values: &[f32]) -> u32 {
    let words = values.iter().map(canonical_bits);
    let terms = words.enumerate().map(|(place, word)| mix(mix(mix(0, word), place as u32), 0));
    terms.fold(0, u32::wrapping_add)
}

/// In a third of the instructions, for keys that decide no order.
#[inline(always)]
pub(crate) fn quick_hash(values: &[f32]) -> u32 {
    let words = values.iter().map(|value| value.to_bits());
    words.fold(0, |hash, word| (word ^ hash.rotate_left(13)).wrapping_mul(0x9E37_79B1))
}

#[cfg(test)]
mod tests {
    extern crate std;
    use std::collections::HashSet;

    #[test]
    fn rows_of_zeros_and_ones_hash_apart() {
        let row = |ones: [usize; 2]| {
            super::hash(&core::array::from_fn::<_, 128, _>(|place| ones.contains(&place).into()))
        };
        let rows = (0..128).flat_map(|first| (0..=first).map(move |second| row([first, second])));
        assert_eq!(rows.collect::<HashSet<_>>().len(), 128 * 129 / 2);
    }
}
