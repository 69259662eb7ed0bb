//! Sums and maxima of 16-bit rows, taken in 32 bits.

use super::rounding::{clip, inverse_root, rounded};
use crate::error::{At, Fault};
use crate::format::{FixedPoint, LANES};
use crate::kernels::{Aggregate, Divisor, Machine};

#[inline(never)]
pub(super) fn aggregate(
    machine: &mut Machine,
    aggregate: &Aggregate<'_, i16>,
    output: &mut [i16],
) -> Result<(), Fault> {
    let FixedPoint { shift, own_weight } = aggregate.fixed_point;
    let rows = aggregate.rows;
    let factor =
        if let Divisor::RootOf(count) = aggregate.divisor { inverse_root(count) } else { 0 };
    let (groups, _) = output.span_mut(0, rows.stride)?.as_chunks_mut::<LANES>();
    for (group, output) in groups.iter_mut().enumerate() {
        let row = |index: usize| rows.values.span(index * rows.stride + group * LANES, LANES);
        let mut totals = [0_i32; LANES];
        if aggregate.maximum && !aggregate.neighbours.is_empty() {
            totals = [i32::MIN; LANES];
        }
        for index in aggregate.neighbours.iter().map(|&index| index as usize).chain(aggregate.also)
        {
            let pairs = totals.iter_mut().zip(row(index)?);
            if aggregate.maximum {
                pairs.for_each(|(total, &value)| *total = (*total).max(value.into()));
            } else {
                pairs.for_each(|(total, &value)| *total = add(*total, value.into(), machine));
            }
        }
        match aggregate.divisor {
            Divisor::One => {}
            Divisor::Count(count) => {
                totals.iter_mut().for_each(|total| *total = mean(*total, count))
            }
            Divisor::RootOf(_) => totals.iter_mut().for_each(|total| {
                *total = ((i64::from(*total) * i64::from(factor) + (1 << 14)) >> 15) as i32;
            }),
        }
        if let Some(own) = aggregate.own {
            for (total, &value) in totals.iter_mut().zip(row(own)?) {
                let own = i32::from(value) * i32::from(own_weight) + FixedPoint::ONE / 2;
                *total = add(*total, own >> FixedPoint::ONE.ilog2(), machine);
            }
        }
        for (output, total) in output.iter_mut().zip(totals) {
            *output = clip(rounded(total, shift.into()), machine);
        }
    }
    Ok(())
}

/// With halves rounded away from zero.
#[inline(always)]
pub(super) fn mean(total: i32, count: u32) -> i32 {
    let size = ((total.unsigned_abs() + count / 2) / count.max(1)) as i32;
    if total < 0 { size.wrapping_neg() } else { size }
}

/// Only a node with more than 65,535 neighbours can overflow here.
#[inline(always)]
pub(super) fn add(total: i32, value: i32, machine: &mut Machine) -> i32 {
    total.checked_add(value).unwrap_or_else(|| {
        machine.saturated = true;
        total.saturating_add(value)
    })
}
