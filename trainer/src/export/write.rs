//! From a lowered program to its file, in the oldest format version that can hold it.

use graphcam_runtime::Task;
use graphcam_runtime::format::{
    EncodingRecord, Link, PlanRecord, Pooling, ReadoutRecord, Section, plan, tag,
};

use super::container::assemble;
use super::provenance::Provenance;
use super::stored_program::store_program;
use crate::compile::{
    self, DenseNumbers, Flow, Fused, WeightsSection, Work, count, encode, storable,
};
use crate::program::{Domain, Program};
use crate::{Error, Result};

/// What version 1 can hold: a chain of fused layers, any of which a linear head may read.
struct Chain<'f> {
    /// The input, and then each layer.
    links: Vec<(Option<&'f Fused>, Option<&'f DenseNumbers>)>,
    pooling: Option<Pooling>,
}

impl<'f> Chain<'f> {
    fn of(program: &Program, flow: &'f Flow) -> Option<Self> {
        let plain = !program.inputs.parallel_arcs
            && !flow.row_shifts
            && (program.output.task, program.output.link) == (Task::Classify, Link::Softmax);
        let (mut chain, mut last) = (Self { links: Vec::new(), pooling: None }, None);
        let mut items = flow.items.iter().enumerate().peekable();
        while let Some((id, item)) = items.next() {
            let layer = match &item.work {
                Work::Features if last.is_none() => None,
                Work::Fused(layer) if last == Some(item.inputs[0]) => Some(layer),
                _ => return None,
            };
            items.next_if(|(_, next)| {
                matches!(next.work, Work::Observe { .. }) && next.inputs == [id]
            })?;
            let mut head = None;
            if let Some((_, next)) = items.peek()
                && let Work::Share { head: numbers, pooling } = &next.work
                && next.inputs == [id]
                && *chain.pooling.get_or_insert(*pooling) == *pooling
            {
                head = Some(numbers);
                items.next();
            }
            chain.links.push((layer, head));
            last = Some(id);
        }
        (plain && last.is_some()).then_some(chain)
    }
}

fn names(names: &[String]) -> Vec<u8> {
    names.iter().flat_map(encode).collect()
}

/// `flow` is `program`, lowered and perhaps quantised.
pub(crate) fn write(
    program: &Program,
    flow: &Flow,
    provenance: Option<&Provenance>,
) -> Result<Vec<u8>> {
    // Dense steps come first, so that a float model's rows keep the section's alignment.
    let (weights, outputs) = (&mut WeightsSection::default(), program.output.names.len());
    let (mut input_head, mut layers, mut pooling, mut plan) =
        (Vec::new(), Vec::new(), Pooling::Sum, None);
    if let Some(chain) = Chain::of(program, flow) {
        for (layer, head) in chain.links {
            match layer {
                None => input_head = weights.chain(head)?,
                Some(layer) => layers.extend(layer.record(head, weights)?),
            }
        }
        pooling = chain.pooling.unwrap_or(pooling);
    } else {
        layers = std::mem::take(&mut plan.insert(compile::plan(flow, outputs, weights)?).layers);
    }
    let readout = encode(&ReadoutRecord {
        pooling,
        classes: count(outputs, "classes")?,
        names: &names(&program.output.names),
        bias: weights.float_vector(flow.bias.as_deref().unwrap_or(&vec![0.0; outputs]))?,
        input_head: &input_head,
    });
    let features = &flow.features;
    let codes = weights.codes(&features.labels, "node labels")?;
    let encoding = encode(&EncodingRecord {
        integer_steps: flow.integer_steps,
        attributes: count(features.attributes.len(), "attributes")?,
        scaling: weights.float_vector(features.attributes.as_flattened())?,
        labels: count(features.labels.len(), "node labels")?,
        codes,
        names: &names(&features.labels),
        degrees: count(features.degrees, "degrees")?,
        constants: count(features.constants, "constant features")?,
        constant: storable(features.constant)?,
    });
    let mut sections =
        vec![(tag::ENCODING, encoding), (tag::LAYERS, layers), (tag::READOUT, readout)];
    if let Some(plan) = &plan {
        let record = plan_record(program, flow, plan.record, weights)?;
        let parts = [
            bytemuck::bytes_of(&record),
            bytemuck::cast_slice(&plan.stages),
            bytemuck::cast_slice(&plan.steps),
        ];
        sections.push((tag::PLAN, parts.concat()));
        sections.push((tag::EDGE_LABELS, names(&program.inputs.edges.labels)));
        let integer = flow.integer_steps.is_some() || flow.row_shifts;
        sections.push((tag::PROGRAM, store_program(program, integer, weights)?));
    }
    sections.extend(
        provenance
            .map(serde_json::to_vec)
            .transpose()
            .map_err(Error::new)?
            .map(|json| (tag::PROVENANCE, json)),
    );
    sections.insert(0, (tag::WEIGHTS, std::mem::take(&mut weights.bytes)));
    let sections: Vec<_> =
        sections.iter().map(|(tag, bytes)| Section { tag: *tag, bytes }).collect();
    assemble(if plan.is_some() { 2 } else { 1 }, &sections)
}

/// `sizes` with what the model reads and gives.
fn plan_record(
    program: &Program,
    flow: &Flow,
    sizes: PlanRecord,
    weights: &mut WeightsSection,
) -> Result<PlanRecord> {
    let edges = &program.inputs.edges;
    let flags = [
        (plan::NODE_LEVEL, program[program.output.value].domain == Domain::Node),
        (plan::EXACT, flow.bias.is_some()),
        (plan::PARALLEL_ARCS, program.inputs.parallel_arcs),
        (plan::EDGE_WEIGHTS, edges.weights),
        (plan::SHIFTS, flow.row_shifts),
    ];
    Ok(PlanRecord {
        task: program.output.task,
        link: program.output.link,
        flags: flags
            .into_iter()
            .filter(|flag| flag.1)
            .fold(sizes.flags, |flags, flag| flags | flag.0),
        edge_attributes: count(edges.attributes, "edge attributes")?,
        edge_labels: count(edges.labels.len(), "edge labels")?,
        edge_codes: weights.codes(&edges.labels, "edge labels")?.offset / 4,
        ..sizes
    })
}
