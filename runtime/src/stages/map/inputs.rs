//! The steps that read the graph itself.

use bytemuck::cast_slice_mut;

use super::frame::{Frame, Row};
use crate::Error;
use crate::error::{At, Fault};
use crate::format::{Op, Step};
use crate::ieee::{add, equal, from_count, from_i32, is_finite, to_i32};
use crate::kernels::copy;

/// An added self-loop has zeros for its attributes, its label and its weight.
pub(super) fn read(frame: &mut Frame<'_>, step: &Step, row: &Row) -> Result<(), Error> {
    let (graph, sources, node) = (frame.graph, frame.sources, row.node as u32);
    let nodes = frame.nodes(row);
    let to = cast_slice_mut::<_, f32>(frame.operands(step, row, 1)?.to);
    let to = to.span_mut(0, step.to.width.into())?;
    let (index, labels, attributes, weights) = match row.arc() {
        #[cfg(feature = "edges")]
        Some(arc) => (arc, graph.arc_labels(), graph.arc_attributes(), graph.arc_weights()),
        _ => (row.node, graph.labels(), graph.attributes(), &[][..]),
    };
    let (arc, side) = (row.arc().map(|arc| arc as u32), usize::from(row.arc().is_some()));
    to.fill(0.0);
    let raw = match step.op {
        Op::Attributes => {
            let start = index * sources.attributes.at(side)? + step.parameter as usize;
            attributes.span(start, to.len())
        }
        Op::Weight => weights.span(index, 1),
        Op::Label => {
            let Some(&label) = labels.get(index) else { return Ok(()) };
            let place = sources.vocabularies.at(side)?.iter().position(|&known| known == label);
            let unknown = match arc {
                Some(arc) => Error::UnknownEdgeLabel { arc, label },
                None => Error::UnknownLabel { node, label },
            };
            return Ok(to.put(0, from_count(place.ok_or(unknown)?))?);
        }
        Op::Added => return Ok(to.put(0, if index < graph.arcs() { 0.0 } else { 1.0 })?),
        Op::Nodes => return Ok(to.put(0, from_count(nodes))?),
        Op::Seed => return Ok(to.put(sources.output, 1.0)?),
        _ => return Err(Fault::Shape.into()),
    };
    for (to, &value) in to.iter_mut().zip(raw.unwrap_or_default()) {
        if !is_finite(value) {
            return Err(
                arc.map_or(Error::NonFiniteInput { node }, |arc| Error::NonFiniteEdgeInput { arc })
            );
        }
        // Both zeros have one colour, so they must give one value.
        *to = add(value, 0.0);
    }
    Ok(())
}

/// Copies the row of an embedding table that the operand names.
pub(super) fn look_up(frame: &mut Frame<'_>, step: &Step, row: &Row) -> Result<(), Error> {
    let (constants, words) = (frame.sources.tensors.words, step.b.words());
    let operands = frame.operands(step, row, 1)?;
    let value = f32::from_bits(operands.a.at(0)?);
    let index = to_i32(value);
    if index as u32 >= step.parameter || !equal(from_i32(index), value) {
        let rows = step.parameter;
        return Err(match row.arc() {
            Some(arc) => Error::EdgeNotInTable { arc: arc as u32, rows },
            None => Error::NotInTable { node: row.node as u32, rows },
        });
    }
    let found = constants.span(step.b.offset as usize + index as usize * words, words)?;
    copy(operands.to, found);
    Ok(())
}
