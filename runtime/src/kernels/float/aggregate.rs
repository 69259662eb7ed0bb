//! Sums and maxima of rows. Plain loops over whole groups of lanes, which compilers vectorise.

use crate::error::{At, Fault};
use crate::format::LANES;
use crate::ieee::{add, div, from_count, less, mul, square_root};
use crate::kernels::{Aggregate, Divisor};

#[inline(always)]
pub(super) fn aggregate(aggregate: &Aggregate<'_, f32>, output: &mut [f32]) -> Result<(), Fault> {
    #[cfg(cortex_m_fpu)]
    if let Aggregate { neighbours: [_, ..], also: None, maximum: false, .. } = aggregate
        && let Divisor::One = aggregate.divisor
        && (aggregate.own.is_none() || aggregate.own_weight == 1.0)
    {
        return super::fpu::plain_sum(aggregate, output);
    }
    if cfg!(simd) && aggregate.rows.stride.is_multiple_of(4 * LANES) {
        in_tiles::<{ 4 * LANES }>(aggregate, output)
    } else {
        in_tiles::<LANES>(aggregate, output)
    }
}

/// `WIDTH` divides the rows.
#[inline(always)]
fn in_tiles<const WIDTH: usize>(
    aggregate: &Aggregate<'_, f32>,
    output: &mut [f32],
) -> Result<(), Fault> {
    let (values, tiles) = (aggregate.rows.values.as_chunks().0, aggregate.rows.stride / WIDTH);
    let output = output.as_chunks_mut::<WIDTH>().0;
    // One tile is the commonest case, and needs neither loop nor multiplication.
    if cfg!(simd) && tiles == 1 {
        return output.put(0, tile(aggregate, |row| values.get(row).ok_or(Fault::Shape))?);
    }
    for (index, output) in output.span_mut(0, tiles)?.iter_mut().enumerate() {
        *output = tile(aggregate, |row| values.get(row * tiles + index).ok_or(Fault::Shape))?;
    }
    Ok(())
}

/// `row` gives the same `WIDTH` channels of any row.
#[inline(always)]
fn tile<'a, const WIDTH: usize>(
    aggregate: &Aggregate<'_, f32>,
    row: impl Fn(usize) -> Result<&'a [f32; WIDTH], Fault>,
) -> Result<[f32; WIDTH], Fault> {
    let mut result = [0.0; WIDTH];
    if let [head, tail @ ..] = aggregate.neighbours {
        result = *row(*head as usize)?;
        if aggregate.maximum {
            for &neighbour in tail {
                combine(
                    &mut result,
                    row(neighbour as usize)?,
                    |a, b| if less(a, b) { b } else { a },
                );
            }
        } else {
            for &neighbour in tail {
                combine(&mut result, row(neighbour as usize)?, add);
            }
        }
    }
    if let Some(also) = aggregate.also {
        combine(&mut result, row(also)?, add);
    }
    let divisor = match aggregate.divisor {
        Divisor::One => None,
        Divisor::Count(count) => Some(from_count(count as usize)),
        Divisor::RootOf(count) => Some(square_root(from_count(count as usize))),
    };
    if let Some(divisor) = divisor {
        combine(&mut result, &[divisor; WIDTH], div);
    }
    if let Some(own) = aggregate.own {
        combine(&mut result, row(own)?, |a, b| add(a, mul(aggregate.own_weight, b)));
    }
    Ok(result)
}

#[inline(always)]
fn combine<const WIDTH: usize>(
    result: &mut [f32; WIDTH],
    row: &[f32; WIDTH],
    operation: impl Fn(f32, f32) -> f32,
) {
    for (result, &value) in result.iter_mut().zip(row) {
        *result = operation(*result, value);
    }
}
