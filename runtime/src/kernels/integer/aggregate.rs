//! Sums and maxima of 16-bit rows, taken in 32 bits.

use super::rounding::{clip, inverse_root, rounded};
use crate::error::{At, Fault};
use crate::format::{FixedPoint, LANES};
use crate::kernels::{Aggregate, Divisor, Machine};

/// Below this many neighbours no total can overflow, not even with a half added for rounding.
const HUB: usize = 1 << 14;

/// The channels whose totals stay in registers.
const WIDTH: usize = if cfg!(simd) { LANES } else { 4 };

#[inline(always)]
pub(super) fn aggregate(
    machine: &mut Machine,
    aggregate: &Aggregate<'_, i16>,
    output: &mut [i16],
) -> Result<(), Fault> {
    match *aggregate {
        // A browser has room for one of the two loops.
        Aggregate { neighbours, .. } if neighbours.len() >= HUB || cfg!(target_arch = "wasm32") => {
            in_tiles::<{ if cfg!(simd) { LANES } else { 1 } }, true>(machine, aggregate, output)
        }
        #[cfg(cortex_m_dsp)]
        Aggregate { maximum: false, also: None, divisor: Divisor::One, .. }
            if output.as_ptr().addr().is_multiple_of(4) =>
        {
            plain_sum(machine, aggregate, output)
        }
        _ => in_tiles::<WIDTH, false>(machine, aggregate, output),
    }
}

/// A sum without a divisor, in assembly.
#[cfg(cortex_m_dsp)]
#[allow(unsafe_code)]
#[inline(always)]
fn plain_sum(
    machine: &mut Machine,
    &Aggregate { rows, neighbours, own, mut fixed_point, .. }: &Aggregate<'_, i16>,
    output: &mut [i16],
) -> Result<(), Fault> {
    #[cfg(not(cortex_m_helium))]
    use super::dsp::sum;
    #[cfg(cortex_m_helium)]
    use super::helium::sum;

    let own = own.unwrap_or_else(|| {
        fixed_point.own_weight = 0;
        0
    });
    let last = neighbours.iter().fold(own, |last, &neighbour| last.max(neighbour as usize));
    let (values, output) = (rows.values.as_ptr(), output.span_mut(0, rows.stride)?);
    let is_inside = rows.values.len().checked_div(rows.stride).is_some_and(|count| last < count);
    if !is_inside || !rows.stride.is_multiple_of(LANES) || !values.addr().is_multiple_of(4) {
        return Err(Fault::Shape);
    }
    // SAFETY: as was just checked, and the caller has checked where `output` starts.
    unsafe { sum(machine, values, (neighbours, own), fixed_point, output) };
    Ok(())
}

#[inline(never)]
fn in_tiles<const WIDTH: usize, const IS_HUB: bool>(
    machine: &mut Machine,
    aggregate: &Aggregate<'_, i16>,
    output: &mut [i16],
) -> Result<(), Fault> {
    let Aggregate { rows, neighbours, fixed_point: FixedPoint { shift, own_weight }, .. } =
        *aggregate;
    let (tiles, mut values) = (rows.stride / WIDTH, rows.values.as_chunks::<WIDTH>().0);
    let factor =
        if let Divisor::RootOf(count) = aggregate.divisor { inverse_root(count) } else { 0 };
    let plus = |total: &mut i32, value: i32, machine: &mut Machine| {
        *total = if IS_HUB { add(*total, value, machine) } else { *total + value };
    };
    let half = (1_u32.wrapping_shl(shift.into()) >> 1) as i32;
    for output in output.as_chunks_mut::<WIDTH>().0.span_mut(0, tiles)? {
        let row = |index: usize| values.get(index * tiles).ok_or(Fault::Shape);
        let mut totals = [0_i32; WIDTH];
        if aggregate.maximum && !neighbours.is_empty() {
            totals = [i32::MIN; WIDTH];
            for &neighbour in neighbours {
                let pairs = totals.iter_mut().zip(row(neighbour as usize)?);
                pairs.for_each(|(total, &value)| *total = (*total).max(value.into()));
            }
        } else {
            for &neighbour in neighbours {
                let pairs = totals.iter_mut().zip(row(neighbour as usize)?);
                pairs.for_each(|(total, &value)| plus(total, value.into(), machine));
            }
        }
        if let Some(also) = aggregate.also {
            let pairs = totals.iter_mut().zip(row(also)?);
            pairs.for_each(|(total, &value)| plus(total, value.into(), machine));
        }
        if !matches!(aggregate.divisor, Divisor::One) {
            totals.iter_mut().for_each(|total| *total = divided(*total, aggregate.divisor, factor));
        }
        if let Some(own) = aggregate.own {
            for (total, &value) in totals.iter_mut().zip(row(own)?) {
                let own = i32::from(value) * i32::from(own_weight) + FixedPoint::ONE / 2;
                plus(total, own >> FixedPoint::ONE.ilog2(), machine);
            }
        }
        for total in &mut totals {
            *total = match IS_HUB {
                true => rounded(*total, shift.into()),
                false => (*total + half).wrapping_shr(shift.into()),
            };
        }
        // Clipping is rare, so all channels are tested for it at once.
        if totals.iter().fold(0, |bits, total| bits | total.wrapping_add(0x8000)) >> 16 == 0 {
            *output = totals.map(|total| total as i16);
        } else {
            clip_all(output, &{ totals }, machine);
        }
        values = values.get(1..).unwrap_or_default();
    }
    Ok(())
}

#[cold]
#[inline(never)]
fn clip_all(output: &mut [i16], totals: &[i32], machine: &mut Machine) {
    output.iter_mut().zip(totals).for_each(|(output, &total)| *output = clip(total, machine));
}

/// `factor` is the [`inverse_root`] of a root's count.
#[cfg_attr(simd, inline(always))]
#[cfg_attr(not(simd), inline(never))]
fn divided(total: i32, divisor: Divisor, factor: i32) -> i32 {
    match divisor {
        Divisor::One => total,
        Divisor::Count(count) => mean(total, count),
        Divisor::RootOf(_) => ((i64::from(total) * i64::from(factor) + (1 << 14)) >> 15) as i32,
    }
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
