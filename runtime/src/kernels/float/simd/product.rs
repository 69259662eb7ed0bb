//! The dense step, for vectors of any width: a tile of sums stays in registers while the inputs
//! that are not zero pass by.

use core::marker::PhantomData;

use super::lanes::Lanes;
use crate::error::{At, Fault};
use crate::format::{Activation, padded};
use crate::kernels::Rows;
use crate::tensor::Dense;

/// Inputs are tested for zero this many at a time.
const CHUNK: usize = u32::BITS as usize;

/// The tiles whose first live inputs are found at a time. A browser would rather have less code.
const AHEAD: usize = if cfg!(native_simd) { 8 } else { 1 };

/// `y = activation(x W + b)`, on rows whose bounds are checked once.
///
/// `parameters` holds `1 + inputs` rows of `stride`, and `x` and `y` each hold `count` padded rows.
/// The methods are `unsafe` because the processor must have the instructions of their [`Lanes`].
pub(super) struct Product<'a> {
    parameters: *const f32,
    x: *const f32,
    y: *mut f32,
    count: usize,
    inputs: usize,
    x_stride: usize,
    stride: usize,
    relu: bool,
    rows: PhantomData<&'a mut [f32]>,
}

impl<'a> Product<'a> {
    #[inline(always)]
    pub fn new(
        dense: &Dense<'a>,
        input: Rows<'a, f32>,
        count: usize,
        output: &'a mut [f32],
    ) -> Result<Self, Fault> {
        let stride = padded(dense.outputs);
        if input.stride < padded(dense.inputs) {
            return Err(Fault::Shape);
        }
        Ok(Self {
            parameters: dense.floats().span(0, (1 + dense.inputs) * stride)?.as_ptr(),
            x: input.values.span(0, count * input.stride)?.as_ptr(),
            y: output.span_mut(0, count * stride)?.as_mut_ptr(),
            count,
            inputs: dense.inputs,
            x_stride: input.stride,
            stride,
            relu: match dense.activation {
                Activation::Identity => false,
                Activation::Relu => true,
            },
            rows: PhantomData,
        })
    }

    /// Returns whether all sums are sure to be finite. `Narrow` takes the columns that `Wide` leaves.
    #[inline(always)]
    pub unsafe fn run<Wide: Lanes, Narrow: Lanes>(&self) -> bool {
        let (mut column, mut finite) = (0, true);
        while column < self.stride {
            // An addition takes several cycles, so a tile has eight sums under way where it can.
            // SAFETY: each strip ends at or before `stride`, a multiple of `Narrow::COUNT`.
            column += unsafe {
                match (self.stride - column) / Wide::COUNT {
                    4.. => self.strip::<Wide, 2, 4>(column, &mut finite),
                    2.. => self.strip::<Wide, 4, 2>(column, &mut finite),
                    1 if Wide::COUNT > Narrow::COUNT => {
                        self.strip::<Wide, 4, 1>(column, &mut finite)
                    }
                    _ => self.strip::<Narrow, 4, 1>(column, &mut finite),
                }
            };
        }
        finite
    }

    /// Computes `VECTORS` of every row, `ROWS` at a time, and returns the number of columns done.
    #[inline(always)]
    unsafe fn strip<L: Lanes, const ROWS: usize, const VECTORS: usize>(
        &self,
        column: usize,
        finite: &mut bool,
    ) -> usize {
        // SAFETY: rows stay below `count`.
        unsafe {
            let (mut row, mut poison) = (0, L::splat(0.0));
            while self.count - row >= ROWS {
                // Found for several tiles ahead, so that no tile waits for its first inputs.
                let (tiles, mut lives) = (((self.count - row) / ROWS).min(AHEAD), [0; AHEAD]);
                for (tile, live) in lives.iter_mut().enumerate().take(tiles) {
                    *live = self.live_inputs::<L, ROWS>(row + tile * ROWS, 0);
                }
                for &live in lives.iter().take(tiles) {
                    row += self.tile::<L, ROWS, VECTORS>(row, column, live, &mut poison);
                }
            }
            macro_rules! last {
                ($rows:literal) => {{
                    let live = self.live_inputs::<L, $rows>(row, 0);
                    self.tile::<L, $rows, VECTORS>(row, column, live, &mut poison)
                }};
            }
            match self.count - row {
                3 if ROWS > 3 => last!(3),
                2 if ROWS > 2 => last!(2),
                1 => last!(1),
                _ => 0,
            };
            *finite &= poison.sub(poison).nonzero() == 0;
        }
        VECTORS * L::COUNT
    }

