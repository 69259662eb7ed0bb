//! The commonest steps on a host. Each finds its operands once, and then takes all rows of the block
//! in whole groups of lanes. They give the bits of the general steps.

#![allow(unsafe_code)]

use super::frame::{Frame, Row};
use crate::format::{Cells, LANES, Op, Operand, Space, Step, flag, padded};
use crate::ieee::from_count;
use crate::kernels::float_rows::{channel, fold};
use crate::kernels::{Group, Machine};

/// The rows of an operand, all of which have been measured.
#[derive(Clone, Copy)]
struct Table {
    first: *mut f32,
    space: Space,
    last_row: usize,
    words: usize,
    width: usize,
    /// The groups of a step's output that each channel is repeated over; or 0 if it is not.
    run: usize,
}

impl Table {
    /// `None` unless it is floats, and can be read beside `width` channels in groups of lanes.
    #[inline(always)]
    fn of(frame: &Frame<'_>, memory: *mut u32, operand: &Operand, width: usize) -> Option<Self> {
        let (start, rows) = *frame.areas.get(operand.space as usize)?;
        let (words, own) = (operand.words(), usize::from(operand.width));
        let (all, length) = match operand.space {
            Space::Constant => {
                let constants = frame.sources.tensors.words;
                (constants.as_ptr().cast_mut(), constants.len())
            }
            _ => (memory, frame.memory.len()),
        };
        let run = match own {
            _ if own == width => 0,
            1 => width.div_ceil(LANES),
            _ if own > 0 && width.is_multiple_of(own * LANES) => width / (own * LANES),
            _ => return None,
        };
        let start = start + operand.offset as usize * rows;
        (operand.cells.is_float() && own > 0 && rows > 0 && start + rows * words <= length).then(
            || {
                let (first, space) = (all.wrapping_add(start).cast(), operand.space);
                Self { first, space, last_row: rows - 1, words, width: own, run }
            },
        )
    }

    #[inline(always)]
    fn row(&self, row: &Row) -> *mut f32 {
        self.first.wrapping_add(row.get(self.space).min(self.last_row) * self.words)
    }

    #[inline(always)]
    fn is_whole(&self) -> bool {
        self.run == 0 && self.words.is_multiple_of(LANES)
    }

    /// The lanes that meet this `group` of the output. `WHOLE` only if it [is](Self::is_whole).
    #[inline(always)]
    unsafe fn load<const WHOLE: bool>(&self, row: *const f32, group: usize) -> Group {
        // SAFETY: the output has no more groups than the row has lanes or repeats for.
        unsafe {
            match self.run {
                _ if WHOLE => Group::load(row.add(group * LANES)),
                0 => Group::load_first(row.add(group * LANES), self.width - group * LANES),
                1 => Group::splat(*row.add(group)),
                _ if self.width == 1 => Group::splat(*row),
                run => Group::splat(*row.add(group / run)),
            }
        }
    }
}

/// Whether it has done the step. If not, the general one does it anew, and finds any fault.
#[inline(always)]
pub(super) fn run(frame: &mut Frame<'_>, step: &Step, rows: &[Row]) -> bool {
    frame.machine.has_simd() && attempt(frame, step, rows).is_some()
}

