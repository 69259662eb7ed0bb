//! A program's tensors in training. The learned ones are one plain vector, which libtorch sees as a
//! tensor for each part.

use std::collections::BTreeMap;
use std::ops::Range;

use tch::{Device, Tensor};

use super::sparse::{Torch, matrix};
use super::tape::Tape;
use crate::program::{Op, Program, TensorId};

/// The running means and variances, which take no gradient.
pub(super) type Averages = BTreeMap<TensorId, Vec<f32>>;

/// All that training changes.
#[derive(Clone)]
pub(super) struct Checkpoint {
    pub learned: Vec<f32>,
    pub averages: Averages,
}

pub(super) struct Parameters {
    /// After a change, [`upload`](Self::upload) it.
    pub now: Checkpoint,
    pub device: Device,
    /// Where each learned tensor is in the vector.
    places: Vec<(TensorId, Range<usize>)>,
    flat: Tensor,
    /// As `[inputs, outputs]`, so that no product needs a transpose. The learned ones share the
    /// memory of `flat`.
    tensors: Vec<Tensor>,
}

impl Parameters {
    pub fn new(program: &Program, ids: &[TensorId], device: Device) -> Torch<Self> {
        let (mut learned, mut places) = (Vec::new(), Vec::new());
        for &id in ids {
            places.push((id, learned.len()..learned.len() + program[id].len()));
            learned.extend_from_slice(program[id].as_slice());
        }
        let flat = Tensor::f_from_slice(&learned)?.f_to(device)?;
        let tensor = |(index, numbers): (usize, &nalgebra::DMatrix<f32>)| {
            let Some((_, place)) = places.iter().find(|place| place.0 == TensorId(index)) else {
                return matrix(numbers.as_slice(), numbers.nrows(), device);
            };
            let part = flat.f_narrow(0, place.start as i64, place.len() as i64)?;
            part.f_view([-1, numbers.nrows() as i64])?.f_detach()?.f_set_requires_grad(true)
        };
        let tensors = program.tensors.iter().enumerate().map(tensor).collect::<Torch<_>>()?;
        let running = program.instructions.iter().flat_map(|instruction| match instruction.op {
            Op::BatchNorm { mean, variance, .. } => vec![mean, variance],
            Op::Centre { mean, .. } => vec![mean],
            _ => vec![],
        });
        let averages = running.map(|id| (id, program[id].as_slice().to_vec())).collect();
        Ok(Self { now: Checkpoint { learned, averages }, device, places, flat, tensors })
    }

    pub fn upload(&mut self) -> Torch<()> {
        self.flat.f_copy_(&Tensor::f_from_slice(&self.now.learned)?)
    }

    pub fn tensor(&self, id: TensorId) -> &Tensor {
        &self.tensors[id.0]
    }

    pub fn average(&self, id: TensorId) -> Torch<Tensor> {
        let values = &self.now.averages[&id];
        matrix(values, values.len(), self.device)
    }

    /// The gradient of `loss`, in the order of [`Checkpoint::learned`].
    pub fn gradient(&self, tape: &Tape, loss: &Tensor) -> Torch<Vec<f32>> {
        let mut flat = vec![0.0; self.now.learned.len()];
        let leaves: Vec<_> = self.places.iter().map(|(id, _)| self.tensor(*id)).collect();
        for (gradient, (_, place)) in tape.gradient(loss, &leaves)?.iter().zip(&self.places) {
            // A batch without edges leaves some parts unused.
            let Some(gradient) = gradient else { continue };
            gradient.copy_to(&mut flat[place.clone()])?;
        }
        Ok(flat)
    }

    /// `program` with the present numbers.
    pub fn written_into(&self, mut program: Program) -> Program {
        let learned = self.places.iter().map(|(id, place)| (id, &self.now.learned[place.clone()]));
        for (id, values) in
            learned.chain(self.now.averages.iter().map(|(id, values)| (id, &values[..])))
        {
            program.tensors[id.0].copy_from_slice(values);
        }
        program
    }
}
