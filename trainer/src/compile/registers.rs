//! The steps of one chain, and their registers.

use std::collections::BTreeMap;

use graphcam_runtime::format::{Cells, Op, Operand, Space, Step, flag};

use super::flow::{Flow, Id, Work};
use super::numbers::{TableNumbers, WeightsSection, count};
use super::rooms::Rooms;
use super::schedule::{Entry, Schedule};
use crate::Result;
use crate::program::{Domain, End};

/// Where a value that outlives its stage is kept.
#[derive(Clone, Copy)]
pub(super) struct Table {
    /// As it is read outside of a loop.
    pub operand: Operand,
    /// A fused loop or the observer reads it, and neither would notice NaN.
    pub finite: bool,
}

impl Table {
    pub fn written(&self) -> Operand {
        let space =
            if self.operand.space == Space::Node { Space::Written } else { self.operand.space };
        Operand { space, ..self.operand }
    }
}

/// What the chains of one plan share.
pub(super) struct Chains<'c> {
    pub flow: &'c Flow,
    pub schedule: &'c Schedule,
    pub tables: &'c BTreeMap<Id, Table>,
    pub weights: &'c mut WeightsSection,
    /// Where the numbers of each dense or lookup item lie, once they are stored.
    pub stored: BTreeMap<Id, u32>,
}

/// Until registers are placed, the offset of one is its number.
#[derive(Default)]
struct Draft {
    steps: Vec<Step>,
    registers: u32,
    /// The values in the stage's own registers, and those in the current loop's.
    outer: BTreeMap<Id, Operand>,
    inner: Option<BTreeMap<Id, Operand>>,
}

impl Draft {
    fn register(&mut self, width: u16, cells: Cells) -> Operand {
        self.registers += 1;
        let cells = if cells.is_float() { Cells::Float } else { cells };
        Operand { offset: self.registers - 1, width, space: Space::Register, cells }
    }

    fn push(&mut self, op: Op, to: Operand, a: Operand) -> &mut Step {
        self.steps.push(Step {
            op,
            flags: 0,
            count: 0,
            parameter: 0,
            to,
            a,
            b: Operand::default(),
        });
        self.steps.last_mut().expect("it was just pushed")
    }
}

