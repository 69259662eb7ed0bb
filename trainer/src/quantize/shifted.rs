//! From a float flow to one with a shift for each row. Only its dense steps change, and each is fitted
//! to what the steps before it really give.

use std::ops::Range;

use nalgebra::{DMatrix, DVector};

use super::calibration::Calibration;
use super::moments::{Moments, Weighing};
use super::progress::Progress;
use super::rounding;
use super::rows::Rows;
use super::rules::{Rule, concatenates};
use super::values::{linear, value};
use super::walk::walk;
use crate::Result;
use crate::compile::{DenseNumbers, Flow, Fused, ShiftedLinear, Work};
use crate::program::{Domain, Linear};

/// Errors count relative to a row's size, for all but this share of the rows: the smallest.
const SMALL_ROWS: f64 = 0.05;

/// Rounding is told of those rows as having this size, as if they were integers.
const SMALL_SIZE: f64 = 4096.0;

/// A value as the float model has it, and as the new one does.
type Pair = [Rows; 2];

pub(super) fn convert(
    float: &Flow,
    rules: &[Rule],
    calibration: &Calibration<'_>,
    progress: Progress<'_>,
) -> Result<Flow> {
    let mut new = Flow { row_shifts: true, ..float.clone() };
    walk(float, ("rounding weights for row shifts", progress), |id, item, inputs: Vec<Pair>| {
        if rules[id] == Rule::Unchanged {
            return Ok(None);
        }
        Ok(match &mut new.items[id].work {
            Work::Features => calibration.features().map(|rows| Some([rows.clone(), rows]))?,
            Work::Dense(numbers) => Some(fit(calibration, item.domain, numbers, &inputs[0])),
            Work::Fused(layer) => Some(fused(calibration, layer, &inputs[0])),
            Work::Share { head, .. } => {
                fit(calibration, Domain::Node, head, &inputs[0]);
                None
            }
            Work::Observe { .. } | Work::Output => None,
            _ => Some([0, 1].map(|model| {
                let inputs = Vec::from_iter(inputs.iter().map(|pair| &pair[model]));
                value(calibration, float, item, &inputs)
            })),
        })
    })?;
    Ok(new)
}

fn fused(calibration: &Calibration<'_>, layer: &mut Fused, x: &Pair) -> Pair {
    let messages = layer.message.first_mut().map(|step| fit(calibration, Domain::Node, step, x));
    let gathered = [0, 1].map(|model| {
        let aggregate = calibration.aggregate(&layer.kind, &messages.as_ref().unwrap_or(x)[model]);
        if concatenates(layer) { Rows::concat(&[&x[model], &aggregate]) } else { aggregate }
    });
    layer.update.iter_mut().fold(gathered, |h, step| fit(calibration, Domain::Node, step, &h))
}

/// Replaces `numbers` by their shifted form, and gives the step's outputs.
fn fit(
    calibration: &Calibration<'_>,
    domain: Domain,
    numbers: &mut DenseNumbers,
    [real, given]: &Pair,
) -> Pair {
    let float = linear(numbers);
    let exponents = exponents(&float.weight);
    let powers =
        DVector::from_iterator(exponents.len(), exponents.iter().map(|&k| f64::from(k).exp2()));
    let evened = given.clone().scaled(&powers);
    let graphs = calibration.spans(domain);
    let gain = (SMALL_SIZE / small_size(&evened, graphs)).log2().round().clamp(-40.0, 40.0).exp2();
    let x = evened.times(gain as f32);

    let mut weights = float.weight.clone().cast::<f64>();
    weights.column_iter_mut().zip(&powers).for_each(|(mut column, &power)| column /= power * gain);
    let weighing = Weighing::Relative { least_size: SMALL_SIZE };
    let moments = Moments::measure(float, &weights, [real, &x], graphs, weighing);
    let rounded = rounding::for_shifted_rows(&weights, &moments, 1e-30 / gain);

    let stored = rounded.iter().map(|row| [(row.bias / gain) as f32, (row.step * gain) as f32]);
    let step = ShiftedLinear {
        weight: rounding::weights(&rounded),
        outputs: stored.collect(),
        exponents,
        activation: float.activation,
    };
    let effect = Linear {
        weight: step.weight.map_with_location(|output, _, weight| {
            (f64::from(weight) * rounded[output].step) as f32
        }),
        bias: Vec::from_iter(step.outputs.iter().map(|[bias, scale]| bias * scale)).into(),
        activation: float.activation,
    };
    let outputs = [real.through(float), x.through(&effect)];
    *numbers = DenseNumbers::Shifted(step);
    outputs
}

/// An input whose weights are all small is shifted down, so that they can use their 8 bits, and so that
/// a row's shift follows what its inputs add to the sums.
fn exponents(weights: &DMatrix<f32>) -> Vec<i8> {
    // An output that weight decay has put out has no say.
    let least = (weights.amax() / 1024.0).max(f32::MIN_POSITIVE);
    let sizes = Vec::from_iter(weights.row_iter().map(|row| row.amax().max(least)));
    let exponents = weights.column_iter().map(|column| {
        let shares = column.iter().zip(&sizes).map(|(weight, size)| weight.abs() / size);
        shares.fold(0.0, f32::max).log2().ceil().clamp(-60.0, 0.0) as i8
    });
    exponents.collect()
}

/// The size below which lie [`SMALL_ROWS`] of the rows that are not 0, if each graph counts the same.
fn small_size(rows: &Rows, graphs: &[Range<usize>]) -> f64 {
    let shares = graphs.iter().flat_map(|graph| {
        graph.clone().map(|row| (rows.size_of(row), (graph.len() as f64).recip()))
    });
    let mut shares = Vec::from_iter(shares.filter(|&(size, _)| size > 0.0));
    shares.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let mut left = SMALL_ROWS * shares.iter().map(|(_, share)| share).sum::<f64>();
    let found = shares.into_iter().find(|(_, share)| {
        left -= share;
        left < 0.0
    });
    found.map_or(1.0, |(size, _)| size.into())
}
