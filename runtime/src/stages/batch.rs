//! The stages that tell the graphs of a batch apart. Nodes have their rows by shared colours, and the
//! graphs have theirs side by side.

use bytemuck::cast_slice_mut;

use super::pass::{Pass, Room, table};
use super::share::{FEW, by_nodes};
use super::update::project;
use crate::error::{At, Fault};
use crate::format::{Operand, Pooling};
use crate::ieee::add;
use crate::kernels::{Number, finite, pool_rows};
use crate::tensor::Dense;

/// As [`share::run`](super::share::run). A graph's logits, and its CAM, follow those of the one before.
#[inline(never)]
pub(super) fn share<N: Number>(
    pass: &mut Pass<'_, '_>,
    head: &Dense<'_>,
    pooling: Pooling,
    input: &Room,
    spare: &Room,
) -> Result<(), Fault> {
    project::<N>(pass, head, input, spare)?;
    let Pass { machine, colours, memory, logits, cam, .. } = pass;
    let outputs = table::<N>(memory, colours.graph.nodes(), *spare)?;
    let (graphs, classes) = (colours.graphs(), head.outputs);
    let (colours, room) = colours.with_room();
    machine.vectorised(
        #[inline(always)]
        || {
            for (nodes, logits) in graphs.zip(logits.chunks_mut(classes.max(1))) {
                let (colours, count) = (colours.span(nodes.start, nodes.len())?, nodes.len());
                let cam = cam.span_mut(nodes.start * classes, count * classes).unwrap_or_default();
                if count <= FEW {
                    by_nodes(head, pooling, outputs, colours, [logits, cam], &mut [0.0; FEW])?;
                } else {
                    let shares = room.span_mut(0, count)?;
                    by_nodes(head, pooling, outputs, colours, [logits, cam], shares)?;
                }
            }
            Ok(())
        },
    )
}

/// As [`tables::output`](super::tables::output), from the graphs' rows.
pub(super) fn output(pass: &mut Pass<'_, '_>, from: &Operand) -> Result<(), Fault> {
    let start = pass.graph_rows + from.offset as usize * pass.colours.graphs().len();
    let rows: &[f32] = cast_slice_mut(pass.memory.get_mut(start..).ok_or(Fault::Shape)?);
    let width = usize::from(from.width).max(1);
    for (graph, logits) in pass.logits.chunks_mut(width).enumerate() {
        logits.copy_from_slice(rows.span(graph * from.words(), logits.len())?);
    }
    finite(pass.logits)
}

/// As [`tables::attribute`](super::tables::attribute).
pub(super) fn attribute(
    Pass { colours, memory, cam, .. }: &mut Pass<'_, '_>,
    table: &Operand,
    output: usize,
) -> Result<(), Fault> {
    let all = colours.graph.nodes();
    let (start, outputs) = (table.offset as usize * all, cam.len() / all.max(1));
    for nodes in colours.graphs() {
        let cam = cam.span_mut(nodes.start * outputs + output * nodes.len(), nodes.len())?;
        for (cam, &colour) in cam.iter_mut().zip(colours.of_nodes().span(nodes.start, nodes.len())?)
        {
            *cam = add(*cam, f32::from_bits(memory.at(start + colour as usize * table.words())?));
        }
        finite(cam)?;
    }
    Ok(())
}

/// As [`tables::pool_nodes`](super::tables::pool_nodes).
pub(super) fn pool_nodes(
    Pass { machine, colours, memory, graph_rows, .. }: &mut Pass<'_, '_>,
    table: &Operand,
    to: &Operand,
    maximum: bool,
) -> Result<(), Fault> {
    let (tables, rows) =
        cast_slice_mut::<_, f32>(memory).split_at_mut_checked(*graph_rows).ok_or(Fault::Shape)?;
    let (start, width) = (table.offset as usize * colours.graph.nodes(), usize::from(table.width));
    let first = to.offset as usize * colours.graphs().len();
    machine.vectorised(
        #[inline(always)]
        || {
            for (graph, nodes) in colours.graphs().enumerate() {
                let colours = colours.of_nodes().span(nodes.start, nodes.len())?;
                let row =
                    |colour: u32| (*tables).span(start + colour as usize * table.words(), width);
                let pooled = rows.span_mut(first + graph * to.words(), width)?;
                pool_rows(colours, row, maximum, pooled)?;
            }
            Ok(())
        },
    )
}
