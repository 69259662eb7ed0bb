//! Where the operands of a step lie.

use crate::error::{At, Fault};
use crate::format::{Operand, Space, Step};
use crate::kernels::Machine;
use crate::tensor::Tensors;
use crate::workspace::LARGEST_BLOCK;
use crate::{Graph, Label};

/// How many rows of a block go through a step together, at most. Without SIMD that gains nothing.
pub(super) const ROWS_PER_STEP: usize = if cfg!(simd) { LARGEST_BLOCK } else { 1 };

/// What steps read beside the workspace.
#[derive(Clone, Copy)]
pub(crate) struct Sources<'s> {
    pub tensors: Tensors<'s>,
    /// The nodes', then the edges'.
    pub vocabularies: [&'s [Label]; 2],
    /// How many attributes a node has, and an arc.
    pub attributes: [usize; 2],
    /// The output that is being explained.
    pub output: usize,
}

/// One of the rows that a chain runs on.
#[derive(Clone, Copy, Default)]
pub(super) struct Row {
    /// Its place in each [`Space`].
    index: [u32; Space::COUNT],
    /// A node that it stands for; in a loop, the node whose arc it is.
    pub node: usize,
    /// In a loop: how many arcs of that node come before this one, and how many there are.
    pub rank: u32,
    pub count: u32,
}

impl Row {
    #[inline(always)]
    pub fn get(&self, space: Space) -> usize {
        self.index.get(space as usize).map_or(0, |&index| index as usize)
    }

    #[inline(always)]
    pub fn set(&mut self, space: Space, index: usize) {
        if let Some(slot) = self.index.get_mut(space as usize) {
            *slot = index as u32;
        }
    }

    /// `None` outside of a loop. An added self-loop comes after the graph's own arcs.
    #[inline(always)]
    pub fn arc(&self) -> Option<usize> {
        (cfg!(feature = "edges") && self.count > 0).then(|| self.get(Space::Arc))
    }
}

pub(super) struct Frame<'f> {
    pub machine: &'f mut Machine,
    pub memory: &'f mut [u32],
    /// For each [`Space`]: where it starts in `memory`, and its number of rows.
    pub areas: [(usize, usize); Space::COUNT],
    pub sources: &'f Sources<'f>,
    pub graph: &'f Graph<'f>,
    /// In a batch: where each graph's nodes end.
    #[cfg(feature = "batch")]
    pub ends: &'f [u32],
}

/// Whole rows, with their padding.
pub(super) struct Operands<'o> {
    pub to: &'o mut [u32],
    /// Empty if it is `to` itself.
    pub a: &'o [u32],
    pub b: &'o [u32],
    pub machine: &'o mut Machine,
}

impl Frame<'_> {
    /// The number of nodes in the graph of `row`.
    #[inline(always)]
    #[cfg_attr(not(feature = "batch"), allow(unused_variables))]
    pub fn nodes(&self, row: &Row) -> usize {
        #[cfg(feature = "batch")]
        if let Some(&end) = self.ends.get(row.get(Space::Graph)) {
            return (end - self.ends.get(row.get(Space::Graph).wrapping_sub(1)).unwrap_or(&0))
                as usize;
        }
        self.graph.nodes()
    }

    /// Where an operand's row starts, and the words of `count` rows.
    #[inline(always)]
    pub fn place(&self, operand: &Operand, row: &Row, count: usize) -> (usize, usize) {
        let (start, rows) = self.areas.get(operand.space as usize).copied().unwrap_or_default();
        let words = operand.words();
        (start + operand.offset as usize * rows + row.get(operand.space) * words, count * words)
    }

    /// The operands of `step` for `count` rows from `row` on. Only registers have more than one.
    #[cfg_attr(x86_simd, inline(always))]
    #[cfg_attr(not(x86_simd), inline(never))]
    pub fn operands(
        &mut self,
        step: &Step,
        row: &Row,
        count: usize,
    ) -> Result<Operands<'_>, Fault> {
        let (start, length) = self.place(&step.to, row, count);
        let (a, b) = (self.place(&step.a, row, count), self.place(&step.b, row, 1));
        let (below, rest) = self.memory.split_at_mut_checked(start).ok_or(Fault::Shape)?;
        let (to, above) = rest.split_at_mut_checked(length).ok_or(Fault::Shape)?;
        let (below, above, constants) = (&*below, &*above, self.sources.tensors.words);
        let read = |operand: &Operand, (first, words): (usize, usize)| {
            let (part, first) = match first.checked_sub(start + length) {
                _ if operand.space == Space::Constant => (constants, first),
                Some(first) => (above, first),
                None => (below, first),
            };
            // What is in neither part is `to` itself, or is no operand.
            part.span(first, words).unwrap_or_default()
        };
        Ok(Operands { to, a: read(&step.a, a), b: read(&step.b, b), machine: self.machine })
    }
}
