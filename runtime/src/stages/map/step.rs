//! One step, on a block of rows.

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::frame::{Frame, Operands, ROWS_PER_STEP, Row};
use super::inputs;
use crate::Error;
use crate::error::{At, Fault};
use crate::format::{Cells, Op, Operand, Step, flag, padded};
use crate::ieee::from_count;
#[cfg(feature = "integer")]
use crate::kernels::integer_rows;
use crate::kernels::{Number, Rows, copy, finite, float_rows};
use crate::tensor::Tensors;

#[inline(never)]
pub(super) fn run(
    frame: &mut Frame<'_>,
    step: &Step,
    rows: &[Row],
    layer: usize,
) -> Result<(), Error> {
    // Tells the compiler that there is no loop where a block is one row.
    let rows = if ROWS_PER_STEP == 1 { rows.span(0, 1)? } else { rows };
    #[cfg(native_simd)]
    if step.op != Op::Dense
        && frame.machine.vectorised(
            #[inline(always)]
            || super::wide::run(frame, step, rows),
        )
    {
        return Ok(());
    }
    let outcome = match step.op {
        Op::Attributes | Op::Label | Op::Weight | Op::Added | Op::Nodes | Op::Seed => {
            return rows.iter().try_for_each(|row| inputs::read(frame, step, row));
        }
        Op::Lookup => return rows.iter().try_for_each(|row| inputs::look_up(frame, step, row)),
        #[cfg(feature = "integer")]
        Op::Dense if step.to.cells == Cells::Short => dense::<i16>(frame, step, rows),
        Op::Dense => dense::<f32>(frame, step, rows),
        _ => frame.machine.vectorised(
            #[inline(always)]
            || {
                let tensors = frame.sources.tensors;
                for row in rows {
                    let operands = frame.operands(step, row, 1)?;
                    #[cfg(feature = "integer")]
                    if !(step.to.cells.is_float() && step.a.cells.is_float()) {
                        in_integers(step, row, operands)?;
                        continue;
                    }
                    in_floats(step, row, operands, tensors)?;
                }
                Ok(())
            },
        ),
    };
    outcome.map_err(|fault| fault.in_layer(layer))
}

fn dense<N: Number>(frame: &mut Frame<'_>, step: &Step, rows: &[Row]) -> Result<(), Fault> {
    let dense = frame.sources.tensors.dense_of(&step.a, &step.to, &step.b, step.flags)?;
    let Operands { to, a, machine, .. } =
        frame.operands(step, rows.first().ok_or(Fault::Shape)?, rows.len())?;
    let input = Rows { values: cast_slice(a), stride: padded(dense.inputs) };
    N::dense(machine, &dense, input, rows.len(), cast_slice_mut(to))
}

/// An operand's channels, without the padding.
#[inline(always)]
fn channels<'r, T: Pod>(row: &'r [u32], operand: &Operand) -> &'r [T] {
    cast_slice(row).span(0, operand.width.into()).unwrap_or_default()
}

/// Copy and Place. `row` includes its padding, which a table needs to be zero.
#[inline(always)]
fn transfer<T: Pod>(step: &Step, row: &mut [T], a: &[T]) -> Result<(), Fault> {
    let (first, width) = (step.parameter as usize, usize::from(step.to.width));
    let (to, from) = if step.op == Op::Place {
        (row.span_mut(first, a.len())?, a)
    } else {
        let (to, padding) = row.split_at_mut_checked(width).ok_or(Fault::Shape)?;
        padding.fill(T::zeroed());
        (to, a.span(first, width)?)
    };
    copy(to, from);
    Ok(())
}

