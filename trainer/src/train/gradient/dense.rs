//! Linears, MLPs, and the batch norm and ReLU that follow them.

use std::ops::Range;

use tch::Tensor;

use super::batch::Level;
use super::parameters::{Layout, Parameters, Slot};
use super::sparse::{matrix, values};
use super::{Pass, Torch};
use crate::train::network::{self, BatchNorm};

/// `W x + b`.
pub(super) struct Linear {
    pub weight: Slot,
    pub bias: Slot,
}

impl Linear {
    pub fn new(
        layout: &mut Layout,
        name: impl Into<String>,
        inputs: usize,
        outputs: usize,
    ) -> Self {
        Self { weight: layout.matrix(name, inputs, outputs), bias: layout.bias(inputs, outputs) }
    }

    pub fn forward(&self, pass: &Pass<'_>, rows: &Tensor) -> Torch<Tensor> {
        pass.tensor(self.bias).f_addmm(rows, pass.tensor(self.weight))
    }

    pub fn export(&self, parameters: &Parameters) -> network::Linear {
        let bias = parameters.values(self.bias).to_vec().into();
        network::Linear { bias, ..without_bias(parameters, self.weight) }
    }
}

pub(super) fn without_bias(parameters: &Parameters, weight: Slot) -> network::Linear {
    let weight = parameters.matrix(weight);
    let bias = vec![0.0; weight.nrows()].into();
    network::Linear { weight, bias, activation: network::Activation::Identity }
}

/// Linears with an [`Activation`] between each two.
pub(super) struct Mlp {
    pub first: Linear,
    rest: Vec<(Activation, Linear)>,
}

impl Mlp {
    /// Every Linear has `outputs` outputs.
    pub fn new(
        layout: &mut Layout,
        name: &str,
        [inputs, outputs]: [usize; 2],
        depth: usize,
        batch_norm: bool,
    ) -> Self {
        let first = Linear::new(layout, format!("{name}.0"), inputs, outputs);
        let step = |index| {
            let activation = Activation::new(layout, outputs, batch_norm);
            (activation, Linear::new(layout, format!("{name}.{index}"), outputs, outputs))
        };
        Self { first, rest: (1..depth).map(step).collect() }
    }

    /// Goes on from the outputs of `first`, which each layer computes in its own cheapest way.
    pub fn finish(&self, pass: &mut Pass<'_>, level: &Level, mut rows: Tensor) -> Torch<Tensor> {
        for (activation, linear) in &self.rest {
            rows = activation.forward(pass, level, rows)?;
            rows = linear.forward(pass, &rows)?;
        }
        Ok(rows)
    }

    pub fn export(&self, parameters: &Parameters) -> Vec<network::Linear> {
        let (mut steps, mut last) = (Vec::new(), self.first.export(parameters));
        for (activation, linear) in &self.rest {
            steps
                .push(activation.export(parameters).iter().fold(last, network::Linear::normalised));
            last = linear.export(parameters);
        }
        steps.push(last);
        steps
    }
}

/// A ReLU, perhaps after a batch norm.
pub(super) struct Activation(Option<Norm>);

impl Activation {
    pub fn new(layout: &mut Layout, width: usize, batch_norm: bool) -> Self {
        Self(batch_norm.then(|| Norm {
            weight: layout.filled(width, 1.0),
            bias: layout.filled(width, 0.0),
            mean: layout.statistic(width, 0.0),
            variance: layout.statistic(width, 1.0),
        }))
    }

    pub fn forward(&self, pass: &mut Pass<'_>, level: &Level, mut rows: Tensor) -> Torch<Tensor> {
        if let Some(norm) = &self.0 {
            rows = norm.forward(pass, level, &rows)?;
        }
        rows.f_relu_()
    }

