//! Writing a program, an operation at a time.

use nalgebra::DMatrix;

use super::definition::{Instruction, Layer, Output, Program, linear_of};
use super::inputs::Inputs;
use super::linear::Linear;
use super::op::{Affine, Arcs, Binary, Domain, End, Function, Op, Reducer, TensorId, Value};
use super::{Activation, Pna};
use crate::Result;

/// Each method adds the [`Op`] of its name. None can fail: [`finish`](Self::finish) finds what does
/// not fit.
#[derive(Clone, Debug)]
pub struct Builder {
    pub inputs: Inputs,
    pub(super) instructions: Vec<Instruction>,
    pub(super) tensors: Vec<DMatrix<f32>>,
    pub(super) layers: Vec<Layer>,
}

impl std::ops::Index<Value> for Builder {
    type Output = Instruction;

    fn index(&self, value: Value) -> &Instruction {
        &self.instructions[value.0]
    }
}

impl Builder {
    pub fn new(inputs: Inputs) -> Self {
        Self { inputs, instructions: Vec::new(), tensors: Vec::new(), layers: Vec::new() }
    }

    /// # Errors
    ///
    /// As [`Program::check`].
    pub fn finish(self, output: Output) -> Result<Program> {
        let Self { inputs, instructions, tensors, layers } = self;
        let program = Program { inputs, instructions, tensors, layers, output };
        program.check().map(|()| program)
    }

    /// Ends a layer at `value`. The first is layer 0, the input.
    pub fn layer(&mut self, kind: &str, value: Value) -> Value {
        self.layers.push(Layer { kind: kind.into(), value });
        value
    }

    pub fn push(&mut self, op: Op, domain: Domain, width: usize) -> Value {
        self.instructions.push(Instruction { op, domain, width });
        Value(self.instructions.len() - 1)
    }

    /// Adds `op`, with the domain and the width of `like`.
    pub fn push_like(&mut self, op: Op, like: Value) -> Value {
        self.push(op, self[like].domain, self[like].width)
    }

    pub fn tensor(&mut self, matrix: DMatrix<f32>) -> TensorId {
        self.tensors.push(matrix);
        TensorId(self.tensors.len() - 1)
    }

    /// A tensor of one column.
    pub fn vector(&mut self, values: &[f32]) -> TensorId {
        self.tensor(DMatrix::from_column_slice(values.len(), 1, values))
    }

    /// The tensors of `linear`, without its activation.
    pub fn affine(&mut self, linear: &Linear) -> Affine {
        Affine {
            weight: self.tensor(linear.weight.clone()),
            bias: Some(self.vector(linear.bias.as_slice())),
        }
    }

    pub(super) fn linear_of(&self, affine: Affine) -> Linear {
        linear_of(&self.tensors, affine)
    }

    fn rows(&self, tensor: TensorId) -> usize {
        self.tensors[tensor.0].nrows()
    }

    pub fn features(&mut self) -> Value {
        self.push(Op::Features, Domain::Node, self.inputs.nodes.width())
    }

    pub fn attributes(&mut self, domain: Domain, columns: std::ops::Range<usize>) -> Value {
        self.push(Op::Attributes { first: columns.start }, domain, columns.len())
    }

    pub fn label(&mut self, domain: Domain) -> Value {
        self.push(Op::Label, domain, 1)
    }

    pub fn weight(&mut self) -> Value {
        self.push(Op::Weight, Domain::Arc, 1)
    }

    pub fn degree(&mut self, arcs: Arcs) -> Value {
        self.push(Op::Degree(arcs), Domain::Node, 1)
    }

    /// The constant `tensor`, in the domain of `like`.
    pub fn constant_of(&mut self, like: Value, tensor: TensorId) -> Value {
        self.push(Op::Constant(tensor), self[like].domain, self.rows(tensor))
    }

    /// These values, in the domain of `like`.
    pub fn constant(&mut self, like: Value, values: &[f32]) -> Value {
        let tensor = self.vector(values);
        self.constant_of(like, tensor)
    }

    pub fn lookup(&mut self, index: Value, table: TensorId) -> Value {
        self.push(Op::Lookup { index, table }, self[index].domain, self.rows(table))
    }

    pub fn dense(&mut self, input: Value, affine: Affine) -> Value {
        self.push(Op::Dense { input, affine }, self[input].domain, self.rows(affine.weight))
    }

