//! How the common layers bring a node and its neighbours together. An update follows each.
//!
//! Training, import and the reading of version 1 files all spell them this way, which is the way
//! that the runtime's fused loops are found in.

use super::Normalisation;
use super::builder::Builder;
use super::linear::Linear;
use super::op::{Arcs, Binary, Domain, End, Function, Op, Reducer, Value};

/// Which embeddings a head reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Readout {
    Last,
    /// Every layer's, after the input features if `input`.
    Concat {
        input: bool,
    },
}

impl Builder {
    /// `AGG_{u ∈ N(v)} h_u`
    pub fn neighbours(&mut self, reducer: Reducer, h: Value) -> Value {
        let messages = self.gather(End::Sender, h);
        self.reduce(reducer, messages, Arcs::INCOMING)
    }

    /// GIN's `aggregate + (1 + ε) h_v`, for a constant `epsilon` of one channel.
    pub fn plus_own(&mut self, aggregate: Value, h: Value, epsilon: Value) -> Value {
        let weight = self.with_constant(Binary::Add, epsilon, &[1.0]);
        let own = self.mul(h, weight);
        self.add(aggregate, own)
    }

    /// `AGG_{u ∈ N(v)} h_u + (1 + ε) h_v`
    pub fn gin(&mut self, reducer: Reducer, epsilon: f32, h: Value) -> Value {
        let (aggregate, epsilon) = (self.neighbours(reducer, h), self.constant(h, &[epsilon]));
        self.plus_own(aggregate, h, epsilon)
    }

    /// GraphConv's and SAGE's `[h_v ‖ AGG_{u ∈ N(v)} messages_u]`.
    pub fn beside_neighbours(&mut self, reducer: Reducer, h: Value, messages: Value) -> Value {
        let aggregate = self.neighbours(reducer, messages);
        self.concat(&[h, aggregate])
    }

    /// GCN's weighted sum over `N(v) ∪ {v}`: by `1 / d_v`, or by `1 / √(d_u d_v)`.
    pub fn gcn(&mut self, normalisation: Normalisation, h: Value) -> Value {
        match normalisation {
            Normalisation::Mean => {
                let messages = self.gather(End::Sender, h);
                self.reduce(Reducer::Mean, messages, Arcs::CLOSED)
            }
            Normalisation::Symmetric => {
                let degree = self.degree(Arcs::CLOSED);
                let root = self.unary(Function::Sqrt, degree);
                let scaled = self.binary(Binary::Div, h, root);
                let messages = self.gather(End::Sender, scaled);
                let sum = self.reduce(Reducer::Sum, messages, Arcs::CLOSED);
                self.binary(Binary::Div, sum, root)
            }
        }
    }

    /// `[h_v ‖ h_u]` on each arc from `u` to `v`.
    pub fn both_ends(&mut self, h: Value) -> Value {
        let ends = [End::Receiver, End::Sender].map(|end| self.gather(end, h));
        self.concat(&ends)
    }

    /// A whole GESN layer.
    pub fn reservoir(
        &mut self,
        input: Value,
        [drive, echo]: [&Linear; 2],
        max_iterations: u16,
        tolerance: f32,
    ) -> Value {
        let (width, drive, echo) = (drive.outputs(), self.affine(drive), self.affine(echo));
        self.push(
            Op::Reservoir { input, drive, echo, max_iterations, tolerance },
            Domain::Node,
            width,
        )
    }

    /// The embeddings of the layers that `readout` names.
    pub fn embeddings(&self, readout: Readout) -> Vec<Value> {
        let skipped = match readout {
            Readout::Last => self.layers.len().saturating_sub(1),
            Readout::Concat { input } => usize::from(!input),
        };
        self.layers.iter().skip(skipped).map(|layer| layer.value).collect()
    }

    /// Those embeddings, each pooled, side by side.
    pub fn pooled(&mut self, readout: Readout, reducer: Reducer) -> Value {
        let pools: Vec<_> =
            self.embeddings(readout).into_iter().map(|h| self.pool(reducer, h)).collect();
        self.concat(&pools)
    }
}
