//! One dense step's weights in 8 bits.
//!
//! Inputs are strongly correlated, so the error of rounding one weight can be made up for by those
//! that are not rounded yet (Frantar et al., "GPTQ"). The bias takes the mean of what is left.

use graphcam_runtime::format::{Activation, Rescale};
use nalgebra::{DMatrix, DVector};

use super::moments::Moments;
use crate::compile::IntegerLinear;

const LARGEST_WEIGHT: f64 = 127.0;

/// Added to the covariance, relative to an input's mean square. It keeps the weights near the
/// float ones in the directions that calibration did not see.
const DAMPING: f64 = 1e-4;

/// Each output tries so many step sizes, each this much coarser than the last.
const TRIALS: usize = 16;
const COARSER: f64 = 1.01;

/// One output in integers.
struct Row {
    weights: DVector<f64>,
    bias: f64,
    /// The real size of 1 in the sum.
    step: f64,
    /// The expected square of the sum's error.
    error: f64,
}

impl Row {
    /// Whether the sum fits 32 bits for all 16-bit inputs.
    fn is_safe(&self) -> bool {
        self.weights.lp_norm(1) * 32768.0 + self.bias.abs() <= f64::from(i32::MAX)
    }
}

/// The inputs from the least varied to the most, and the Cholesky factor of their covariance.
struct Rounder {
    order: Vec<usize>,
    factor: DMatrix<f64>,
}

impl Rounder {
    fn new(covariance: &DMatrix<f64>) -> Self {
        let mut order: Vec<_> = (0..covariance.nrows()).collect();
        order.sort_by(|&a, &b| covariance[(b, b)].total_cmp(&covariance[(a, a)]));
        order.reverse();
        let sorted = covariance.select_rows(&order).select_columns(&order);
        Self { order, factor: sorted.cholesky().expect("damping makes it positive definite").l() }
    }

    /// The error is `|Lᵀ e|²`, whose term `i` holds only the weights from `i` on. So from the last
    /// weight down, each is chosen to make its own term least.
    fn round(&self, ideal: &DVector<f64>, step: f64) -> (DVector<f64>, f64) {
        let count = self.order.len();
        let (mut weights, mut misses, mut error) = (DVector::zeros(count), vec![0.0; count], 0.0);
        let columns = self.factor.as_slice().chunks(count);
        for (place, (&input, column)) in self.order.iter().zip(columns).enumerate().rev() {
            let carried: f64 =
                column.iter().zip(&misses).skip(place + 1).map(|(l, miss)| l * miss).sum();
            let wanted = (ideal[input] + carried / column[place]) / step;
            weights[input] = wanted.round().clamp(-LARGEST_WEIGHT, LARGEST_WEIGHT);
            misses[place] = ideal[input] - weights[input] * step;
            error += (carried + column[place] * misses[place]).powi(2);
        }
        (weights, error)
    }
}

/// `scaled` are the float weights for integer inputs. The output's unit is `unit` or larger.
pub(super) fn round(
    scaled: &DMatrix<f64>,
    activation: Activation,
    moments: &Moments,
    unit: f64,
) -> IntegerLinear {
    let (outputs, inputs) = scaled.shape();
    let mean_square = (moments.covariance.trace() + moments.mean.norm_squared()) / inputs as f64;
    let damping = DAMPING * mean_square.max(1.0);
    let covariance = &moments.covariance + DMatrix::identity(inputs, inputs) * damping;
    let rounder = Rounder::new(&covariance);
    // Least squares on the float sums, which undoes what it can of earlier steps' errors.
    let solver = covariance.cholesky().expect("damping makes it positive definite");
    let ideal = scaled.transpose() + solver.solve(&moments.residual_covariance);
    let means = scaled * &moments.mean + &moments.mean_residual;

    let row = |output: usize| {
        let ideal = ideal.column(output).into_owned();
        // A finer step than these would add nothing to a 16-bit output, or overflow the bias.
        let finest = (unit / 65536.0).max(means[output].abs() / f64::from(i32::MAX));
        let first = (ideal.amax() / LARGEST_WEIGHT).max(finest);
        let trials = std::iter::successors(Some(first), |step| Some(step * COARSER)).map(|step| {
            let (weights, error) = rounder.round(&ideal, step);
            let bias = (means[output] / step - weights.dot(&moments.mean)).round();
            Row { weights, bias, step, error }
        });
        let safe = trials.filter(Row::is_safe).take(TRIALS);
        safe.min_by(|a, b| a.error.total_cmp(&b.error)).expect("a coarse enough step is safe")
    };
    let rows: Vec<_> = (0..outputs).map(row).collect();

    // A rescaling must at least halve the sum.
    let unit = rows.iter().map(|row| 2.001 * row.step).fold(unit, f64::max) as f32;
    IntegerLinear {
        weight: DMatrix::from_fn(outputs, inputs, |output, input| {
            rows[output].weights[input] as i8
        }),
        bias: rows.iter().map(|row| row.bias as i32).collect(),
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
            covariance,
            mean_residual: DVector::from_element(1, bias),
            residual_covariance: DMatrix::zeros(inputs, 1),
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
        let rounder =
            Rounder::new(&(DMatrix::from_element(10, 10, 1.0) + DMatrix::identity(10, 10) * 1e-4));
        assert_eq!(rounder.round(&DVector::from_element(10, 0.4), 1.0).0.sum(), 4.0);
    }

    #[test]
    fn no_input_can_overflow_a_sum() {
        // 600 weights of 127 would, and so would a bias that is huge beside its weights.
        for (inputs, bias) in [(600, 0.0), (2, 1e12)] {
            let moments = moments(DMatrix::identity(inputs, inputs), bias);
            let step =
                round(&DMatrix::from_element(1, inputs, 1.0), Activation::Identity, &moments, 1.0);
            let weights: i64 = step.weight.iter().map(|&weight| i64::from(weight).abs()).sum();
            let largest = weights * 32768 + i64::from(step.bias[0]).abs();
            assert!((1 << 30..1 << 31).contains(&largest), "{largest}");
        }
    }
}
