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

    /// Returns whether all sums were finite. `Narrow` takes the columns that `Wide` leaves.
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
                row += self.tile::<L, ROWS, VECTORS>(row, column, &mut poison);
            }
            match self.count - row {
                3 if ROWS > 3 => self.tile::<L, 3, VECTORS>(row, column, &mut poison),
                2 if ROWS > 2 => self.tile::<L, 2, VECTORS>(row, column, &mut poison),
                1 => self.tile::<L, 1, VECTORS>(row, column, &mut poison),
                _ => 0,
            };
            *finite &= poison.nonzero() == 0;
        }
        VECTORS * L::COUNT
    }

    /// Keeps `ROWS` by `VECTORS` sums in registers, and returns `ROWS`.
    /// `poison` gathers `sum - sum`, which is zero unless the sum is infinite or NaN.
    #[inline(always)]
    unsafe fn tile<L: Lanes, const ROWS: usize, const VECTORS: usize>(
        &self,
        row: usize,
        column: usize,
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
            while first < self.inputs {
                let mut live = self.live_inputs::<L, ROWS>(x, first);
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
            }
            for (r, sums) in sums.into_iter().enumerate() {
                for (vector, sum) in sums.into_iter().enumerate() {
                    *poison = poison.or(sum.sub(sum));
                    let y = self.y.add((row + r) * self.stride + column + vector * L::COUNT);
                    if self.relu { sum.relu() } else { sum }.store(y);
                }
            }
        }
        ROWS
    }

    /// A bit for each of up to [`CHUNK`] inputs from `first` on: whether it is non-zero in any row.
    #[inline(always)]
    unsafe fn live_inputs<L: Lanes, const ROWS: usize>(&self, x: *const f32, first: usize) -> u32 {
        let count = (self.inputs - first).min(CHUNK);
        let mut live = 0;
        for lane in (0..CHUNK).step_by(L::COUNT).take_while(|&lane| lane < count) {
            // SAFETY: rows of `x` are padded.
            unsafe {
                let x = x.add(first + lane);
                let mut any = L::load_channels(x, count - lane);
                for r in 1..ROWS {
                    any = any.or(L::load_channels(x.add(r * self.x_stride), count - lane));
                }
                live |= any.nonzero() << lane;
            }
        }
        live & (u32::MAX >> (CHUNK - count))
    }
}
