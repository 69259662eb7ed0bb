//! What a model asks of the runtime, from the records that the runtime executes.

use graphcam_runtime::Model;
use graphcam_runtime::format::{
    DenseRecord, LayerKind, LayerRecord, Op, ReadoutRecord, StageKind, flag, records, tag,
};

use super::read_v1::record;

fn layers<'m>(model: &Model<'m>) -> impl Iterator<Item = LayerRecord<'m>> + use<'m> {
    records(model.section(tag::LAYERS).unwrap_or_default())
}

fn sizes(steps: &[u8]) -> impl Iterator<Item = u128> {
    records(steps).map(|step: DenseRecord| u128::from(step.inputs) * u128::from(step.outputs))
}

/// The multiply-adds of the dense steps in an explanation, if no two nodes are alike.
pub(crate) fn multiply_adds(model: &Model<'_>, nodes: u64, arcs: u64) -> u64 {
    let (nodes, arcs) = (u128::from(nodes), u128::from(arcs));
    let cost = |steps: &[u8]| sizes(steps).sum::<u128>();
    let layer = |layer: LayerRecord<'_>| {
        // The first Linear of a PNA's message is split into a step for each end.
        let per_arc: u128 = sizes(layer.message).skip(2).sum();
        let updates = match layer.kind {
            LayerKind::Gesn { max_iterations, .. } => max_iterations.saturating_sub(1).into(),
            _ => 1,
        };
        (cost(layer.message) - per_arc + updates * cost(layer.update) + cost(layer.head)) * nodes
            + per_arc * arcs
    };
    let readout: ReadoutRecord<'_> = record(model, tag::READOUT);
    let mut total = layers(model).map(layer).sum::<u128>() + cost(readout.input_head) * nodes;

    let ((stages, mut steps), mut repeats) = (model.stages(), 1);
    for stage in stages {
        let rows = if stage.kind == StageKind::MapGraph { 1 } else { nodes };
        match stage.kind {
            StageKind::EachOutput => repeats = model.classes() as u128,
            StageKind::Share => {
                total += u128::from(stage.input.width) * u128::from(stage.output.width) * nodes
            }
            _ => {}
        }
        // How many more steps are in a loop, and its rows.
        let (mut inside, mut arc_rows) = (0, 0);
        for step in steps.split_off(..usize::from(stage.steps)).unwrap_or_default() {
            if matches!(step.op, Op::Dense | Op::Transposed) {
                let rows = if inside > 0 { arc_rows } else { rows };
                total += u128::from(step.a.width) * u128::from(step.to.width) * rows * repeats;
            }
            inside = u16::saturating_sub(inside, 1);
            if step.op == Op::Loop {
                (inside, arc_rows) =
                    (step.count, arcs + if step.flags & flag::ADDED_LOOP == 0 { 0 } else { nodes });
            }
        }
    }
    total.try_into().unwrap_or(u64::MAX)
}

/// The cargo features of the runtime without which it refuses the model.
pub(crate) fn cargo_features(model: &Model<'_>) -> Vec<&'static str> {
    let mut features = vec![if model.is_integer() { "integer" } else { "float" }];
    features.extend(layers(model).map(|layer| match layer.kind {
        LayerKind::Gin { .. } => "gin",
        LayerKind::GraphConv { .. } | LayerKind::Sage { .. } => "graphconv",
        LayerKind::Gcn { .. } => "gcn",
        LayerKind::Pna(_) => "pna",
        LayerKind::Gesn { .. } => "gesn",
    }));
    features.extend((model.format_version() > 1).then_some("program"));
    features.extend(model.has_row_shifts().then_some("shifts"));
    features.extend(model.keeps_parallel_arcs().then_some("edges"));
    features.extend(model.stages().1.iter().filter_map(|step| step.op.feature()));
    let mut distinct = Vec::new();
    features
        .into_iter()
        .for_each(|name| distinct.extend((!distinct.contains(&name)).then_some(name)));
    distinct
}
