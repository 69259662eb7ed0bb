//! The steps that take one row of integers to another.

use super::aggregate::{add, mean};
use super::rounding::{clip, rounded};
use crate::kernels::Machine;

/// `to = (m to + n b) / 2^shift`
pub(crate) fn blend(
    machine: &mut Machine,
    to: &mut [i16],
    b: &[i16],
    [m, n]: [i16; 2],
    shift: u32,
) {
    for (to, &b) in to.iter_mut().zip(b) {
        let sum = (i32::from(*to) * i32::from(m)).wrapping_add(i32::from(b) * i32::from(n));
        *to = clip(rounded(sum, shift), machine);
    }
}

pub(crate) fn narrow(machine: &mut Machine, to: &mut [i16], totals: &[i32], shift: u32) {
    to.iter_mut().zip(totals).for_each(|(to, &total)| *to = clip(rounded(total, shift), machine));
}

/// Takes one more row into a sum or a maximum, and divides by `count` if there is one.
pub(crate) fn accumulate(
    machine: &mut Machine,
    totals: &mut [i32],
    row: &[i16],
    (maximum, first): (bool, bool),
    count: Option<u32>,
) {
    for (total, &value) in totals.iter_mut().zip(row) {
        *total = match (first, maximum) {
            (true, _) => value.into(),
            (false, true) => (*total).max(value.into()),
            (false, false) => add(*total, value.into(), machine),
        };
        if let Some(count) = count {
            *total = mean(*total, count);
        }
    }
}
