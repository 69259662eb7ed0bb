//! Where the graphs of a batch stop sharing rows: at the first stage in which a node reads its graph,
//! as it does from a virtual node, or for the CAM of a head that is not linear.

use alloc::vec::Vec;

use crate::error::Fault;
use crate::format::{Op, Operand, Space, StageKind, StageRecord, Step};
use crate::plan::Plan;
use crate::stages::Parting;

/// It fails if a table would be stored by the colours of an older round at that time.
pub(crate) fn parting(plan: &Plan<'_>) -> Result<Option<Parting>, Fault> {
    let mut rest = plan.steps;
    let mut take = |stage: &StageRecord| rest.split_off(..usize::from(stage.steps));
    let stages = plan.stages.iter().map(|stage| (stage, take(stage).unwrap_or_default()));
    let stages = Vec::from_iter(stages);
    let reads_graph = |step: &Step| {
        step.op == Op::Nodes || step.a.space == Space::Graph || step.b.space == Space::Graph
    };
    let Some(reader) = stages.iter().position(|(stage, steps)| {
        stage.kind != StageKind::MapGraph && steps.iter().any(reads_graph)
    }) else {
        return Ok(None);
    };
    // What runs for each output must find the same colours each time.
    let repeated = stages.iter().position(|(stage, _)| stage.kind == StageKind::EachOutput);
    let later = stages.get(repeated.map_or(reader, |first| reader.min(first + 1))..);
    let later = later.unwrap_or_default();

    let (mut tables, mut known, mut refined) = (Vec::new(), Vec::new(), false);
    for (stage, steps) in later {
        let of_steps = steps.iter().flat_map(|step| [step.a, step.b, step.to]);
        for operand in of_steps.chain([stage.input, stage.output, stage.extra, stage.spare]) {
            let table = Operand { space: Space::Node, ..operand };
            let is_read = matches!(operand.space, Space::Node | Space::Sender | Space::Receiver);
            if (is_read || operand.space == Space::Written) && !known.contains(&table) {
                if stage.kind == StageKind::Carry && !refined {
                    return Err(Fault::Shape);
                }
                known.push(table);
                tables.extend(is_read.then_some(table));
            }
        }
        refined |= matches!(stage.kind, StageKind::Fused | StageKind::Convolve);
    }
    Ok(Some(Parting { stages: later.len(), tables }))
}
