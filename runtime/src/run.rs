//! One run of a model over a graph.

use crate::colours::Colours;
use crate::error::{At, Fault};
use crate::format::plan;
use crate::ieee::{is_finite, keeps_subnormals, sub};
use crate::kernels::{Machine, copy, pool};
use crate::load::{Body, run_stages};
use crate::result::{Meaning, Notes};
use crate::stages::Pass;
use crate::workspace::Parts;
use crate::{Embeddings, Error, Explanation, Graph, Prediction};

/// What a host has prepared for its runs.
#[cfg(feature = "batch")]
type Help<'h> = (&'h crate::stages::Decoded<'h>, &'h mut crate::colours::Shared);
#[cfg(not(feature = "batch"))]
type Help<'h> = core::convert::Infallible;

#[inline(never)]
pub(crate) fn run<'w>(
    body: &Body<'_>,
    machine: Machine,
    graph: Graph<'_>,
    workspace: &'w mut [u32],
    with_cam: bool,
    observer: &mut dyn FnMut(&Embeddings<'_>),
    #[cfg_attr(not(feature = "batch"), allow(unused_variables))] help: Option<Help<'_>>,
) -> Result<Explanation<'w>, Error> {
    if !keeps_subnormals() {
        return Err(Error::FlushToZero);
    }
    let graph = select(body, graph)?;
    let (needs, nodes) = (body.needs(), graph.nodes());
    let Parts { memory, graph_rows, arc_tables, scratch, block, colours, logits, cam } =
        needs.share_out(&graph, workspace)?;
    let (logits, cam) = match (body.has(plan::NODE_LEVEL), with_cam) {
        (true, _) => (cam, &mut [][..]),
        (false, true) => (logits, cam),
        (false, false) => (logits, &mut [][..]),
    };
    cam.fill(0.0);
    copy(logits, body.bias);
    let pass = &mut Pass {
        machine,
        integer: body.tensors.integer,
        colours: Colours::new(graph, needs.directions, body.tensors.integer, colours)?,
        memory,
        #[cfg(feature = "program")]
        graph_rows,
        #[cfg(feature = "program")]
        arc_tables,
        scratch,
        block,
        logits,
        cam,
        observer,
        observed: 0,
        unconverged: false,
        #[cfg(feature = "batch")]
        decoded: None,
    };
    #[cfg(feature = "batch")]
    if let Some((decoded, shared)) = help {
        pass.decoded = Some(decoded);
        pass.colours.share(shared, None);
    }
    body.encoding.start(machine, &mut pass.colours)?;
    run_stages(body, pass)?;
    let notes = Notes {
        saturated: pass.machine.saturated,
        unconverged: pass.unconverged,
        #[cfg(feature = "ranges")]
        out_of_range: crate::ranges::any_outlier(body, graph),
    };
    let meaning = Meaning::of(&body.signature(), body.bias.len());
    let (logits, cam) = (&*logits, &*cam);
    let offsets = match nodes {
        _ if meaning.node_level || !with_cam => &[],
        0 => logits,
        // The tables are free now.
        _ => offsets(body, logits, cam, bytemuck::cast_slice_mut(memory))?,
    };
    Ok(Explanation { prediction: Prediction { logits, notes, meaning }, cam, offsets, nodes })
}

/// `graph` with only what the model reads, which must be whole.
#[inline(always)]
pub(crate) fn select<'g>(body: &Body<'_>, graph: Graph<'g>) -> Result<Graph<'g>, Error> {
    let graph = body.encoding.select(graph)?;
    #[cfg(feature = "edges")]
    if graph.has_parallel_arcs() && !body.has(plan::PARALLEL_ARCS) {
        return Err(Error::ParallelArcs);
    } else if let Some(plan) = &body.plan {
        return plan.select(graph);
    }
    Ok(graph)
}

/// Writes the part of each logit that belongs to no node to the start of `room`.
#[inline(always)]
pub(crate) fn offsets<'r>(
    body: &Body<'_>,
    logits: &[f32],
    cam: &[f32],
    room: &'r mut [f32],
) -> Result<&'r [f32], Fault> {
    let offsets = room.span_mut(0, logits.len())?;
    copy(offsets, body.bias);
    if !body.has(plan::EXACT) {
        let nodes = cam.len() / logits.len().max(1);
        for (output, (offset, logit)) in offsets.iter_mut().zip(logits).enumerate() {
            *offset = sub(*logit, pool(cam.span(output * nodes, nodes)?, &[]));
            if !is_finite(*offset) {
                return Err(Fault::NonFinite);
            }
        }
    }
    Ok(offsets)
}