    /// A dense step with these numbers, and its activation.
    pub fn linear(&mut self, input: Value, linear: &Linear) -> Value {
        let affine = self.affine(linear);
        let sum = self.dense(input, affine);
        match linear.activation {
            Activation::Identity => sum,
            Activation::Relu => self.unary(Function::Relu, sum),
        }
    }

    /// One [`linear`](Self::linear) after another.
    pub fn chain(&mut self, input: Value, steps: &[Linear]) -> Value {
        steps.iter().fold(input, |x, step| self.linear(x, step))
    }

    pub fn layer_norm(&mut self, input: Value, epsilon: f32) -> Value {
        self.push_like(Op::LayerNorm { input, epsilon }, input)
    }

    pub fn unary(&mut self, function: Function, input: Value) -> Value {
        self.push_like(Op::Unary { function, input }, input)
    }

    pub fn binary(&mut self, kind: Binary, a: Value, b: Value) -> Value {
        self.push(Op::Binary { kind, a, b }, self[a].domain, self[a].width.max(self[b].width))
    }

    /// [`binary`](Self::binary), where `b` is these constants.
    pub fn with_constant(&mut self, kind: Binary, a: Value, b: &[f32]) -> Value {
        let b = self.constant(a, b);
        self.binary(kind, a, b)
    }

    pub fn add(&mut self, a: Value, b: Value) -> Value {
        self.binary(Binary::Add, a, b)
    }

    pub fn mul(&mut self, a: Value, b: Value) -> Value {
        self.binary(Binary::Mul, a, b)
    }

    pub fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        let width =
            [condition, yes, no].into_iter().map(|value| self[value].width).fold(0, usize::max);
        self.push(Op::Select { condition, yes, no }, self[condition].domain, width)
    }

    /// Of one part, that part.
    pub fn concat(&mut self, parts: &[Value]) -> Value {
        if let &[only] = parts {
            return only;
        }
        let domain = parts.first().map_or(Domain::Node, |&part| self[part].domain);
        self.push(
            Op::Concat(parts.into()),
            domain,
            parts.iter().map(|&part| self[part].width).sum(),
        )
    }

    pub fn slice(&mut self, input: Value, channels: std::ops::Range<usize>) -> Value {
        self.push(Op::Slice { input, first: channels.start }, self[input].domain, channels.len())
    }

    pub fn fold(&mut self, reducer: Reducer, input: Value, width: usize) -> Value {
        self.push(Op::Fold { reducer, input }, self[input].domain, width)
    }

    /// For each of `heads` runs of channels, the dot product of `a` and `b`.
    pub fn head_dot(&mut self, a: Value, b: Value, heads: usize) -> Value {
        let product = self.mul(a, b);
        self.fold(Reducer::Sum, product, heads)
    }

    pub fn gather(&mut self, end: End, input: Value) -> Value {
        self.push(Op::Gather { input, end }, Domain::Arc, self[input].width)
    }

    /// `given` on the graph's own arcs, and the node's row of `fill` on its added self-loop.
    pub fn fill_added_loops(&mut self, given: Value, fill: Value) -> Value {
        let (added, fill) =
            (self.push(Op::Added, Domain::Arc, 1), self.gather(End::Receiver, fill));
        self.select(added, fill, given)
    }

    pub fn reduce(&mut self, reducer: Reducer, input: Value, arcs: Arcs) -> Value {
        self.push(Op::Reduce { reducer, input, arcs }, Domain::Node, self[input].width)
    }

    pub fn arc_softmax(&mut self, input: Value, arcs: Arcs) -> Value {
        self.push_like(Op::ArcSoftmax { input, arcs }, input)
    }

    pub fn moments(&mut self, input: Value, pna: Pna) -> Value {
        let width = pna.scalers.len() * pna.statistics.len() * self[input].width;
        self.push(Op::Moments { input, pna }, Domain::Node, width)
    }

    pub fn pool(&mut self, reducer: Reducer, input: Value) -> Value {
        self.push(Op::Pool { reducer, input }, Domain::Graph, self[input].width)
    }

    pub fn node_softmax(&mut self, input: Value) -> Value {
        self.push_like(Op::NodeSoftmax(input), input)
    }

    pub fn broadcast(&mut self, domain: Domain, input: Value) -> Value {
        self.push(Op::Broadcast(input), domain, self[input].width)
    }
}
