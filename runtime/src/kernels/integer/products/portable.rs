//! The sums stay in memory, and the tile is wide: that way each input is tested only once or twice.

use crate::format::LANES;

#[inline(always)]
pub(super) fn add(sums: &mut [[i32; LANES]], x: &[[i16; 2]], weights: &[u32], stride: usize) {
    for (pair, inputs) in x.iter().enumerate() {
        let weights = weights.get(pair * stride..).unwrap_or_default();
        match inputs.map(i32::from) {
            [0, 0] => {}
            [first, 0] => add_pair(sums, weights, |weight, _| first * weight),
            [0, second] => add_pair(sums, weights, |_, weight| second * weight),
            [first, second] => add_pair(sums, weights, |a, b| first * a + second * b),
        }
    }
}

#[inline(always)]
fn add_pair(sums: &mut [[i32; LANES]], weights: &[u32], product: impl Fn(i32, i32) -> i32) {
    for (sums, weights) in sums.iter_mut().zip(weights.as_chunks::<{ LANES / 2 }>().0) {
        let words: &[[i8; 4]; LANES / 2] = bytemuck::cast_ref(weights);
        for ([even, odd], &[a, b, c, d]) in sums.as_chunks_mut().0.iter_mut().zip(words) {
            *even = even.wrapping_add(product(a.into(), c.into()));
            *odd = odd.wrapping_add(product(b.into(), d.into()));
        }
    }
}
