//! A program, and what can be asked of one.

use graphcam_runtime::Task;
use graphcam_runtime::format::{Activation, Link};
use nalgebra::{DMatrix, DVector};
use serde::{Deserialize, Serialize};

use super::inputs::Inputs;
use super::linear::Linear;
use super::op::{Affine, Domain, Op, TensorId, Value};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Instruction {
    pub op: Op,
    pub domain: Domain,
    pub width: usize,
}

/// The nodes' embeddings at the end of a layer, which the runtime shows to an observer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layer {
    /// For people: `input`, or an architecture as `--arch` spells it.
    pub kind: String,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Output {
    /// The logits: of the graph, or of each node.
    pub value: Value,
    pub task: Task,
    pub link: Link,
    /// One for each logit.
    pub names: Vec<String>,
}

impl Output {
    /// The logits of these classes.
    pub fn classes(value: Value, names: Vec<String>) -> Self {
        Self { value, task: Task::Classify, link: Link::Softmax, names }
    }
}

/// Methods may panic on one that has not passed [`check`](Self::check).
#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    pub inputs: Inputs,
    /// Each reads only earlier ones.
    pub instructions: Vec<Instruction>,
    pub tensors: Vec<DMatrix<f32>>,
    /// From layer 0, the input, on.
    pub layers: Vec<Layer>,
    pub output: Output,
}

impl std::ops::Index<Value> for Program {
    type Output = Instruction;

    fn index(&self, value: Value) -> &Instruction {
        &self.instructions[value.0]
    }
}

impl std::ops::Index<TensorId> for Program {
    type Output = DMatrix<f32>;

    fn index(&self, tensor: TensorId) -> &DMatrix<f32> {
        &self.tensors[tensor.0]
    }
}

/// The numbers that `affine` names among `tensors`.
pub(super) fn linear_of(tensors: &[DMatrix<f32>], Affine { weight, bias }: Affine) -> Linear {
    let weight = tensors[weight.0].clone();
    let bias = bias
        .map_or_else(|| DVector::zeros(weight.nrows()), |bias| tensors[bias.0].column(0).into());
    Linear { weight, bias, activation: Activation::Identity }
}

impl Program {
    pub fn values(&self) -> impl DoubleEndedIterator<Item = Value> + use<> {
        (0..self.instructions.len()).map(Value)
    }

    pub fn linear(&self, affine: Affine) -> Linear {
        linear_of(&self.tensors, affine)
    }

    /// The output and the layers.
    pub fn roots(&self) -> impl Iterator<Item = Value> {
        self.layers.iter().map(|layer| layer.value).chain([self.output.value])
    }

    /// For each value, how often it is read or is a root.
    pub fn uses(&self) -> Vec<usize> {
        let mut uses = vec![0; self.instructions.len()];
        let operands = self.instructions.iter().flat_map(|instruction| instruction.op.operands());
        operands.chain(self.roots()).for_each(|value| uses[value.0] += 1);
        uses
    }

    /// For each value, whether a root depends on it, if each value reads what `reads` gives.
    pub fn needed(
        &self,
        roots: impl IntoIterator<Item = Value>,
        reads: impl Fn(Value) -> Vec<Value>,
    ) -> Vec<bool> {
        let mut needed = vec![false; self.instructions.len()];
        roots.into_iter().for_each(|root| needed[root.0] = true);
        for value in self.values().rev() {
            if needed[value.0] {
                reads(value).into_iter().for_each(|operand| needed[operand.0] = true);
            }
        }
        needed
    }

    /// For each layer from 1 on, the values that follow the layer before it, up to its own.
    pub fn layer_spans(&self) -> impl Iterator<Item = impl Iterator<Item = Value> + use<>> {
        self.layers.windows(2).map(|pair| (pair[0].value.0 + 1..=pair[1].value.0).map(Value))
    }

    /// The matrices that a value multiplies by, or picks from.
    pub fn matrices(&self, value: Value) -> Vec<&DMatrix<f32>> {
        match self[value].op {
            Op::Dense { affine, .. } => vec![&self[affine.weight]],
            Op::Reservoir { drive, echo, .. } => vec![&self[drive.weight], &self[echo.weight]],
            Op::Lookup { table, .. } => vec![&self[table]],
            _ => vec![],
        }
    }
}
