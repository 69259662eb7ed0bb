//! The stages that take a whole table somewhere else.

use bytemuck::{cast_slice, cast_slice_mut};

use super::pass::Pass;
use crate::error::{At, Fault};
use crate::format::{Op, Operand, Space};
use crate::ieee::add;
use crate::kernels::{copy, finite, float_rows, pool};

/// Gives each colour the row of the colour that it had before the last round.
pub(super) fn carry(
    Pass { colours, memory, .. }: &mut Pass<'_, '_>,
    table: &Operand,
) -> Result<(), Fault> {
    let (start, words) = (table.offset as usize * colours.graph.nodes(), table.words());
    // A colour's number is never below its parent's, so from the last down no row is lost.
    for colour in (0..colours.count()).rev() {
        let parent = colours.before_the_round().at(colours.node(colour)?)? as usize;
        if parent == colour {
            continue;
        }
        let (low, high) =
            memory.split_at_mut_checked(start + colour * words).ok_or(Fault::Shape)?;
        let from = (*low).span(start + parent * words, words)?;
        copy::<f32>(cast_slice_mut(high), cast_slice(from));
    }
    Ok(())
}

/// The sum or the maximum of each channel over all nodes, or 0 without any. Neither depends on
/// their order.
pub(super) fn pool_nodes(
    Pass { colours, memory, graph_rows, .. }: &mut Pass<'_, '_>,
    table: &Operand,
    to: &Operand,
    maximum: bool,
) -> Result<(), Fault> {
    let start = table.offset as usize * colours.graph.nodes();
    let (_, sizes, terms) = colours.with_sizes()?;
    for channel in 0..usize::from(table.width) {
        for (colour, term) in terms.iter_mut().enumerate() {
            // Adding 0 turns −0 into 0, which a maximum could otherwise tell by their order.
            *term = add(f32::from_bits(memory.at(start + colour * table.words() + channel)?), 0.0);
        }
        finite(terms)?;
        let mut pooled = [0.0];
        if maximum {
            float_rows::fold(Op::Max, &mut pooled, terms);
        } else {
            pooled = [pool(terms, sizes)];
        }
        memory.put(*graph_rows + to.offset as usize + channel, bytemuck::cast(pooled))?;
    }
    Ok(())
}

/// The logits: the graph's row, or each node's.
pub(super) fn output(pass: &mut Pass<'_, '_>, from: &Operand) -> Result<(), Fault> {
    let Pass { colours, memory, graph_rows, logits, .. } = pass;
    let (start, rows) = match from.space {
        Space::Graph => (*graph_rows + from.offset as usize, &[0][..]),
        _ => (from.offset as usize * colours.graph.nodes(), colours.of_nodes()),
    };
    let width = usize::from(from.width);
    for (index, &row) in rows.iter().enumerate() {
        let row = (**memory).span(start + row as usize * from.words(), width)?;
        copy(logits.span_mut(index * width, width)?, cast_slice(row));
    }
    finite(logits)
}

/// Adds each node's value in `table` to its CAM for `output`.
pub(super) fn attribute(
    Pass { colours, memory, cam, .. }: &mut Pass<'_, '_>,
    table: &Operand,
    output: usize,
) -> Result<(), Fault> {
    let nodes = colours.graph.nodes();
    let cam = cam.span_mut(output * nodes, nodes)?;
    for (cam, &colour) in cam.iter_mut().zip(colours.of_nodes()) {
        let share = memory.at(table.offset as usize * nodes + colour as usize * table.words())?;
        *cam = add(*cam, f32::from_bits(share));
    }
    finite(cam)
}
