//! A graph less some of its nodes or edges, made again and again in the same memory.

use graphcam_runtime::Label;

use super::arcs::{Arcs, ArcsRef};
use super::graph::Graph;

/// What is left of a graph.
pub(crate) struct Cut {
    arcs: Arcs,
    labels: Vec<Label>,
    attributes: Vec<f32>,
    has_parallel_arcs: bool,
    /// Each old node's number among those that are left.
    numbers: Vec<Option<u32>>,
}

impl Cut {
    pub fn new() -> Self {
        let (labels, attributes, numbers) = Default::default();
        Self { arcs: Arcs::new(), labels, attributes, has_parallel_arcs: false, numbers }
    }

    pub fn number_of(&self, old: usize) -> Option<usize> {
        self.numbers[old].map(|number| number as usize)
    }

    pub fn view(&self) -> graphcam_runtime::Graph<'_> {
        let Arcs { offsets, senders, labels, attributes, weights } = &self.arcs;
        graphcam_runtime::Graph::known_to_be_sound(offsets, senders, self.has_parallel_arcs)
            .with_labels(&self.labels)
            .with_attributes(&self.attributes)
            .with_arc_labels(labels)
            .with_arc_attributes(attributes)
            .with_arc_weights(weights)
    }
}

/// Makes [`Cut`]s of one graph. An edge goes with all its arcs: both directions of an undirected
/// one, and any parallel ones.
pub(crate) struct Cutter<'g> {
    graph: &'g Graph,
    arcs: ArcsRef<'g>,
    /// A place among [`Graph::edges`].
    edge_of_arc: Vec<usize>,
}

impl<'g> Cutter<'g> {
    /// For a model that [keeps parallel arcs](Graph::view_for), or does not.
    pub fn new(graph: &'g Graph, keeps_parallel_arcs: bool) -> Self {
        let arcs = if keeps_parallel_arcs { graph.all_arcs() } else { graph.merged_arcs() };
        let edges = Vec::from_iter(graph.edges());
        let edge_of = |from: u32, to: u32| {
            let key = if graph.directed { [to, from] } else { [to.max(from), to.min(from)] };
            edges.partition_point(|&[from, to]| [to, from] < key)
        };
        let ends = (0..graph.nodes()).flat_map(|to| arcs.into_node(to).map(move |arc| (arc, to)));
        let edge_of_arc = ends.map(|(arc, to)| edge_of(arcs.senders[arc], to as u32)).collect();
        Self { graph, arcs, edge_of_arc }
    }

    pub fn cut(
        &self,
        keeps_node: impl Fn(usize) -> bool,
        keeps_edge: impl Fn(usize) -> bool,
        cut: &mut Cut,
    ) {
        let Self { graph, arcs, .. } = self;
        let width = graph.attributes.len() / graph.nodes().max(1);
        let has_data = arcs.labels.len() + arcs.attributes.len() + arcs.weights.len() > 0;
        let mut numbers = 0..;
        cut.numbers.clear();
        cut.numbers
            .extend((0..graph.nodes()).map(|node| keeps_node(node).then(|| numbers.next())?));
        cut.arcs.clear();
        cut.labels.clear();
        cut.attributes.clear();
        cut.has_parallel_arcs = false;
        for node in (0..graph.nodes()).filter(|&node| cut.numbers[node].is_some()) {
            cut.labels.extend(graph.labels.get(node));
            cut.attributes.extend_from_slice(&graph.attributes[node * width..][..width]);
            let mut last = None;
            for arc in arcs.into_node(node).filter(|&arc| keeps_edge(self.edge_of_arc[arc])) {
                let Some(sender) = cut.numbers[arcs.senders[arc] as usize] else { continue };
                cut.has_parallel_arcs |= last.replace(sender) == Some(sender);
                match has_data {
                    true => cut.arcs.push(sender, arcs.data(arc)),
                    false => cut.arcs.senders.push(sender),
                }
            }
            cut.arcs.end_node();
        }
    }
}
