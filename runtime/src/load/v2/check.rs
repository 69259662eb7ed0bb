//! The check of a plan: every stage and step finds what it reads, and fits what it writes.

use super::ledger::{Area, Ledger, ensure, state};
use super::shapes::{self, Scope};
use crate::Error;
use crate::error::{At, Fault};
use crate::format::{
    Cells, LayerKind, Normalisation, Op, Operand, Space, StageKind, StageRecord, Step, flag, plan,
};
use crate::load::body::Body;
use crate::plan::Plan;
use crate::stages::{check_layer, take_layer, without_fused_loops};
use crate::tensor::check_floats;

/// Gives the header's sizes.
#[inline(never)]
pub(crate) fn check(body: &Body<'_>, plan: &Plan<'_>) -> Result<[u16; 4], Error> {
    let record = plan.record;
    let edge_data = record.edge_attributes | record.edge_labels > 0 || plan.has(plan::EDGE_WEIGHTS);
    if !cfg!(feature = "edges") && plan.has(plan::ARCS | plan::PARALLEL_ARCS) {
        return Err(Error::Unsupported { feature: "edges" });
    }
    if !cfg!(feature = "shifts") && plan.has(plan::SHIFTS) {
        return Err(Error::Unsupported { feature: "shifts" });
    }
    ensure(!(body.tensors.is_shifted() && body.tensors.integer))?;
    ensure(plan.has(plan::ARCS) || !plan.has(plan::OUTGOING))?;
    ensure(plan.has(plan::PARALLEL_ARCS) || !edge_data)?;
    // Once the stages are done, the offsets take the place of the tables.
    ensure(body.input_head.is_empty() && usize::from(record.graph_words) >= body.bias.len())?;
    plan.edge_vocabulary(body.tensors)?;

    let mut checker =
        Checker { body, plan, ledger: Ledger::new(record), layers: body.layers, repeated: false };
    let (mut steps, mut has_output) = (plan.steps, false);
    for stage in plan.stages {
        checker.stage(stage, steps.split_off(..usize::from(stage.steps)).ok_or(Fault::Shape)?)?;
        has_output |= stage.kind == StageKind::Output;
    }
    ensure(
        steps.is_empty()
            && checker.layers.is_empty()
            && (has_output || !plan.has(plan::NODE_LEVEL)),
    )?;
    body.needs().sizes_of_version_2().ok_or(Error::Malformed)
}

struct Checker<'c> {
    body: &'c Body<'c>,
    plan: &'c Plan<'c>,
    ledger: Ledger<'c>,
    layers: &'c [u8],
    /// The stages that run for each output have begun.
    repeated: bool,
}

