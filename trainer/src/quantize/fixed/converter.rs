//! The integer flow as it grows. Each dense step is fitted to what the integer steps before it really
//! give.

use graphcam_runtime::format::Cells;
use nalgebra::DVector;

use crate::compile::{DenseNumbers, Flow, Id, IntegerLinear, Work};
use crate::program::{Domain, Linear};
use crate::quantize::calibration::Calibration;
use crate::quantize::moments::{Moments, Weighing};
use crate::quantize::rounding;
use crate::quantize::rows::Rows;

/// A layer that puts a node beside its aggregate has one step size for the weights of both, so a
/// shift of the aggregate costs the node's weights as many bits. Activations have more to spare:
/// they leave room for an aggregate up to this many times their own size.
const ROOM_FOR_AGGREGATE: f64 = 8.0;

/// A value of nodes or arcs over the calibration graphs.
#[derive(Clone)]
pub(super) struct Signal {
    /// In the new flow.
    pub id: Id,
    pub domain: Domain,
    /// As the float model has it.
    pub real: Rows,
    /// As the integer model has it, and the real size of a step of each channel. A raw input has
    /// neither.
    pub integers: Rows,
    pub units: DVector<f64>,
}

pub(super) struct Converter<'a> {
    pub float: &'a Flow,
    pub integer: Flow,
    pub calibration: &'a Calibration<'a>,
    /// The integer that the largest value of calibration becomes.
    pub full_scale: f64,
}

/// The largest magnitude. A value that was only ever 0 has no size of its own.
pub(super) fn size(rows: &Rows) -> f64 {
    Some(rows.reach().max()).filter(|&reach| reach > 1e-20).unwrap_or(1.0)
}

pub(super) fn with_room(reach: f64, aggregate: f64) -> f64 {
    aggregate.clamp(reach, ROOM_FOR_AGGREGATE * reach)
}

impl<'a> Converter<'a> {
    pub fn new(float: &'a Flow, calibration: &'a Calibration<'a>, headroom: f64) -> Self {
        // A model without features still needs a step for them, which marks it as an integer one.
        let integer = Flow { items: Vec::new(), integer_steps: Some(1.0), ..float.clone() };
        Self { float, integer, calibration, full_scale: f64::from(i16::MAX) / headroom }
    }

    /// Adds an item of 16-bit integers in the domain of the flow's context.
    pub fn push(
        &mut self,
        work: Work,
        inputs: &[Id],
        [real, integers]: [Rows; 2],
        units: DVector<f64>,
    ) -> Signal {
        let id = self.integer.push(work, inputs, real.width());
        self.integer.items[id].cells = Cells::Short;
        Signal { id, domain: self.integer[id].domain, real, integers, units }
    }

    /// `linear` for the integers of `x`, and what it gives. Its output leaves room for an aggregate
    /// of the reach that `room` finds.
    pub fn fit(
        &self,
        linear: &Linear,
        x: &Signal,
        room: impl Fn(&Rows) -> f64,
    ) -> (IntegerLinear, Signal) {
        let mut weights = linear.weight.clone().cast::<f64>();
        weights.column_iter_mut().zip(&x.units).for_each(|(mut column, &unit)| column *= unit);
        let (rows, graphs) = ([&x.real, &x.integers], self.calibration.spans(x.domain));
        let moments = Moments::measure(linear, &weights, rows, graphs, Weighing::Equal);
        let real = x.real.through(linear);
        let unit = with_room(size(&real), room(&real)) / self.full_scale;
        let step = rounding::for_fixed_rows(&weights, linear.activation, &moments, unit);
        let (integers, units) =
            (applied(&step, &x.integers), DVector::from_element(real.width(), step.unit.into()));
        (step, Signal { real, integers, units, ..*x })
    }

    pub fn dense(&mut self, linear: &Linear, x: Signal, room: impl Fn(&Rows) -> f64) -> Signal {
        let (step, Signal { real, integers, units, .. }) = self.fit(linear, &x, room);
        self.push(Work::Dense(DenseNumbers::Integer(step)), &[x.id], [real, integers], units)
    }
}

fn applied(step: &IntegerLinear, rows: &Rows) -> Rows {
    let bias = DVector::from_iterator(step.bias.len(), step.bias.iter().map(|&bias| bias as f32));
    let linear = Linear { weight: step.weight.map(f32::from), bias, activation: step.activation };
    let factors = step
        .rescale
        .iter()
        .map(|rescale| f64::from(rescale.multiplier) / 2_f64.powi(16 + i32::from(rescale.shift)));
    rows.through(&linear).scaled(&DVector::from_iterator(step.bias.len(), factors)).shorts()
}
