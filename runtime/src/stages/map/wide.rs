//! The commonest steps on a host, each in one pass over whole vectors. They give the bits of the
//! general ones.

use bytemuck::{cast_slice, cast_slice_mut};

use super::frame::{Frame, Operands, Row};
use crate::error::{At, Fault};
use crate::format::{Op, Step};

/// The floats of the widest vector.
const LANES: usize = 16;

/// How many of `rows` it has done. The general step takes the rest, and finds any fault in them.
#[inline(always)]
pub(super) fn run(frame: &mut Frame<'_>, step: &Step, rows: &[Row]) -> usize {
    let is_whole = step.to.cells.is_float() && usize::from(step.to.width).is_multiple_of(LANES);
    let is_plain = is_whole && step.a.cells.is_float() && step.a.width == step.to.width;
    let (graph, sources) = (frame.graph, frame.sources);
    macro_rules! each {
        (|$row:pat_param, $to:ident, $a:pat_param, $b:pat_param| $work:expr) => {{
            let mut done = 0;
            while let Some(row) = rows.get(done)
                && let Ok(Operands { to, a, b, .. }) = frame.operands(step, row, 1)
            {
                let ($row, $to, $a, $b): (_, &mut [f32], &[f32], &[f32]) =
                    (row, cast_slice_mut(to), cast_slice(a), cast_slice(b));
                if Result::<(), Fault>::is_err(&$work) {
                    break;
                }
                done += 1;
            }
            done
        }};
    }
    match step.op {
        Op::Attributes if step.to.width == 1 => each!(|row, to, _, _| {
            let (index, all, side) = match row.arc() {
                #[cfg(feature = "edges")]
                Some(arc) => (arc, graph.arc_attributes(), sources.attributes[1]),
                _ => (row.node, graph.attributes(), sources.attributes[0]),
            };
            let value = all.get(index * side + step.parameter as usize).filter(|x| x.is_finite());
            value.ok_or(Fault::Shape).and_then(|value| to.put(0, value + 0.0))
        }),
        Op::Lookup if is_whole && step.b.words() == usize::from(step.to.width) => {
            each!(|_, to, a, _| {
                let value = a.first().copied().unwrap_or(-1.0);
                let (index, table) = (value as u32, cast_slice::<_, f32>(sources.tensors.words));
                let first = step.b.offset as usize + index as usize * to.len();
                let is_row = index < step.parameter && index as f32 == value;
                let found = table.span(first, to.len()).ok().filter(|_| is_row);
                found.ok_or(Fault::Shape).and_then(|row| join(to, row, row, |a, _| a))
            })
        }
        Op::Add if is_plain => each!(|_, to, a, b| join(to, a, b, |a, b| a + b)),
        Op::Relu if is_plain => each!(|_, to, a, _| {
            map(to, a, |a| if a <= 0.0 { 0.0 } else { a });
            Ok(())
        }),
        Op::ReduceSum if is_plain => each!(|row, to, a, b| match row.rank {
            0 => join(to, a, a, |a, _| a),
            _ => join(to, b, a, |sum, a| sum + a),
        }),
        _ => 0,
    }
}

/// `to = work(a, b)`, where an empty `a` stands for `to`.
#[inline(always)]
fn join(to: &mut [f32], a: &[f32], b: &[f32], work: impl Fn(f32, f32) -> f32) -> Result<(), Fault> {
    if b.len() != to.len() || !a.is_empty() && a.len() != to.len() {
        return Err(Fault::Shape);
    }
    let (a, b) = (a.as_chunks::<LANES>().0, b.as_chunks::<LANES>().0);
    for (place, (to, b)) in to.as_chunks_mut::<LANES>().0.iter_mut().zip(b).enumerate() {
        let mut lanes = *a.get(place).unwrap_or(to);
        lanes.iter_mut().zip(b).for_each(|(a, &b)| *a = work(*a, b));
        *to = lanes;
    }
    Ok(())
}

/// The same with one operand.
#[inline(always)]
fn map(to: &mut [f32], a: &[f32], work: impl Fn(f32) -> f32) {
    let a = a.as_chunks::<LANES>().0;
    for (place, to) in to.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
        let mut lanes = *a.get(place).unwrap_or(to);
        lanes.iter_mut().for_each(|a| *a = work(*a));
        *to = lanes;
    }
}
