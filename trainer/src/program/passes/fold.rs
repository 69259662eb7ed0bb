//! Folding what is linear into the dense step beside it.

use nalgebra::DVector;

use super::rewrite::{Rewriter, rewrite};
use crate::Result;
use crate::program::definition::Program;
use crate::program::linear::{BatchNorm, Linear};
use crate::program::op::{Binary, Op, TensorId, Value};

/// Leaves no batch norm, centring or dropout.
pub(super) fn norms(program: &Program) -> Result<Program> {
    let numbers = |tensor: TensorId| program[tensor].as_slice().to_vec();
    let program = &rewrite(program, |to, instruction| match instruction.op {
        Op::Dropout { input, .. } => Some(input),
        Op::Dense { input, affine } => {
            let Op::Centre { input, mean } = to.new[input].op else { return None };
            let (mut dense, mean) = (to.new.linear_of(affine), DVector::from_vec(numbers(mean)));
            dense.bias -= (dense.weight.clone().cast::<f64>() * mean.cast::<f64>()).cast::<f32>();
            Some(to.new.linear(input, &dense))
        }
        Op::BatchNorm { input, weight, bias, mean, variance, epsilon } => {
            let [weight, bias, mean, variance] = [weight, bias, mean, variance].map(numbers);
            let norm = BatchNorm { weight, bias, mean, variance, epsilon };
            if let Some((input, affine)) = to.sole_dense(input) {
                let dense = to.new.linear_of(affine).normalised(&norm);
                return Some(to.new.linear(input, &dense));
            }
            let factors: Vec<_> =
                (0..instruction.width).map(|channel| norm.factor(channel) as f32).collect();
            // As a sum, which `linears` can fold once it has joined two dense steps into one.
            let negated: Vec<_> = norm.mean.iter().map(|mean| -mean).collect();
            let centred = to.new.with_constant(Binary::Add, input, &negated);
            let scaled = to.new.with_constant(Binary::Mul, centred, &factors);
            Some(to.new.with_constant(Binary::Add, scaled, &norm.bias))
        }
        _ => None,
    })?;
    rewrite(program, |to, instruction| {
        let Op::Centre { input, mean } = instruction.op else { return None };
        let mean = to.new.constant_of(input, mean);
        Some(to.new.binary(Binary::Sub, input, mean))
    })
}

/// Makes one dense step of two in a row, of one and a constant, and of a node's and its neighbours'.
pub(super) fn linears(program: &Program) -> Result<Program> {
    rewrite(program, |to, instruction| {
        let (input, dense) = match instruction.op {
            Op::Dense { input, affine } => {
                let (input, first) = to.sole_dense(input)?;
                let (first, second) = (to.new.linear_of(first), to.new.linear_of(affine));
                // A narrow step between two wide ones is cheaper as it is.
                let cheaper =
                    first.inputs() * second.outputs() <= first.weight.len() + second.weight.len();
                cheaper.then(|| (input, first.then(&second)))?
            }
            Op::Binary { kind: kind @ (Binary::Add | Binary::Mul), a, b } => {
                let find = |to: &mut Rewriter, a, b| {
                    with_constant(to, kind, a, b).or_else(|| beside(to, kind, a, b))
                };
                find(to, a, b).or_else(|| find(to, b, a))?
            }
            _ => return None,
        };
        Some(to.new.linear(input, &dense))
    })
}

/// `dense(x) + c` or `dense(x) × c`.
fn with_constant(to: &Rewriter, kind: Binary, a: Value, b: Value) -> Option<(Value, Linear)> {
    let ((input, affine), &Op::Constant(constant)) = (to.sole_dense(a)?, &to.new[b].op) else {
        return None;
    };
    let (mut dense, constant) = (to.new.linear_of(affine), &to.new.tensors[constant.0]);
    let run = Some(dense.outputs() / constant.len()).filter(|&run| run > 0)?;
    for output in 0..dense.outputs() {
        if kind == Binary::Add {
            dense.bias[output] += constant[output / run];
        } else {
            dense.bias[output] *= constant[output / run];
            dense.weight.row_mut(output).scale_mut(constant[output / run]);
        }
    }
    Some((input, dense))
}

/// `dense(h) + dense(aggregate)`, which becomes one step of `[h ‖ aggregate]`.
fn beside(to: &mut Rewriter, kind: Binary, a: Value, b: Value) -> Option<(Value, Linear)> {
    let ((own, root), (aggregate, neighbours)) = (to.sole_dense(a)?, to.sole_dense(b)?);
    let is_aggregate = matches!(to.new[aggregate].op, Op::Reduce { .. });
    if kind != Binary::Add || !is_aggregate || to.new[a].width != to.new[b].width {
        return None;
    }
    let dense = to.new.linear_of(root).beside(&to.new.linear_of(neighbours));
    Some((to.new.concat(&[own, aggregate]), dense))
}
