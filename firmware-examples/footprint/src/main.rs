//! The runtime and nothing else, on inputs that the compiler cannot see. It is linked, never run.
//!
//! Its size is the runtime's. That it links at all is the proof: the panic handler calls a function
//! that does not exist, and there is no allocator.

#![no_std]
#![no_main]

#[cfg(feature = "with-an-allocation")]
extern crate alloc;

use core::hint::black_box;

use graphcam_runtime::{Error, Graph, Label, Model};

#[repr(C)]
struct Inputs<'a> {
    model: &'a [u8],
    offsets: &'a [u32],
    neighbours: &'a [u32],
    labels: &'a [Label],
    attributes: &'a [f32],
    #[cfg(feature = "gine")]
    arc_labels: &'a [Label],
    workspace: &'a mut [u32],
    number: u32,
}

#[unsafe(no_mangle)]
extern "C" fn _start(inputs: &mut Inputs<'_>) {
    black_box(&explain(inputs));
    #[cfg(feature = "version-1")]
    black_box(&all_else(inputs));
    #[cfg(feature = "with-a-panic")]
    black_box(inputs.offsets[inputs.number as usize]);
    #[cfg(feature = "with-an-allocation")]
    black_box(inputs.offsets.to_vec());
}

fn explain(inputs: &mut Inputs<'_>) -> Result<(), Error> {
    let model = Model::from_bytes(inputs.model)?;
    let graph = Graph::new(inputs.offsets, inputs.neighbours)?;
    let graph = graph.with_labels(inputs.labels).with_attributes(inputs.attributes);
    #[cfg(feature = "gine")]
    let graph = graph.with_arc_labels(inputs.arc_labels).with_arc_attributes(inputs.attributes);
    let result = model.explain(graph, inputs.workspace)?;
    black_box((result.class(), result.logits(), result.cam(inputs.number as usize)));
    Ok(())
}

#[cfg(feature = "version-1")]
fn all_else(inputs: &mut Inputs<'_>) -> Result<(), Error> {
    use graphcam_runtime::{Direction, GraphBuf};

    let model = Model::from_region(inputs.model)?;
    black_box(model.self_test(inputs.workspace)?);

    let mut buffer = GraphBuf::<32, 80, 1>::new();
    let buffer = black_box(&mut buffer);
    let node = buffer.add_node_with(inputs.number as i32, [0.0])?;
    buffer.add_edge(node, inputs.number)?;
    let prediction = model.predict(buffer.view(), inputs.workspace)?;
    black_box(prediction.probabilities().sum::<f32>());

    let (nodes, edges) = (inputs.number as usize, inputs.neighbours.as_chunks().0);
    black_box(Graph::from_edges(nodes, edges, black_box(Direction::Undirected), inputs.workspace)?);
    #[cfg(feature = "everything")]
    {
        let edges = graphcam_runtime::EdgeList::new(edges, Direction::Undirected);
        black_box(black_box(edges).build(nodes, inputs.workspace)?);
    }
    Ok(())
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    unsafe extern "C" {
        safe fn a_panic_is_reachable() -> !;
    }
    a_panic_is_reachable()
}
