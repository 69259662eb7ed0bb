//! Kernels for integer models: 8-bit weights, 16-bit activations, 32-bit sums.
//!
//! An activation that does not fit is clipped, and the result says so. The quantiser picks weights
//! whose sums fit for all inputs; should a file's not, they wrap alike on every target. Sums have no
//! order, so each processor takes them in its own way.

mod aggregate;
mod dense;
#[cfg(all(cortex_m_dsp, not(cortex_m_helium)))]
mod dsp;
#[cfg(cortex_m_helium)]
mod helium;
mod products;
mod rounding;
#[cfg(feature = "program")]
pub(crate) mod rows;
#[cfg(feature = "shifts")]
pub(super) mod shifted;
#[cfg(all(cortex_m_dsp, not(cortex_m_helium)))]
mod strips;

use rounding::{clip, inverse_root, rounded};

use super::{Aggregate, Machine, Number, Rows};
use crate::error::Fault;
use crate::ieee::{add, from_i32, mul, to_i32};
use crate::tensor::Dense;

impl Number for i16 {
    const INTEGER: bool = true;

    fn from_feature(feature: f32, steps: f32, machine: &mut Machine) -> i16 {
        clip(to_i32(add(mul(feature, steps), 0.5_f32.copysign(feature))), machine)
    }

    fn real(self, unit: f32) -> f32 {
        mul(from_i32(self.into()), unit)
    }

    fn dense(
        machine: &mut Machine,
        dense: &Dense<'_>,
        input: Rows<'_, i16>,
        count: usize,
        output: &mut [i16],
    ) -> Result<(), Fault> {
        dense::dense(machine, dense, input, count, output)
    }

    #[inline(always)]
    fn aggregate(
        machine: &mut Machine,
        aggregate: &Aggregate<'_, i16>,
        output: &mut [i16],
    ) -> Result<(), Fault> {
        aggregate::aggregate(machine, aggregate, output)
    }

    fn divide_by_root(row: &mut [i16], count: u32) {
        let factor = inverse_root(count);
        row.iter_mut().for_each(|value| *value = rounded(i32::from(*value) * factor, 15) as i16);
    }
}
