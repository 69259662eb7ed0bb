//! The runtime as a WebAssembly module. Only `js/instance.js` calls it, so this interface is free
//! to change.
//!
//! An instance holds one model, and has no allocator: behind the model lies one scratch area. The
//! caller asks for [`room`], writes its input there, and calls a function. That returns the address
//! of its answer, or 0 after leaving a [`message`].

#![no_std]
#![deny(clippy::indexing_slicing, clippy::unwrap_used, clippy::panic)]

mod input;
mod memory;

use core::fmt::Write;

use bytemuck::{cast_slice, checked};
use graphcam_runtime::format::tag;
use graphcam_runtime::{ARITHMETIC_VERSION, Error, Graph, Label, Model};
use input::Input;
use memory::{Failure, Memory, take};

/// The address of `words` words of scratch.
#[unsafe(no_mangle)]
pub extern "C" fn room(words: usize) -> usize {
    answer(|memory| Ok(memory.scratch(words)?.as_ptr().addr()))
}

/// The address of the last failure's text, which ends with a zero byte.
#[unsafe(no_mangle)]
pub extern "C" fn message() -> usize {
    memory::with(|memory| memory.message.as_ptr().addr())
}

/// Takes the model file in the scratch area.
///
/// It answers with the facts that are listed below. Each class follows as the address and length of
/// its name and its bias, then each node label and each edge label likewise with its code.
#[unsafe(no_mangle)]
pub extern "C" fn load(bytes: usize) -> usize {
    answer(|memory| {
        let model = Model::from_bytes(memory.keep(bytes)?)?;
        memory.model = Some(model);
        let (classes, labels) = (model.classes(), model.label_names().count());
        let [provenance, ranges, schema] = [tag::PROVENANCE, tag::RANGES, tag::SCHEMA]
            .map(|tag| model.section(tag).unwrap_or_default());
        let facts = [
            classes,
            labels,
            model.edge_labels(),
            model.attributes(),
            model.edge_attributes(),
            model.layers(),
            model.task() as usize,
            model.is_integer().into(),
            model.is_node_level().into(),
            model.is_exact().into(),
            model.reads_edge_weights().into(),
            model.keeps_parallel_arcs().into(),
            provenance.as_ptr().addr(),
            provenance.len(),
            ranges.as_ptr().addr(),
            ranges.len(),
            schema.as_ptr().addr(),
            schema.len(),
        ];
        let biases = model.class_names().zip(model.bias().iter().map(|bias| bias.to_bits()));
        let codes = model.label_names().chain(model.edge_label_names());
        let codes = codes.map(|name| (name, Label::named(name).code() as u32));
        let named = biases.chain(codes);
        let named =
            named.flat_map(|(name, value)| [name.as_ptr().addr() as u32, name.len() as u32, value]);
        let reply = memory.scratch(facts.len() + 3 * (classes + labels + model.edge_labels()))?;
        Ok(send(reply, facts.map(|fact| fact as u32).into_iter().chain(named)))
    })
}

/// Answers with the model's checksum and the runtime's arithmetic version, for `graphcam verify`.
#[unsafe(no_mangle)]
pub extern "C" fn identity() -> usize {
    answer(|memory| {
        let checksum = memory.model.ok_or(Error::NotAModel)?.checksum();
        Ok(send(memory.scratch(2)?, [checksum, ARITHMETIC_VERSION.into()]))
    })
}

/// Explains the [`Input`] in the scratch area.
///
/// It answers with whether the run converged and whether it saturated, and the addresses of the
/// logits, of CAM and of the offsets. The class of each row of logits follows, then the probabilities.
#[unsafe(no_mangle)]
pub extern "C" fn explain(form: u32, nodes: usize) -> usize {
    answer(|memory| {
        let model = memory.model.ok_or(Error::NotAModel)?;
        let rows = if model.is_node_level() { nodes } else { 1 };
        let reply = rows.saturating_mul(1 + model.classes()).saturating_add(5);
        let (graph, workspace, reply) = Input { form, nodes }.read(memory, &model, reply)?;
        let result = model.explain(graph, workspace)?;
        let address = |values: &[f32]| values.as_ptr().addr() as u32;
        let facts = [
            result.converged().into(),
            result.saturated().into(),
            address(result.logits()),
            address(result.all_cam()),
            address(result.offsets()),
        ];
        let classes = (0..rows).map(|row| result.of_node(row).unwrap_or(*result).class() as u32);
        Ok(send(
            reply,
            facts.into_iter().chain(classes).chain(result.probabilities().map(f32::to_bits)),
        ))
    })
}

/// Answers with a count and that many floats: the embeddings, after `layer`, of the packed graph of
/// `words` words in the scratch area. With them, `graphcam verify` traces a mismatch.
#[unsafe(no_mangle)]
pub extern "C" fn embeddings(layer: usize, words: usize) -> usize {
    answer(|memory| {
        let model = memory.model.ok_or(Error::NotAModel)?;
        let long = model.keeps_parallel_arcs();
        let graph = Graph::unpack_form(&mut &*memory.scratch(words)?, long)?;
        let (nodes, workspace) =
            (graph.nodes(), model.workspace_words(graph.nodes(), graph.arcs()));
        // The workspace holds the embeddings, in which a number is at least half a word.
        let mut rest = memory.scratch(workspace.saturating_mul(3).saturating_add(words))?;
        let [packed, workspace, reply] =
            [words, workspace, 2 * workspace].map(|size| take(&mut rest, size));
        let graph = Graph::unpack_form(&mut &*packed, long)?;
        model.explain_observed(graph, workspace, &mut |seen| {
            if seen.layer() == layer {
                let values = (0..nodes).flat_map(|node| seen.of_node(node)).map(f32::to_bits);
                send(reply, [(nodes * seen.width()) as u32].into_iter().chain(values));
            }
        })?;
        Ok(reply.as_ptr().addr())
    })
}

/// Scores the scratch area's `nodes` floats against the `nodes` bytes, 0 or 1, that follow them.
///
/// It answers with an `f64`, which is NaN where AUROC is undefined.
#[unsafe(no_mangle)]
pub extern "C" fn auroc(nodes: usize) -> usize {
    answer(|memory| {
        let mut rest = memory.scratch(nodes.saturating_mul(3).saturating_add(2))?;
        let [scores, truth, ranks, reply] = [nodes, nodes, nodes, 2].map(|n| take(&mut rest, n));
        let truth = cast_slice::<_, u8>(truth).get(..nodes).unwrap_or_default();
        let truth = checked::try_cast_slice(truth).unwrap_or_default();
        let area = graphcam_runtime::auroc(cast_slice(scores), truth, ranks)?;
        Ok(send(reply, bytemuck::cast::<f64, [u32; 2]>(area.unwrap_or(f64::NAN))))
    })
}

/// Writes `words` to `reply`, and gives its address.
fn send(reply: &mut [u32], words: impl IntoIterator<Item = u32>) -> usize {
    reply.iter_mut().zip(words).for_each(|(slot, word)| *slot = word);
    reply.as_ptr().addr()
}

fn answer(work: impl FnOnce(&mut Memory) -> Result<usize, Failure>) -> usize {
    memory::with(|memory| work(memory).unwrap_or_else(|failure| complain(memory, &failure)))
}

#[cold]
fn complain(memory: &mut Memory, failure: &Failure) -> usize {
    memory.message.clear();
    // The buffer is twice as long as the longest message.
    let _ = write!(memory.message, "{failure}\0");
    0
}

#[panic_handler]
fn trap(_: &core::panic::PanicInfo<'_>) -> ! {
    core::arch::wasm32::unreachable()
}
