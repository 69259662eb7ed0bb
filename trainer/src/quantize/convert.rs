//! From a float flow to an integer one, an item at a time. Each dense step is fitted to what the
//! integer steps before it really give.

use std::collections::HashMap;

use graphcam_runtime::format::{Activation, Aggregator, Cells, FixedPoint, LayerKind, Op};
use nalgebra::{DMatrix, DVector};

use super::calibration::{Calibration, Rows, dense, integer_dense, reach, scaled, shorts, stacked};
use super::moments::Moments;
use super::rounding;
use super::rules::{Rule, own_weight};
use crate::Result;
use crate::compile::{DenseNumbers, Flow, Fused, Id, IntegerLinear, Item, TableNumbers, Work};
use crate::model::features_of;
use crate::program::{Domain, Linear};

/// A layer that puts a node beside its aggregate has one step size for the weights of both, so a
/// shift of the aggregate costs the node's weights as many bits. Activations have more to spare:
/// they leave room for an aggregate up to this many times their own size.
const ROOM_FOR_AGGREGATE: f64 = 8.0;

/// A value of nodes or arcs over the calibration graphs.
#[derive(Clone)]
struct Signal {
    /// In the new flow.
    id: Id,
    domain: Domain,
    /// As the float model has it.
    real: Rows,
    /// As the integer model has it, and the real size of a step of each channel. A raw input has
    /// neither.
    integers: Rows,
    units: DVector<f64>,
}

pub(super) struct Converter<'a> {
    float: &'a Flow,
    integer: Flow,
    calibration: &'a Calibration<'a>,
    /// The integer that the largest value of calibration becomes.
    full_scale: f64,
}

fn concatenates(layer: &Fused) -> bool {
    matches!(layer.kind, LayerKind::GraphConv { .. } | LayerKind::Sage { .. })
}

fn linear(numbers: &DenseNumbers) -> &Linear {
    match numbers {
        DenseNumbers::Float(linear, _) => linear,
        DenseNumbers::Integer(_) => unreachable!("only a float model is quantised"),
    }
}

/// The largest magnitude. A value that was only ever 0 has no size of its own.
fn size(rows: &Rows) -> f64 {
    Some(reach(rows).max()).filter(|&reach| reach > 1e-20).unwrap_or(1.0)
}

fn with_room(reach: f64, aggregate: f64) -> f64 {
    aggregate.clamp(reach, ROOM_FOR_AGGREGATE * reach)
}

impl<'a> Converter<'a> {
    pub fn new(float: &'a Flow, calibration: &'a Calibration<'a>, headroom: f64) -> Self {
        // A model without features still needs a step for them, which marks it as an integer one.
        let integer = Flow { items: Vec::new(), integer_steps: Some(1.0), ..float.clone() };
        Self { float, integer, calibration, full_scale: f64::from(i16::MAX) / headroom }
    }

    pub fn run(mut self, rules: &[Rule]) -> Result<Flow> {
        let float = self.float;
        let last_reader: HashMap<_, _> = float
            .items
            .iter()
            .enumerate()
            .flat_map(|(id, item)| item.inputs.iter().map(move |&input| (input, id)))
            .collect();
        let (mut signals, mut ids) = (HashMap::<Id, Signal>::new(), Vec::new());
        for (id, item) in float.items.iter().enumerate() {
            // Each reader may convert a signal in its own way, so all but the last get a copy.
            let mut inputs: Vec<_> =
                item.inputs.iter().filter_map(|input| signals.get(input).cloned()).collect();
            item.inputs
                .iter()
                .filter(|input| last_reader[input] == id)
                .for_each(|input| drop(signals.remove(input)));
            self.integer.enter(item.domain, &item.origin);
            let renamed = |ids: &[Id]| Item {
                inputs: item.inputs.iter().map(|&input| ids[input]).collect(),
                ..item.clone()
            };
            let signal = match rules[id] {
                Rule::Unchanged => {
                    let mut copy = renamed(&ids);
                    if let Some(pooled) = inputs.pop() {
                        copy.inputs = vec![self.floats(pooled)];
                    }
                    self.integer.items.push(copy);
                    None
                }
                Rule::Raw => {
                    self.integer.items.push(renamed(&ids));
                    let (id, real) = (self.integer.items.len() - 1, self.raw(item, &inputs));
                    Some(Signal {
                        id,
                        domain: item.domain,
                        real,
                        integers: Rows::zeros(0, 0),
                        units: DVector::zeros(0),
                    })
                }
                Rule::Scale(factor) => inputs.pop().map(|x| Signal {
                    real: x.real * factor,
                    units: x.units * f64::from(factor),
                    ..x
                }),
                Rule::Integer => self.convert(id, item, inputs)?,
            };
            ids.push(signal.as_ref().map_or(self.integer.items.len() - 1, |signal| signal.id));
            signals.extend(signal.map(|signal| (id, signal)));
        }
        Ok(self.integer)
    }

