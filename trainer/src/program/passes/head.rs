//! Heads that are linear in what is pooled, under which CAM is exact.

use std::collections::BTreeMap;

use nalgebra::{DMatrix, DVector};

use super::rewrite::Rewriter;
use crate::Result;
use crate::program::Activation;
use crate::program::definition::Program;
use crate::program::linear::Linear;
use crate::program::op::{Binary, Domain, Op, Reducer, Value};

/// `None` is the identity, whose matrix grows with the square of the outputs.
type Slope = Option<DMatrix<f64>>;

/// `logits = bias + Σ matrix × pool`.
pub(crate) struct LinearHead {
    pub bias: DVector<f64>,
    /// In the program's order.
    pub readouts: Vec<(Value, Slope)>,
}

impl LinearHead {
    /// `None` unless the graph's outputs are an affine function of its poolings.
    pub fn of(program: &Program) -> Option<Self> {
        let output =
            Some(&program[program.output.value]).filter(|output| output.domain == Domain::Graph)?;
        let mut head = Self { bias: DVector::zeros(output.width), readouts: Vec::new() };
        // How the logits depend on each value that is still to be followed, from the last one back.
        let mut slopes = BTreeMap::from([(program.output.value, Slope::None)]);
        let identity = || DMatrix::identity(output.width, output.width);
        while let Some((value, slope)) = slopes.pop_last() {
            let width = |value: Value| program[value].width;
            let is_whole_and_new =
                |value: Value| width(value) == output.width && !slopes.contains_key(&value);
            let slope = match (slope, &program[value].op) {
                (slope, Op::Pool { .. }) => {
                    head.readouts.insert(0, (value, slope));
                    continue;
                }
                (None, &Op::Constant(tensor)) => {
                    head.bias += program[tensor].column(0).map(f64::from);
                    continue;
                }
                (None, &Op::Dense { input, affine }) if !slopes.contains_key(&input) => {
                    let Linear { weight, bias, .. } = program.linear(affine);
                    head.bias += bias.cast::<f64>();
                    slopes.insert(input, Some(weight.cast()));
                    continue;
                }
                (None, &Op::Binary { kind: Binary::Add, a, b })
                    if a != b && is_whole_and_new(a) && is_whole_and_new(b) =>
                {
                    slopes.extend([(a, None), (b, None)]);
                    continue;
                }
                (slope, _) => slope.unwrap_or_else(identity),
            };
            let mut pass = |to: Value, slope: DMatrix<f64>| {
                // An operand whose channels are repeated gets the sum of their slopes.
                let run = slope.ncols() / width(to);
                let sums = DMatrix::from_fn(slope.nrows(), width(to), |row, column| {
                    slope.view((row, column * run), (1, run)).sum()
                });
                slopes
                    .entry(to)
                    .and_modify(|earlier| *earlier.get_or_insert_with(identity) += &sums)
                    .or_insert(Some(sums));
            };
            let scaled = |by: Value, factor: fn(f64) -> f64| {
                let Op::Constant(tensor) = program[by].op else { return None };
                let run = slope.ncols() / width(by);
                Some(slope.map_with_location(|_, column, slope| {
                    slope * factor(program[tensor][column / run].into())
                }))
            };
            match program[value].op {
                Op::Constant(tensor) => {
                    head.bias += slope * program[tensor].column(0).map(f64::from)
                }
                Op::Dense { input, affine } => {
                    let Linear { weight, bias, .. } = program.linear(affine);
                    head.bias += &slope * bias.cast::<f64>();
                    pass(input, slope * weight.cast::<f64>());
                }
                Op::Binary { kind: kind @ (Binary::Add | Binary::Sub), a, b } => {
                    pass(b, &slope * if kind == Binary::Add { 1.0 } else { -1.0 });
                    pass(a, slope);
                }
                Op::Binary { kind: Binary::Mul, a, b } => match scaled(b, |factor| factor) {
                    Some(slope) => pass(a, slope),
                    None => pass(b, scaled(a, |factor| factor)?),
                },
                Op::Binary { kind: Binary::Div, a, b } => pass(a, scaled(b, f64::recip)?),
                Op::Repeat(input) => pass(input, slope),
                Op::Concat(ref parts) => {
                    let mut first = 0;
                    for &part in parts {
                        pass(part, slope.columns(first, width(part)).into());
                        first += width(part);
                    }
                }
                Op::Slice { input, first } => {
                    let mut whole = DMatrix::zeros(slope.nrows(), width(input));
                    whole.columns_mut(first, slope.ncols()).copy_from(&slope);
                    pass(input, whole);
                }
                _ => return None,
            }
        }
        Some(head)
    }
}

/// Moves a linear head before its sums and means, so that each node's share is what gets pooled and
/// no layer has to be kept for the explanation.
pub(super) fn before_pools(program: &Program) -> Result<Program> {
    let commutes = |&(pool, _): &(Value, _)| {
        matches!(program[pool].op, Op::Pool { reducer: Reducer::Sum | Reducer::Mean, .. })
    };
    let Some(head) = LinearHead::of(program).filter(|head| head.readouts.iter().all(commutes))
    else {
        return Ok(program.clone());
    };
    let mut to = Rewriter::new(program);
    to.copy(program, |_, _| None);
    let mut logits = to.new.constant(program.output.value, head.bias.cast::<f32>().as_slice());
    for (pool, slope) in head.readouts {
        if let Op::Pool { reducer, input } = program[pool].op {
            let outputs = program[program.output.value].width;
            let slope = slope.unwrap_or_else(|| DMatrix::identity(outputs, outputs));
            let bias = DVector::zeros(outputs);
            let shares = to.new.linear(
                input,
                &Linear { weight: slope.cast(), bias, activation: Activation::Identity },
            );
            let pooled = to.new.pool(reducer, shares);
            logits = to.new.add(logits, pooled);
        }
    }
    to.finish(program, logits)
}
