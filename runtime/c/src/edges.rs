//! Making a graph for a model that reads edge data.

use graphcam_protocol::Status;
use graphcam_runtime::{Direction, EdgeList, Label};

use crate::graph::GraphcamGraph;
use crate::pointers::{array, array_mut, fill, status, value_mut};

/// What edges carry, in their own order. Leave null what the model does not read.
#[repr(C)]
pub struct GraphcamEdgeData {
    /// One for each edge: see `graphcam_graph_set_labels`.
    pub labels: *const i32,
    /// Raw attributes, edge after edge.
    pub attributes: *const f32,
    /// How many of those each edge has.
    pub attributes_per_edge: usize,
    /// One for each edge.
    pub weights: *const f32,
}

type Lists<'a> = (&'a [Label], &'a [f32], &'a [f32]);

/// The lists of `data` for `count` edges. Null has none.
unsafe fn lists<'a>(data: *const GraphcamEdgeData, count: usize) -> Result<Lists<'a>, Status> {
    unsafe fn optional<'a, T>(pointer: *const T, count: usize) -> Result<&'a [T], Status> {
        // SAFETY: by the header's contract.
        unsafe { array(pointer, if pointer.is_null() { 0 } else { count }) }
    }
    // SAFETY: by the header's contract, and a `Label` is an `i32`.
    unsafe {
        let Some(data) = optional(data, 1)?.first() else { return Ok(Lists::default()) };
        Ok((
            optional(data.labels.cast::<Label>(), count)?,
            array(data.attributes, count.saturating_mul(data.attributes_per_edge))?,
            optional(data.weights, count)?,
        ))
    }
}

/// As `graphcam_graph_from_edges`, for a model that keeps parallel arcs: an edge that is given twice
/// counts twice, so list an undirected edge once. `data` may be null. `storage` needs a word for each
/// node; and for each arc one, and one more for each value that it carries. The edges and their data
/// are free again afterwards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn graphcam_graph_from_edge_list(
    graph: *mut GraphcamGraph,
    nodes: usize,
    edges: *const u32,
    edge_count: usize,
    directed: bool,
    data: *const GraphcamEdgeData,
    storage: *mut u32,
    storage_words: usize,
) -> Status {
    let direction = if directed { Direction::Directed } else { Direction::Undirected };
    // SAFETY: by the header's contract.
    unsafe {
        fill(graph, || {
            let (labels, attributes, weights) = lists(data, edge_count)?;
            let edges = EdgeList::new(array(edges.cast::<[u32; 2]>(), edge_count)?, direction);
            let edges = edges.with_labels(labels).with_attributes(attributes).with_weights(weights);
            Ok(edges.build(nodes, array_mut(storage, storage_words)?)?)
        })
    }
}

/// Gives data to the arcs of a graph from `graphcam_graph_from_csr`, in the order of its
/// `neighbours`. Nothing is copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn graphcam_graph_set_arc_data(
    graph: *mut GraphcamGraph,
    data: *const GraphcamEdgeData,
) -> Status {
    status(|| {
        // SAFETY: by the header's contract.
        let graph = unsafe { value_mut(graph) }?;
        // SAFETY: by the header's contract.
        let (labels, attributes, weights) = unsafe { lists(data, graph.arcs()) }?;
        *graph =
            graph.with_arc_labels(labels).with_arc_attributes(attributes).with_arc_weights(weights);
        Ok(())
    })
}
