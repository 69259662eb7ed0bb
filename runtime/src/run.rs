//! One run of a model over a graph.

use crate::colours::Colours;
use crate::kernels::Machine;
use crate::load::{Body, run_stages};
use crate::result::Notes;
use crate::stages::Pass;
use crate::workspace::Parts;
use crate::{Embeddings, Error, Explanation, Graph, Prediction};

#[inline(never)]
pub(crate) fn run<'w>(
    body: &Body<'_>,
    machine: Machine,
    graph: Graph<'_>,
    workspace: &'w mut [u32],
    with_cam: bool,
    observer: &mut dyn FnMut(&Embeddings<'_>),
) -> Result<Explanation<'w>, Error> {
    if !Machine::keeps_subnormals() {
        return Err(Error::FlushToZero);
    }
    let graph = body.encoding.select(graph)?;
    let Parts { memory, scratch, block, colours, logits, cam } =
        body.needs().share_out(&graph, workspace)?;
    let cam = if with_cam { cam } else { &mut [] };
    cam.fill(0.0);
    logits.iter_mut().zip(body.bias).for_each(|(logit, bias)| *logit = *bias);
    let pass = &mut Pass {
        machine,
        colours: Colours::new(graph, colours)?,
        memory,
        scratch,
        block,
        logits,
        cam,
        observer,
        observed: 0,
        unconverged: false,
    };
    body.encoding.start(machine, &mut pass.colours)?;
    match body.tensors.integer {
        #[cfg(feature = "float")]
        false => run_stages::<f32>(body, pass)?,
        #[cfg(feature = "integer")]
        true => run_stages::<i16>(body, pass)?,
        #[allow(unreachable_patterns, reason = "loading refuses a number type that is off")]
        _ => Err(Error::Malformed)?,
    }
    let notes = Notes { saturated: pass.machine.saturated, unconverged: pass.unconverged };
    Ok(Explanation { prediction: Prediction { logits, notes }, cam, nodes: graph.nodes() })
}
