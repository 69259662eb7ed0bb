//! The swap of Maslov and Sneppen: the edges `a-b` and `c-d` become `a-d` and `c-b`.

use graphcam_runtime::Label;

use super::shape::Shape;
use crate::data::arcs::Arcs;
use crate::data::graph::{Graph, MOTIF};
use crate::data::seeded::Seeded;

/// The marked nodes and edges of a motif. A larger mask is no motif, and would take long to search.
const MOST_MARKED: usize = 512;
/// For each marked edge, the swaps that are tried before a motif counts as unbreakable.
const TRIES: usize = 16;
/// The most swaps that shuffle a graph before its motif is broken.
const MOST_SHUFFLES: usize = 64;

/// Rewires one graph.
pub(crate) struct Rewirer<'g> {
    graph: &'g Graph,
    shape: Shape,
    /// For each edge, its number of parallel arcs and their labels. Only equal kinds are swapped.
    kinds: Vec<(usize, &'g [Label])>,
    pieces: Vec<Shape>,
}

impl Graph {
    /// The edges between two different nodes of the [`MOTIF`].
    pub(crate) fn marked_edges(&self) -> usize {
        let Some(mask) = self.mask(MOTIF) else { return 0 };
        self.edges().filter(|&[a, b]| a != b && mask[a as usize] && mask[b as usize]).count()
    }
}

impl<'g> Rewirer<'g> {
    /// `None` if the graph's motif has no edge, or is too large.
    pub fn new(graph: &'g Graph) -> Option<Self> {
        let mask = graph.mask(MOTIF)?;
        let motif = graph.induced(&|node| mask[node]);
        if motif.nodes() + motif.edges().count() > MOST_MARKED {
            return None;
        }
        let (shape, pieces, arcs) =
            (Shape::of(graph), Shape::of(&motif).pieces(), graph.all_arcs());
        let kinds = shape.edges.iter().map(|&edge| arcs.between(edge));
        let kinds =
            kinds.map(|own| (own.len(), arcs.labels.get(own).unwrap_or_default())).collect();
        (!pieces.is_empty()).then_some(Self { graph, shape, kinds, pieces })
    }

    /// The graph with the same nodes and degrees, in no more parts, and with no piece of its motif
    /// anywhere. Half are near misses, and the others are shuffled first. `None` if none was found.
    pub fn rewired(&self, random: &mut Seeded) -> Option<Graph> {
        let mut shape = self.shape.with_edges(self.shape.edges.clone());
        let (edges, parts) = (shape.edges.len(), shape.components().len());
        for _ in 0..random.below(2) * random.below(edges.min(MOST_SHUFFLES)) {
            self.swap(&mut shape, random.below(edges), parts, random);
        }
        for _ in 0..TRIES * self.pieces.iter().map(|piece| piece.edges.len()).sum::<usize>() {
            let copy = self.pieces.iter().find_map(|piece| shape.find(piece).transpose());
            let Some(copy) = copy.transpose().ok()? else { return Some(self.with(&shape.edges)) };
            let [a, b] = copy[random.below(copy.len())];
            let is_it = |&edge: &[u32; 2]| edge == [a, b] || !shape.is_directed() && edge == [b, a];
            let first = shape.edges.iter().position(is_it)?;
            self.swap(&mut shape, first, parts, random);
        }
        None
    }

    /// Swaps the edge `first` with a random one, unless that makes a self-loop, a repeated edge, or
    /// more than so many `parts`.
    fn swap(&self, shape: &mut Shape, first: usize, parts: usize, random: &mut Seeded) {
        let alike = (0..self.kinds.len()).filter(|&edge| self.kinds[edge] == self.kinds[first]);
        let alike = Vec::from_iter(alike);
        let second = alike[random.below(alike.len())];
        let ([a, b], [mut c, mut d]) = (shape.edges[first], shape.edges[second]);
        if !shape.is_directed() && random.below(2) == 1 {
            (c, d) = (d, c);
        }
        if a == b || c == d || a == d || c == b || shape.has([a, d]) || shape.has([c, b]) {
            return;
        }
        let mut edges = shape.edges.clone();
        (edges[first], edges[second]) = ([a, d], [c, b]);
        let swapped = shape.with_edges(edges);
        if swapped.components().len() <= parts {
            *shape = swapped;
        }
    }

    /// The graph with each edge at its new place in `edges`, where it keeps its data.
    fn with(&self, edges: &[[u32; 2]]) -> Graph {
        let (graph, old, mut moved) = (self.graph, self.graph.all_arcs(), Vec::new());
        for (&[a, b], &[from, to]) in self.shape.edges.iter().zip(edges) {
            moved.extend(old.between([a, b]).map(|arc| (to, from, arc)));
            if !self.shape.is_directed() && a != b {
                moved.extend(old.between([b, a]).map(|arc| (from, to, arc)));
            }
        }
        moved.sort_unstable();
        let mut arcs = Arcs::with_capacity(graph.nodes(), moved.len());
        for (receiver, sender, arc) in moved {
            arcs.end_nodes_before(receiver as usize);
            arcs.push(sender, old.data(arc));
        }
        arcs.end_nodes_before(graph.nodes());
        let Arcs { offsets, senders: neighbours, .. } = arcs.merged();
        let unmarked = graph.masks.keys().map(|name| (name.clone(), vec![false; graph.nodes()]));
        Graph {
            unmerged: arcs.unless_plain(neighbours.len()),
            offsets,
            neighbours,
            masks: unmarked.collect(),
            written: None,
            ..graph.clone()
        }
    }
}
