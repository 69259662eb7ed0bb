//! What surrounds the layers of every architecture.
//!
//! ```text
//! g'   = act( W (g + mean_v h_v) + b )                   the virtual node, between layers
//! h'_v = act( norm( layer(h + g')_v ) ) + h_v            the residual, where the widths agree
//! y    = MLP( dropout( centre( POOL_v h_v ) ) )          without POOL at node level
//! ```

use super::choices::{Pooling, Readout};
use super::definition::{Definition, Fitting};
use super::draft::Draft;
use crate::Result;
use crate::data::Level;
use crate::program::{self, Binary, Domain, Op, Reducer, Value};

impl Draft<'_> {
    /// Adds the input and the layers. `kind` is the architecture's word.
    pub fn body(&mut self, kind: &str, definition: &Definition) -> Result<()> {
        let input = self.input(definition.fitting);
        let (mut h, mut global) = (self.layer("input", input), None);
        for index in 0..self.design.layers {
            let mut x = h;
            if self.design.virtual_node && index > 0 {
                let state = self.virtual_node(h, global);
                let shared = self.broadcast(Domain::Node, state);
                (x, global) = (self.add(h, shared), Some(state));
            }
            let z = (definition.layer)(self, x)?;
            h = match definition.fitting {
                Fitting::Gradient => self.after_layer(z, h),
                Fitting::Ridge => z,
            };
            self.layer(kind, h);
            self.ledger.matrices.push(std::mem::take(&mut self.matrices));
        }
        Ok(())
    }

    fn virtual_node(&mut self, h: Value, before: Option<Value>) -> Value {
        let mean = self.pool(Reducer::Mean, h);
        let sum = before.map_or(mean, |before| self.add(mean, before));
        let state = self.linear("virtual", sum, self[h].width);
        self.activation(state)
    }

    fn after_layer(&mut self, mut z: Value, h: Value) -> Value {
        if self.design.batch_norm {
            z = self.batch_norm(z);
        }
        if self.design.layer_norm {
            z = self.layer_norm(z);
        }
        z = self.activation(z);
        if self.design.residual && self[z].width == self[h].width { self.add(z, h) } else { z }
    }

    /// What the head reads: a row for each example.
    pub fn readout(&mut self, level: Level) -> Value {
        let mut parts = self.embeddings(match self.design.readout {
            Readout::Last => program::Readout::Last,
            Readout::Concat => program::Readout::Concat { input: true },
            Readout::Max => program::Readout::Concat { input: false },
        });
        if self.design.readout == Readout::Max {
            parts = Vec::from_iter(parts.into_iter().reduce(|a, b| self.binary(Binary::Max, a, b)));
        }
        match level {
            Level::Graph => parts.iter_mut().for_each(|part| *part = self.pooling(*part)),
            Level::Node => {}
        }
        self.concat(&parts)
    }

    fn pooling(&mut self, h: Value) -> Value {
        match self.design.pooling {
            Pooling::Sum => self.pool(Reducer::Sum, h),
            Pooling::Mean => self.pool(Reducer::Mean, h),
            Pooling::Max => self.pool(Reducer::Max, h),
            Pooling::Attention => {
                let scores = self.project("gate", h, 1);
                let shares = self.node_softmax(scores);
                let weighed = self.mul(h, shares);
                self.pool(Reducer::Sum, weighed)
            }
        }
    }

    /// A learned head on `x`.
    pub fn head(&mut self, mut x: Value, outputs: usize) -> Value {
        let design = self.design;
        // A sum of ReLUs over nodes is mostly an offset that all graphs share, and the class is a
        // small difference on top of it. Each step of Adam then moves all logits alike, and
        // learning crawls. Export puts the offset back in the bias.
        if design.centring {
            let zeros = vec![0.0; self[x].width];
            let mean = self.vector(&zeros);
            x = self.push_like(Op::Centre { input: x, mean }, x);
        }
        if design.dropout > 0.0 {
            x = self.push_like(Op::Dropout { input: x, rate: design.dropout }, x);
        }
        for _ in 1..design.head_layers {
            let sum = self.linear("head", x, design.hidden);
            x = self.activation(sum);
        }
        self.linear("head", x, outputs)
    }
}
