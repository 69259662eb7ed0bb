//! Making a graph.

use core::ffi::{CStr, c_char};

use graphcam_protocol::Status;
use graphcam_runtime::{Direction, Graph, Label};

use crate::pointers::{Handle, array, array_mut, fill, status, value_mut};

/// A checked graph. `graphcam_graph_from_edges` or `graphcam_graph_from_csr` fills it.
#[repr(C)]
pub struct GraphcamGraph {
    opaque: [usize; 16],
}

impl Handle for GraphcamGraph {
    type Value = Graph<'static>;
    const FILLED: u32 = u32::from_le_bytes(*b"gcGr");
}

/// Builds a graph from `edge_count` pairs of nodes, `from, to, from, to, ...`, in any order.
/// Repeats are merged. `storage` needs a word for each node, and two for each edge, or one if the
/// graph is `directed`. The graph lives there, so `edges` is free again afterwards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn graphcam_graph_from_edges(
    graph: *mut GraphcamGraph,
    nodes: usize,
    edges: *const u32,
    edge_count: usize,
    directed: bool,
    storage: *mut u32,
    storage_words: usize,
) -> Status {
    let direction = if directed { Direction::Directed } else { Direction::Undirected };
    // SAFETY: by the header's contract.
    unsafe {
        fill(graph, || {
            let edges = array(edges.cast::<[u32; 2]>(), edge_count)?;
            Ok(Graph::from_edges(nodes, edges, direction, array_mut(storage, storage_words)?)?)
        })
    }
}

/// Checks a graph in compressed sparse row form, which may lie in flash. There are `nodes + 1`
/// offsets, and the nodes that send to `v` are `neighbours[offsets[v]]` up to but not including
/// `neighbours[offsets[v + 1]]`, in ascending order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn graphcam_graph_from_csr(
    graph: *mut GraphcamGraph,
    nodes: usize,
    offsets: *const u32,
    neighbours: *const u32,
    arcs: usize,
) -> Status {
    // SAFETY: by the header's contract.
    unsafe {
        fill(graph, || {
            Ok(Graph::new(array(offsets, nodes.saturating_add(1))?, array(neighbours, arcs)?)?)
        })
    }
}

/// Gives each node a label. A label that is a whole number in the training data is that number;
/// for a name, see `graphcam_label`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn graphcam_graph_set_labels(
    graph: *mut GraphcamGraph,
    labels: *const i32,
    count: usize,
) -> Status {
    status(|| {
        // SAFETY: by the header's contract, and a `Label` is an `i32`.
        let (graph, labels) = unsafe { (value_mut(graph)?, array(labels.cast::<Label>(), count)?) };
        *graph = graph.with_labels(labels);
        Ok(())
    })
}

/// Gives the nodes their raw attributes: `count` values in all, node after node.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn graphcam_graph_set_attributes(
    graph: *mut GraphcamGraph,
    attributes: *const f32,
    count: usize,
) -> Status {
    status(|| {
        // SAFETY: by the header's contract.
        let (graph, attributes) = unsafe { (value_mut(graph)?, array(attributes, count)?) };
        *graph = graph.with_attributes(attributes);
        Ok(())
    })
}

/// The label with this name, such as "C". It is the same for every model. Null, or text that is
/// not UTF-8, counts as the empty name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn graphcam_label(name: *const c_char) -> i32 {
    // SAFETY: by the header's contract, it is a string.
    let name = if name.is_null() { c"" } else { unsafe { CStr::from_ptr(name) } };
    Label::named(name.to_str().unwrap_or_default()).code()
}
