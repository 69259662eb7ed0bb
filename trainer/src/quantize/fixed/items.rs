//! What each item of a float flow becomes.

use graphcam_runtime::format::Op;
use nalgebra::{DMatrix, DVector};

use super::converter::{Converter, Signal, size};
use crate::Result;
use crate::compile::{DenseNumbers, Flow, Id, Item, TableNumbers, Work};
use crate::quantize::calibration::Calibration;
use crate::quantize::progress::Progress;
use crate::quantize::rows::Rows;
use crate::quantize::rules::{Rule, concatenates};
use crate::quantize::values::{linear, looked_up, value};
use crate::quantize::walk::walk;

pub(in crate::quantize) fn convert(
    float: &Flow,
    rules: &[Rule],
    calibration: &Calibration<'_>,
    headroom: f64,
    progress: Progress<'_>,
) -> Result<Flow> {
    let (mut to, mut ids) = (Converter::new(float, calibration, headroom), Vec::new());
    walk(float, ("rounding weights", progress), |id, item, mut inputs: Vec<Signal>| {
        to.integer.enter(item.domain, &item.origin);
        let renamed = |ids: &[Id]| Item {
            inputs: item.inputs.iter().map(|&input| ids[input]).collect(),
            ..item.clone()
        };
        let signal = match rules[id] {
            Rule::Unchanged => {
                let mut copy = renamed(&ids);
                if let Some(pooled) = inputs.pop() {
                    copy.inputs = vec![to.floats(pooled)];
                }
                to.integer.items.push(copy);
                None
            }
            Rule::Raw => {
                to.integer.items.push(renamed(&ids));
                let inputs = Vec::from_iter(inputs.iter().map(|input| &input.real));
                Some(Signal {
                    id: to.integer.items.len() - 1,
                    domain: item.domain,
                    real: value(calibration, float, item, &inputs),
                    integers: Rows::Dense(DMatrix::zeros(0, 0)),
                    units: DVector::zeros(0),
                })
            }
            Rule::Scale(factor) => inputs.pop().map(|x| Signal {
                real: x.real.times(factor),
                units: x.units * f64::from(factor),
                ..x
            }),
            Rule::Integer => to.item(id, item, inputs)?,
        };
        ids.push(signal.as_ref().map_or(to.integer.items.len() - 1, |signal| signal.id));
        Ok(signal)
    })?;
    Ok(to.integer)
}

impl Converter<'_> {
    fn item(&mut self, id: Id, item: &Item, mut inputs: Vec<Signal>) -> Result<Option<Signal>> {
        // The reach of the aggregate that a later layer puts beside these rows.
        let (float, calibration) = (self.float, self.calibration);
        let room = |real: &Rows| {
            let readers = float.items.iter().filter(|reader| reader.inputs == [id]);
            let aggregates = readers.filter_map(|reader| match &reader.work {
                Work::Fused(layer) if concatenates(layer) && layer.message.is_empty() => {
                    Some(calibration.aggregate(&layer.kind, real).reach().max())
                }
                _ => None,
            });
            aggregates.fold(0.0, f64::max)
        };
        let Some(x) = inputs.pop() else { return self.features(room).map(Some) };
        Ok(Some(match &item.work {
            Work::Dense(numbers) => {
                let x = self.integers(x);
                self.dense(linear(numbers), x, room)
            }
            Work::Fused(layer) => self.fused(layer, x, room),
            Work::Lookup(TableNumbers::Float(table, _)) => {
                let (real, (width, count)) = (Rows::Dense(table.clone()), table.shape());
                let unit = size(&real) / self.full_scale;
                let integers = Rows::Dense(table / unit as f32).shorts();
                let rows = [&real, &integers].map(|table| looked_up(table, &x.real));
                let integers = integers.matrix(0..count, 0..width).map(|value| value as i16);
                let work = Work::Lookup(TableNumbers::Integer(integers));
                self.push(work, &[x.id], rows, DVector::from_element(item.width, unit))
            }
            &Work::Step { op: op @ (Op::Add | Op::Sub), .. } => {
                let [a, b] = [inputs.remove(0), x].map(|x| self.uniform(x));
                self.blend(a, b, if op == Op::Add { 1.0 } else { -1.0 })
            }
            Work::Reduce { .. } => self.reduce(item, x),
            Work::Observe { .. } => {
                // As version 1 does, an observer is shown the features without their own scaling.
                let is_features = matches!(float[item.inputs[0]].work, Work::Features);
                let x = if is_features { x } else { self.uniform(x) };
                let steps = self.integer.integer_steps.filter(|_| is_features);
                self.integer.push(
                    Work::Observe { unit: steps.map_or(x.units[0] as f32, f32::recip) },
                    &[x.id],
                    item.width,
                );
                return Ok(None);
            }
            Work::Share { head, pooling } => {
                let x = self.integers(x);
                let (head, _) = self.fit(linear(head), &x, |_| 0.0);
                self.integer.push(
                    Work::Share { head: DenseNumbers::Integer(head), pooling: *pooling },
                    &[x.id],
                    item.width,
                );
                return Ok(None);
            }
            Work::Output => {
                let logits = self.floats(x);
                self.integer.push(Work::Output, &[logits], item.width);
                return Ok(None);
            }
            _ => {
                inputs.push(x);
                let inputs: Vec<_> = inputs.into_iter().map(|x| self.integers(x)).collect();
                let first = if let Work::Step { parameter, .. } = item.work {
                    parameter as usize
                } else {
                    0
                };
                let units =
                    inputs.iter().flat_map(|x| &x.units).skip(first).take(item.width).copied();
                let units = DVector::from_iterator(item.width, units);
                let real = value(
                    calibration,
                    float,
                    item,
                    &Vec::from_iter(inputs.iter().map(|x| &x.real)),
                );
                let integers = value(
                    calibration,
                    float,
                    item,
                    &Vec::from_iter(inputs.iter().map(|x| &x.integers)),
                );
                self.push(
                    item.work.clone(),
                    &Vec::from_iter(inputs.iter().map(|x| x.id)),
                    [real, integers],
                    units,
                )
            }
        }))
    }
}
