//! Nodes, their labels and their edges, and the search for one such shape in another.
//!
//! A motif counts even where further edges join its nodes, and petgraph finds only induced
//! subgraphs, with no bound on its work.

use graphcam_runtime::{Direction, Label};

use crate::data::graph::Graph;

/// The placements that one search may try. A small motif in a sparse graph takes a few hundred.
const MOST_STEPS: usize = 1_000_000;

pub(in crate::data) struct Shape {
    /// Every edge in both directions.
    joined: Graph,
    /// Only if the edges have a direction.
    directed: Option<Graph>,
    /// One for each node, or none.
    labels: Vec<Label>,
    pub edges: Vec<[u32; 2]>,
}

/// The search was given up.
#[derive(Debug)]
pub(in crate::data) struct TooLong;

impl Shape {
    pub fn new(nodes: usize, edges: Vec<[u32; 2]>, directed: bool, labels: Vec<Label>) -> Self {
        let graph = |direction| Graph::from_edges(nodes, &edges, direction).expect("sound edges");
        let joined = graph(Direction::Undirected);
        Self { joined, directed: directed.then(|| graph(Direction::Directed)), labels, edges }
    }

    /// A graph in which each arc has its reverse counts as undirected, whatever its file says.
    pub fn of(graph: &Graph) -> Self {
        let lacks_reverse =
            |[from, to]: [u32; 2]| graph.neighbours(from as usize).binary_search(&to).is_err();
        let directed = graph.edges().any(lacks_reverse);
        let edges = graph.edges().filter(|[from, to]| directed || from <= to);
        Self::new(graph.nodes(), edges.collect(), directed, graph.labels.clone())
    }

    pub fn is_directed(&self) -> bool {
        self.directed.is_some()
    }

    pub fn with_edges(&self, edges: Vec<[u32; 2]>) -> Self {
        Self::new(self.joined.nodes(), edges, self.is_directed(), self.labels.clone())
    }

    pub fn has(&self, [from, to]: [u32; 2]) -> bool {
        let graph = self.directed.as_ref().unwrap_or(&self.joined);
        graph.neighbours(to as usize).binary_search(&from).is_ok()
    }

    /// The nodes of each connected part, whatever the directions. Each but a part's first follows
    /// one of its neighbours.
    pub fn components(&self) -> Vec<Vec<u32>> {
        let (mut seen, mut parts) = (vec![false; self.joined.nodes()], Vec::new());
        for first in 0..seen.len() {
            let mut is_new = |&node: &u32| !std::mem::replace(&mut seen[node as usize], true);
            let (mut part, mut next) =
                (Vec::from_iter([first as u32].into_iter().filter(&mut is_new)), 0);
            while let Some(&node) = part.get(next) {
                part.extend(
                    self.joined.neighbours(node as usize).iter().copied().filter(&mut is_new),
                );
                next += 1;
            }
            parts.extend((next > 0).then_some(part));
        }
        parts
    }

    /// What must be gone for this motif to be gone. Those are its connected parts, but of a part
    /// with cycles, the blocks that its bridges join: cutting a bridge between a house and a grid
    /// would leave both.
    pub fn pieces(&self) -> Vec<Self> {
        let blocks = |part: Self| {
            let without = |[a, b]: [u32; 2]| {
                let others =
                    part.edges.iter().copied().filter(|&edge| edge != [a, b] && edge != [b, a]);
                part.with_edges(others.collect())
            };
            let is_on_cycle = |&edge: &[u32; 2]| without(edge).components().len() == 1;
            let cyclic = Vec::from_iter(part.edges.iter().copied().filter(is_on_cycle));
            if cyclic.is_empty() { vec![part] } else { part.with_edges(cyclic).parts() }
        };
        self.parts().into_iter().flat_map(blocks).collect()
    }

    /// The connected parts that have an edge, without self-loops, which no swap moves.
    fn parts(&self) -> Vec<Self> {
        let part = |nodes: Vec<u32>| {
            let place = |end| Some(nodes.iter().position(|&node| node == end)? as u32);
            let edges = self.edges.iter().filter(|[from, to]| from != to);
            let edges = edges.filter_map(|&[from, to]| Some([place(from)?, place(to)?])).collect();
            let labels = nodes.iter().filter_map(|&node| self.labels.get(node as usize).copied());
            Self::new(nodes.len(), edges, self.is_directed(), labels.collect())
        };
        self.components().into_iter().filter(|nodes| nodes.len() > 1).map(part).collect()
    }

    /// The edges of one copy of `motif`, if there is one here.
    pub fn find(&self, motif: &Self) -> Result<Option<Vec<[u32; 2]>>, TooLong> {
        let (order, image) = (motif.components().concat(), vec![None; motif.joined.nodes()]);
        let mut search = Search { host: self, motif, image, steps: 0 };
        let found = search.extends(&order)?;
        let placed = |end: u32| search.image[end as usize].expect("all nodes are placed");
        Ok(found.then(|| motif.edges.iter().map(|edge| edge.map(placed)).collect()))
    }
}

struct Search<'s> {
    host: &'s Shape,
    motif: &'s Shape,
    /// Where each node of the motif lies, so far.
    image: Vec<Option<u32>>,
    steps: usize,
}

impl Search<'_> {
    /// Whether the `rest` of the motif's nodes can be placed too.
    fn extends(&mut self, rest: &[u32]) -> Result<bool, TooLong> {
        let ([next, rest @ ..], Self { host, motif, .. }) = (rest, &*self) else { return Ok(true) };
        let around = motif.joined.neighbours(*next as usize);
        let candidates = match around.iter().find_map(|&node| self.image[node as usize]) {
            Some(anchor) => host.joined.neighbours(anchor as usize).to_vec(),
            None => (0..host.joined.nodes() as u32).collect(),
        };
        for node in candidates {
            self.steps += 1;
            if self.steps > MOST_STEPS {
                return Err(TooLong);
            }
            if self.fits(*next, node) {
                self.image[*next as usize] = Some(node);
                if self.extends(rest)? {
                    return Ok(true);
                }
                self.image[*next as usize] = None;
            }
        }
        Ok(false)
    }

    /// Whether the motif's node `own` can lie on the host's `node`.
    fn fits(&self, own: u32, node: u32) -> bool {
        let Self { host, motif, image, .. } = self;
        let around = motif.joined.neighbours(own as usize);
        let keeps_edges = |&other: &u32| {
            image[other as usize].is_none_or(|placed| {
                (!motif.has([own, other]) || host.has([node, placed]))
                    && (!motif.has([other, own]) || host.has([placed, node]))
            })
        };
        host.joined.neighbours(node as usize).len() >= around.len()
            && host.labels.get(node as usize) == motif.labels.get(own as usize)
            && !image.contains(&Some(node))
            && around.iter().all(keeps_edges)
    }
}
