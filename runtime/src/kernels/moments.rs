//! Running statistics of a group of channels, for PNA.

use super::Machine;
use super::float::square_roots;
use crate::format::{LANES, Statistic};
use crate::ieee::{add, at_most, div, from_count, less, mul, sub};

/// A variance up to this gives a standard deviation of 0, as in PyTorch Geometric.
const LEAST_VARIANCE: f32 = 1e-5;

type Group = [f32; LANES];

/// The variance is Welford's, which centres each term first and so is exactly 0 for equal values.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Moments {
    sum: Group,
    mean: Group,
    /// The sum of squared distances from the mean; after `finish`, the standard deviation.
    spread: Group,
    min: Group,
    max: Group,
}

impl Moments {
    /// The rows of activations that the moments of one row take.
    pub const ROWS: usize = size_of::<Self>() / size_of::<Group>();

    #[inline(always)]
    pub fn of(&first: &Group) -> Self {
        Self { sum: first, mean: first, spread: [0.0; LANES], min: first, max: first }
    }

    /// Takes in the `k`-th values, where `weight` is `1 / k`.
    #[inline(always)]
    pub fn add(&mut self, &values: &Group, weight: f32) {
        let distance = zip(values, self.mean, sub);
        let mean = zip(self.mean, distance, |mean, distance| add(mean, mul(distance, weight)));
        let square = zip(distance, zip(values, mean, sub), mul);
        *self = Self {
            sum: zip(self.sum, values, add),
            mean,
            spread: zip(self.spread, square, add),
            min: zip(self.min, values, |min, value| if less(value, min) { value } else { min }),
            max: zip(self.max, values, |max, value| if less(max, value) { value } else { max }),
        };
    }

    #[inline(always)]
    pub fn finish(&mut self, machine: Machine, count: usize) {
        self.spread = zip(self.spread, [from_count(count); LANES], |squares, count| {
            let variance = div(squares, count);
            // NaN and infinities pass, for the next dense step to catch.
            if at_most(variance.abs(), LEAST_VARIANCE) { 0.0 } else { variance }
        });
        square_roots(machine, &mut self.spread);
    }

    /// Valid after `finish`.
    #[inline(always)]
    pub fn get(&self, statistic: Statistic) -> &Group {
        match statistic {
            Statistic::Sum => &self.sum,
            Statistic::Mean => &self.mean,
            Statistic::Min => &self.min,
            Statistic::Max => &self.max,
            Statistic::Std => &self.spread,
        }
    }
}

#[inline(always)]
fn zip(mut a: Group, b: Group, operation: impl Fn(f32, f32) -> f32) -> Group {
    a.iter_mut().zip(b).for_each(|(a, b)| *a = operation(*a, b));
    a
}