    /// The value of an item that stays in floats.
    fn raw(&self, item: &Item, inputs: &[Signal]) -> Rows {
        let calibration = self.calibration;
        match item.work {
            Work::Step { op: Op::Attributes, parameter, .. } => {
                calibration.attributes(item.domain).rows(parameter as usize, item.width).into()
            }
            Work::Step { op: Op::Label, .. } => calibration.labels(item.domain),
            Work::Step { op: Op::Weight, .. } => calibration.weights(),
            Work::Step { op: op @ (Op::Add | Op::Sub | Op::Mul), .. } => {
                let Work::Constant(values, _) = &self.float[item.inputs[1]].work else {
                    unreachable!("the rules ask for a constant")
                };
                inputs[0].real.map_with_location(|channel, _, x| {
                    match (op, values[channel * values.len() / item.width]) {
                        (Op::Add, constant) => x + constant,
                        (Op::Sub, constant) => x - constant,
                        (_, constant) => x * constant,
                    }
                })
            }
            _ => self.moved(item, &Vec::from_iter(inputs.iter().map(|input| &input.real))),
        }
    }

    /// The work that is the same on floats and on integers.
    fn moved(&self, item: &Item, inputs: &[&Rows]) -> Rows {
        match item.work {
            Work::Gather(end) => self.calibration.gather(inputs[0], end),
            Work::Step { op: Op::Copy, parameter, .. } => {
                inputs[0].rows(parameter as usize, item.width).into()
            }
            Work::Step { op: Op::Relu, .. } => inputs[0].map(|value| value.max(0.0)),
            _ => stacked(inputs),
        }
    }

    /// Adds an item of 16-bit integers in the domain of the flow's context.
    fn push(
        &mut self,
        work: Work,
        inputs: &[Id],
        [real, integers]: [Rows; 2],
        units: DVector<f64>,
    ) -> Signal {
        let id = self.integer.push(work, inputs, real.nrows());
        self.integer.items[id].cells = Cells::Short;
        Signal { id, domain: self.integer[id].domain, real, integers, units }
    }

    /// Runs `add` in the domain of `signal`.
    fn beside<T>(&mut self, domain: Domain, add: impl FnOnce(&mut Self) -> T) -> T {
        let context = self.integer.context.clone();
        self.integer.switch(domain);
        let added = add(self);
        self.integer.context = context;
        added
    }

    /// `x` in integers, which a raw input is not yet.
    fn integers(&mut self, x: Signal) -> Signal {
        if !x.units.is_empty() {
            return x;
        }
        self.beside(x.domain, |to| {
            let factors = reach(&x.real).map(|reach| {
                f64::from((to.full_scale / if reach > 1e-20 { reach } else { 1.0 }) as f32)
            });
            let constant = to.integer.constant(factors.clone().cast::<f32>().as_slice());
            let product = to.integer.step(Op::Mul, &[x.id, constant]);
            let integers = shorts(scaled(x.real.clone(), &factors));
            let work = Work::Step { op: Op::ToShort, parameter: 1_f32.to_bits(), count: 0 };
            to.push(work, &[product], [x.real, integers], factors.map(f64::recip))
        })
    }

    /// `x` in integers that have one step for all channels.
    fn uniform(&mut self, x: Signal) -> Signal {
        let x = self.integers(x);
        if x.units.min() == x.units.max() {
            return x;
        }
        let (weight, bias) =
            (DMatrix::identity(x.units.len(), x.units.len()), DVector::zeros(x.units.len()));
        self.beside(x.domain, |to| {
            to.dense(&Linear { weight, bias, activation: Activation::Identity }, x, |_| 0.0)
        })
    }

    /// An item that has `x` in floats.
    fn floats(&mut self, x: Signal) -> Id {
        if x.units.is_empty() {
            return x.id;
        }
        let x = self.uniform(x);
        let work =
            Work::Step { op: Op::ToFloat, parameter: (x.units[0] as f32).to_bits(), count: 0 };
        self.beside(x.domain, |to| to.integer.push(work, &[x.id], x.units.len()))
    }

