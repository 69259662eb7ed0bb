//! Writing a program anew, an instruction at a time.

use std::collections::HashMap;

use crate::Result;
use crate::program::builder::Builder;
use crate::program::definition::{Instruction, Layer, Output, Program};
use crate::program::op::{Affine, Op, TensorId, Value};

pub(super) struct Rewriter {
    /// The new program. It starts with the old one's tensors.
    pub new: Builder,
    /// What each old value so far has become.
    pub values: Vec<Value>,
    /// For new values: how often the old ones that they stand for are used.
    uses: HashMap<Value, usize>,
}

impl Rewriter {
    pub fn new(old: &Program) -> Self {
        let new = Builder { tensors: old.tensors.clone(), ..Builder::new(old.inputs.clone()) };
        Self { new, values: Vec::new(), uses: HashMap::new() }
    }

    /// The operation of a new value, if the instruction being rewritten is all that reads it.
    pub fn sole(&self, value: Value) -> Option<&Op> {
        (self.uses.get(&value) == Some(&1)).then(|| &self.new[value].op)
    }

    /// The input and the tensors of a dense step that only the instruction being rewritten reads.
    pub fn sole_dense(&self, value: Value) -> Option<(Value, Affine)> {
        let &Op::Dense { input, affine } = self.sole(value)? else { return None };
        Some((input, affine))
    }

    /// Offers each instruction of `old`, with its operands renamed, to `rule`, and keeps those for
    /// which it gives no replacement.
    pub fn copy(
        &mut self,
        old: &Program,
        mut rule: impl FnMut(&mut Self, &Instruction) -> Option<Value>,
    ) {
        for (instruction, uses) in old.instructions.iter().zip(old.uses()) {
            let mut instruction = instruction.clone();
            instruction
                .op
                .parts_mut()
                .0
                .into_iter()
                .for_each(|operand| *operand = self.values[operand.0]);
            let replacement = rule(self, &instruction);
            let Instruction { op, domain, width } = instruction;
            // An instruction that stands aside for its operand no longer reads it.
            let stood_aside =
                op.operands().iter().filter(|&&operand| Some(operand) == replacement).count();
            let value = replacement.unwrap_or_else(|| self.new.push(op, domain, width));
            let count = self.uses.entry(value).or_default();
            *count = *count + uses - stood_aside;
            self.values.push(value);
        }
    }

    /// The new program, with the layers of `old` and this output.
    pub fn finish(mut self, old: &Program, value: Value) -> Result<Program> {
        let renamed =
            |layer: &Layer| Layer { kind: layer.kind.clone(), value: self.values[layer.value.0] };
        self.new.layers = old.layers.iter().map(renamed).collect();
        prune(&self.new.finish(Output { value, ..old.output.clone() })?)
    }
}

/// `old` after [`Rewriter::copy`].
pub(super) fn rewrite(
    old: &Program,
    rule: impl FnMut(&mut Rewriter, &Instruction) -> Option<Value>,
) -> Result<Program> {
    let mut rewriter = Rewriter::new(old);
    rewriter.copy(old, rule);
    let output = rewriter.values[old.output.value.0];
    rewriter.finish(old, output)
}

/// Drops the instructions and tensors that nothing needs, and each repeat of an instruction.
pub(super) fn prune(old: &Program) -> Result<Program> {
    let needed = old.needed(old.roots(), |value| old[value].op.operands());
    let mut new = Builder::new(old.inputs.clone());
    let (mut values, mut tensors) = (HashMap::new(), HashMap::<TensorId, _>::new());
    let mut known = HashMap::new();
    for value in old.values().filter(|value| needed[value.0]) {
        let mut instruction = old[value].clone();
        let (operands, own) = instruction.op.parts_mut();
        operands.into_iter().for_each(|operand| *operand = values[&*operand]);
        for tensor in own {
            *tensor = *tensors.entry(*tensor).or_insert_with(|| new.tensor(old[*tensor].clone()));
        }
        let spelling =
            postcard::to_stdvec(&instruction).expect("an instruction has a known length");
        let Instruction { op, domain, width } = instruction;
        values.insert(value, *known.entry(spelling).or_insert_with(|| new.push(op, domain, width)));
    }
    for layer in &old.layers {
        new.layer(&layer.kind, values[&layer.value]);
    }
    new.finish(Output { value: values[&old.output.value], ..old.output.clone() })
}
