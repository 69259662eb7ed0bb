//! A value's numbers over all calibration graphs, and the arithmetic on them.

use std::ops::Range;

use graphcam_runtime::format::{Activation, Aggregator};
use nalgebra::{DMatrix, DVector};

use crate::program::Linear;

/// Rows of more channels than this get no matrix of channels by channels, and if they are mostly
/// one-hot, none of nodes by channels.
pub(super) const WIDE: usize = 512;

/// A row for each node or arc. The integers of a 16-bit activation are exact in it.
#[derive(Clone)]
pub(super) enum Rows {
    /// Each row is a column of the matrix.
    Dense(DMatrix<f32>),
    /// The channels of each row that may not be 0, in ascending order.
    Sparse { width: usize, rows: Vec<Vec<(u32, f32)>> },
}

impl Rows {
    pub fn width(&self) -> usize {
        match self {
            Self::Dense(matrix) => matrix.nrows(),
            Self::Sparse { width, .. } => *width,
        }
    }

    pub fn count(&self) -> usize {
        match self {
            Self::Dense(matrix) => matrix.ncols(),
            Self::Sparse { rows, .. } => rows.len(),
        }
    }

    /// Calls `visit` with each channel of a row and its value. It may leave out zeros.
    #[inline]
    pub fn visit(&self, row: usize, mut visit: impl FnMut(usize, f32)) {
        match self {
            Self::Dense(matrix) => {
                let values = &matrix.as_slice()[row * matrix.nrows()..][..matrix.nrows()];
                values.iter().enumerate().for_each(|(channel, &value)| visit(channel, value));
            }
            Self::Sparse { rows, .. } => {
                rows[row].iter().for_each(|&(channel, value)| visit(channel as usize, value));
            }
        }
    }

    /// `change` takes a row, a channel and its value. On sparse rows it must leave 0 as it is.
    pub fn map_at(mut self, change: impl Fn(usize, usize, f32) -> f32) -> Self {
        let width = self.width();
        match &mut self {
            Self::Dense(matrix) => {
                for (row, values) in matrix.as_mut_slice().chunks_mut(width).enumerate() {
                    for (channel, value) in values.iter_mut().enumerate() {
                        *value = change(row, channel, *value);
                    }
                }
            }
            Self::Sparse { rows, .. } => {
                for (row, entries) in rows.iter_mut().enumerate() {
                    for (channel, value) in entries {
                        *value = change(row, *channel as usize, *value);
                    }
                }
            }
        }
        self
    }

    pub fn times(self, factor: f32) -> Self {
        self.map_at(|_, _, value| value * factor)
    }

    /// Multiplies each channel by its factor.
    pub fn scaled(self, factors: &DVector<f64>) -> Self {
        let factors = Vec::from_iter(factors.iter().map(|&factor| factor as f32));
        self.map_at(|_, channel, value| value * factors[channel])
    }

    /// The nearest 16-bit integers.
    pub fn shorts(self) -> Self {
        self.map_at(|_, _, value| value.round().clamp(i16::MIN.into(), i16::MAX.into()))
    }

    pub fn relu(self) -> Self {
        self.map_at(|_, _, value| value.max(0.0))
    }

    /// The largest magnitude in each channel.
    pub fn reach(&self) -> DVector<f64> {
        let mut reach = vec![0_f32; self.width()];
        for row in 0..self.count() {
            self.visit(row, |channel, value| reach[channel] = reach[channel].max(value.abs()));
        }
        DVector::from_vec(reach).cast()
    }

    /// The largest magnitude in a row.
    pub fn size_of(&self, row: usize) -> f32 {
        let mut size = 0_f32;
        self.visit(row, |_, value| size = size.max(value.abs()));
        size
    }

    /// These rows and channels, with a column for each row.
    pub fn matrix(&self, rows: Range<usize>, channels: Range<usize>) -> DMatrix<f32> {
        let mut values = vec![0.0; rows.len() * channels.len()];
        for (row, values) in rows.clone().zip(values.chunks_mut(channels.len())) {
            self.visit(row, |channel, value| {
                if channels.contains(&channel) {
                    values[channel - channels.start] = value;
                }
            });
        }
        DMatrix::from_vec(channels.len(), rows.len(), values)
    }

    pub fn slice(&self, first: usize, width: usize) -> Self {
        if width == self.width() {
            return self.clone();
        }
        Self::Dense(self.matrix(0..self.count(), first..first + width))
    }

    /// The rows that `chosen` names.
    pub fn select(&self, chosen: &[usize]) -> Self {
        match self {
            Self::Dense(matrix) => Self::Dense(matrix.select_columns(chosen)),
            Self::Sparse { width, rows } => Self::Sparse {
                width: *width,
                rows: chosen.iter().map(|&row| rows[row].clone()).collect(),
            },
        }
    }

