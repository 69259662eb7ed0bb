//! The arithmetic that is done without libtorch, on matrices that lie row after row.
//!
//! Each sum is taken in the order of libtorch, with MKL on an AMD processor, and rounded as it rounds.
//! There a seed gives the model that libtorch alone would train, which the published figures rest on.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x4, f32x8, f32x16};

use super::lists::Term;

/// A dense product is taken in tiles of so many rows and channels, which fill the registers.
const TILE: [usize; 2] = [4, 16];
/// It adds up so many terms at a time, whose rows stay in the cache for all tiles.
pub(super) const RUN: usize = 192;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Matrix {
    pub numbers: Vec<f32>,
    pub channels: usize,
}

impl Matrix {
    pub fn zeros(rows: usize, channels: usize) -> Self {
        Self { numbers: vec![0.0; rows * channels], channels }
    }

    pub fn rows(&self) -> usize {
        self.numbers.len() / self.channels
    }

    pub fn map(&self, function: impl Fn(f32) -> f32) -> Self {
        Self { numbers: self.numbers.iter().map(|&x| function(x)).collect(), ..*self }
    }

    pub fn zip(&self, other: &Self, function: impl Fn(f32, f32) -> f32) -> Self {
        let pairs = self.numbers.iter().zip(&other.numbers);
        Self { numbers: pairs.map(|(&a, &b)| function(a, b)).collect(), ..*self }
    }

    pub fn transposed(&self) -> Self {
        let column = |first| self.numbers.iter().skip(first).step_by(self.channels).copied();
        Self { numbers: (0..self.channels).flat_map(column).collect(), channels: self.rows() }
    }

    /// The sum of the rows. It is taken in a tree, so that long sums lose few digits.
    pub fn total(&self) -> Self {
        const BRANCHES: usize = 16;
        let sums = self.sums(BRANCHES).sums(BRANCHES).sums(BRANCHES);
        sums.sums(sums.rows().max(1))
    }

    /// The sum of each `count` rows.
    fn sums(&self, count: usize) -> Self {
        let mut sums = Self::zeros(self.rows().div_ceil(count).max(1), self.channels);
        let runs = self.numbers.chunks(count * self.channels);
        for (sum, run) in sums.numbers.chunks_mut(self.channels).zip(runs) {
            for row in run.chunks_exact(self.channels) {
                sum.iter_mut().zip(row).for_each(|(sum, x)| *sum += x);
            }
        }
        sums
    }

    /// For each entry, adds a row of `rows` to one of its own: `(own, (other, weight))`.
    pub fn add_sparse(&mut self, entries: impl Iterator<Item = (u32, Term)>, rows: &Self) {
        dispatch!(Level::new(), simd => add_sparse(simd, self, entries, rows));
    }

    /// `self += left × right`. The channels of `self` must fill whole tiles.
    pub fn add_product(&mut self, left: &Self, right: &Self) {
        let steps = [left.channels, 1];
        dispatch!(Level::new(), simd => add_dense(simd, self, &left.numbers, steps, right));
    }

    /// `self += leftᵀ × right`, as [`add_product`](Self::add_product).
    pub fn add_transposed_product(&mut self, left: &Self, right: &Self) {
        let steps = [1, left.channels];
        dispatch!(Level::new(), simd => add_dense(simd, self, &left.numbers, steps, right));
    }
}

#[inline(always)]
fn add_sparse<S: Simd>(
    simd: S,
    sums: &mut Matrix,
    entries: impl Iterator<Item = (u32, Term)>,
    rows: &Matrix,
) {
    let (channels, sums, rows) = (sums.channels, &mut sums.numbers[..], &rows.numbers[..]);
    for (to, (from, weight)) in entries {
        let (sum, sum_rest) = sums[to as usize * channels..][..channels].as_chunks_mut::<8>();
        let (row, row_rest) = rows[from as usize * channels..][..channels].as_chunks::<8>();
        for (sum, row) in sum.iter_mut().zip(row) {
            let before = f32x8::from_slice(simd, sum);
            f32x8::from_slice(simd, row).mul_add(weight, before).store_slice(sum);
        }
        for (sum, &value) in sum_rest.iter_mut().zip(row_rest) {
            // `f32::mul_add` would be a slow call where the processor cannot fuse the two.
            *sum = f32x4::splat(simd, value).mul_add(weight, *sum)[0];
        }
    }
}

/// In `left`, rows are `row_step` apart, and the terms of a row `term_step`.
#[inline(always)]
fn add_dense<S: Simd>(
    simd: S,
    sums: &mut Matrix,
    left: &[f32],
    [row_step, term_step]: [usize; 2],
    right: &Matrix,
) {
    let (height, across) = (sums.rows(), sums.channels / TILE[1]);
    let sums = sums.numbers.as_chunks_mut::<{ TILE[1] }>().0;
    for (index, run) in right.numbers.as_chunks::<{ TILE[1] }>().0.chunks(RUN * across).enumerate()
    {
        let (left, span) =
            (&left[index * RUN * term_step..], (run.len() / across - 1) * term_step + 1);
        for top in (0..height).step_by(TILE[0]) {
            // A last tile that is short takes its last row several times.
            let row = |row: usize| &left[(top + row).min(height - 1) * row_step..][..span];
            let rows = [row(0), row(1), row(2), row(3)];
            for column in 0..across {
                let mut parts = [f32x16::splat(simd, 0.0); TILE[0]];
                let (mut term, mut place) = (0, column);
                while term < span {
                    let other = f32x16::from_slice(simd, &run[place]);
                    for row in 0..TILE[0] {
                        parts[row] = other.mul_add(rows[row][term], parts[row]);
                    }
                    (term, place) = (term + term_step, place + across);
                }
                for (row, part) in (top..height).zip(parts) {
                    let sum = &mut sums[row * across + column];
                    (f32x16::from_slice(simd, sum) + part).store_slice(sum);
                }
            }
        }
    }
}
