//! A graph as JavaScript leaves it in the scratch area.

use bytemuck::cast_slice;
use graphcam_runtime::{Direction, EdgeList, Error, Graph, MAX_NODES, Model};

use crate::memory::{Failure, Memory, take};

const UNDIRECTED: u32 = 0;
const DIRECTED: u32 = 1;
const NEIGHBOUR_LISTS: u32 = 2;
const COUNTS: usize = 6;

/// Six counts, and the lists that they count: edges, or offsets and neighbours; the nodes' labels
/// and attributes; the edges' labels, attributes and weights.
pub struct Input {
    /// How to read the links.
    pub form: u32,
    pub nodes: usize,
}

impl Input {
    /// The checked graph, a workspace for it, and `reply` more words.
    pub fn read<'m>(
        self,
        memory: &'m mut Memory,
        model: &Model<'_>,
        reply: usize,
    ) -> Result<(Graph<'m>, &'m mut [u32], &'m mut [u32]), Failure> {
        let Self { form, nodes } = self;
        if nodes > MAX_NODES {
            return Err(Error::TooManyNodes { capacity: MAX_NODES }.into());
        }
        let counts: [u32; COUNTS] =
            *memory.scratch(COUNTS)?.first_chunk().ok_or(Error::Malformed)?;
        let [links, labels, attributes, edge_labels, edge_attributes, weights] =
            counts.map(|count| count as usize);
        let arcs = if form == DIRECTED { links / 2 } else { links };
        let carried =
            [edge_labels, edge_attributes, weights].into_iter().fold(0, usize::saturating_add);
        let lists = [nodes, arcs, carried, carried].into_iter().fold(0, usize::saturating_add);
        let lists = if form == NEIGHBOUR_LISTS { 0 } else { lists };
        let workspace = model.fastest_workspace_words(nodes, arcs);
        let sizes = [
            COUNTS,
            links,
            labels,
            attributes,
            edge_labels,
            edge_attributes,
            weights,
            lists,
            reply,
            workspace,
        ];
        let mut rest = memory.scratch(sizes.into_iter().fold(0, usize::saturating_add))?;
        let [
            _,
            links,
            labels,
            attributes,
            edge_labels,
            edge_attributes,
            weights,
            lists,
            reply,
            workspace,
        ] = sizes.map(|size| take(&mut rest, size));

        let (edge_labels, edge_attributes, weights) =
            (cast_slice(edge_labels), cast_slice(edge_attributes), cast_slice(weights));
        let direction =
            if form == UNDIRECTED { Direction::Undirected } else { Direction::Directed };
        let graph = if form == NEIGHBOUR_LISTS {
            let (offsets, neighbours) =
                links.split_at_checked(nodes + 1).ok_or(Error::BadOffsets)?;
            let new =
                if model.keeps_parallel_arcs() { Graph::with_parallel_arcs } else { Graph::new };
            let graph = new(offsets, neighbours)?.with_arc_labels(edge_labels);
            graph.with_arc_attributes(edge_attributes).with_arc_weights(weights)
        } else if model.keeps_parallel_arcs() {
            let edges = EdgeList::new(links.as_chunks().0, direction).with_labels(edge_labels);
            edges.with_attributes(edge_attributes).with_weights(weights).build(nodes, lists)?
        } else {
            Graph::from_edges(nodes, links.as_chunks().0, direction, lists)?
        };
        let graph = graph.with_labels(cast_slice(labels)).with_attributes(cast_slice(attributes));
        Ok((graph, workspace, reply))
    }
}
