//! Giving each value that outlives its stage a table, and writing the stages' records.

use std::collections::BTreeMap;

use graphcam_runtime::format::{
    Cells, LANES, LayerKind, LayerRecord, Normalisation, Op, Operand, PlanRecord, Pooling, Space,
    StageKind, StageRecord, Step, flag, plan,
};

use super::backward;
use super::flow::{Flow, Fused, Id, Item, Work};
use super::numbers::{WeightsSection, count, encode};
use super::registers::{Chains, Table};
use super::rooms::Rooms;
use super::schedule::{Schedule, Stage};
use crate::program::Domain;
use crate::{Error, Result};

/// What format version 2 stores of a flow.
#[derive(Default)]
pub(crate) struct Plan {
    /// With the sizes, and the flags that the stages call for.
    pub record: PlanRecord,
    pub stages: Vec<StageRecord>,
    pub steps: Vec<Step>,
    /// The records of the fused layers.
    pub layers: Vec<u8>,
}

impl Fused {
    /// Stores the layer's numbers, then those of a version 1 `head`, and gives its record.
    pub fn record(
        &self,
        head: Option<&super::numbers::DenseNumbers>,
        weights: &mut WeightsSection,
    ) -> Result<Vec<u8>> {
        Ok(encode(&LayerRecord {
            kind: self.kind.clone(),
            fixed_point: self.fixed_point,
            message: &weights.chain(&self.message)?,
            update: &weights.chain(&self.update)?,
            head: &weights.chain(head)?,
        }))
    }
}

pub(crate) fn plan(flow: &Flow, outputs: usize, weights: &mut WeightsSection) -> Result<Plan> {
    let flow = &mut with_expendable_inputs(flow);
    backward::explain(flow);
    let schedule = &Schedule::of(flow);
    let mut placer = Placer::new(flow, schedule);
    let mut chains =
        Chains { flow, schedule, tables: &BTreeMap::new(), weights, stored: BTreeMap::new() };
    let tables = placer.tables()?;
    chains.tables = &tables;

    let (mut plan, mut scratch) = (Plan::default(), 0);
    for (index, stage) in schedule.stages.iter().enumerate() {
        let record = match *stage {
            Stage::Chain(kind, ref entries) => {
                let (steps, words) = chains.steps(entries)?;
                scratch = scratch.max(words);
                plan.steps.extend(&steps);
                StageRecord { steps: count(steps.len(), "steps in a stage")?, ..blank(kind) }
            }
            Stage::Single(id) => {
                placer.single(id, index, &tables, chains.weights, &mut plan.layers)?
            }
        };
        plan.stages.push(record);
        if matches!(record.kind, StageKind::Fused | StageKind::Convolve) {
            plan.stages.extend(placer.carries(index, &tables)?);
        }
    }
    for step in plan.steps.iter().filter(|step| step.op == Op::Loop) {
        plan.record.flags |=
            plan::ARCS | if step.flags & flag::OUTGOING == 0 { 0 } else { plan::OUTGOING };
    }
    let (words, integer) = (chains.weights.words(), flow.integer_steps.is_some());
    let fused =
        graphcam_runtime::fused_scratch_words(&plan.layers, &words, integer, flow.row_shifts)
            .map_err(Error::new)?;
    let [nodes, arcs, graph] = placer.rooms.map(|rooms| rooms.words());
    plan.record.node_words = count(nodes, "words for each node")?;
    plan.record.arc_words = count(arcs, "words for each arc")?;
    plan.record.graph_words = count(graph.max(outputs), "words for the graph")?;
    plan.record.scratch_words = count(scratch.max(fused), "words for one row's steps")?;
    plan.record.stages = plan.stages.len() as u32;
    Ok(plan)
}

fn blank(kind: StageKind) -> StageRecord {
    let [input, output, extra, spare] = [Operand::default(); 4];
    StageRecord { kind, flags: 0, steps: 0, value: 0, input, output, extra, spare }
}

/// A symmetric GCN overwrites its input, so it gets a copy of one that is read later.
fn with_expendable_inputs(old: &Flow) -> Flow {
    let (mut flow, mut ids) = (Flow { items: Vec::new(), ..old.clone() }, Vec::new());
    for (id, item) in old.items.iter().enumerate() {
        let mut item =
            Item { inputs: item.inputs.iter().map(|&input| ids[input]).collect(), ..item.clone() };
        let overwrites = matches!(&item.work, Work::Fused(layer) if layer.kind == LayerKind::Gcn { normalisation: Normalisation::Symmetric });
        // A loop may take a gathered value long after the item that names it.
        let read_later = || {
            let mut readers = old
                .items
                .iter()
                .enumerate()
                .filter(|(_, other)| other.inputs.contains(&old[id].inputs[0]));
            readers.any(|(place, other)| place > id || other.domain == Domain::Arc)
        };
        if overwrites && read_later() {
            let work = Work::Step { op: Op::Copy, parameter: 0, count: 0 };
            flow.items.push(Item { work, width: flow[item.inputs[0]].width, ..item.clone() });
            item.inputs = vec![flow.items.len() - 1];
        }
        ids.push(flow.items.len());
        flow.items.push(item);
    }
    flow
}

struct Placer<'p> {
    flow: &'p Flow,
    schedule: &'p Schedule,
    /// The last stage that needs each value which has a table.
    last: BTreeMap<Id, usize>,
    /// By domain.
    rooms: [Rooms; 3],
}

