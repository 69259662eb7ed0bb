//! Principal neighbourhood aggregation of Corso et al. With `d = |N(v)|`:
//!
//! ```text
//! m_uv = rest( activation( source(h_u) + target(h_v) ) )
//! A    = [ each statistic of m_uv over u ∈ N(v) ]
//! h'_v = update( [ h_v ‖ s A, for each scaler s ] )
//! ```
//!
//! `message` is `source`, `target`, then `rest`: the first Linear of `[h_v ‖ h_u]` is split in two,
//! so that it runs for each node and not for each edge. If `rest` is not empty, the activation is a
//! ReLU. The scalers are 1, `ln(d + 1) / δ` and `δ / ln(max(d, 1) + 1)`.

use super::layer::{Layer, Shape, Written};
use super::pass::{Pass, Room, Rooms};
use super::update::{Block, Input, project, update};
use crate::Error;
use crate::error::{At, Fault};
use crate::format::{LANES, Pna, Scaler, padded};
use crate::ieee::{add, div, from_count, is_finite, less, library_ln, mul};
use crate::kernels::{Machine, Moments, Number, Rows};
use crate::tensor::{Dense, DenseChain, check_floats};

/// The rows of [`Moments`], the target term, and two for a message on its way.
const SPARE_ROWS: usize = Moments::ROWS + 3;

pub(super) fn check(layer: &Layer<'_>, inputs: usize, pna: &Pna) -> Result<Shape, Error> {
    check_floats(&[pna.delta])?;
    let mut rest = layer.message;
    let message = rest.pop_checked(inputs)?.outputs;
    if rest.pop_checked(inputs)?.outputs != message || layer.update.is_empty() {
        return Err(Error::Malformed);
    }
    let (width, widest) = rest.check(message)?;
    let (outputs, scratch) = layer.update.check(gathered(pna, inputs, width))?;
    let scratch = scratch.max(stride(pna, inputs, width));
    Ok(Shape { outputs, message, scratch: scratch.max(SPARE_ROWS * padded(widest.max(width))) })
}

fn gathered(pna: &Pna, inputs: usize, width: usize) -> usize {
    inputs + pna.scalers.len() * pna.statistics.len() * width
}

/// With room for the padding of the last part.
fn stride(pna: &Pna, inputs: usize, width: usize) -> usize {
    padded(gathered(pna, inputs, width) + padded(width) - width)
}

#[inline(never)]
pub(super) fn run(
    layer: &Layer<'_>,
    rooms: &Rooms,
    pass: &mut Pass<'_, '_>,
    pna: &Pna,
) -> Result<Written, Fault> {
    let mut rest = layer.message;
    project::<f32>(pass, &rest.pop()?, &rooms.input, &rooms.messages)?;
    let target = rest.pop()?;
    let mut width = target.outputs;
    let (mut steps, mut widest) = (rest, width);
    while !steps.is_empty() {
        width = steps.pop()?.outputs;
        widest = widest.max(width);
    }
    let gather = Gather { pna, target, rest, width, spare_stride: padded(widest) };
    let stride = stride(pna, rooms.width, width);
    pass.colours.refine(pass.machine)?;
    // Its rows are too wide to be gathered into a table.
    let rooms = &Rooms { spare: Room::default(), ..*rooms };
    update(pass, rooms, layer, stride, |machine, input, block| {
        machine.vectorised(
            #[inline(always)]
            || gather.block(machine, input, block),
        )
    })
}

struct Gather<'a> {
    pna: &'a Pna,
    target: Dense<'a>,
    rest: DenseChain<'a>,
    /// Of a finished message.
    width: usize,
    spare_stride: usize,
}

