//! The items that choose a step size of their own: the features, fused layers, sums and reductions.

use graphcam_runtime::format::{Cells, FixedPoint, LayerKind, Op};
use nalgebra::DVector;

use super::converter::{Converter, Signal, size, with_room};
use crate::Result;
use crate::compile::{DenseNumbers, Fused, Item, Work};
use crate::quantize::rows::Rows;
use crate::quantize::rules::{concatenates, own_weight};
use crate::quantize::values::{linear, value};

impl Converter<'_> {
    /// Chooses the features' integer form.
    pub fn features(&mut self, room: impl Fn(&Rows) -> f64) -> Result<Signal> {
        let real = self.calibration.features()?;
        let (reach, features) = (real.reach(), &mut self.integer.features);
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
        let evened = real.clone().scaled(&factors);
        // A whole number of steps makes the commonest feature, `largest` itself, exact.
        let steps = ((self.full_scale * largest / with_room(largest, room(&evened))).floor()
            / largest) as f32;
        self.integer.integer_steps = Some(steps);
        let units = factors.map(|factor| (factor * f64::from(steps)).recip());
        Ok(self.push(Work::Features, &[], [real, evened.times(steps).shorts()], units))
    }

    /// How often totals have to be halved to fit, and what they then are.
    fn narrowed(&self, totals: Rows) -> (u8, Rows) {
        // Rounding has moved the values a little, which should not cost a whole bit.
        let shift = (size(&totals) / self.full_scale / 1.01).log2().ceil().clamp(0.0, 31.0) as u8;
        (shift, totals.times(0.5_f32.powi(shift.into())).shorts())
    }

    pub fn fused(&mut self, layer: &Fused, x: Signal, room: impl Fn(&Rows) -> f64) -> Signal {
        let (x, calibration) = (self.integers(x), self.calibration);
        let aggregate = |rows: &Rows| calibration.aggregate(&layer.kind, rows);
        let projection = layer
            .message
            .first()
            .map(|step| self.fit(linear(step), &x, |real| aggregate(real).reach().max()));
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
                real: Rows::concat(&[&x.real, &h.real]),
                integers: Rows::concat(&[&x.integers, &h.integers]),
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
    pub fn blend(&mut self, a: Signal, b: Signal, sign: f64) -> Signal {
        let real = a.real.plus(b.real.times(sign as f32));
        let largest = a.units[0].max(b.units[0]);
        let unit = (size(&real) / self.full_scale).max(largest / f64::from(i16::MAX));
        let shift = (f64::from(i16::MAX) * unit / largest).log2().floor().clamp(0.0, 30.0);
        let factors =
            [a.units[0], sign * b.units[0]].map(|own| (own / unit * shift.exp2()).round() as i16);
        let [m, n] = factors.map(|factor| f32::from(factor) / shift.exp2() as f32);
        let work =
            Work::Step { op: Op::Blend, parameter: bytemuck::cast(factors), count: shift as u16 };
        let units = DVector::from_element(real.width(), unit);
        self.push(
            work,
            &[a.id, b.id],
            [real, a.integers.times(m).plus(b.integers.times(n)).shorts()],
            units,
        )
    }

    pub fn reduce(&mut self, item: &Item, x: Signal) -> Signal {
        let x = self.integers(x);
        let totals = self.integer.push(item.work.clone(), &[x.id], item.width);
        self.integer.items[totals].cells = Cells::Total;
        let reduced = |rows| value(self.calibration, self.float, item, &[rows]);
        let (shift, integers) = self.narrowed(reduced(&x.integers));
        let (work, real) =
            (Work::Step { op: Op::Narrow, parameter: 0, count: shift.into() }, reduced(&x.real));
        self.push(work, &[totals], [real, integers], x.units * 2_f64.powi(shift.into()))
    }
}
