//! A program in the making, with its first weights.

use std::ops::{Deref, DerefMut};

use nalgebra::DMatrix;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::choices::Nonlinearity;
use super::design::Design;
use super::encoding::Encoding;
use crate::data::Graph;
use crate::program::{Affine, Binary, Builder, Function, Op, Output, Program, TensorId, Value};
use crate::{Error, MatrixNorm, Result};

/// With Adam's moments and the copies that a step makes, these take about 2 GB.
const MOST_WEIGHTS: usize = 50_000_000;
/// PyTorch's, for both kinds of norm.
const NORM_EPSILON: f64 = 1e-5;

/// What a program does not say of its tensors.
#[derive(Default)]
pub(crate) struct Ledger {
    /// Those that take a gradient.
    pub learned: Vec<TensorId>,
    /// For each message-passing layer, its matrices by name.
    pub(super) matrices: Vec<Vec<(String, TensorId)>>,
}

impl Ledger {
    pub fn norms(&self, program: &Program) -> Vec<Vec<MatrixNorm>> {
        let norm = |(name, tensor): &(String, TensorId)| MatrixNorm::of(name, &program[*tensor]);
        self.matrices.iter().map(|layer| layer.iter().map(norm).collect()).collect()
    }
}

/// A [`Builder`], whose methods it shares, that draws weights as PyTorch does.
pub(crate) struct Draft<'a> {
    pub(super) design: &'a Design,
    pub(super) encoding: &'a Encoding,
    /// The training graphs.
    pub(super) graphs: Vec<&'a Graph>,
    pub(super) random: ChaCha8Rng,
    /// What a layer leaves on the arcs for the next.
    pub(super) edge_state: Option<Value>,
    /// The matrices since the last layer ended.
    pub(super) matrices: Vec<(String, TensorId)>,
    pub(super) ledger: Ledger,
    builder: Builder,
    weights: usize,
}

impl Deref for Draft<'_> {
    type Target = Builder;

    fn deref(&self) -> &Builder {
        &self.builder
    }
}