    fn convert(&mut self, id: Id, item: &Item, mut inputs: Vec<Signal>) -> Result<Option<Signal>> {
        // The reach of the aggregate that a later layer puts beside these rows.
        let (float, calibration) = (self.float, self.calibration);
        let room = |real: &Rows| {
            let readers = float.items.iter().filter(|reader| reader.inputs == [id]);
            let aggregates = readers.filter_map(|reader| match &reader.work {
                Work::Fused(layer) if concatenates(layer) && layer.message.is_empty() => {
                    Some(reach(&calibration.aggregate(&layer.kind, real)).max())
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
                let unit = size(table) / self.full_scale;
                let integers = shorts(table / unit as f32);
                let columns = Vec::from_iter(x.real.iter().map(|&index| index as usize));
                let rows = [table.select_columns(&columns), integers.select_columns(&columns)];
                let work = Work::Lookup(TableNumbers::Integer(integers.map(|value| value as i16)));
                self.push(work, &[x.id], rows, DVector::from_element(item.width, unit))
            }
            &Work::Step { op: op @ (Op::Add | Op::Sub), .. } => {
                let [a, b] = [inputs.remove(0), x].map(|x| self.uniform(x));
                self.blend(a, b, if op == Op::Add { 1.0 } else { -1.0 })
            }
            &Work::Reduce { op, .. } => self.reduce(item, op, x),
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
                let real = self.moved(item, &Vec::from_iter(inputs.iter().map(|x| &x.real)));
                let integers =
                    self.moved(item, &Vec::from_iter(inputs.iter().map(|x| &x.integers)));
                self.push(
                    item.work.clone(),
                    &Vec::from_iter(inputs.iter().map(|x| x.id)),
                    [real, integers],
                    units,
                )
            }
        }))
    }

    /// Chooses the features' integer form.
    fn features(&mut self, room: impl Fn(&Rows) -> f64) -> Result<Signal> {
        let Calibration { data, graphs, inputs, .. } = *self.calibration;
        let real = features_of(inputs, data, graphs)?;
        let (reach, features) = (reach(&real), &mut self.integer.features);
        let one_hot = features.labels.len() + features.degrees > 0;
        let fixed = f64::from(features.constant.abs()).max(f64::from(u8::from(one_hot)));
        let largest =
            [fixed, reach.max(), 1.0].into_iter().find(|&value| value > 0.0).unwrap_or(1.0);
        // All features share one step, so attributes of other sizes are scaled by powers of two.
        let mut factors = DVector::from_element(reach.len(), 1.0);
        for (index, [_, factor]) in features.attributes.iter_mut().enumerate() {
            if reach[index] > 0.0 {
                factors[index] = (largest / reach[index]).log2().floor().clamp(-60.0, 60.0).exp2();
                *factor *= factors[index] as f32;
            }
        }
        let evened = scaled(real.clone(), &factors);
        // A whole number of steps makes the commonest feature, `largest` itself, exact.
        let steps = ((self.full_scale * largest / with_room(largest, room(&evened))).floor()
            / largest) as f32;
        self.integer.integer_steps = Some(steps);
        let units = factors.map(|factor| (factor * f64::from(steps)).recip());
        Ok(self.push(Work::Features, &[], [real, shorts(evened * steps)], units))
    }

    /// `linear` for the integers of `x`, and what it gives. Its output leaves room for an aggregate
    /// of the reach that `room` finds.
    fn fit(
        &self,
        linear: &Linear,
        x: &Signal,
        room: impl Fn(&Rows) -> f64,
    ) -> (IntegerLinear, Signal) {
        let mut weights = linear.weight.clone().cast::<f64>();
        weights.column_iter_mut().zip(&x.units).for_each(|(mut column, &unit)| column *= unit);
        let moments = Moments::measure(
            linear,
            &weights,
            [&x.real, &x.integers],
            self.calibration.spans(x.domain),
        );
        let real = dense(linear, &x.real);
        let unit = with_room(size(&real), room(&real)) / self.full_scale;
        let step = rounding::round(&weights, linear.activation, &moments, unit);
        let (integers, units) = (
            integer_dense(&step, &x.integers),
            DVector::from_element(real.nrows(), step.unit.into()),
        );
        (step, Signal { real, integers, units, ..*x })
    }

    fn dense(&mut self, linear: &Linear, x: Signal, room: impl Fn(&Rows) -> f64) -> Signal {
        let (step, Signal { real, integers, units, .. }) = self.fit(linear, &x, room);
        self.push(Work::Dense(DenseNumbers::Integer(step)), &[x.id], [real, integers], units)
    }

    /// How often totals have to be halved to fit, and what they then are.
    fn narrowed(&self, totals: Rows) -> (u8, Rows) {
        // Rounding has moved the values a little, which should not cost a whole bit.
        let shift = (size(&totals) / self.full_scale / 1.01).log2().ceil().clamp(0.0, 31.0) as u8;
        (shift, shorts(totals / 2_f32.powi(shift.into())))
    }

    fn fused(&mut self, layer: &Fused, x: Signal, room: impl Fn(&Rows) -> f64) -> Signal {
        let (x, calibration) = (self.integers(x), self.calibration);
        let aggregate = |rows: &Rows| calibration.aggregate(&layer.kind, rows);
        let projection = layer
            .message
            .first()
            .map(|step| self.fit(linear(step), &x, |real| reach(&aggregate(real)).max()));
        let source = projection.as_ref().map_or(&x, |(_, messages)| messages);
        let (shift, integers) = self.narrowed(aggregate(&source.integers));
        let mut h = Signal {
            real: aggregate(&source.real),
            integers,
            units: &source.units * 2_f64.powi(shift.into()),
            ..x
        };
        if concatenates(layer) {
            let units = Vec::from_iter(x.units.iter().chain(&h.units).copied()).into();
            h = Signal {
                real: stacked(&[&x.real, &h.real]),
                integers: stacked(&[&x.integers, &h.integers]),
                units,
                ..x
            };
        }
        let mut update = Vec::new();
        for (index, numbers) in layer.update.iter().enumerate() {
            let (step, output) = self.fit(linear(numbers), &h, |real| {
                if index + 1 == layer.update.len() { room(real) } else { 0.0 }
            });
            update.push(DenseNumbers::Integer(step));
            h = output;
        }
        let own_weight = match layer.kind {
            LayerKind::Gin { epsilon, .. } => {
                own_weight(epsilon).expect("the rules have passed it")
            }
            _ => 0,
        };
        let message = projection.into_iter().map(|(step, _)| DenseNumbers::Integer(step)).collect();
        let fused = Fused {
            kind: layer.kind.clone(),
            fixed_point: FixedPoint { shift, own_weight },
            message,
            update,
        };
        self.push(Work::Fused(fused), &[x.id], [h.real, h.integers], h.units)
    }

    /// `a + sign × b`
    fn blend(&mut self, a: Signal, b: Signal, sign: f64) -> Signal {
        let real = &a.real + &b.real * sign as f32;
        let largest = a.units[0].max(b.units[0]);
        let unit = (size(&real) / self.full_scale).max(largest / f64::from(i16::MAX));
        let shift = (f64::from(i16::MAX) * unit / largest).log2().floor().clamp(0.0, 30.0);
        let factors =
            [a.units[0], sign * b.units[0]].map(|own| (own / unit * shift.exp2()).round() as i16);
        let [m, n] = factors.map(|factor| f32::from(factor) / shift.exp2() as f32);
        let work =
            Work::Step { op: Op::Blend, parameter: bytemuck::cast(factors), count: shift as u16 };
        let units = DVector::from_element(real.nrows(), unit);
        self.push(work, &[a.id, b.id], [real, shorts(a.integers * m + b.integers * n)], units)
    }

    fn reduce(&mut self, item: &Item, op: Op, x: Signal) -> Signal {
        let x = self.integers(x);
        let aggregator = match op {
            Op::ReduceMax => Aggregator::Max,
            Op::ReduceMean => Aggregator::Mean,
            _ => Aggregator::Sum,
        };
        let totals = self.integer.push(item.work.clone(), &[x.id], item.width);
        self.integer.items[totals].cells = Cells::Total;
        let (shift, integers) = self.narrowed(self.calibration.reduce(&x.integers, aggregator));
        let (work, real) = (
            Work::Step { op: Op::Narrow, parameter: 0, count: shift.into() },
            self.calibration.reduce(&x.real, aggregator),
        );
        self.push(work, &[totals], [real, integers], x.units * 2_f64.powi(shift.into()))
    }
}
