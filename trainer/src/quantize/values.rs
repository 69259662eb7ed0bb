//! What the items without dense steps give on the calibration graphs.

use graphcam_runtime::format::{Aggregator, Op};

use super::calibration::Calibration;
use super::rows::Rows;
use crate::compile::{DenseNumbers, Flow, Item, TableNumbers, Work};
use crate::program::Linear;

pub(super) fn linear(numbers: &DenseNumbers) -> &Linear {
    match numbers {
        DenseNumbers::Float(linear, _) => linear,
        DenseNumbers::Integer(_) | DenseNumbers::Shifted(_) => {
            unreachable!("only a float model is quantised")
        }
    }
}

/// The rows of `table` that `indices` name.
pub(super) fn looked_up(table: &Rows, indices: &Rows) -> Rows {
    table.select(&Vec::from_iter((0..indices.count()).map(|row| indices.size_of(row) as usize)))
}

/// The value of an item of nodes or arcs in `flow`, from those of its `inputs` that are no constants.
pub(super) fn value(
    calibration: &Calibration<'_>,
    flow: &Flow,
    item: &Item,
    inputs: &[&Rows],
) -> Rows {
    let constant = item.inputs.iter().find_map(|&input| match &flow[input].work {
        Work::Constant(values, _) => Some(values),
        _ => None,
    });
    match item.work {
        Work::Step { op: Op::Attributes, parameter, .. } => {
            calibration.attributes(item.domain).slice(parameter as usize, item.width)
        }
        Work::Step { op: Op::Label, .. } => calibration.labels(item.domain),
        Work::Step { op: Op::Weight, .. } => calibration.weights(),
        Work::Step { op: op @ (Op::Add | Op::Sub | Op::Mul), .. } => {
            let (x, sign) = (inputs[0].clone(), if op == Op::Sub { -1.0 } else { 1.0 });
            let Some(values) = constant else { return x.plus(inputs[1].clone().times(sign)) };
            x.map_at(|_, channel, x| {
                let constant = values[channel * values.len() / item.width];
                if op == Op::Mul { x * constant } else { x + sign * constant }
            })
        }
        Work::Step { op: Op::Copy, parameter, .. } => {
            inputs[0].slice(parameter as usize, item.width)
        }
        Work::Step { op: Op::Relu, .. } => inputs[0].clone().relu(),
        Work::Concat => Rows::concat(inputs),
        Work::Gather(end) => calibration.gather(inputs[0], end),
        Work::Reduce { op: Op::ReduceSum, .. } => calibration.reduce(inputs[0], Aggregator::Sum),
        Work::Reduce { op: Op::ReduceMean, .. } => calibration.reduce(inputs[0], Aggregator::Mean),
        Work::Reduce { op: Op::ReduceMax, .. } => calibration.reduce(inputs[0], Aggregator::Max),
        Work::Lookup(TableNumbers::Float(ref table, _)) => {
            looked_up(&Rows::Dense(table.clone()), inputs[0])
        }
        _ => unreachable!("the rules refuse {}, or it has dense steps", item.origin),
    }
}