impl DerefMut for Draft<'_> {
    fn deref_mut(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

impl<'a> Draft<'a> {
    pub fn new(
        design: &'a Design,
        encoding: &'a Encoding,
        graphs: Vec<&'a Graph>,
        random: ChaCha8Rng,
    ) -> Self {
        let builder = Builder::new(encoding.inputs.clone());
        let (edge_state, matrices, ledger, weights) = Default::default();
        Self { design, encoding, graphs, random, edge_state, matrices, ledger, builder, weights }
    }

    pub fn finish(self, output: Output) -> Result<(Program, Ledger)> {
        if self.weights > MOST_WEIGHTS {
            return Err(Error::new(format!(
                "the model would have {} weights, and the limit is {MOST_WEIGHTS}; lower --hidden \
                 or --layers, or choose narrower --features",
                self.weights
            )));
        }
        Ok((self.builder.finish(output)?, self.ledger))
    }

    fn learned(
        &mut self,
        [rows, columns]: [usize; 2],
        mut draw: impl FnMut(&mut ChaCha8Rng) -> f32,
    ) -> TensorId {
        self.weights += rows * columns;
        // Past the limit they are only counted, for the error.
        let columns = if self.weights > MOST_WEIGHTS { 0 } else { columns };
        let numbers = (0..rows * columns).map(|_| draw(&mut self.random)).collect();
        let tensor = self.builder.tensor(DMatrix::from_vec(rows, columns, numbers));
        self.ledger.learned.push(tensor);
        tensor
    }

    /// Uniform within `±1/√inputs`.
    pub(super) fn drawn(&mut self, shape: [usize; 2], inputs: usize) -> TensorId {
        self.learned(shape, |random| random.random_range(-1.0..1.0) / (inputs as f32).sqrt())
    }

    pub(super) fn matrix(&mut self, name: &str, inputs: usize, outputs: usize) -> TensorId {
        let tensor = self.drawn([outputs, inputs], inputs);
        self.matrices.push((name.into(), tensor));
        tensor
    }

    /// A vector for each of `size` values: zeros unless its bit is set in `met`, and else as Glorot's.
    pub(super) fn sparse_table(
        &mut self,
        name: &str,
        [width, size]: [usize; 2],
        met: u128,
    ) -> TensorId {
        let (bound, mut places) = ((6.0 / (width + size) as f32).sqrt(), 0..);
        let tensor = self.learned([width, size], |random| {
            let is_met = places.next().is_some_and(|place| met >> (place / width) & 1 == 1);
            if is_met { random.random_range(-bound..bound) } else { 0.0 }
        });
        self.matrices.push((name.into(), tensor));
        tensor
    }

    /// A learned row in the domain of `like`, each of whose channels starts as `value`.
    pub(super) fn parameter(&mut self, like: Value, width: usize, value: f32) -> Value {
        let tensor = self.learned([width, 1], |_| value);
        self.constant_of(like, tensor)
    }

    /// `W x`
    pub(super) fn project(&mut self, name: &str, x: Value, outputs: usize) -> Value {
        let weight = self.matrix(name, self[x].width, outputs);
        self.dense(x, Affine { weight, bias: None })
    }

    /// `W x + b`
    pub(super) fn linear(&mut self, name: &str, x: Value, outputs: usize) -> Value {
        let inputs = self[x].width;
        let weight = self.matrix(name, inputs, outputs);
        let bias = Some(self.drawn([outputs, 1], inputs));
        self.dense(x, Affine { weight, bias })
    }

    /// `depth` Linears of `outputs` outputs, with an activation between each two, and before that
    /// a batch norm if `normed`.
    pub(super) fn mlp(
        &mut self,
        name: &str,
        x: Value,
        outputs: usize,
        depth: usize,
        normed: bool,
    ) -> Value {
        let first = self.linear(&format!("{name}.0"), x, outputs);
        (1..depth).fold(first, |x, index| {
            let x = if normed { self.batch_norm(x) } else { x };
            let x = self.activation(x);
            self.linear(&format!("{name}.{index}"), x, outputs)
        })
    }

    /// `1 + ε` times `h`, added to `aggregate`.
    pub(super) fn plus_own(&mut self, aggregate: Value, h: Value) -> Value {
        let start = self.design.epsilon as f32;
        let epsilon = match self.design.learn_epsilon {
            true => self.parameter(h, 1, start),
            false => self.constant(h, &[start]),
        };
        self.builder.plus_own(aggregate, h, epsilon)
    }

    pub(super) fn activation(&mut self, x: Value) -> Value {
        let function = match self.design.activation {
            Nonlinearity::LeakyRelu => return self.with_constant(Binary::Leaky, x, &[0.01]),
            Nonlinearity::Relu => Function::Relu,
            Nonlinearity::Elu => Function::Elu,
            Nonlinearity::Gelu => Function::Gelu,
            Nonlinearity::Silu => Function::Silu,
            Nonlinearity::Softplus => Function::Softplus,
            Nonlinearity::Tanh => Function::Tanh,
            Nonlinearity::Sigmoid => Function::Sigmoid,
        };
        self.unary(function, x)
    }

    pub(super) fn batch_norm(&mut self, input: Value) -> Value {
        let width = self[input].width;
        let [weight, bias] = [1.0, 0.0].map(|start| self.learned([width, 1], |_| start));
        let [mean, variance] = [0.0, 1.0].map(|start| self.vector(&vec![start; width]));
        let norm = Op::BatchNorm { input, weight, bias, mean, variance, epsilon: NORM_EPSILON };
        self.push_like(norm, input)
    }

    /// With a learned scale and shift.
    pub(super) fn layer_norm(&mut self, x: Value) -> Value {
        let normed = self.builder.layer_norm(x, NORM_EPSILON as f32);
        let [scale, shift] = [1.0, 0.0].map(|start| self.parameter(x, self[x].width, start));
        let scaled = self.mul(normed, scale);
        self.add(scaled, shift)
    }
}