    /// Keeps `ROWS` by `VECTORS` sums in registers, and returns `ROWS`. `live` has the first inputs.
    /// `poison` adds up all sums, and so is not finite if one of them is not.
    #[inline(always)]
    unsafe fn tile<L: Lanes, const ROWS: usize, const VECTORS: usize>(
        &self,
        row: usize,
        column: usize,
        mut live: u32,
        poison: &mut L,
    ) -> usize {
        // SAFETY: inputs stay below `inputs`, and columns within the tile.
        unsafe {
            let x = self.x.add(row * self.x_stride);
            let bias = self.parameters.add(column);
            let mut sums = [[L::splat(0.0); VECTORS]; ROWS];
            for sums in &mut sums {
                for (vector, sum) in sums.iter_mut().enumerate() {
                    *sum = L::load(bias.add(vector * L::COUNT));
                }
            }
            let mut first = 0;
            loop {
                let weights = bias.add((1 + first) * self.stride);
                let rows: [_; ROWS] = core::array::from_fn(|r| x.add(r * self.x_stride + first));
                while live != 0 {
                    let input = live.trailing_zeros() as usize;
                    live &= live - 1;
                    let weights = weights.add(input * self.stride);
                    for (x, sums) in rows.iter().zip(&mut sums) {
                        let value = L::splat(*x.add(input));
                        for (vector, sum) in sums.iter_mut().enumerate() {
                            *sum = sum.add(value.mul(L::load(weights.add(vector * L::COUNT))));
                        }
                    }
                }
                first += CHUNK;
                if first >= self.inputs {
                    break;
                }
                live = self.live_inputs::<L, ROWS>(row, first);
            }
            for (r, sums) in sums.into_iter().enumerate() {
                let mut total = L::splat(-0.0);
                for (vector, sum) in sums.into_iter().enumerate() {
                    total = total.add(sum);
                    let y = self.y.add((row + r) * self.stride + column + vector * L::COUNT);
                    if self.relu { sum.relu() } else { sum }.store(y);
                }
                *poison = poison.add(total);
            }
        }
        ROWS
    }

    /// A bit for each of up to [`CHUNK`] inputs from `first` on: whether it is non-zero in any row.
    #[inline(always)]
    unsafe fn live_inputs<L: Lanes, const ROWS: usize>(&self, row: usize, first: usize) -> u32 {
        let count = (self.inputs - first).min(CHUNK);
        // SAFETY: rows of `x` are padded.
        unsafe {
            let x = self.x.add(row * self.x_stride + first);
            if cfg!(native_simd) && count == CHUNK {
                return L::nonzero_of_32(
                    #[inline(always)]
                    |lane| self.any::<L, ROWS>(x.add(lane), CHUNK),
                );
            }
            let (mut live, mut lane) = (0, 0);
            while lane < count {
                live |= self.any::<L, ROWS>(x.add(lane), count - lane).nonzero() << lane;
                lane += L::COUNT;
            }
            live & ((1_u64 << count) - 1) as u32
        }
    }

    /// The bits that any of `ROWS` has, in a vector from `x` on, where a row has `channels` left.
    #[inline(always)]
    unsafe fn any<L: Lanes, const ROWS: usize>(&self, x: *const f32, channels: usize) -> L {
        // SAFETY: as the caller promises.
        unsafe {
            let mut any = L::load_channels(x, channels);
            for row in 1..ROWS {
                any = any.or(L::load_channels(x.add(row * self.x_stride), channels));
            }
            any
        }
    }
}
