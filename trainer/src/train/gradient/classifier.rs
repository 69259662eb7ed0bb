//! The whole model: layers, pooling, and one Linear.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use tch::Tensor;

use super::Torch;
use super::batch::Batch;
use super::centring::Centring;
use super::colours::Weighing;
use super::dense::{Activation, Linear};
use super::layers::{self, Convolution, LEAST_VARIANCE};
use super::parameters::{Layout, Parameters, Slot};
use super::sparse::{Sparse, matrix, values};
use crate::Result;
use crate::train::network::{Layer, Network};
use crate::train::{Architecture, Pooling, Settings, Task};

/// What one forward pass needs beside its batch.
pub(super) struct Pass<'a> {
    pub parameters: &'a Parameters,
    pub training: Option<Training<'a>>,
    pub least_variance: f64,
}

pub(super) struct Training<'a> {
    /// The running statistics, for each batch norm to update.
    pub statistics: &'a mut [f32],
    pub dropout: &'a mut ChaCha8Rng,
}

impl<'a> Pass<'a> {
    pub fn new(parameters: &'a Parameters, training: Option<Training<'a>>) -> Self {
        Self { parameters, training, least_variance: LEAST_VARIANCE }
    }

    pub fn tensor(&self, slot: Slot) -> &'a Tensor {
        self.parameters.tensor(slot)
    }
}

pub(super) struct Classifier<'a> {
    task: &'a Task<'a, 'a>,
    layers: Vec<(Box<dyn Convolution>, Activation)>,
    centring: Option<Centring>,
    head: Linear,
}

impl<'a> Classifier<'a> {
    pub fn new(layout: &mut Layout, task: &'a Task<'a, 'a>) -> Self {
        let Settings { hidden, batch_norm, .. } = *task.settings;
        let mut layers = Vec::new();
        for index in 0..task.settings.layers {
            let inputs = if index == 0 { task.features.width() } else { hidden };
            layers.push((
                layers::new(layout, task, inputs),
                Activation::new(layout, hidden, batch_norm),
            ));
            layout.layer += 1;
        }
        let head = Linear::new(layout, "head", task.pooled_width(), task.data.classes().len());
        let centring = task.settings.centring.then(|| Centring::new(layout, task.pooled_width()));
        Self { task, layers, centring, head }
    }

    pub fn weighing(&self) -> Weighing {
        self.layers[0].0.weighing()
    }

    /// Roughly how many numbers a training step on `batch` holds at once.
    pub fn footprint(&self, batch: &Batch) -> usize {
        let settings = self.task.settings;
        let layers = batch.levels[1..].iter().enumerate().map(|(index, level)| {
            let width =
                settings.hidden.max(if index == 0 { self.task.features.width() } else { 0 });
            let (rows, terms) = (level.counts.len(), level.neighbours.terms.len());
            width
                * match settings.architecture {
                    Architecture::Pna => {
                        rows * (20 + settings.update_layers) + terms * (6 + settings.message_layers)
                    }
                    _ => rows * (2 + settings.mlp_layers * if settings.batch_norm { 3 } else { 1 }),
                }
        });
        layers.sum()
    }

    /// What the classifier reads, before centring: a row for each graph.
    fn pooled(&self, pass: &mut Pass<'_>, batch: &Batch) -> Torch<Tensor> {
        let Settings { layers, readout, pooling, .. } = *self.task.settings;
        let device = pass.parameters.device;
        let mut rows = matrix(&batch.features, self.task.features.width(), device)?;
        let mut pooled = Vec::new();
        for (depth, level) in batch.levels.iter().enumerate() {
            if let Some((convolution, activation)) = depth.checked_sub(1).map(|at| &self.layers[at])
            {
                let sums = convolution.forward(pass, level, &rows)?;
                rows = activation.forward(pass, level, sums)?;
            }
            if readout.reads(depth, layers) {
                let nodes = Sparse::of(&level.graphs);
                pooled.push(
                    if pooling == Pooling::Mean { nodes.averaged() } else { nodes }.times(&rows)?,
                );
            }
        }
        if pooled.len() == 1 { Ok(pooled.remove(0)) } else { Tensor::f_cat(&pooled, 1) }
    }

    /// Centres on the exact mean of `batches` under the present weights.
    pub fn recentre(&self, parameters: &mut Parameters, batches: &[Batch]) -> Torch<()> {
        let Some(centring) = &self.centring else { return Ok(()) };
        let pooled = |batch| values(&self.pooled(&mut Pass::new(parameters, None), batch)?);
        let rows = tch::no_grad(|| batches.iter().map(pooled).collect::<Torch<Vec<_>>>())?;
        centring.settle(parameters, &rows.concat());
        Ok(())
    }

    /// A row for each graph.
    pub fn logits(&self, pass: &mut Pass<'_>, batch: &Batch) -> Torch<Tensor> {
        let (dropout, device) = (self.task.settings.dropout, pass.parameters.device);
        let mut pooled = self.pooled(pass, batch)?;
        if let Some(centring) = &self.centring {
            pooled = centring.forward(pass, &pooled)?;
        }
        if let Some(training) = pass.training.as_mut().filter(|_| dropout > 0.0) {
            let (width, kept) = (self.task.pooled_width(), (1.0 - dropout).recip() as f32);
            let draw = |_| f32::from(training.dropout.random::<f32>() >= dropout as f32) * kept;
            let mask: Vec<_> = (0..batch.classes.len() * width).map(draw).collect();
            pooled = pooled.f_mul(&matrix(&mask, width, device)?)?;
        }
        self.head.forward(pass, &pooled)
    }

    pub fn export(&self, parameters: &Parameters) -> Result<Network> {
        let layers = self.layers.iter().map(|(convolution, activation)| {
            let layer = convolution.export(parameters);
            activation.export(parameters).iter().fold(layer, Layer::normalised).relu()
        });
        let head = self.head.export(parameters);
        let head =
            self.centring.iter().fold(head, |head, centring| centring.folded(parameters, head));
        self.task.network(layers.collect(), &head)
    }
}