#[inline(always)]
fn in_floats(
    step: &Step,
    row: &Row,
    Operands { to, a, b, .. }: Operands<'_>,
    tensors: Tensors<'_>,
) -> Result<(), Fault> {
    let (whole, a, b) = (cast_slice_mut::<_, f32>(to), channels(a, &step.a), channels(b, &step.b));
    let to = whole.span_mut(0, step.to.width.into())?;
    // What is left to do is `to = op(to, b)`, after `to = a` unless that is empty.
    let (a, op, b) = match step.op {
        Op::Copy | Op::Place => {
            if step.flags & flag::FINITE != 0 {
                finite(a)?;
            }
            return transfer(step, whole, a);
        }
        Op::FoldSum | Op::FoldMax => {
            float_rows::fold(if step.op == Op::FoldSum { Op::Add } else { Op::Max }, to, a);
            return Ok(());
        }
        Op::Transposed => {
            return float_rows::transposed(
                &tensors.dense_of(&step.to, &step.a, &step.b, 0)?,
                a,
                to,
            );
        }
        Op::Repeat => (a, None, b),
        Op::ReduceSum | Op::ReduceMean | Op::ReduceMax | Op::ReduceMin if row.rank == 0 => {
            (a, None, b)
        }
        Op::ReduceSum | Op::ReduceMean => (b, Some(Op::Add), a),
        Op::ReduceMax => (b, Some(Op::Max), a),
        Op::ReduceMin => (b, Some(Op::Min), a),
        Op::Relu
        | Op::Exp
        | Op::Ln
        | Op::Sqrt
        | Op::Tanh
        | Op::Sigmoid
        | Op::Erf
        | Op::Add
        | Op::Sub
        | Op::Mul
        | Op::Div
        | Op::Max
        | Op::Min
        | Op::Greater
        | Op::Equal
        | Op::Keep
        | Op::Leaky => (a, Some(step.op), b),
        Op::Dense
        | Op::Lookup
        | Op::Attributes
        | Op::Label
        | Op::Weight
        | Op::Added
        | Op::Nodes
        | Op::Seed
        | Op::Loop
        | Op::Blend
        | Op::Narrow
        | Op::ToShort
        | Op::ToFloat => {
            return Err(Fault::Shape);
        }
    };
    if !a.is_empty() {
        float_rows::repeat(to, a);
    }
    if let Some(op) = op {
        float_rows::apply(op, to, b);
    }
    if step.op == Op::ReduceMean && row.rank + 1 == row.count {
        float_rows::apply(Op::Div, to, &[from_count(row.count as usize)]);
    }
    Ok(())
}

#[cfg(feature = "integer")]
#[inline(never)]
fn in_integers(
    step: &Step,
    row: &Row,
    Operands { to, a, b, machine }: Operands<'_>,
) -> Result<(), Fault> {
    let (width, factor) = (step.to.width.into(), f32::from_bits(step.parameter));
    let shorts = channels::<i16>(a, &step.a);
    match step.op {
        Op::Copy | Op::Place => transfer(step, cast_slice_mut(to), shorts)?,
        Op::Relu | Op::Blend => {
            let to = cast_slice_mut::<_, i16>(to).span_mut(0, width)?;
            copy(to, shorts);
            if step.op == Op::Relu {
                to.iter_mut().for_each(|value| *value = (*value).max(0));
            } else {
                let factors = bytemuck::cast(step.parameter);
                integer_rows::blend(machine, to, channels(b, &step.b), factors, step.count.into());
            }
        }
        Op::ReduceSum | Op::ReduceMean | Op::ReduceMax => {
            let last = step.op == Op::ReduceMean && row.rank + 1 == row.count;
            let (how, count) =
                ((step.op == Op::ReduceMax, row.rank == 0), last.then_some(row.count));
            integer_rows::accumulate(machine, cast_slice_mut(to), shorts, how, count);
        }
        Op::Narrow => {
            integer_rows::narrow(
                machine,
                cast_slice_mut(to),
                channels(a, &step.a),
                step.count.into(),
            );
        }
        Op::ToShort => {
            for (to, &value) in cast_slice_mut(to).iter_mut().zip(channels::<f32>(a, &step.a)) {
                if !crate::ieee::is_finite(value) {
                    return Err(Fault::NonFinite);
                }
                *to = i16::from_feature(value, factor, machine);
            }
        }
        Op::ToFloat => {
            let pairs = cast_slice_mut::<_, f32>(to).iter_mut().zip(shorts);
            pairs.for_each(|(to, value)| *to = value.real(factor));
        }
        // Loading has refused integers in any other step.
        _ => return Err(Fault::Shape),
    }
    Ok(())
}