impl Chains<'_> {
    /// The steps of a stage, and the words of their registers.
    pub fn steps(&mut self, entries: &[Entry]) -> Result<(Vec<Step>, usize)> {
        let draft = &mut Draft::default();
        for entry in entries {
            match entry {
                &Entry::Item(id) => {
                    let register = self.item(draft, id)?;
                    draft.outer.insert(id, register);
                    self.store(draft, id, register);
                }
                Entry::Loop { flags, results } => self.arc_loop(draft, *flags, results)?,
            }
        }
        let words = place_registers(&mut draft.steps, draft.registers as usize);
        Ok((std::mem::take(&mut draft.steps), words))
    }

    fn store(&self, draft: &mut Draft, id: Id, register: Operand) {
        if let Some(table) = self.tables.get(&id) {
            draft.push(Op::Copy, table.written(), register).flags =
                if table.finite { flag::FINITE } else { 0 };
        }
    }

    fn arc_loop(&mut self, draft: &mut Draft, flags: u8, results: &[Id]) -> Result<()> {
        let start = draft.steps.len();
        draft.push(Op::Loop, Operand::default(), Operand::default()).flags = flags;
        draft.inner = Some(BTreeMap::new());
        let mut reduced = Vec::new();
        for id in self.schedule.body(self.flow, results) {
            let item = &self.flow[id];
            match item.work {
                Work::Gather(_) => {}
                Work::Reduce { op, .. } => {
                    let register = draft.register(count(item.width, "channels")?, item.cells);
                    let messages = self.operand(draft, item.inputs[0])?;
                    draft.push(op, Operand { space: Space::Outer, ..register }, messages);
                    reduced.push((id, register));
                }
                _ => {
                    let register = self.item(draft, id)?;
                    draft.inner.get_or_insert_default().insert(id, register);
                    self.store(draft, id, register);
                }
            }
        }
        draft.inner = None;
        draft.steps[start].count = count(draft.steps.len() - start - 1, "steps in a loop")?;
        for (id, register) in reduced {
            draft.outer.insert(id, register);
            self.store(draft, id, register);
        }
        Ok(())
    }

    fn operand(&mut self, draft: &Draft, id: Id) -> Result<Operand> {
        let item = &self.flow[id];
        if let Some(register) = draft.inner.as_ref().unwrap_or(&draft.outer).get(&id) {
            return Ok(*register);
        }
        Ok(match &item.work {
            Work::Constant(values, tensor) => {
                let (offset, width) =
                    (self.weights.constant(values, *tensor)?, count(item.width, "channels")?);
                Operand { offset, width, space: Space::Constant, cells: Cells::Packed }
            }
            Work::Gather(end) => match (draft.outer.get(&item.inputs[0]), end) {
                (Some(register), _) => Operand { space: Space::Outer, ..*register },
                (None, End::Sender) => {
                    Operand { space: Space::Sender, ..self.tables[&item.inputs[0]].operand }
                }
                (None, End::Receiver) => {
                    Operand { space: Space::Receiver, ..self.tables[&item.inputs[0]].operand }
                }
            },
            _ => self.tables[&id].operand,
        })
    }

    /// Where the numbers of a dense or lookup item lie.
    fn numbers(&mut self, id: Id) -> Result<u32> {
        if !self.stored.contains_key(&id) {
            let offset = match &self.flow[id].work {
                Work::Dense(numbers) => self.weights.dense(numbers)?.tensor.offset / 4,
                Work::Lookup(table) => self.weights.table(table)?,
                _ => unreachable!("no other item has numbers of its own"),
            };
            self.stored.insert(id, offset);
        }
        Ok(self.stored[&id])
    }

    /// Computes an item into a new register.
    fn item(&mut self, draft: &mut Draft, id: Id) -> Result<Operand> {
        let item = &self.flow[id];
        let inputs = item
            .inputs
            .iter()
            .map(|&input| self.operand(draft, input))
            .collect::<Result<Vec<_>>>()?;
        let [mut a, b] = [0, 1].map(|place| inputs.get(place).copied().unwrap_or_default());
        if matches!(item.work, Work::Dense(_) | Work::Transposed(_)) && a.space != Space::Register {
            let register = draft.register(a.width, a.cells);
            draft.push(Op::Copy, register, std::mem::replace(&mut a, register));
        }
        let to = draft.register(count(item.width, "channels")?, item.cells);
        let constant = |offset| Operand { offset, space: Space::Constant, ..Operand::default() };
        match &item.work {
            &Work::Step { op, parameter, count } => {
                let step = draft.push(op, to, a);
                (step.parameter, step.count, step.b) = (parameter, count, b);
            }
            Work::Concat => {
                let mut first = 0;
                for part in inputs {
                    draft.push(Op::Place, to, part).parameter = first;
                    first += u32::from(part.width);
                }
            }
            Work::Dense(numbers) => {
                let step = draft.push(Op::Dense, to, a);
                step.b = constant(self.numbers(id)?);
                step.flags = numbers.flags();
            }
            &Work::Transposed(of) => {
                draft.push(Op::Transposed, to, a).b = constant(self.numbers(of)?)
            }
            Work::Lookup(table) => {
                let step = draft.push(Op::Lookup, to, a);
                step.b =
                    Operand { width: to.width, cells: to.cells, ..constant(self.numbers(id)?) };
                step.parameter = match table {
                    TableNumbers::Float(matrix, _) => matrix.ncols(),
                    TableNumbers::Integer(matrix) => matrix.ncols(),
                } as u32;
            }
            _ => unreachable!("the schedule puts no {} into a chain", item.origin),
        }
        debug_assert!(draft.inner.is_some() == (item.domain == Domain::Arc));
        Ok(to)
    }
}

fn is_register(operand: &Operand) -> bool {
    matches!(operand.space, Space::Register | Space::Outer)
}

/// Turns register numbers into offsets, and gives the words that they take.
fn place_registers(steps: &mut [Step], registers: usize) -> usize {
    // Each register's first step, its last, and its words. An outer one lives through a whole loop.
    let mut lives = vec![(usize::MAX, 0, 0); registers];
    let mut around = (0, 0);
    for (index, step) in steps.iter().enumerate() {
        if step.op == Op::Loop {
            around = (index, index + usize::from(step.count));
        }
        for operand in
            [&step.to, &step.a, &step.b].into_iter().filter(|operand| is_register(operand))
        {
            let (first, last) = if operand.space == Space::Outer { around } else { (index, index) };
            let life = &mut lives[operand.offset as usize];
            *life = (life.0.min(first), life.1.max(last), operand.words());
        }
    }
    // A step that goes channel by channel takes over the register of a first operand that dies in it.
    let mut owners = Vec::from_iter(0..registers);
    for (index, Step { op, to, a, b, .. }) in steps.iter().enumerate() {
        let alike =
            Operand { offset: a.offset, ..*to } == *a && a.space == Space::Register && a != b;
        if op.is_elementwise() && alike && lives[owners[a.offset as usize]].1 == index {
            owners[to.offset as usize] = owners[a.offset as usize];
            lives[owners[a.offset as usize]].1 = lives[to.offset as usize].1;
        }
    }
    let (mut rooms, mut offsets) = (Rooms::default(), Vec::with_capacity(registers));
    for (register, (first, last, words)) in lives.into_iter().enumerate() {
        offsets.push(if owners[register] == register {
            rooms.take(words, first..=last)
        } else {
            offsets[owners[register]]
        });
    }
    for step in steps {
        for operand in [&mut step.to, &mut step.a, &mut step.b]
            .into_iter()
            .filter(|operand| is_register(operand))
        {
            operand.offset = offsets[operand.offset as usize] as u32;
        }
    }
    rooms.words()
}