    /// Each row's parts side by side.
    pub fn concat(parts: &[&Self]) -> Self {
        let (width, count) = (parts.iter().map(|part| part.width()).sum(), parts[0].count());
        let visit = |row, visit: &mut dyn FnMut(usize, f32)| {
            parts.iter().fold(0, |first, part| {
                part.visit(row, |channel, value| visit(first + channel, value));
                first + part.width()
            });
        };
        if parts.iter().any(|part| matches!(part, Self::Sparse { .. })) {
            let mut rows = vec![Vec::new(); count];
            for (row, entries) in rows.iter_mut().enumerate() {
                visit(row, &mut |channel, value| entries.push((channel as u32, value)));
            }
            return Self::Sparse { width, rows };
        }
        let mut values = Vec::with_capacity(width * count);
        (0..count).for_each(|row| visit(row, &mut |_, value| values.push(value)));
        Self::Dense(DMatrix::from_vec(width, count, values))
    }

    pub fn plus(self, other: Self) -> Self {
        match (self, other) {
            (Self::Dense(mut matrix), other) | (other, Self::Dense(mut matrix)) => {
                for (row, sums) in matrix.as_mut_slice().chunks_mut(other.width()).enumerate() {
                    other.visit(row, |channel, value| sums[channel] += value);
                }
                Self::Dense(matrix)
            }
            (Self::Sparse { width, rows }, Self::Sparse { rows: others, .. }) => {
                let sum = |(a, b)| merged([a, b].concat(), 2, Aggregator::Sum);
                Self::Sparse { width, rows: rows.into_iter().zip(others).map(sum).collect() }
            }
        }
    }

    /// A row for each of `groups`, joined from the rows that `row` names for its members.
    pub fn join(
        &self,
        groups: impl ExactSizeIterator<Item = Range<usize>>,
        row: impl Fn(usize) -> usize,
        aggregator: Aggregator,
    ) -> Self {
        let width = self.width();
        if let Self::Sparse { rows, .. } = self {
            let join = |group: Range<usize>| {
                let entries = group.clone().flat_map(|member| &rows[row(member)]);
                merged(entries.copied().collect(), group.len(), aggregator)
            };
            return Self::Sparse { width, rows: groups.map(join).collect() };
        }
        let mut joined = DMatrix::<f32>::zeros(width, groups.len());
        for (group, result) in groups.zip(joined.as_mut_slice().chunks_mut(width)) {
            let share = (group.len() as f32).recip();
            for member in group.clone() {
                self.visit(row(member), |channel, value| {
                    result[channel] = match aggregator {
                        Aggregator::Max if member > group.start => result[channel].max(value),
                        Aggregator::Sum | Aggregator::Max => result[channel] + value,
                        Aggregator::Mean => result[channel] + share * value,
                    };
                });
            }
        }
        Self::Dense(joined)
    }

    pub fn through(&self, linear: &Linear) -> Self {
        let sums = match self {
            Self::Dense(matrix) => &linear.weight * matrix,
            Self::Sparse { .. } => {
                let mut sums = DMatrix::zeros(linear.bias.len(), self.count());
                for (row, mut sum) in sums.column_iter_mut().enumerate() {
                    self.visit(row, |input, x| sum.axpy(x, &linear.weight.column(input), 1.0));
                }
                sums
            }
        };
        let bias = linear.bias.as_slice();
        let sums = Self::Dense(sums).map_at(|_, channel, sum| sum + bias[channel]);
        match linear.activation {
            Activation::Identity => sums,
            Activation::Relu => sums.relu(),
        }
    }
}

/// One sparse row from the `entries` of `count` of them.
fn merged(mut entries: Vec<(u32, f32)>, count: usize, aggregator: Aggregator) -> Vec<(u32, f32)> {
    entries.sort_by_key(|&(channel, _)| channel);
    let join = |run: &[(u32, f32)]| {
        let values = run.iter().map(|&(_, value)| value);
        let value = match aggregator {
            Aggregator::Sum => values.sum(),
            Aggregator::Mean => values.sum::<f32>() / count as f32,
            // A row that lacks the channel has 0 in it.
            Aggregator::Max => {
                values.fold(if run.len() < count { 0.0 } else { f32::MIN }, f32::max)
            }
        };
        (run[0].0, value)
    };
    entries.chunk_by(|a, b| a.0 == b.0).map(join).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sparse_rows_give_what_dense_ones_do() {
        let rows = vec![vec![(0, -2.0), (2, 1.0)], vec![(0, -4.0), (1, -3.0)], vec![]];
        let sparse = Rows::Sparse { width: 3, rows };
        let dense = Rows::Dense(sparse.matrix(0..3, 0..3));
        let linear = Linear::new(2, 3, &[1.0, 2.0, 3.0, -1.0, 0.5, 0.0], Some(&[0.5, 1.0]));
        let results = |rows: &Rows| {
            let join = |how| rows.join([0..2, 1..3, 0..0].into_iter(), |row| row, how);
            let joined = [Aggregator::Sum, Aggregator::Mean, Aggregator::Max].map(join);
            let others = [
                Rows::concat(&[rows, &dense, rows]),
                rows.select(&[1, 1, 0]).plus(rows.clone().times(2.0)),
                rows.clone().plus(dense.clone()),
                rows.slice(1, 2),
                rows.through(&linear),
            ];
            let whole = |rows: &Rows| (rows.matrix(0..rows.count(), 0..rows.width()), rows.reach());
            Vec::from_iter(joined.iter().chain(&others).map(whole))
        };
        assert_eq!(results(&sparse), results(&dense));
    }
}
