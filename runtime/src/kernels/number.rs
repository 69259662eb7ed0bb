//! The types of a model's activations, and what their kernels take.

use super::Machine;
use crate::error::Fault;
use crate::format::FixedPoint;
use crate::tensor::Dense;

/// Rows of activations, `stride` numbers apart.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a, N> {
    pub values: &'a [N],
    pub stride: usize,
}

impl<'a, N> Rows<'a, N> {
    #[inline(always)]
    pub fn row(&self, index: usize) -> Result<&'a [N], Fault> {
        crate::error::At::span(self.values, index * self.stride, self.stride)
    }
}

/// What a sum is divided by.
#[derive(Clone, Copy)]
pub(crate) enum Divisor {
    One,
    Count(u32),
    RootOf(u32),
}

/// One node's aggregate: `reduce(neighbours, also) / divisor + own_weight * own`.
pub(crate) struct Aggregate<'a, N> {
    pub rows: Rows<'a, N>,
    /// Reduced in this order. The reduction of none is 0.
    pub neighbours: &'a [u32],
    /// One more row for the sum, after the neighbours.
    pub also: Option<usize>,
    /// Take the maximum, not the sum.
    pub maximum: bool,
    pub divisor: Divisor,
    pub own: Option<usize>,
    /// For floats; integers have it in `fixed_point`.
    pub own_weight: f32,
    pub fixed_point: FixedPoint,
}

/// The type of a model's activations, with its kernels.
pub(crate) trait Number: bytemuck::Pod {
    const INTEGER: bool;

    /// An input feature. `steps` is the number of integer steps in 1.0.
    fn from_feature(feature: f32, steps: f32, machine: &mut Machine) -> Self;

    /// The real number that this stands for, given the size of an integer step.
    fn real(self, unit: f32) -> f32;

    /// `output[r] = activation(W input[r] + b)` for the first `count` rows.
    fn dense(
        machine: &mut Machine,
        dense: &Dense<'_>,
        input: Rows<'_, Self>,
        count: usize,
        output: &mut [Self],
    ) -> Result<(), Fault>;

    /// Writes one padded row.
    fn aggregate(
        machine: &mut Machine,
        aggregate: &Aggregate<'_, Self>,
        output: &mut [Self],
    ) -> Result<(), Fault>;

    /// Divides a row by the square root of `count`.
    fn divide_by_root(row: &mut [Self], count: u32);
}