impl Checker<'_> {
    fn stage(&mut self, stage: &StageRecord, steps: &[Step]) -> Result<(), Error> {
        let (StageRecord { input, output, extra, .. }, kind) = (stage, stage.kind);
        let (outputs, node_level) = (self.body.bias.len(), self.plan.has(plan::NODE_LEVEL));
        let is_map = matches!(
            kind,
            StageKind::MapGraph | StageKind::MapColours | StageKind::Convolve | StageKind::MapArcs
        );
        ensure(is_map || steps.is_empty())?;
        ensure(kind != StageKind::Convolve || self.plan.has(plan::ARCS))?;
        // What runs for each output may change nothing but its CAM.
        ensure(match kind {
            StageKind::MapGraph | StageKind::MapColours => true,
            StageKind::Attribute => self.repeated,
            _ => !self.repeated,
        })?;
        let floats = input.cells.is_float();
        match kind {
            StageKind::Encode => {
                ensure(usize::from(output.width) == self.body.encoding.width())?;
                self.padded_table(output, Space::Written)?;
            }
            StageKind::Fused if !cfg!(fused) => return Err(without_fused_loops(self.layers)),
            StageKind::Fused => self.fused(stage)?,
            StageKind::Observe => {
                check_floats(&[f32::from_bits(stage.value)])?;
                self.padded_table(input, Space::Node)?;
            }
            StageKind::Share => {
                ensure(usize::from(output.width) == outputs && !node_level)?;
                shapes::dense(self.body, [input, output, extra], stage.flags)?;
                self.padded_table(input, Space::Node)?;
                self.padded_table(output, Space::Written)?;
            }
            StageKind::MapGraph
            | StageKind::MapColours
            | StageKind::Convolve
            | StageKind::MapArcs => {
                self.chain(kind, steps)?;
            }
            StageKind::Carry => {
                ensure(input.space == Space::Node)?;
                self.ledger.read(input, state::STALE, 0)?.state &= !state::STALE;
            }
            StageKind::PoolSum | StageKind::PoolMax => {
                ensure(floats && output.cells.is_float() && input.width == output.width)?;
                self.table(input, Space::Node)?;
                ensure(output.space == Space::Graph)?;
                self.ledger.write(output, 0)?;
            }
            StageKind::Output => {
                ensure(floats && usize::from(input.width) == outputs)?;
                self.table(input, if node_level { Space::Node } else { Space::Graph })?;
            }
            StageKind::EachOutput => {
                ensure(!node_level)?;
                self.repeated = true;
            }
            StageKind::Attribute => {
                ensure(floats && input.width == 1)?;
                self.table(input, Space::Node)?;
            }
        }
        let refined = matches!(kind, StageKind::Fused | StageKind::Convolve);
        self.ledger.keep(&mut |entry| {
            let outdated =
                refined && entry.area == Area::Nodes && entry.state & state::PENDING == 0;
            let lost =
                entry.area == Area::Registers || (outdated && entry.state & state::STALE != 0);
            entry.state &= !(state::PENDING | state::PINNED);
            entry.state |= if outdated { state::STALE } else { 0 };
            entry.state |= if kind == StageKind::EachOutput { state::SHARED } else { 0 };
            !lost
        });
        Ok(())
    }

    /// A stage reads `table`, or writes it if `space` says so.
    #[inline(never)]
    fn table(&mut self, table: &Operand, space: Space) -> Result<(), Fault> {
        ensure(table.space == space)?;
        if space == Space::Written {
            self.ledger.write(table, state::PENDING | state::PINNED).map(drop)
        } else {
            self.ledger.read(table, 0, state::PINNED).map(drop)
        }
    }

    /// A table in the model's own number type.
    #[inline(never)]
    fn padded_table(&mut self, table: &Operand, space: Space) -> Result<(), Fault> {
        ensure(table.cells == if self.body.tensors.integer { Cells::Short } else { Cells::Float })?;
        self.table(table, space)
    }

    fn fused(&mut self, stage: &StageRecord) -> Result<(), Error> {
        let StageRecord { input, output, extra: messages, spare, .. } = stage;
        let tensors = self.body.tensors;
        let layer = take_layer(&mut self.layers, tensors)?;
        let shape = check_layer(&layer, tensors.has_integer_weights(), input.width.into())?;
        let scratch = 2 * tensors.row_words(shape.scratch) <= self.plan.record.scratch_words.into();
        ensure(layer.head.is_empty() && scratch && shape.outputs == output.width.into())?;
        let iterates = matches!(layer.kind, LayerKind::Gesn { .. });
        self.padded_table(input, Space::Node)?;
        self.padded_table(output, Space::Written)?;
        for (table, width) in
            [(messages, shape.message), (spare, if iterates { shape.outputs } else { 0 })]
        {
            if width == 0 {
                ensure(*table == Operand::default())?;
            } else {
                ensure(width == table.width.into())?;
                self.padded_table(table, Space::Written)?;
                self.ledger.find(table)?.missing = 1;
            }
        }
        if matches!(layer.kind, LayerKind::Gcn { normalisation: Normalisation::Symmetric }) {
            self.ledger.find(input)?.missing = 1;
        }
        // No table can be carried over many rounds at once.
        self.ledger.keep(&mut |entry| {
            !iterates || entry.area != Area::Nodes || entry.state & state::PENDING != 0
        });
        Ok(())
    }

    fn chain(&mut self, kind: StageKind, mut steps: &[Step]) -> Result<(), Error> {
        while let Some(step) = steps.split_off_first() {
            if !cfg!(feature = "edges") || step.op != Op::Loop {
                self.step(step, kind, 0)?;
                continue;
            }
            let body = steps.split_off(..usize::from(step.count)).ok_or(Fault::Shape)?;
            let lists = if step.flags & flag::OUTGOING == 0 { plan::ARCS } else { plan::OUTGOING };
            ensure(
                matches!(kind, StageKind::Convolve | StageKind::MapArcs) && self.plan.has(lists),
            )?;
            ensure(step.flags & !flag::OUTGOING > 0 && step.flags < 2 * flag::OUTGOING)?;
            // A reduction is under way through the whole loop.
            for step in body.iter().filter(|step| step.to.space == Space::Outer) {
                self.ledger.write(&step.to, state::PENDING | state::PINNED)?;
            }
            body.iter()
                .try_for_each(|inner| self.step(inner, kind, step.flags & !flag::OUTGOING))?;
            self.ledger.keep(&mut |entry| {
                if entry.area == Area::Registers {
                    entry.state &= !(state::PENDING | state::PINNED);
                }
                entry.state & state::INNER == 0
            });
        }
        Ok(())
    }

    /// `arcs` are those of the loop that the step is in, or 0.
    #[inline(never)]
    fn step(&mut self, step: &Step, kind: StageKind, arcs: u8) -> Result<(), Error> {
        let scope = match kind {
            StageKind::MapGraph => Scope::Graph,
            _ if arcs == 0 => Scope::Node,
            _ => Scope::Arc,
        };
        let count = shapes::check(step, scope, self.body, self.plan)?;
        let (to, operands) = (&step.to, [&step.a, &step.b]);
        for operand in operands.into_iter().take(count) {
            self.read(operand, scope, arcs)?;
        }
        let reduces =
            matches!(step.op, Op::ReduceSum | Op::ReduceMean | Op::ReduceMax | Op::ReduceMin);
        let table = match (scope, kind) {
            (Scope::Graph, _) => Space::Graph,
            (Scope::Arc, StageKind::MapArcs) => Space::Arc,
            (Scope::Node, StageKind::MapColours | StageKind::Convolve) => Space::Written,
            (Scope::Node | Scope::Arc, _) => Space::Register,
        };
        if reduces {
            return Ok(ensure(
                to.space == Space::Outer && (scope, kind) == (Scope::Arc, StageKind::Convolve),
            )?);
        } else if to.space != Space::Register {
            ensure(step.op == Op::Copy && to.space == table)?;
            self.ledger.write(to, state::PENDING | state::PINNED)?.arcs = arcs;
            return Ok(());
        }
        let inner = if scope == Scope::Arc { state::INNER } else { 0 };
        if step.op != Op::Place || step.parameter == 0 {
            self.ledger.write(to, inner)?.missing = to.width;
        }
        // Only a step that goes channel by channel may overwrite its first operand.
        let in_place = step.a == *to && step.op.is_elementwise();
        for operand in operands.get(in_place.into()..count).unwrap_or_default() {
            self.read(operand, scope, arcs)?;
        }
        let entry = self.ledger.find(to)?;
        let (first, width) =
            if step.op == Op::Place { (step.parameter, step.a.width) } else { (0, to.width) };
        ensure(
            first + u32::from(entry.missing) == to.width.into()
                && entry.state & state::INNER == inner,
        )?;
        entry.missing -= width;
        Ok(())
    }

    #[inline(never)]
    fn read(&mut self, operand: &Operand, scope: Scope, arcs: u8) -> Result<(), Fault> {
        let (expected, marks) = match (operand.space, scope) {
            (Space::Constant, _) => {
                return self
                    .body
                    .tensors
                    .words
                    .span(operand.offset as usize, operand.words())
                    .map(drop);
            }
            (Space::Register, Scope::Arc) => (state::INNER, 0),
            (Space::Register, Scope::Graph | Scope::Node) => (0, 0),
            (Space::Graph, _)
            | (Space::Node, Scope::Node)
            | (Space::Outer | Space::Sender | Space::Receiver | Space::Arc, Scope::Arc) => {
                (0, state::PINNED)
            }
            _ => return Err(Fault::Shape),
        };
        let entry = self.ledger.read(operand, expected, marks)?;
        ensure(entry.area != Area::Arcs || entry.arcs & arcs == arcs)
    }
}
