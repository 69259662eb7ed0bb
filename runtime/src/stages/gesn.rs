//! The graph echo state network of Gallicchio and Micheli, iterated from `h = 0` to its fixed point.
//!
//! ```text
//! h'_v = tanh( update( Σ_{u ∈ N(v)} h_u ) + message(x_v) )
//! ```
//!
//! The first iteration is `tanh(message(x_v))`. The layer stops after the first later one that
//! moves no channel of any node by more than the tolerance.

use super::convolve::{self, Convolution, Own};
use super::layer::{Layer, Shape, Written};
use super::pass::{Pass, Room, Rooms, share_out};
use super::update::project;
use crate::Error;
use crate::colours::Colours;
use crate::error::{At, Fault};
use crate::format::{LANES, padded};
use crate::ieee::{add, at_most, is_finite, sub};
use crate::kernels::{copy, tanh};
use crate::tensor::check_floats;

pub(super) fn check(layer: &Layer<'_>, inputs: usize, tolerance: f32) -> Result<Shape, Error> {
    check_floats(&[tolerance])?;
    let units = layer.message.check_single(inputs)?;
    let shape = convolve::check(layer, 0, units)?;
    if shape.outputs == units {
        Ok(Shape { message: units, ..shape })
    } else {
        Err(Error::Malformed)
    }
}

#[inline(never)]
pub(super) fn run(
    layer: &Layer<'_>,
    rooms: &Rooms,
    pass: &mut Pass<'_, '_>,
    max_iterations: u16,
    tolerance: f32,
) -> Result<Written, Fault> {
    let drive = { layer.message }.pop()?;
    project::<f32>(pass, &drive, &rooms.input, &rooms.messages)?;
    let (units, nodes) = (drive.outputs, pass.colours.graph.nodes());
    let tables = [&rooms.messages, &rooms.output, &rooms.spare];
    let ([drives, first, _], _) = share_out::<f32>(pass.memory, pass.scratch, nodes, tables)?;
    let first = first.span_mut(0, pass.colours.count() * padded(units))?;
    first.iter_mut().zip(&*drives).for_each(|(h, &drive)| *h = tanh(drive));

    // The state moves to and fro between the output and the spare table.
    let (input, output, spare) = (rooms.output, rooms.spare, Room::default());
    let mut turn = Rooms { input, width: units, output, spare, ..*rooms };
    let mut converged = false;
    for _ in 1..max_iterations {
        Convolution::sum(Own::Unused).run::<f32>(layer, &turn, pass)?;
        let tables = [&turn.messages, &turn.input, &turn.output];
        let (tables, _) = share_out(pass.memory, pass.scratch, nodes, tables)?;
        let moved = pass.machine.vectorised(
            #[inline(always)]
            || activate(&pass.colours, units, tables),
        )?;
        core::mem::swap(&mut turn.input, &mut turn.output);
        converged = at_most(moved, tolerance);
        if converged {
            break;
        }
    }
    pass.unconverged |= !converged;
    if turn.input.offset != rooms.output.offset {
        let ([_, output, state], _) = share_out::<f32>(pass.memory, pass.scratch, nodes, tables)?;
        let state = (*state).span(0, pass.colours.count() * padded(units))?;
        copy(output, state);
    }
    Ok(Written { width: units, unit: 1.0 })
}

/// Adds the input term to `next` and applies tanh. Returns the largest change of any channel.
#[inline(always)]
fn activate(
    colours: &Colours<'_>,
    units: usize,
    [drives, states, next]: [&mut [f32]; 3],
) -> Result<f32, Fault> {
    let groups = padded(units) / LANES;
    let drives = drives.as_chunks_mut::<LANES>().0;
    let (states, next) = (states.as_chunks::<LANES>().0, next.as_chunks_mut().0);
    // As bits, by which sizes are ordered too, with infinity and NaN last.
    let (mut largest, mut moved) = ([0; LANES], [0; LANES]);
    // The input terms are stored by the colours before this round. A colour's number is never below
    // its parent's, so from the last colour down they can be spread in place.
    for colour in (0..colours.count()).rev() {
        let parent = colours.neighbourhoods().of(colour)?.own;
        for group in 0..groups {
            let (before, now) = (parent * groups + group, colour * groups + group);
            let (drive, earlier) = (drives.at(before)?, states.at(before)?);
            let mut values: [f32; LANES] = next.at(now)?;
            let lanes = values.iter_mut().zip(&drive).zip(&earlier);
            for (((value, drive), earlier), (largest, moved)) in
                lanes.zip(largest.iter_mut().zip(&mut moved))
            {
                let sum = add(*value, *drive);
                *value = tanh(sum);
                *largest = sum.abs().to_bits().max(*largest);
                *moved = sub(*value, *earlier).abs().to_bits().max(*moved);
            }
            drives.put(now, drive)?;
            next.put(now, values)?;
        }
    }
    let greatest = |lanes: [u32; LANES]| f32::from_bits(lanes.into_iter().fold(0, u32::max));
    if is_finite(greatest(largest)) { Ok(greatest(moved)) } else { Err(Fault::NonFinite) }
}
