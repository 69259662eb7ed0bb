//! What calibration learns about one dense step.

use std::iter::repeat;
use std::ops::Range;

use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use super::rows::{Rows, WIDE};
use crate::program::Linear;

/// The graphs are summed in this many parts, whatever the number of cores, so that it does not
/// change the result.
const PARTS: usize = 8;

/// A logit is a sum over nodes, in which errors that the nodes share add up. So each graph's mean
/// node counts too, with this many times the weight of all its nodes.
const WEIGHT_OF_MEANS: f64 = 1.0;

/// How much each row's error counts.
#[derive(Clone, Copy)]
pub(super) enum Weighing {
    Equal,
    /// Relative to the row's size, or to `least_size` if that is more, and each graph counts the same.
    /// Otherwise a few hubs, or their many leaves, would decide every weight.
    Relative {
        least_size: f64,
    },
}

impl Weighing {
    /// What a row of this size is multiplied by, in a graph of `count` rows.
    fn factor(self, size: impl FnOnce() -> f64, count: usize) -> f64 {
        match self {
            Self::Equal => 1.0,
            Self::Relative { least_size } => {
                least_size / size().max(least_size) / (count as f64).sqrt()
            }
        }
    }
}

/// With `x` the integers that the step is given, and `r` what the float step's sum has beyond its
/// weights applied to `x`: its bias, and the errors of earlier steps.
pub(super) struct Moments {
    pub mean: DVector<f64>,
    pub mean_residual: DVector<f64>,
    pub spread: Spread,
}

pub(super) enum Spread {
    Joint {
        covariance: DMatrix<f64>,
        /// Of `x` with `r`: a column for each output.
        residual_covariance: DMatrix<f64>,
    },
    /// Each input's variance alone. A covariance takes the square of their number in memory, and its
    /// factor the cube in time.
    Apart(DVector<f64>),
}

impl Moments {
    /// `scaled` are the weights of `step` for its integer inputs, and `graphs` the rows of each graph.
    pub fn measure(
        step: &Linear,
        scaled: &DMatrix<f64>,
        rows: [&Rows; 2],
        graphs: &[Range<usize>],
        weighing: Weighing,
    ) -> Self {
        if scaled.ncols() > WIDE {
            Self::apart(step, scaled, rows, graphs, weighing)
        } else {
            Self::joint(step, scaled, rows, graphs, weighing)
        }
    }

    fn apart(
        step: &Linear,
        scaled: &DMatrix<f64>,
        [real, x]: [&Rows; 2],
        graphs: &[Range<usize>],
        weighing: Weighing,
    ) -> Self {
        let (mut sums, mut total) = ([(); 3].map(|()| vec![0.0; x.width()]), f64::MIN_POSITIVE);
        let [reals, firsts, seconds] = &mut sums;
        for (row, count) in graphs.iter().flat_map(|graph| graph.clone().zip(repeat(graph.len()))) {
            let weight = weighing.factor(|| x.size_of(row).into(), count).powi(2);
            real.visit(row, |input, value| reals[input] += weight * f64::from(value));
            x.visit(row, |input, value| {
                firsts[input] += weight * f64::from(value);
                seconds[input] += weight * f64::from(value).powi(2);
            });
            total += weight;
        }
        let [mean_real, mean, squares] = sums.map(|sums| DVector::from_vec(sums) / total);
        let mean_sum = step.weight.map(f64::from) * mean_real + step.bias.map(f64::from);
        Self {
            mean_residual: mean_sum - scaled * &mean,
            spread: Spread::Apart(
                squares.zip_map(&mean, |square, mean| (square - mean * mean).max(0.0)),
            ),
            mean,
        }
    }

    fn joint(
        step: &Linear,
        scaled: &DMatrix<f64>,
        [real, integers]: [&Rows; 2],
        graphs: &[Range<usize>],
        weighing: Weighing,
    ) -> Self {
        let (outputs, inputs) = scaled.shape();
        let (weight, bias) = (step.weight.clone().cast::<f64>(), step.bias.clone().cast::<f64>());
        // Adds `Σ [x; 1; r] [x; 1]ᵀ` over one graph.
        let add = |mut products: DMatrix<f64>, [real, x]: [DMatrix<f64>; 2]| {
            let (count, mut target) = (x.ncols(), &weight * real);
            target.column_iter_mut().for_each(|mut column| column += &bias);
            let mut all = DMatrix::zeros(inputs + 1 + outputs, count + 1);
            all.view_mut((0, 0), (inputs, count)).copy_from(&x);
            all.view_mut((inputs, 0), (1, count)).fill(1.0);
            all.view_mut((inputs + 1, 0), (outputs, count)).copy_from(&(target - scaled * x));
            let mean = all.column_sum() * (WEIGHT_OF_MEANS / count as f64).sqrt();
            all.set_column(count, &mean);
            for mut column in all.column_iter_mut() {
                column *= weighing.factor(|| column.rows(0, inputs).amax() / column[inputs], count);
            }
            products.gemm(1.0, &all, &all.rows(0, inputs + 1).transpose(), 1.0);
            products
        };
        let empty = || DMatrix::zeros(inputs + 1 + outputs, inputs + 1);
        let part = |graphs: &[Range<usize>]| {
            let filled = graphs.iter().filter(|graph| !graph.is_empty());
            filled
                .map(|graph| {
                    [real, integers].map(|rows| rows.matrix(graph.clone(), 0..inputs).cast())
                })
                .fold(empty(), add)
        };
        let parts: Vec<_> = graphs.par_chunks(graphs.len().div_ceil(PARTS)).map(part).collect();
        let mut products = parts.into_iter().fold(empty(), |sum, part| sum + part);
        // Without any arc to calibrate on, a row of zeros keeps the bias.
        if real.count() == 0 {
            products = add(products, [(); 2].map(|()| DMatrix::zeros(inputs, 1)));
        }

        let moments = &products / products[(inputs, inputs)];
        let means = moments.column(inputs);
        let (mean, mean_residual) = (means.rows(0, inputs), means.rows(inputs + 1, outputs));
        let centred = moments.columns(0, inputs) - means * mean.transpose();
        Self {
            spread: Spread::Joint {
                covariance: centred.rows(0, inputs).into(),
                residual_covariance: centred.rows(inputs + 1, outputs).transpose(),
            },
            mean: mean.into(),
            mean_residual: mean_residual.into(),
        }
    }
}