    pub fn export(&self, parameters: &Parameters) -> Option<BatchNorm> {
        let statistics = &parameters.weights.statistics;
        self.0.as_ref().map(|norm| BatchNorm {
            weight: parameters.values(norm.weight).to_vec(),
            bias: parameters.values(norm.bias).to_vec(),
            mean: statistics[norm.mean.clone()].to_vec(),
            variance: statistics[norm.variance.clone()].to_vec(),
            epsilon: Norm::EPSILON,
        })
    }
}

/// PyTorch's batch norm over nodes, in which each row counts as often as it has nodes.
struct Norm {
    weight: Slot,
    bias: Slot,
    mean: Range<usize>,
    variance: Range<usize>,
}

impl Norm {
    const EPSILON: f64 = 1e-5;
    const MOMENTUM: f32 = 0.1;

    fn forward(&self, pass: &mut Pass<'_>, level: &Level, rows: &Tensor) -> Torch<Tensor> {
        let (device, width) = (pass.parameters.device, self.mean.len());
        let (centred, variance) = match &mut pass.training {
            Some(training) if !level.counts.is_empty() => {
                let nodes: f32 = level.counts.iter().sum();
                let shares: Vec<_> = level.counts.iter().map(|count| count / nodes).collect();
                let shares = matrix(&shares, shares.len(), device)?;
                let mean = shares.f_mm(rows)?;
                // Adding spares the backward pass the negation of a whole matrix.
                let centred = rows.f_add(&mean.f_neg()?)?;
                let variance = shares.f_mm(&centred.f_square()?)?;
                let unbiased = nodes / (nodes - 1.0).max(1.0);
                for (tensor, place, factor) in
                    [(&mean, &self.mean, 1.0), (&variance, &self.variance, unbiased)]
                {
                    let seen = values(tensor)?;
                    for (running, seen) in training.statistics[place.clone()].iter_mut().zip(&seen)
                    {
                        *running += Self::MOMENTUM * (factor * seen - *running);
                    }
                }
                (centred, variance)
            }
            _ => {
                let statistics = &pass.parameters.weights.statistics;
                let running =
                    |place: &Range<usize>| matrix(&statistics[place.clone()], width, device);
                (rows.f_sub(&running(&self.mean)?)?, running(&self.variance)?)
            }
        };
        let factor =
            variance.f_add_scalar(Self::EPSILON)?.f_rsqrt()?.f_mul(pass.tensor(self.weight))?;
        pass.tensor(self.bias).f_addcmul(&centred, &factor)
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_chacha::ChaCha8Rng;
    use tch::Device::Cpu;

    use super::*;
    use crate::train::gradient::classifier::Training;

    #[test]
    fn the_counted_norm_is_the_norm_of_libtorch_over_nodes() {
        let (mut layout, mut random) = (Layout::default(), ChaCha8Rng::seed_from_u64(0));
        let norm = Activation::new(&mut layout, 2, true).0.unwrap();
        let parameters = Parameters::new(layout, random.clone(), Cpu).unwrap();
        let mut statistics = parameters.weights.statistics.clone();
        let training = Training { statistics: &mut statistics, dropout: &mut random };
        let level = Level { counts: vec![3.0, 1.0, 2.0], ..Level::default() };
        let rows = matrix(&[1.0, -4.0, 2.5, 0.0, 7.0, 1.0], 2, Cpu).unwrap();
        let ours =
            norm.forward(&mut Pass::new(&parameters, Some(training)), &level, &rows).unwrap();

        let nodes =
            |rows: &Tensor| rows.index_select(0, &Tensor::from_slice(&[0_i64, 0, 0, 1, 2, 2]));
        let [mean, variance] = [[0_f32; 2], [1.0; 2]].map(|start| Tensor::from_slice(&start));
        let theirs = nodes(&rows).batch_norm(
            None,
            None,
            Some(&mean),
            Some(&variance),
            true,
            0.1,
            1e-5,
            false,
        );
        assert!(nodes(&ours).allclose(&theirs, 1e-5, 1e-6, false));
        assert!(Tensor::from_slice(&statistics).allclose(
            &Tensor::cat(&[mean, variance], 0),
            1e-5,
            0.0,
            false
        ));
    }
}
