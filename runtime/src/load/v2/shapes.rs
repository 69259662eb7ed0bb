//! What each step asks of its operands.

use super::ledger::ensure;
use crate::Error;
use crate::error::{At, Fault};
use crate::format::{Cells, Op, Operand, Space, Step, flag};
use crate::load::body::Body;
use crate::plan::Plan;

/// What a step runs for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scope {
    Graph,
    Node,
    Arc,
}

/// Checks the widths and the number types of a step, and its numbers in the weights. Gives how many
/// of `a` and `b` it reads from where they lie.
#[inline(never)]
pub(super) fn check(
    step: &Step,
    scope: Scope,
    body: &Body<'_>,
    plan: &Plan<'_>,
) -> Result<usize, Error> {
    let Step { to, a, b, .. } = step;
    let (width, first) = (usize::from(to.width), step.parameter as usize);
    let divides = |part: u16, whole: u16| whole.checked_rem(part) == Some(0);
    let floats = to.cells == Cells::Float && a.cells.is_float() && b.cells.is_float();
    let repeated = floats && divides(a.width, to.width);
    let is = |cells: [Cells; 2]| {
        cfg!(feature = "integer") && [to.cells, a.cells] == cells && a.width == to.width
    };
    let shorts = is([Cells::Short; 2]);
    let moves = (to.cells.is_float() && a.cells.is_float())
        || (to.cells, a.cells) == (Cells::Short, Cells::Short);
    let (attributes, labels) = match scope {
        Scope::Graph => (0, 0),
        Scope::Node => (body.encoding.scaling.len(), body.encoding.vocabulary.len()),
        Scope::Arc => (plan.record.edge_attributes.into(), plan.record.edge_labels.into()),
    };
    let single = floats && width == 1;
    let (operands, fits) = match step.op {
        Op::Exp | Op::Ln | Op::Sqrt | Op::Tanh | Op::Sigmoid | Op::Erf
            if !cfg!(feature = "functions") =>
        {
            return Err(Error::Unsupported { feature: "functions" });
        }
        Op::Copy => (1, moves && first.saturating_add(width) <= a.width.into()),
        Op::Place => (1, moves && first.saturating_add(a.width.into()) <= width),
        Op::Relu => (1, repeated || shorts),
        Op::Repeat | Op::Exp | Op::Ln | Op::Sqrt | Op::Tanh | Op::Sigmoid | Op::Erf => {
            (1, repeated)
        }
        Op::Add
        | Op::Sub
        | Op::Mul
        | Op::Div
        | Op::Max
        | Op::Min
        | Op::Greater
        | Op::Equal
        | Op::Keep
        | Op::Leaky => (2, repeated && divides(b.width, to.width)),
        Op::FoldSum | Op::FoldMax => (1, floats && divides(to.width, a.width)),
        Op::Dense | Op::Transposed => {
            let (inputs, outputs) = if step.op == Op::Dense { (a, to) } else { (to, a) };
            dense(body, [inputs, outputs, b], step.flags)?;
            (1, a.space == Space::Register && (step.op == Op::Dense || floats))
        }
        Op::Lookup => {
            body.tensors.words.span(b.offset as usize, first.saturating_mul(b.words()))?;
            let cells = if b.cells.is_float() { Cells::Float } else { Cells::Short };
            let table =
                b.space == Space::Constant && b.width == to.width && b.cells != Cells::Total;
            (1, table && to.cells == cells && a.cells.is_float() && a.width == 1)
        }
        Op::Attributes => (0, floats && first.saturating_add(width) <= attributes),
        Op::Label => (0, single && labels > 0),
        Op::Weight => {
            (0, single && scope == Scope::Arc && plan.has(crate::format::plan::EDGE_WEIGHTS))
        }
        Op::Added => (0, single && scope == Scope::Arc),
        Op::Nodes => (0, single),
        Op::Seed => (0, floats && width == body.bias.len()),
        Op::ReduceSum | Op::ReduceMean | Op::ReduceMax => {
            (1, repeated || is([Cells::Total, Cells::Short]))
        }
        Op::ReduceMin => (1, repeated),
        Op::Blend => {
            (2, shorts && (b.cells, b.width) == (Cells::Short, to.width) && step.count < 32)
        }
        Op::Narrow => (1, is([Cells::Short, Cells::Total]) && step.count < 32),
        Op::ToShort => (1, is([Cells::Short, Cells::Float]) || is([Cells::Short, Cells::Packed])),
        Op::ToFloat => (1, is([Cells::Float, Cells::Short])),
        Op::Loop => (0, false),
    };
    let has_weights = matches!(step.op, Op::Dense | Op::Transposed | Op::Lookup);
    let unused = |operand: &Operand| *operand == Operand::default();
    let has_flags = matches!(step.op, Op::Copy | Op::Dense);
    let shifted = if cfg!(feature = "shifts") && step.op == Op::Dense { flag::SHIFTED } else { 0 };
    if step.flags & !shifted > if has_flags { flag::RELU } else { 0 } {
        return Err(Error::UnknownContent);
    }
    ensure(fits && (operands > 0 || unused(a)) && (operands > 1 || has_weights || unused(b)))?;
    ensure(body.tensors.integer || to.cells.is_float())?;
    Ok(operands)
}

/// Checks the weights of a dense step between rows of one number type.
#[inline(never)]
pub(super) fn dense(
    body: &Body<'_>,
    [inputs, outputs, weights]: [&Operand; 3],
    flags: u8,
) -> Result<(), Error> {
    let number =
        matches!(inputs.cells, Cells::Float | Cells::Short) && inputs.cells == outputs.cells;
    let allowed =
        flags & flag::SHIFTED == 0 || (body.tensors.is_shifted() && inputs.cells == Cells::Float);
    if !number || !allowed || weights.space != Space::Constant {
        return Err(Fault::Shape.into());
    }
    body.tensors.dense_of(inputs, outputs, weights, flags)?.check(inputs.cells == Cells::Short)
}
