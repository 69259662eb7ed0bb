//! From edges as they were listed to arcs: which repeats are parallel, and which are the two
//! directions of one edge.

use std::collections::BTreeSet;

use graphcam_runtime::Label;

use super::arcs::{ArcData, Arcs, ArcsRef};
use super::graph::Graph;

/// A graph's edges in the user's order, with their data.
#[derive(Clone, Debug, Default)]
pub(super) struct EdgeList {
    pub ends: Vec<[u32; 2]>,
    /// Which edges of a directed graph are undirected. It is empty if none is.
    pub two_way: Vec<bool>,
    /// Whether `u-v` and `v-u` are two undirected edges, and not the directions of one.
    pub is_multigraph: bool,
    pub labels: Vec<Label>,
    pub label_names: BTreeSet<String>,
    pub attributes: Vec<f32>,
    pub weights: Vec<f32>,
}

impl EdgeList {
    pub fn new(ends: Vec<[u32; 2]>) -> Self {
        Self { ends, ..Self::default() }
    }

    pub fn has_data(&self) -> bool {
        self.labels.len() + self.attributes.len() + self.weights.len() > 0
    }

    /// Whether some arcs may be parallel. `graph` has the same edges, merged.
    pub fn has_parallel_arcs(&self, graph: &Graph) -> bool {
        let merged = graph.merged_arcs();
        let mut is_listed = vec![false; graph.arcs()];
        let mut is_new =
            |ends| !std::mem::replace(&mut is_listed[merged.between(ends).start], true);
        // In a graph of both kinds, a one-way edge may lie on the way back of an undirected one.
        let is_doubled = self.is_multigraph || graph.directed;
        !self.ends.iter().enumerate().all(|(edge, &[from, to])| {
            let is_both = is_doubled && from != to && self.is_two_way(graph, edge);
            is_new([from, to]) && (!is_both || is_new([to, from]))
        })
    }

    /// The arcs, unless those of `graph`, which has the same edges merged, say it all.
    pub fn arcs(&self, graph: &Graph) -> Option<Box<Arcs>> {
        let listed = self.by_arc(graph.merged_arcs());
        let mut arcs = Arcs::new();
        let mut edges = Vec::new();
        for to in 0..graph.nodes() as u32 {
            for &from in graph.neighbours(to as usize) {
                let forth = listed([from, to]);
                edges.clone_from(&forth);
                if from != to {
                    edges.extend(self.without_partner(graph, listed([to, from]), forth));
                }
                edges.sort_by_key(|&edge| self.data(edge).bits());
                edges.iter().for_each(|&edge| arcs.push(from, self.data(edge)));
            }
            arcs.end_node();
        }
        arcs.unless_plain(graph.arcs())
    }

    /// A look-up of the edges that were listed as `[from, to]`, in the order of their data.
    fn by_arc(&self, merged: ArcsRef<'_>) -> impl Fn([u32; 2]) -> Vec<usize> {
        let mut starts = vec![0_u32; merged.senders.len() + 1];
        let mut order = Vec::with_capacity(self.ends.len());
        for (edge, &ends) in (0_u32..).zip(&self.ends) {
            let arc = merged.between(ends).start;
            starts[arc + 1] += 1;
            order.push((arc as u32, edge));
        }
        (1..starts.len()).for_each(|arc| starts[arc] += starts[arc - 1]);
        let bits = |edge: u32| self.data(edge as usize).bits();
        order.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| bits(a.1).cmp(&bits(b.1))));
        move |ends| {
            let arc = merged.between(ends);
            let edges = &order[starts[arc.start] as usize..starts[arc.end] as usize];
            edges.iter().map(|&(_, edge)| edge as usize).collect()
        }
    }

    /// The undirected edges of `back` whose other direction is not among `forth`. Edges with equal
    /// data pair off first, and then the others in the order of their data.
    fn without_partner(
        &self,
        graph: &Graph,
        mut back: Vec<usize>,
        mut forth: Vec<usize>,
    ) -> Vec<usize> {
        back.retain(|&edge| self.is_two_way(graph, edge));
        forth.retain(|&edge| self.is_two_way(graph, edge) && !self.is_multigraph);
        let surplus = back.len().saturating_sub(forth.len());
        let mut partners = forth.iter().map(|&edge| self.data(edge).bits()).peekable();
        back.retain(|&edge| {
            let bits = self.data(edge).bits();
            while partners.next_if(|partner| *partner < bits).is_some() {}
            partners.next_if_eq(&bits).is_none()
        });
        back.drain(..back.len() - surplus);
        back
    }

    fn is_two_way(&self, graph: &Graph, edge: usize) -> bool {
        !graph.directed || self.two_way.get(edge) == Some(&true)
    }

    fn data(&self, edge: usize) -> ArcData<'_> {
        ArcData::row(&self.labels, [&self.attributes, &self.weights], edge, self.ends.len())
    }
}