impl<'p> Placer<'p> {
    fn new(flow: &'p Flow, schedule: &'p Schedule) -> Self {
        let stages = schedule.stages.len();
        let repeated = flow.items.iter().position(|item| matches!(item.work, Work::EachOutput));
        let repeated = repeated.map_or(stages, |id| schedule.home[&id]);
        let mut last = BTreeMap::new();
        for (index, stage) in schedule.stages.iter().enumerate() {
            if let &Stage::Single(id) = stage
                && matches!(flow[id].work, Work::Features | Work::Fused(_) | Work::Pool { .. })
            {
                last.insert(id, index);
            }
            for id in schedule.reads(flow, index) {
                // The next output will want it again.
                let again = index > repeated && schedule.home[&id] < repeated;
                last.insert(id, if again { stages } else { index });
            }
        }
        Self { flow, schedule, last, rooms: Default::default() }
    }

    fn room(
        &mut self,
        domain: Domain,
        width: usize,
        cells: Cells,
        life: [usize; 2],
    ) -> Result<Operand> {
        let offset = self.rooms[domain as usize].take(cells.words(width), life[0]..=life[1]) as u32;
        let space = match domain {
            Domain::Node => Space::Node,
            Domain::Arc => Space::Arc,
            Domain::Graph => Space::Graph,
        };
        Ok(Operand { offset, width: count(width, "channels")?, space, cells })
    }

    fn tables(&mut self) -> Result<BTreeMap<Id, Table>> {
        let flow = self.flow;
        let mut whole = vec![false; flow.items.len()];
        for item in &flow.items {
            if matches!(item.work, Work::Fused(_) | Work::Observe { .. } | Work::Share { .. }) {
                whole[item.inputs[0]] = true;
            }
        }
        // The widest first, so that narrow tables fill their gaps and do not make any.
        let mut lives = Vec::from_iter(self.last.clone());
        lives.sort_by_key(|&(id, _)| std::cmp::Reverse(flow[id].width));
        let table = |(id, last): (Id, usize)| {
            let Item { ref work, domain, width, cells, .. } = flow[id];
            let padded =
                whole[id] || matches!(work, Work::Features | Work::Fused(_)) || width >= LANES;
            let cells = if cells.is_float() && !padded { Cells::Packed } else { cells };
            let operand = self.room(domain, width, cells, [self.schedule.home[&id], last])?;
            Ok((id, Table { operand, finite: whole[id] && cells.is_float() }))
        };
        lives.into_iter().map(table).collect()
    }

    /// What keeps the nodes' older tables valid after the stage `index` has refined the colours.
    fn carries(&self, index: usize, tables: &BTreeMap<Id, Table>) -> Result<Vec<StageRecord>> {
        let outlives = |(&id, &last): (&Id, &usize)| {
            let kept = self.flow[id].domain == Domain::Node
                && self.schedule.home[&id] < index
                && index < last;
            kept.then(|| StageRecord { input: tables[&id].operand, ..blank(StageKind::Carry) })
        };
        let carries: Vec<_> = self.last.iter().filter_map(outlives).collect();
        let iterates = |id: Id| {
            matches!(&self.flow[id].work, Work::Fused(Fused { kind: LayerKind::Gesn { .. }, .. }))
        };
        match self.schedule.stages[index] {
            Stage::Single(id) if iterates(id) && !carries.is_empty() => Err(Error::new(
                "no embeddings can be kept past a reservoir; pool them before it, or read them with a linear head",
            )),
            _ => Ok(carries),
        }
    }

    fn single(
        &mut self,
        id: Id,
        index: usize,
        tables: &BTreeMap<Id, Table>,
        weights: &mut WeightsSection,
        layers: &mut Vec<u8>,
    ) -> Result<StageRecord> {
        let item = &self.flow[id];
        let input = item.inputs.first().map(|input| tables[input].operand).unwrap_or_default();
        let output = tables.get(&id).map(Table::written).unwrap_or_default();
        let record = |kind| StageRecord { input, output, ..blank(kind) };
        let mut temporary = |width| -> Result<_> {
            Ok(Operand {
                space: Space::Written,
                ..self.room(Domain::Node, width, input.cells, [index; 2])?
            })
        };
        Ok(match &item.work {
            Work::Features => record(StageKind::Encode),
            Work::Fused(layer) => {
                layers.extend(layer.record(None, weights)?);
                let extra =
                    layer.message.first().map(|step| temporary(step.shape().0)).transpose()?;
                let iterates = matches!(layer.kind, LayerKind::Gesn { .. });
                let spare = iterates.then(|| temporary(item.width)).transpose()?;
                StageRecord {
                    extra: extra.unwrap_or_default(),
                    spare: spare.unwrap_or_default(),
                    ..record(StageKind::Fused)
                }
            }
            Work::Observe { unit } => {
                StageRecord { value: unit.to_bits(), ..record(StageKind::Observe) }
            }
            Work::Share { head, pooling } => {
                let mean = match pooling {
                    Pooling::Sum => 0,
                    Pooling::Mean => flag::MEAN,
                };
                let offset = weights.dense(head)?.tensor.offset / 4;
                StageRecord {
                    flags: mean | head.flags(),
                    output: temporary(head.shape().0)?,
                    extra: Operand { offset, space: Space::Constant, ..Operand::default() },
                    ..record(StageKind::Share)
                }
            }
            Work::Pool { maximum: false } => record(StageKind::PoolSum),
            Work::Pool { maximum: true } => record(StageKind::PoolMax),
            Work::Output => record(StageKind::Output),
            Work::EachOutput => record(StageKind::EachOutput),
            Work::Attribute => record(StageKind::Attribute),
            Work::Constant(..)
            | Work::Step { .. }
            | Work::Concat
            | Work::Dense(_)
            | Work::Transposed(_)
            | Work::Lookup(_)
            | Work::Gather(_)
            | Work::Reduce { .. } => {
                unreachable!("the schedule puts {} into a chain", item.origin)
            }
        })
    }
}
