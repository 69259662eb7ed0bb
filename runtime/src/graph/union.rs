//! Graphs side by side, as one.

use alloc::vec::Vec;

use super::arc_data::ArcData;
use super::view::Graph;
use crate::Label;

#[derive(Clone, Debug, Default)]
pub(crate) struct Union {
    ends: Vec<u32>,
    sources: Vec<u32>,
    /// The nodes', then the arcs'.
    labels: [Vec<Label>; 2],
    attributes: [Vec<f32>; 2],
    weights: Vec<f32>,
    parallel: usize,
}

impl Union {
    pub fn clear(&mut self) {
        self.ends.clear();
        self.sources.clear();
        self.labels.iter_mut().for_each(Vec::clear);
        self.attributes.iter_mut().for_each(Vec::clear);
        self.weights.clear();
        self.parallel = 0;
    }

    /// Returns the number of nodes so far, which like that of arcs must fit 32 bits.
    pub fn add(&mut self, graph: &Graph<'_>) -> u32 {
        let (nodes, arcs) = (self.ends.len() as u32, self.sources.len() as u32);
        self.ends.extend(graph.ends().iter().map(|end| end + arcs));
        self.sources.extend(graph.sources().iter().map(|source| source + nodes));
        append(&mut self.labels[0], graph.labels());
        append(&mut self.labels[1], graph.arc_labels());
        append(&mut self.attributes[0], graph.attributes());
        append(&mut self.attributes[1], graph.arc_attributes());
        append(&mut self.weights, graph.arc_weights());
        self.parallel |= graph.arc_data.parallel;
        self.ends.len() as u32
    }

    pub fn graph(&self) -> Graph<'_> {
        let Self { labels: [of_nodes, labels], attributes: [values, attributes], weights, .. } =
            self;
        let graph = Graph::from_checked(&self.ends, &self.sources);
        let mut graph = graph.with_labels(of_nodes).with_attributes(values);
        graph.arc_data = ArcData { labels, attributes, weights, parallel: self.parallel };
        graph
    }
}

/// Most lists are empty, and need no call.
#[inline(always)]
fn append<T: Copy>(all: &mut Vec<T>, more: &[T]) {
    if !more.is_empty() {
        all.extend_from_slice(more);
    }
}
