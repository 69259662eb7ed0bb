//! What each part of the workspace holds, as the check goes through a plan.
//!
//! It proves that nothing is read unless it was written, is still there, and is stored by the right
//! round of colours. So no result depends on what the workspace held, or on the size of a block.

use crate::error::Fault;
use crate::format::{Cells, Operand, PlanRecord, Space};

/// The most tables and registers that hold something at one time.
const CAPACITY: usize = 128;

/// The parts of the workspace.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Area {
    Nodes,
    Arcs,
    Graph,
    Registers,
}

/// The bits of [`Entry::state`].
pub(super) mod state {
    /// It was written in this stage or loop, and cannot be read until that ends.
    pub const PENDING: u8 = 1;
    /// This stage or loop uses it for each block anew, so nothing may overwrite it.
    pub const PINNED: u8 = 2;
    /// It is stored by the colours before the last round.
    pub const STALE: u8 = 4;
    /// A register of a loop's own rows.
    pub const INNER: u8 = 8;
    /// It was written before the stages that run for each output.
    pub const SHARED: u8 = 16;
    /// Those stages read it, so nothing may overwrite it.
    pub const KEPT: u8 = 32;
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    offset: u16,
    width: u16,
    /// The channels that a concatenation still lacks.
    pub missing: u16,
    cells: Cells,
    pub area: Area,
    pub state: u8,
    /// In a table of arcs, the flags of the loop that filled it.
    pub arcs: u8,
}

pub(super) struct Ledger<'p> {
    record: &'p PlanRecord,
    entries: heapless::Vec<Entry, CAPACITY>,
}

pub(super) fn ensure(condition: bool) -> Result<(), Fault> {
    if condition { Ok(()) } else { Err(Fault::Shape) }
}

fn area(space: Space) -> Result<Area, Fault> {
    match space {
        Space::Register | Space::Outer => Ok(Area::Registers),
        Space::Node | Space::Sender | Space::Receiver | Space::Written => Ok(Area::Nodes),
        Space::Arc => Ok(Area::Arcs),
        Space::Graph => Ok(Area::Graph),
        Space::None | Space::Constant => Err(Fault::Shape),
    }
}

impl<'p> Ledger<'p> {
    pub fn new(record: &'p PlanRecord) -> Self {
        Self { record, entries: heapless::Vec::new() }
    }

    #[inline(never)]
    pub fn find(&mut self, operand: &Operand) -> Result<&mut Entry, Fault> {
        let wanted = (area(operand.space)?, operand.offset, operand.width, operand.cells);
        let is_it = |entry: &&mut Entry| {
            (entry.area, entry.offset.into(), entry.width, entry.cells) == wanted
        };
        self.entries.iter_mut().find(is_it).ok_or(Fault::Shape)
    }

    /// Finds what `operand` names, which must be whole and have exactly the bits `expected` among
    /// those of pending, stale and inner; and adds the bits `marks`.
    #[inline(never)]
    pub fn read(
        &mut self,
        operand: &Operand,
        expected: u8,
        marks: u8,
    ) -> Result<&mut Entry, Fault> {
        let entry = self.find(operand)?;
        let found = entry.state & (state::PENDING | state::STALE | state::INNER);
        ensure(entry.missing == 0 && found == expected)?;
        entry.state |= marks | if entry.state & state::SHARED == 0 { 0 } else { state::KEPT };
        Ok(entry)
    }

    /// Enters `operand`, in place of all that it overlaps.
    #[inline(never)]
    pub fn write(&mut self, operand: &Operand, bits: u8) -> Result<&mut Entry, Fault> {
        let area = area(operand.space)?;
        let size = match area {
            Area::Nodes => self.record.node_words,
            Area::Arcs => self.record.arc_words,
            Area::Graph => self.record.graph_words,
            Area::Registers => self.record.scratch_words,
        };
        let start = operand.offset as usize;
        let end = start.saturating_add(operand.words());
        ensure(operand.width > 0 && end <= size.into())?;
        let mut free = true;
        self.keep(&mut |entry| {
            let first = usize::from(entry.offset);
            let apart = entry.area != area
                || end <= first
                || first + entry.cells.words(entry.width.into()) <= start;
            free &= apart || entry.state & (state::PINNED | state::KEPT) == 0;
            apart
        });
        ensure(free)?;
        let Operand { width, cells, .. } = *operand;
        let entry =
            Entry { offset: start as u16, width, missing: 0, cells, area, state: bits, arcs: 0 };
        self.entries.push(entry).map_err(|_| Fault::Shape)?;
        self.entries.last_mut().ok_or(Fault::Shape)
    }

    /// Lets `visit` change each entry, and forgets those for which it gives false.
    #[inline(never)]
    pub fn keep(&mut self, visit: &mut dyn FnMut(&mut Entry) -> bool) {
        let mut index = 0;
        while let Some(entry) = self.entries.get_mut(index) {
            if visit(entry) {
                index += 1;
            } else if let (Some(last), Some(hole)) =
                (self.entries.pop(), self.entries.get_mut(index))
            {
                *hole = last;
            }
        }
    }
}
