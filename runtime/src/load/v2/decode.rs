//! From a plan's records to stages.

use crate::Error;
use crate::error::Fault;
use crate::format::{Operand, Pooling, StageKind, StageRecord, Step, flag};
use crate::load::body::Body;
use crate::plan::Plan;
use crate::stages::{Domain, Layers, Pass, Room, Rooms, Sources, Stage, Written};

fn room(table: &Operand) -> Room {
    Room { offset: table.offset as usize, words: table.words() }
}

#[inline(never)]
pub(crate) fn run_stages<'w>(
    body: &Body<'w>,
    plan: &Plan<'_>,
    pass: &mut Pass<'w, '_>,
) -> Result<(), Error> {
    let mut sources = Sources {
        tensors: body.tensors,
        vocabularies: [body.encoding.vocabulary, plan.edge_vocabulary(body.tensors)?],
        attributes: [body.encoding.scaling.len(), plan.record.edge_attributes.into()],
        output: 0,
    };
    let mut layers = Layers::new(body.layers, body.tensors, pass);
    let mut next: (&[StageRecord], &[Step]) = (plan.stages, plan.steps);
    // Where the stages start that run for each output.
    let mut again = None;
    #[cfg(feature = "batch")]
    let mut parting =
        pass.decoded.and_then(|all| all.parting.as_ref()).filter(|_| pass.colours.is_batch());
    loop {
        #[cfg(feature = "batch")]
        if let Some(parting) = parting.take_if(|parting| parting.stages == next.0.len()) {
            pass.colours.part()?;
            parting
                .tables
                .iter()
                .try_for_each(|table| Stage::Carry { table }.run(pass).map(drop))?;
        }
        let Some(record) = next.0.split_off_first() else {
            sources.output += 1;
            match again.filter(|_| sources.output < body.bias.len()) {
                Some(start) => next = start,
                None => return Ok(()),
            }
            continue;
        };
        let steps = next.1.split_off(..usize::from(record.steps)).ok_or(Fault::Shape)?;
        let (StageRecord { input, output, extra, spare, .. }, layer) = (record, &mut None);
        let head = &mut None;
        let map = |domain| Stage::Map { domain, steps, sources: &sources };
        let stage = match record.kind {
            StageKind::Encode => Stage::Encode { encoding: &body.encoding, to: room(output) },
            StageKind::Fused if !cfg!(fused) => return Err(Error::Malformed),
            StageKind::Fused => Stage::Fused {
                layer: layers.pop(layer)?,
                rooms: Rooms {
                    input: room(input),
                    width: input.width.into(),
                    output: room(output),
                    messages: room(extra),
                    spare: room(spare),
                },
            },
            StageKind::Observe => Stage::Observe {
                table: room(input),
                rows: Written { width: input.width.into(), unit: f32::from_bits(record.value) },
            },
            StageKind::Share => Stage::Share {
                head: head.insert(body.tensors.dense_of(input, output, extra, record.flags)?),
                pooling: if record.flags & flag::MEAN == 0 { Pooling::Sum } else { Pooling::Mean },
                input: room(input),
                spare: room(output),
            },
            StageKind::MapGraph => map(Domain::Graph),
            StageKind::MapColours => map(Domain::Colours),
            StageKind::Convolve => map(Domain::RefinedColours),
            StageKind::MapArcs => map(Domain::Nodes),
            StageKind::Carry => Stage::Carry { table: input },
            StageKind::PoolSum => Stage::Pool { table: input, to: output, maximum: false },
            StageKind::PoolMax => Stage::Pool { table: input, to: output, maximum: true },
            StageKind::Output => Stage::Output { from: input },
            StageKind::Attribute => Stage::Attribute { table: input, output: sources.output },
            StageKind::EachOutput if pass.cam.is_empty() => return Ok(()),
            StageKind::EachOutput => {
                again = Some(next);
                continue;
            }
        };
        stage.run(pass)?;
    }
}
