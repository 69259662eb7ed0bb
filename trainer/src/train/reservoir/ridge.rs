//! Ridge regression with a bias that is not penalised.
//!
//! ```text
//! W = (XᵀX + λI)⁻¹ XᵀY        for centred X and Y
//! ```

use nalgebra::{DMatrix, Dyn, RowDVector, SymmetricEigen};

use crate::program::{Activation, Linear};

/// Directions of `XᵀX` below this share of the largest hold only the rounding of `f32` embeddings.
const NOISE: f64 = 1e-13;

/// All that depends on the inputs alone.
pub(super) struct Ridge {
    mean: RowDVector<f64>,
    /// Centred.
    transposed: DMatrix<f64>,
    gram: SymmetricEigen<f64, Dyn>,
    penalty: f64,
}

/// Subtracts the mean row, and gives it.
fn centre(matrix: &mut DMatrix<f64>) -> RowDVector<f64> {
    let mean = matrix.row_mean();
    matrix.column_iter_mut().zip(&mean).for_each(|(mut column, mean)| column.add_scalar_mut(-mean));
    mean
}

impl Ridge {
    pub fn new(mut inputs: DMatrix<f64>, penalty: f64) -> Self {
        let (mean, transposed) = (centre(&mut inputs), inputs.transpose());
        Self { mean, gram: (&transposed * &inputs).symmetric_eigen(), transposed, penalty }
    }

    /// The map from a row of the inputs to the same row of `targets`.
    pub fn solve(&self, mut targets: DMatrix<f64>) -> Linear {
        let (gram, target_mean) = (&self.gram, centre(&mut targets));
        let least = (NOISE * gram.eigenvalues.max()).max(f64::MIN_POSITIVE);
        let mut rotated = gram.eigenvectors.tr_mul(&(&self.transposed * targets));
        for (mut row, &value) in rotated.row_iter_mut().zip(&gram.eigenvalues) {
            row *= if value > least { (value + self.penalty).recip() } else { 0.0 };
        }
        let weight = &gram.eigenvectors * rotated;
        let bias = target_mean - &self.mean * &weight;
        Linear {
            weight: weight.transpose().cast(),
            bias: bias.transpose().cast(),
            activation: Activation::Identity,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn solve(inputs: DMatrix<f64>, targets: DMatrix<f64>, penalty: f64) -> Linear {
        Ridge::new(inputs, penalty).solve(targets)
    }

    #[test]
    fn a_constant_column_gets_no_weight_even_without_a_penalty() {
        let fit = solve(
            DMatrix::from_row_slice(3, 2, &[1.0, 7.0, 2.0, 7.0, 3.0, 7.0]),
            DMatrix::from_row_slice(3, 1, &[3.0, 5.0, 7.0]),
            0.0,
        );
        assert!((fit.weight[0] - 2.0).abs() < 1e-6 && fit.weight[1].abs() < 1e-6);
        assert!((fit.bias[0] - 1.0).abs() < 1e-6);
    }

    #[test]
    fn the_penalty_shrinks_the_slope_and_spares_the_bias() {
        // Σxy / (Σx² + λ) = 4 / (2 + 2), through the mean (2, 5).
        let fit = solve(
            DMatrix::from_row_slice(3, 1, &[1.0, 2.0, 3.0]),
            DMatrix::from_row_slice(3, 1, &[3.0, 5.0, 7.0]),
            2.0,
        );
        assert_eq!((fit.weight[0], fit.bias[0]), (1.0, 3.0));
    }
}
