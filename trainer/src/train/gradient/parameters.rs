//! A model's numbers: one plain vector, which libtorch sees as a tensor for each part.

use std::ops::Range;

use nalgebra::DMatrix;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use tch::{Device, Tensor};

use super::Torch;
use crate::train::network::MatrixNorm;

/// Names one part.
#[derive(Clone, Copy)]
pub(super) struct Slot(usize);

struct Part {
    /// `[inputs, outputs]`, so that no product needs a transpose; or `[outputs]`.
    shape: Vec<i64>,
    place: Range<usize>,
    start: Start,
    /// A matrix's layer and name.
    matrix: Option<(usize, String)>,
}

#[derive(Clone, Copy)]
enum Start {
    /// Uniform within `±1/√inputs`, as in PyTorch.
    Uniform {
        inputs: usize,
    },
    Value(f32),
}

/// The parts of a model, before any memory is taken for them.
#[derive(Default)]
pub(super) struct Layout {
    parts: Vec<Part>,
    /// The layer to which new matrices belong.
    pub layer: usize,
    /// Running statistics, which take no gradient.
    statistics: Vec<f32>,
}

impl Layout {
    pub fn len(&self) -> usize {
        self.parts.last().map_or(0, |part| part.place.end)
    }

    pub fn matrix(&mut self, name: impl Into<String>, inputs: usize, outputs: usize) -> Slot {
        self.add(&[inputs, outputs], Start::Uniform { inputs }, Some((self.layer, name.into())))
    }

    pub fn bias(&mut self, inputs: usize, outputs: usize) -> Slot {
        self.add(&[outputs], Start::Uniform { inputs }, None)
    }

    pub fn filled(&mut self, length: usize, value: f32) -> Slot {
        self.add(&[length], Start::Value(value), None)
    }

    /// A place in [`Weights::statistics`].
    pub fn statistic(&mut self, length: usize, value: f32) -> Range<usize> {
        let start = self.statistics.len();
        self.statistics.resize(start + length, value);
        start..start + length
    }

    fn add(&mut self, shape: &[usize], start: Start, matrix: Option<(usize, String)>) -> Slot {
        let place = self.len()..self.len() + shape.iter().product::<usize>();
        let shape = shape.iter().map(|&size| size as i64).collect();
        self.parts.push(Part { shape, place, start, matrix });
        Slot(self.parts.len() - 1)
    }
}

/// All that training changes.
#[derive(Clone)]
pub(super) struct Weights {
    pub learned: Vec<f32>,
    pub statistics: Vec<f32>,
}

pub(super) struct Parameters {
    parts: Vec<Part>,
    /// After a change, [`upload`](Self::upload) them.
    pub weights: Weights,
    pub device: Device,
    flat: Tensor,
    /// They share the memory of `flat`.
    leaves: Vec<Tensor>,
}

impl Parameters {
    pub fn new(layout: Layout, mut random: ChaCha8Rng, device: Device) -> Torch<Self> {
        let Layout { parts, statistics, .. } = layout;
        let mut learned = Vec::new();
        for part in &parts {
            learned.extend(part.place.clone().map(|_| match part.start {
                Start::Uniform { inputs } => {
                    random.random_range(-1.0..1.0) / (inputs as f32).sqrt()
                }
                Start::Value(value) => value,
            }));
        }
        let flat = Tensor::f_from_slice(&learned)?.f_to(device)?;
        let leaf = |Part { shape, place, .. }: &Part| {
            let values = flat.f_narrow(0, place.start as i64, place.len() as i64)?;
            values.f_view(&shape[..])?.f_detach()?.f_set_requires_grad(true)
        };
        let leaves = parts.iter().map(leaf).collect::<Torch<_>>()?;
        Ok(Self { parts, weights: Weights { learned, statistics }, device, flat, leaves })
    }

    pub fn upload(&mut self) -> Torch<()> {
        self.flat.f_copy_(&Tensor::f_from_slice(&self.weights.learned)?)
    }

    pub fn tensor(&self, slot: Slot) -> &Tensor {
        &self.leaves[slot.0]
    }

    pub fn values(&self, slot: Slot) -> &[f32] {
        &self.weights.learned[self.parts[slot.0].place.clone()]
    }

    /// With a row for each output.
    pub fn matrix(&self, slot: Slot) -> DMatrix<f32> {
        let shape = &self.parts[slot.0].shape;
        DMatrix::from_column_slice(shape[1] as usize, shape[0] as usize, self.values(slot))
    }

    /// The gradient of `loss`, in the order of [`Weights::learned`].
    pub fn gradient(&self, loss: &Tensor) -> Torch<Vec<f32>> {
        let mut flat = vec![0.0; self.weights.learned.len()];
        let gradients = Tensor::f_run_backward(&[loss], &self.leaves, false, false)?;
        // A batch without edges leaves some parts unused.
        for (gradient, part) in gradients.iter().zip(&self.parts).filter(|pair| pair.0.defined()) {
            gradient.f_copy_data(&mut flat[part.place.clone()], part.place.len())?;
        }
        Ok(flat)
    }

    /// Of the matrices of the first `layers` layers.
    pub fn norms(&self, layers: usize) -> Vec<Vec<MatrixNorm>> {
        let mut norms = vec![Vec::new(); layers];
        for (index, part) in self.parts.iter().enumerate() {
            if let Some((layer, name)) = part.matrix.as_ref().filter(|matrix| matrix.0 < layers) {
                norms[*layer].push(MatrixNorm::of(name, &self.matrix(Slot(index))));
            }
        }
        norms
    }
}
