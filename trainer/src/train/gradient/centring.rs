//! Centring the pooled vectors before the classifier.
//!
//! A sum of ReLUs over nodes is mostly an offset that all graphs share, and the class is a small
//! difference on top of it. Each step of Adam then moves all logits alike, and learning crawls.
//! Without the offset it takes a fraction of the epochs. Export puts it back in the bias, so the
//! model keeps its form and its CAM.

use std::ops::Range;

use nalgebra::{DMatrixView, DVector};
use tch::Tensor;

use super::parameters::{Layout, Parameters};
use super::sparse::{matrix, values};
use super::{Pass, Torch};
use crate::train::network::Linear;

/// The running mean stands in for the graphs that a batch lacks to this many. A batch of one
/// would otherwise be centred to nothing.
const LEAST_GRAPHS: usize = 32;
/// The running mean remembers about this many graphs.
const MEMORY: f32 = 128.0;

pub(super) struct Centring {
    mean: Range<usize>,
}

impl Centring {
    pub fn new(layout: &mut Layout, width: usize) -> Self {
        Self { mean: layout.statistic(width, 0.0) }
    }

    pub fn forward(&self, pass: &mut Pass<'_>, pooled: &Tensor) -> Torch<Tensor> {
        let (parameters, graphs) = (pass.parameters, pooled.size2()?.0 as usize);
        let running = &parameters.weights.statistics[self.mean.clone()];
        let running = || matrix(running, running.len(), parameters.device);
        let Some(training) = &mut pass.training else { return pooled.f_sub(&running()?) };

        let shares = vec![(graphs as f32).recip(); graphs];
        let mut mean = matrix(&shares, graphs, parameters.device)?.f_mm(pooled)?;
        let momentum = graphs as f32 / (graphs as f32 + MEMORY);
        for (running, seen) in training.statistics[self.mean.clone()].iter_mut().zip(values(&mean)?)
        {
            *running += momentum * (seen - *running);
        }
        if graphs < LEAST_GRAPHS {
            mean = running()?.f_lerp(&mean, graphs as f64 / LEAST_GRAPHS as f64)?;
        }
        pooled.f_sub(&mean)
    }

    /// Replaces the running mean by that of `rows`. It lags the weights, and the offset is so much
    /// larger than the difference between classes that the lag alone can leave a model at chance.
    pub fn settle(&self, parameters: &mut Parameters, rows: &[f32]) {
        let rows = DMatrixView::from_slice(rows, self.mean.len(), rows.len() / self.mean.len());
        let mean = rows.map(f64::from).column_mean().cast::<f32>();
        parameters.weights.statistics[self.mean.clone()].copy_from_slice(mean.as_slice());
    }

    /// `head`, for vectors that are not centred.
    pub fn folded(&self, parameters: &Parameters, mut head: Linear) -> Linear {
        let mean = DVector::from_column_slice(&parameters.weights.statistics[self.mean.clone()]);
        head.bias -= (head.weight.clone().cast::<f64>() * mean.cast::<f64>()).cast::<f32>();
        head
    }
}