#[inline(always)]
fn attempt(frame: &mut Frame<'_>, step: &Step, rows: &[Row]) -> Option<()> {
    let (memory, width) = (frame.memory.as_mut_ptr(), usize::from(step.to.width));
    let frame = &*frame;
    macro_rules! table {
        ($operand:expr, $width:expr) => {
            Table::of(frame, memory, $operand, $width)
        };
    }
    let to = table!(&step.to, width).filter(|to| to.space != Space::Constant)?;
    if step.op == Op::Copy {
        let from = table!(&step.a, width).filter(|a| a.run == 0 && step.parameter == 0)?;
        return copy(to, from, rows)
            .then_some(())
            .or((step.flags & flag::FINITE == 0).then_some(()));
    } else if step.to.cells != Cells::Float {
        return None;
    }
    macro_rules! by_op {
        ($($function:ident)+; $($unary:ident)+; $($binary:ident)+; $($reduction:ident $join:ident)+; $($rest:tt)+) => {
            match step.op {
                $(Op::$function => {
                    let a = table!(&step.a, width)?;
                    if step.a != step.to {
                        combine(to, [a, a], rows, |a, _| a);
                    }
                    each(*frame.machine, registers(to, rows)?, #[inline(always)] |a| channel(Op::$function, a, 0.0));
                })+
                $(Op::$unary => {
                    let a = table!(&step.a, width)?;
                    combine(to, [a, a], rows, #[inline(always)] |a, _| channel(Op::$unary, a, a));
                })+
                $(Op::$binary => {
                    let operands = [table!(&step.a, width)?, table!(&step.b, width)?];
                    combine(to, operands, rows, #[inline(always)] |a, b| channel(Op::$binary, a, b));
                })+
                $(Op::$reduction => {
                    let a = table!(&step.a, width)?;
                    reduce(to, a, rows, #[inline(always)] |a, b| channel(Op::$join, a, b));
                })+
                $($rest)+
            }
        };
    }
    by_op! {
        Exp Tanh Sigmoid;
        Repeat Relu;
        Add Sub Mul Div Max Min Keep Leaky;
        ReduceSum Add ReduceMean Add ReduceMax Max ReduceMin Min;
        Op::FoldSum => fold_sums(to, table!(&step.a, step.a.width.into())?, rows),
        Op::Attributes => read_attributes(frame, to, step.parameter as usize, rows)?,
        Op::Lookup => look_up(frame, to, table!(&step.a, 1)?, step, rows)?,
        _ => return None,
    }
    if step.op == Op::ReduceMean {
        for row in rows.iter().filter(|row| row.rank + 1 == row.count) {
            // SAFETY: it is a row of `to`, and nothing else refers to it.
            let sums = unsafe { core::slice::from_raw_parts_mut(to.row(row), to.words) };
            sums.iter_mut().for_each(|sum| *sum /= from_count(row.count as usize));
        }
    }
    Some(())
}

/// All lanes of a block of registers, which lie one after another. A compiler vectorises a long
/// function only in such a loop.
#[inline(always)]
fn registers<'r>(to: Table, rows: &[Row]) -> Option<&'r mut [f32]> {
    // SAFETY: so many rows were measured, and nothing else refers to them.
    (to.space == Space::Register && rows.len() <= to.last_row + 1)
        .then(|| unsafe { core::slice::from_raw_parts_mut(to.first, rows.len() * to.words) })
}

#[inline(never)]
fn each(machine: Machine, values: &mut [f32], work: impl Fn(f32) -> f32) {
    machine.vectorised(
        #[inline(always)]
        || {
            values.iter_mut().for_each(
                #[inline(always)]
                |value| *value = work(*value),
            )
        },
    );
}

/// Runs `$work` for each of `$groups` groups, with loops of their own for the commonest numbers.
macro_rules! for_each {
    ($row:ident in $rows:expr, $start:pat = $find:expr, $group:ident in $groups:expr, $work:expr) => {
        match $groups {
            1 => for_each!(@ $row in $rows, $start = $find, $group in 1, $work),
            4 => for_each!(@ $row in $rows, $start = $find, $group in 4, $work),
            groups => for_each!(@ $row in $rows, $start = $find, $group in groups, $work),
        }
    };
    (@ $row:ident in $rows:expr, $start:pat = $find:expr, $group:ident in $groups:expr, $work:expr) => {
        for $row in $rows {
            let $start = $find;
            for $group in 0..$groups {
                // SAFETY: the rows are those of tables, and the group is one of the output's.
                unsafe { $work }
            }
        }
    };
}

/// `to = work(a, b)`
#[inline(always)]
fn combine(to: Table, [a, b]: [Table; 2], rows: &[Row], work: impl Fn(f32, f32) -> f32 + Copy) {
    macro_rules! with {
        ($a:literal, $b:literal) => {
            for_each!(row in rows, [y, x, z] = [to.row(row), a.row(row), b.row(row)], group in to.words / LANES, {
                let (x, z) = (a.load::<$a>(x, group), b.load::<$b>(z, group));
                x.zip(z, work).store(y.add(group * LANES));
            })
        };
    }
    if a.is_whole() && b.is_whole() { with!(true, true) } else { with!(false, false) }
}

/// `to = work(to, a)`, or `a` for a node's first arc.
#[inline(always)]
fn reduce(to: Table, a: Table, rows: &[Row], work: impl Fn(f32, f32) -> f32 + Copy) {
    macro_rules! with {
        ($a:literal) => {
            for_each!(row in rows, (y, x, first) = (to.row(row), a.row(row), row.rank == 0), group in to.words / LANES, {
                let (y, x) = (y.add(group * LANES), a.load::<$a>(x, group));
                Group::load(y).zip(x, work).unless(first, x).store(y);
            })
        };
    }
    if a.is_whole() { with!(true) } else { with!(false) }
}

/// It leaves any padding zero. Returns whether all values are finite.
#[inline(always)]
fn copy(to: Table, from: Table, rows: &[Row]) -> bool {
    let (whole, rest, mut poison) = (to.width / LANES, to.width % LANES, Group::splat(0.0));
    for_each!(row in rows, [y, x] = [to.row(row), from.row(row)], group in whole, {
        poison.note(Group::load(x.add(group * LANES))).store(y.add(group * LANES));
    });
    for row in if rest > 0 { rows } else { &[] } {
        // SAFETY: both rows have `rest` more channels, and that of `to` its words.
        unsafe {
            let (y, x) = (to.row(row).add(whole * LANES), from.row(row).add(whole * LANES));
            poison.note(Group::load_first(x, rest)).store_first(y, to.words - whole * LANES);
        }
    }
    poison.is_clean()
}

#[inline(always)]
fn fold_sums(to: Table, a: Table, rows: &[Row]) {
    for row in rows {
        // SAFETY: they are rows of two tables, which loading has found to lie apart.
        let (y, x) = unsafe {
            Group::splat(0.0).store(to.row(row).add(to.words - LANES));
            let y = core::slice::from_raw_parts_mut(to.row(row), to.width);
            (y, core::slice::from_raw_parts(a.row(row), a.width))
        };
        if x.len() == y.len() * LANES {
            y.iter_mut().zip(x.as_chunks::<LANES>().0).for_each(|(y, x)| {
                fold(Op::Add, core::slice::from_mut(y), x);
            });
        } else {
            fold(Op::Add, y, x);
        }
    }
}

/// `None` if one is not finite.
#[inline(always)]
fn read_attributes(frame: &Frame<'_>, to: Table, first: usize, rows: &[Row]) -> Option<()> {
    let mut poison = Group::splat(0.0);
    let (all, each) = match rows.first()?.arc() {
        #[cfg(feature = "edges")]
        Some(_) => (frame.graph.arc_attributes(), frame.sources.attributes[1]),
        _ => (frame.graph.attributes(), frame.sources.attributes[0]),
    };
    for row in rows {
        let start = row.arc().unwrap_or(row.node) * each + first;
        // An added self-loop has zeros.
        let given = all.get(start..start + to.width).unwrap_or(&[0.0]);
        for lane in (0..padded(to.width)).step_by(LANES) {
            // SAFETY: it reads within `given`, and writes a group of the row.
            unsafe {
                let count = given.len().saturating_sub(lane);
                let values =
                    poison.note(Group::load_first(given.as_ptr().wrapping_add(lane), count));
                // Both zeros have one colour, so they must give one value.
                values.zip(Group::splat(0.0), |a, b| a + b).store(to.row(row).add(lane));
            }
        }
    }
    poison.is_clean().then_some(())
}

/// `None` if an index names no row.
#[inline(always)]
fn look_up(frame: &Frame<'_>, to: Table, index: Table, step: &Step, rows: &[Row]) -> Option<()> {
    let table: &[f32] = bytemuck::cast_slice(frame.sources.tensors.words);
    let table = table.get(step.b.offset as usize..).filter(|_| step.b.words() == to.words)?;
    let table = table.get(..(step.parameter as usize).checked_mul(to.words)?)?;
    #[inline(always)]
    fn found(table: &[f32], words: usize, value: f32) -> Option<*const f32> {
        let place = Some(value as i32).filter(|&place| place >= 0 && place as f32 == value)?;
        Some(table.get(place as usize * words..)?.get(..words)?.as_ptr())
    }
    // SAFETY: a row has one channel at least.
    let index = |row| unsafe { *index.row(row) };
    for_each!(row in rows, (y, x) = (to.row(row), found(table, to.words, index(row))?), group in to.words / LANES, {
        Group::load(x.add(group * LANES)).store(y.add(group * LANES));
    });
    Some(())
}
