//! Dense steps, and the ways in which they fold into one another.

use graphcam_runtime::format::Activation;
use nalgebra::{DMatrix, DVector};

/// `activation(weight x + bias)`. Methods panic on shapes that do not fit.
#[derive(Clone, Debug, PartialEq)]
pub struct Linear {
    /// A row for each output.
    pub weight: DMatrix<f32>,
    pub bias: DVector<f32>,
    pub activation: Activation,
}

/// A batch norm at inference: `(x - mean) / √(variance + epsilon) * weight + bias`.
#[derive(Clone, Debug, PartialEq)]
pub struct BatchNorm {
    pub weight: Vec<f32>,
    pub bias: Vec<f32>,
    pub mean: Vec<f32>,
    pub variance: Vec<f32>,
    pub epsilon: f64,
}

impl BatchNorm {
    /// What a channel is multiplied by.
    pub fn factor(&self, channel: usize) -> f64 {
        f64::from(self.weight[channel]) / (f64::from(self.variance[channel]) + self.epsilon).sqrt()
    }
}

impl Linear {
    /// From weights as PyTorch stores them: output after output.
    pub fn new(outputs: usize, inputs: usize, weights: &[f32], bias: Option<&[f32]>) -> Self {
        Self {
            weight: DMatrix::from_row_slice(outputs, inputs, weights),
            bias: bias.map_or_else(|| DVector::zeros(outputs), DVector::from_column_slice),
            activation: Activation::Identity,
        }
    }

    pub fn inputs(&self) -> usize {
        self.weight.ncols()
    }

    pub fn outputs(&self) -> usize {
        self.weight.nrows()
    }

    #[must_use]
    pub fn relu(self) -> Self {
        Self { activation: Activation::Relu, ..self }
    }

    /// This step with `norm` between its sum and its activation.
    #[must_use]
    pub fn normalised(mut self, norm: &BatchNorm) -> Self {
        for output in 0..self.outputs() {
            let at = |values: &[f32]| f64::from(values[output]);
            let factor = norm.factor(output);
            self.weight
                .row_mut(output)
                .apply(|weight| *weight = (f64::from(*weight) * factor) as f32);
            self.bias[output] =
                ((at(self.bias.as_slice()) - at(&norm.mean)) * factor + at(&norm.bias)) as f32;
        }
        self
    }

    /// `next(self(x))` as one step. This one must have no activation.
    #[must_use]
    pub fn then(self, next: &Self) -> Self {
        assert_eq!(self.activation, Activation::Identity);
        let outer = next.weight.clone().cast::<f64>();
        Self {
            weight: (&outer * self.weight.cast::<f64>()).cast(),
            bias: (outer * self.bias.cast::<f64>() + next.bias.clone().cast::<f64>()).cast(),
            activation: next.activation,
        }
    }

    /// `self(a) + right(b)` as one step of `[a ‖ b]`.
    #[must_use]
    pub fn beside(self, right: &Self) -> Self {
        let weights = self.weight.iter().chain(&right.weight).copied();
        let weight =
            DMatrix::from_iterator(self.outputs(), self.inputs() + right.inputs(), weights);
        Self { weight, bias: self.bias + &right.bias, activation: self.activation }
    }

    /// The part that reads `count` inputs from `first` on, without bias or activation.
    #[must_use]
    pub fn columns(&self, first: usize, count: usize) -> Self {
        Self {
            weight: self.weight.columns(first, count).into(),
            bias: DVector::zeros(self.outputs()),
            activation: Activation::Identity,
        }
    }
}
