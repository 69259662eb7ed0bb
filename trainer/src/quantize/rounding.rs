//! One dense step's weights in 8 bits.
//!
//! Inputs are strongly correlated, so the error of rounding one weight can be made up for by those
//! that are not rounded yet (Frantar et al., "GPTQ"). The bias takes the mean of what is left.

use graphcam_runtime::format::{Activation, Rescale};
use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use super::moments::{Moments, Spread};
use crate::compile::IntegerLinear;

const LARGEST_WEIGHT: f64 = 127.0;

/// Added to the covariance, relative to an input's mean square. It keeps the weights near the
/// float ones in the directions that calibration did not see.
const DAMPING: f64 = 1e-4;

/// Each output tries so many step sizes, each this much coarser than the last.
const TRIALS: usize = 16;
const COARSER: f64 = 1.01;

/// The most that the magnitudes of an output's weights add up to, if no 16-bit inputs are to overflow
/// its sum.
const LARGEST_TOTAL: f64 = 65535.0;

/// One output in integers.
pub(super) struct Row {
    weights: Vec<i8>,
    /// In steps.
    pub bias: f64,
    /// The real size of 1 in the sum.
    pub step: f64,
    /// The expected square of the sum's error.
    error: f64,
}

impl Row {
    /// Whether the sum fits 32 bits for all 16-bit inputs.
    fn is_safe(&self) -> bool {
        let total: u32 = self.weights.iter().map(|weight| u32::from(weight.unsigned_abs())).sum();
        f64::from(total) * 32768.0 + self.bias.round().abs() <= f64::from(i32::MAX)
    }
}

enum Rounder {
    /// The inputs from the least varied to the most, and the Cholesky factor of their covariance.
    Joint { order: Vec<usize>, factor: DMatrix<f64> },
    /// The inputs' variances. Each weight goes to its nearest step.
    Apart(DVector<f64>),
}

fn nearest(steps: f64) -> f64 {
    steps.round().clamp(-LARGEST_WEIGHT, LARGEST_WEIGHT)
}

impl Rounder {
    fn joint(covariance: &DMatrix<f64>) -> Self {
        let mut order: Vec<_> = (0..covariance.nrows()).collect();
        order.sort_by(|&a, &b| covariance[(b, b)].total_cmp(&covariance[(a, a)]));
        order.reverse();
        let sorted = covariance.select_rows(&order).select_columns(&order);
        Self::Joint {
            order,
            factor: sorted.cholesky().expect("damping makes it positive definite").l(),
        }
    }

    /// The error is `|Lᵀ e|²`, whose term `i` holds only the weights from `i` on. So from the last
    /// weight down, each is chosen to make its own term least.
    fn round(&self, ideal: &DVector<f64>, step: f64) -> (DVector<f64>, f64) {
        let (order, factor) = match self {
            Self::Joint { order, factor } => (order, factor),
            Self::Apart(variances) => {
                let (mut weights, mut error) = (ideal / step, 0.0);
                for (weight, variance) in
                    weights.as_mut_slice().iter_mut().zip(variances.as_slice())
                {
                    let wanted = std::mem::replace(weight, nearest(*weight));
                    error += (wanted - *weight).powi(2) * variance;
                }
                return (weights, error * step * step);
            }
        };
        let count = order.len();
        let (mut weights, mut misses, mut error) = (DVector::zeros(count), vec![0.0; count], 0.0);
        let columns = factor.as_slice().chunks(count);
        for (place, (&input, column)) in order.iter().zip(columns).enumerate().rev() {
            let carried: f64 =
                column.iter().zip(&misses).skip(place + 1).map(|(l, miss)| l * miss).sum();
            let wanted = (ideal[input] + carried / column[place]) / step;
            weights[input] = nearest(wanted);
            misses[place] = ideal[input] - weights[input] * step;
            error += (carried + column[place] * misses[place]).powi(2);
        }
        (weights, error)
    }
}

/// `scaled` are the float weights for integer inputs. `finest` gives the least step for an output's
/// ideal weights and its mean.
fn round(
    scaled: &DMatrix<f64>,
    moments: &Moments,
    finest: impl Fn(&DVector<f64>, f64) -> f64 + Sync,
    allowed: impl Fn(&Row) -> bool + Sync,
) -> Vec<Row> {
    let (outputs, inputs) = scaled.shape();
    let damping = |variance: f64| {
        DAMPING * ((variance + moments.mean.norm_squared()) / inputs as f64).max(1.0)
    };
    let (rounder, ideal) = match &moments.spread {
        Spread::Joint { covariance, residual_covariance } => {
            let damped =
                covariance + DMatrix::identity(inputs, inputs) * damping(covariance.trace());
            let rounder = Rounder::joint(&damped);
            // Least squares on the float sums, which undoes what it can of earlier steps' errors.
            let solver = damped.cholesky().expect("damping makes it positive definite");
            (rounder, scaled.transpose() + solver.solve(residual_covariance))
        }
        Spread::Apart(variances) => {
            (Rounder::Apart(variances.add_scalar(damping(variances.sum()))), scaled.transpose())
        }
    };
    let means = scaled * &moments.mean + &moments.mean_residual;

    let row = |output: usize| {
        let ideal = ideal.column(output).into_owned();
        let first = (ideal.amax() / LARGEST_WEIGHT).max(finest(&ideal, means[output]));
        let trials = std::iter::successors(Some(first), |step| Some(step * COARSER)).map(|step| {
            let (weights, error) = rounder.round(&ideal, step);
            let bias = means[output] / step - weights.dot(&moments.mean);
            let weights = weights.as_slice().iter().map(|&weight| weight as i8).collect();
            Row { weights, bias, step, error }
        });
        let trials = trials.filter(&allowed).take(TRIALS);
        trials.min_by(|a, b| a.error.total_cmp(&b.error)).expect("a coarse enough step is allowed")
    };
    (0..outputs).into_par_iter().map(row).collect()
}

