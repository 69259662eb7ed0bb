//! From listed edges to a graph, with a count of what was merged.

use graphcam_runtime::Direction;

use super::limits;
use super::reader::Reader;
use crate::Result;
use crate::data::edge_list::EdgeList;
use crate::data::{Annotated, Graph};

impl Reader<'_> {
    /// For formats that list each edge once.
    pub(super) fn graph_of_edges(
        &mut self,
        nodes: usize,
        list: EdgeList,
        directed: bool,
    ) -> Result<Annotated> {
        // Where a file has both kinds, an undirected edge is two directed ones.
        let two_way = list.ends.iter().zip(&list.two_way).filter(|edge| *edge.1);
        let edges = list.ends.len() + two_way.filter(|([from, to], _)| from != to).count();
        check_size(nodes, edges)?;
        let arcs = list.arcs(nodes, directed);
        let mut graph = Annotated::new(Graph::from_merged(arcs.merged(), directed));
        let (merged, loops) = (graph.graph.arcs(), loops(&graph.graph));
        self.notes.repeats += edges - if directed { merged } else { (merged + loops) / 2 };
        self.notes.loops_kept += loops;
        graph.graph.unmerged = arcs.unless_plain(merged);
        graph.edges = list.has_data().then(|| Box::new(list));
        Ok(graph)
    }

    /// For formats that list an undirected edge in both directions, and have no parallel ones.
    pub(super) fn graph_of_arcs(&mut self, nodes: usize, arcs: &[[u32; 2]]) -> Result<Graph> {
        self.graph_of_listed_arcs(nodes, arcs, false)
    }

    /// For TU data, whose one-way arcs PyG keeps.
    pub(super) fn graph_of_tu_arcs(&mut self, nodes: usize, arcs: &[[u32; 2]]) -> Result<Graph> {
        let keeps_one_way = self.options.one_way_arcs && self.options.directed.is_none();
        self.graph_of_listed_arcs(nodes, arcs, keeps_one_way)
    }

    fn graph_of_listed_arcs(
        &mut self,
        nodes: usize,
        arcs: &[[u32; 2]],
        keeps_one_way: bool,
    ) -> Result<Graph> {
        let graph = build(nodes, arcs, true)?;
        let loops = loops(&graph);
        self.notes.loops_kept += loops;
        let repeated_arcs = arcs.len() - graph.arcs();
        let is_symmetric = is_symmetric(&graph);
        let stays_one_way = keeps_one_way && !is_symmetric;
        if stays_one_way {
            self.notes.say(
                "kept edges one-way, as PyG does in TU data; --undirected adds their reverses",
            );
        }
        if stays_one_way || self.options.directed == Some(true) {
            self.notes.repeats += repeated_arcs;
            return Ok(graph);
        }
        let listed_loops = arcs.iter().filter(|[from, to]| from == to).count();
        self.notes.repeats += (repeated_arcs + listed_loops - loops).div_ceil(2);
        if is_symmetric {
            return Ok(Graph { directed: false, ..graph });
        }
        let both_ways = build(nodes, arcs, false)?;
        self.notes.one_way += both_ways.arcs() - graph.arcs();
        Ok(both_ways)
    }
}

fn check_size(nodes: usize, edges: usize) -> Result<()> {
    limits::check(nodes, limits::NODES, "nodes in a graph")?;
    limits::check(edges, limits::EDGES, "edges in a graph")
}

fn build(nodes: usize, edges: &[[u32; 2]], directed: bool) -> Result<Graph> {
    check_size(nodes, edges.len())?;
    let direction = if directed { Direction::Directed } else { Direction::Undirected };
    Graph::from_edges(nodes, edges, direction)
}

fn loops(graph: &Graph) -> usize {
    let has_loop = |&node: &usize| graph.neighbours(node).binary_search(&(node as u32)).is_ok();
    (0..graph.nodes()).filter(has_loop).count()
}

/// Lists ascend, so going through the nodes in order must use up each list in order.
fn is_symmetric(graph: &Graph) -> bool {
    let mut unmet: Vec<_> = (0..graph.nodes()).map(|node| graph.neighbours(node).iter()).collect();
    (0..graph.nodes()).all(|node| {
        let mirrored = |&other: &u32| unmet[other as usize].next() == Some(&(node as u32));
        graph.neighbours(node).iter().all(mirrored)
    })
}
