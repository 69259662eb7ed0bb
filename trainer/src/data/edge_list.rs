//! From edges as they were listed to arcs: which repeats are parallel, and which are the two
//! directions of one edge.

use std::collections::BTreeSet;

use graphcam_runtime::Label;

use super::arcs::{ArcData, Arcs};
use super::listings::each_arc;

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

    /// The arcs of a graph of so many `nodes`, with their data.
    pub fn arcs(&self, nodes: usize, directed: bool) -> Arcs {
        let is_two_way = |edge: usize| !directed || self.two_way.get(edge) == Some(&true);
        let count = if directed { self.ends.len() } else { 2 * self.ends.len() };
        let (mut arcs, has_data) = (Arcs::with_capacity(nodes, count), self.has_data());
        // The edge whose data each arc takes.
        let mut sources = Vec::with_capacity(if has_data { count } else { 0 });
        let (mut edges, mut back) = (Vec::new(), Vec::new());
        each_arc(nodes, &self.ends, is_two_way, |[from, to], listings| {
            arcs.end_nodes_before(to as usize);
            let mut push = |edge: u32| {
                arcs.senders.push(from);
                if has_data {
                    sources.push(edge);
                }
            };
            if let Some(edge) = listings.only() {
                return push(edge);
            }
            for (edge, is_reversed) in listings.iter() {
                if is_reversed { &mut back } else { &mut edges }.push(edge);
            }
            self.sort(&mut edges);
            let can_pair = |&edge: &u32| is_two_way(edge as usize) && !self.is_multigraph;
            self.drop_partners(&mut back, edges.iter().copied().filter(can_pair));
            edges.append(&mut back);
            self.sort(&mut edges);
            edges.drain(..).for_each(push);
        });
        arcs.end_nodes_before(nodes);
        Arcs {
            labels: self.rows(&self.labels, &sources),
            attributes: self.rows(&self.attributes, &sources),
            weights: self.rows(&self.weights, &sources),
            ..arcs
        }
    }

    /// Drops the edges of `back` whose other direction is among `forth`, which is sorted. Edges with
    /// equal data pair off first, and then the others in the order of their data.
    fn drop_partners(&self, back: &mut Vec<u32>, forth: impl Iterator<Item = u32> + Clone) {
        let surplus = back.len().saturating_sub(forth.clone().count());
        if surplus > 0 {
            self.sort(back);
            let mut partners = forth.map(|edge| self.data(edge).bits()).peekable();
            back.retain(|&edge| {
                let bits = self.data(edge).bits();
                while partners.next_if(|partner| *partner < bits).is_some() {}
                partners.next_if_eq(&bits).is_none()
            });
        }
        back.drain(..back.len() - surplus);
    }

    fn sort(&self, edges: &mut [u32]) {
        edges.sort_unstable_by_key(|&edge| self.data(edge).bits());
    }

    /// What belongs to `edges` in `list`, which has as many values for each edge.
    fn rows<T: Copy>(&self, list: &[T], edges: &[u32]) -> Vec<T> {
        match list.len() / self.ends.len().max(1) {
            0 => Vec::new(),
            // Without a call for each, the processor waits for many of these at once.
            1 => edges.iter().map(|&edge| list[edge as usize]).collect(),
            width => {
                let mut rows = Vec::with_capacity(edges.len() * width);
                for &edge in edges {
                    rows.extend_from_slice(&list[edge as usize * width..][..width]);
                }
                rows
            }
        }
    }

    fn data(&self, edge: u32) -> ArcData<'_> {
        ArcData::row(
            &self.labels,
            [&self.attributes, &self.weights],
            edge as usize,
            self.ends.len(),
        )
    }
}