/// A row for each output.
pub(super) fn weights(rows: &[Row]) -> DMatrix<i8> {
    DMatrix::from_fn(rows.len(), rows[0].weights.len(), |output, input| rows[output].weights[input])
}

/// For a step whose rows have their own shifts, which keep any sum in range.
pub(super) fn for_shifted_rows(
    scaled: &DMatrix<f64>,
    moments: &Moments,
    least_step: f64,
) -> Vec<Row> {
    // The bias is stored in steps, and must remain a float.
    round(scaled, moments, |_, mean| least_step.max(mean.abs() / 1e15), |_| true)
}

/// For a step between 16-bit rows. The output's unit is `unit` or larger.
pub(super) fn for_fixed_rows(
    scaled: &DMatrix<f64>,
    activation: Activation,
    moments: &Moments,
    unit: f64,
) -> IntegerLinear {
    // A finer step than these would add nothing to a 16-bit output, or overflow the bias or the sum.
    let finest = |ideal: &DVector<f64>, mean: f64| {
        (unit / 65536.0).max(mean.abs() / f64::from(i32::MAX)).max(ideal.lp_norm(1) / LARGEST_TOTAL)
    };
    let rows = round(scaled, moments, finest, Row::is_safe);

    // A rescaling must at least halve the sum.
    let unit = rows.iter().map(|row| 2.001 * row.step).fold(unit, f64::max) as f32;
    IntegerLinear {
        weight: weights(&rows),
        bias: rows.iter().map(|row| row.bias.round() as i32).collect(),
        rescale: rows.iter().map(|row| rescale(row.step / f64::from(unit))).collect(),
        unit,
        activation,
    }
}

/// The nearest to `factor`, which is below a half.
fn rescale(factor: f64) -> Rescale {
    let multiplier = |shift: u16| (factor * 2_f64.powi(16 + i32::from(shift))).round();
    let shift = (0..32).rev().find(|&shift| multiplier(shift) <= f64::from(i16::MAX)).unwrap_or(0);
    Rescale { multiplier: multiplier(shift) as i16, shift }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn moments(covariance: DMatrix<f64>, bias: f64) -> Moments {
        let inputs = covariance.nrows();
        Moments {
            mean: DVector::zeros(inputs),
            mean_residual: DVector::from_element(1, bias),
            spread: Spread::Joint { covariance, residual_covariance: DMatrix::zeros(inputs, 1) },
        }
    }

    #[test]
    fn rescalings_keep_fifteen_bits() {
        for factor in [0.4997, 0.25, 0.013, 3e-5, 1e-8] {
            let Rescale { multiplier, shift } = rescale(factor);
            let found = f64::from(multiplier) / 2_f64.powi(16 + i32::from(shift));
            assert!((found / factor - 1.0).abs() < 4e-5, "{factor}: {found}");
        }
    }

    #[test]
    fn equal_inputs_share_out_the_rounding() {
        // Each weight alone rounds to 0, which would lose their sum of 4.
        let rounder = Rounder::joint(
            &(DMatrix::from_element(10, 10, 1.0) + DMatrix::identity(10, 10) * 1e-4),
        );
        assert_eq!(rounder.round(&DVector::from_element(10, 0.4), 1.0).0.sum(), 4.0);
    }

    #[test]
    fn no_input_can_overflow_a_sum() {
        // 600 weights of 127 would, and so would a bias that is huge beside its weights.
        for (inputs, bias) in [(600, 0.0), (2, 1e12)] {
            let moments = moments(DMatrix::identity(inputs, inputs), bias);
            let step = for_fixed_rows(
                &DMatrix::from_element(1, inputs, 1.0),
                Activation::Identity,
                &moments,
                1.0,
            );
            let weights: i64 = step.weight.iter().map(|&weight| i64::from(weight).abs()).sum();
            let largest = weights * 32768 + i64::from(step.bias[0]).abs();
            assert!((1 << 30..1 << 31).contains(&largest), "{largest}");
        }
    }
}