impl Gather<'_> {
    #[inline(always)]
    fn block(
        &self,
        machine: &mut Machine,
        input: &Input<'_, f32>,
        mut block: Block<'_, f32>,
    ) -> Result<(), Fault> {
        let mut spare = |length| {
            let row = block.spare.split_off_mut(..self.spare_stride).ok_or(Fault::Shape)?;
            row.span_mut(0, length)
        };
        let (mut message, mut other) = (spare(self.spare_stride)?, spare(self.spare_stride)?);
        let sources = Rows { values: input.messages, stride: padded(self.target.outputs) };
        let target = spare(sources.stride)?;
        let moments = block.spare.span_mut(0, Moments::ROWS * padded(self.width))?;
        let moments: &mut [Moments] =
            bytemuck::try_cast_slice_mut(moments).map_err(|_| Fault::Shape)?;

        for (index, colour) in block.colours.enumerate() {
            let node = input.colours.neighbourhoods().of(colour)?;
            let own = input.rows.row(node.own)?;
            f32::dense(machine, &self.target, Rows { values: own, stride: own.len() }, 1, target)?;
            for (earlier, &neighbour) in node.neighbours.iter().enumerate() {
                add_rows(sources.row(neighbour as usize)?, target, message)?;
                self.finish(machine, &mut message, &mut other)?;
                let weight = div(1.0, from_count(earlier + 1));
                for (moments, message) in moments.iter_mut().zip(message.as_chunks().0) {
                    if earlier == 0 {
                        *moments = Moments::of(message)
                    } else {
                        moments.add(message, weight)
                    }
                }
            }
            let output = input
                .prepend(node.own, block.rows.span_mut(index * block.stride, block.stride)?)?;
            self.write(*machine, moments, node.neighbours.len(), output)?;
        }
        Ok(())
    }

    /// Takes `message` from the first Linear's sum through the rest of its MLP.
    #[inline(always)]
    fn finish<'r>(
        &self,
        machine: &mut Machine,
        message: &mut &'r mut [f32],
        other: &mut &'r mut [f32],
    ) -> Result<(), Fault> {
        let mut steps = self.rest;
        if !steps.is_empty() {
            let sums = message.span_mut(0, padded(self.target.outputs))?;
            sums.iter_mut().for_each(|sum| *sum = if less(0.0, *sum) { *sum } else { 0.0 });
        }
        while !steps.is_empty() {
            let rows = Rows { values: message, stride: self.spare_stride };
            f32::dense(machine, &steps.pop()?, rows, 1, other)?;
            core::mem::swap(message, other);
        }
        Ok(())
    }

    /// Each part is written with its padding, which the next part overwrites.
    #[inline(always)]
    fn write(
        &self,
        machine: Machine,
        moments: &mut [Moments],
        degree: usize,
        output: &mut [f32],
    ) -> Result<(), Fault> {
        if degree == 0 {
            output.fill(0.0);
            return Ok(());
        }
        for moments in &mut *moments {
            moments.finish(machine, degree);
        }
        let logarithm = library_ln(from_count(degree + 1));
        let mut start = 0;
        for scaler in &self.pna.scalers {
            let factor = match scaler {
                Scaler::Identity => 1.0,
                Scaler::Amplification => div(logarithm, self.pna.delta),
                Scaler::Attenuation => div(self.pna.delta, logarithm),
            };
            for &statistic in &self.pna.statistics {
                let part = output.span_mut(start, padded(self.width))?.as_chunks_mut().0;
                for (group, moments) in part.iter_mut().zip(&*moments) {
                    *group = moments.get(statistic).map(|value| mul(factor, value));
                }
                start += self.width;
            }
        }
        Ok(())
    }
}

/// `sums = a + b`, which must be finite before a ReLU or a maximum sees it.
#[inline(always)]
fn add_rows(a: &[f32], b: &[f32], sums: &mut [f32]) -> Result<(), Fault> {
    let terms = a.as_chunks::<LANES>().0.iter().zip(b.as_chunks::<LANES>().0);
    let mut finite = [true; LANES];
    for (sums, (a, b)) in sums.as_chunks_mut::<LANES>().0.iter_mut().zip(terms) {
        let mut group = *a;
        for ((sum, b), finite) in group.iter_mut().zip(b).zip(&mut finite) {
            *sum = add(*sum, *b);
            *finite &= is_finite(*sum);
        }
        *sums = group;
    }
    if finite == [true; LANES] { Ok(()) } else { Err(Fault::NonFinite) }
}
