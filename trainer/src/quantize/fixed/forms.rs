//! Bringing a value into the form that its reader takes: integers, one step size, or floats.

use graphcam_runtime::format::{Activation, Op};
use nalgebra::{DMatrix, DVector};

use super::converter::{Converter, Signal, size};
use crate::compile::{Id, Work};
use crate::program::{Domain, Linear};
use crate::quantize::rows::{Rows, WIDE};

impl Converter<'_> {
    /// Runs `add` in `domain`.
    fn beside<T>(&mut self, domain: Domain, add: impl FnOnce(&mut Self) -> T) -> T {
        let context = self.integer.context.clone();
        self.integer.switch(domain);
        let added = add(self);
        self.integer.context = context;
        added
    }

    /// Adds the items that take the floats `id`, times `factors`, to integers.
    fn rounded(
        &mut self,
        id: Id,
        rows: [Rows; 2],
        factors: &DVector<f64>,
        units: DVector<f64>,
    ) -> Signal {
        let constant = self.integer.constant(factors.clone().cast::<f32>().as_slice());
        let product = self.integer.step(Op::Mul, &[id, constant]);
        let work = Work::Step { op: Op::ToShort, parameter: 1_f32.to_bits(), count: 0 };
        let [real, given] = rows;
        self.push(work, &[product], [real, given.scaled(factors).shorts()], units)
    }

    /// Adds an item that has the integers of `x`, times `unit`.
    fn widened(&mut self, x: &Signal, unit: f32) -> Id {
        let work = Work::Step { op: Op::ToFloat, parameter: unit.to_bits(), count: 0 };
        self.integer.push(work, &[x.id], x.units.len())
    }

    /// `x` in integers, which a raw input is not yet.
    pub fn integers(&mut self, x: Signal) -> Signal {
        if !x.units.is_empty() {
            return x;
        }
        let factors = x.real.reach().map(|reach| {
            f64::from((self.full_scale / if reach > 1e-20 { reach } else { 1.0 }) as f32)
        });
        self.beside(x.domain, |to| {
            to.rounded(x.id, [x.real.clone(), x.real], &factors, factors.map(f64::recip))
        })
    }

    /// `x` in integers that have one step for all channels.
    pub fn uniform(&mut self, x: Signal) -> Signal {
        let x = self.integers(x);
        let width = x.units.len();
        if x.units.min() == x.units.max() {
            return x;
        }
        self.beside(x.domain, |to| {
            if width > WIDE {
                let (floats, unit) = (to.widened(&x, 1.0), size(&x.real) / to.full_scale);
                let units = DVector::from_element(width, unit);
                return to.rounded(floats, [x.real, x.integers], &(x.units / unit), units);
            }
            let (weight, bias) = (DMatrix::identity(width, width), DVector::zeros(width));
            to.dense(&Linear { weight, bias, activation: Activation::Identity }, x, |_| 0.0)
        })
    }

    /// An item that has `x` in floats.
    pub fn floats(&mut self, x: Signal) -> Id {
        if x.units.is_empty() {
            return x.id;
        }
        let x = self.uniform(x);
        self.beside(x.domain, |to| to.widened(&x, x.units[0] as f32))
    }
}
