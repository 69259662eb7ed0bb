//! `h'_v = W_root h_v + W_neighbours AGG_{u ∈ N(v)} h_u + b`

use tch::Tensor;

use super::{Convolution, Layer, Layout, Level, Parameters, Pass, Torch, Weighing};
use crate::train::gradient::dense::{Linear, without_bias};
use crate::train::gradient::parameters::Slot;
use crate::train::gradient::sparse::{Sparse, maxima};
use crate::train::network;
use crate::train::{Aggregator, Settings};

pub(super) struct GraphConv {
    pub aggregator: Aggregator,
    root: Linear,
    neighbours: Slot,
}

impl GraphConv {
    pub fn new(layout: &mut Layout, settings: &Settings, inputs: usize) -> Self {
        Self {
            aggregator: settings.chosen_aggregator(),
            root: Linear::new(layout, "root", inputs, settings.hidden),
            neighbours: layout.matrix("neighbours", inputs, settings.hidden),
        }
    }

    /// The layer, with `messages` in place of the neighbours' embeddings.
    pub fn join(
        &self,
        pass: &Pass<'_>,
        level: &Level,
        input: &Tensor,
        messages: &Tensor,
    ) -> Torch<Tensor> {
        let own = Sparse::picking(&level.own).times(&self.root.forward(pass, input)?)?;
        let weight = pass.tensor(self.neighbours);
        if self.aggregator == Aggregator::Max {
            own.f_addmm(&maxima(&level.neighbours, messages)?, weight)
        } else {
            Sparse::of(&level.neighbours).times_onto(&messages.f_mm(weight)?, &own)
        }
    }

    /// The root's, and the neighbours'.
    pub fn linears(&self, parameters: &Parameters) -> (network::Linear, network::Linear) {
        (self.root.export(parameters), without_bias(parameters, self.neighbours))
    }
}

impl Convolution for GraphConv {
    fn weighing(&self) -> Weighing {
        self.aggregator.weighing()
    }

    fn forward(&self, pass: &mut Pass<'_>, level: &Level, input: &Tensor) -> Torch<Tensor> {
        self.join(pass, level, input, input)
    }

    fn export(&self, parameters: &Parameters) -> Layer {
        let (root, neighbours) = self.linears(parameters);
        Layer::graphconv(self.aggregator.stored(), root, &neighbours)
    }
}
