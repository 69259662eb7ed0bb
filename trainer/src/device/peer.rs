//! What the comparison needs of a device, be it a board, an emulated chip or WebAssembly.

use graphcam_runtime::Model;

use super::SelfTest;
use crate::Result;
use crate::data::Graph;

/// A graph as the protocol sends it, and as a self-test stores it.
pub(super) struct Packed {
    pub words: Vec<u32>,
    /// It is in the long form, with parallel arcs and edge data.
    pub long: bool,
    pub nodes: usize,
}

impl Packed {
    /// `graph` without what `model` ignores, which would only take a device's memory.
    pub fn new(model: &Model<'_>, graph: &Graph) -> Self {
        fn only_if<T>(read: bool, list: &[T]) -> &[T] {
            if read { list } else { &[] }
        }
        let long = model.keeps_parallel_arcs();
        let graph = graph.view_for(long);
        let graph = graph
            .with_labels(only_if(model.label_names().next().is_some(), graph.labels()))
            .with_attributes(only_if(model.attributes() > 0, graph.attributes()))
            .with_arc_labels(only_if(model.edge_labels() > 0, graph.arc_labels()))
            .with_arc_attributes(only_if(model.edge_attributes() > 0, graph.arc_attributes()))
            .with_arc_weights(only_if(model.reads_edge_weights(), graph.arc_weights()));
        let words = graph.pack().chain(graph.pack_arc_data().filter(|_| long)).collect();
        Self { words, long, nodes: graph.nodes() }
    }
}

pub(super) trait Peer: Send {
    fn identity(&self) -> Identity;

    /// Explains `graph`. The values are the logits, then CAM, class after class.
    fn explain(&mut self, graph: &Packed) -> Result<Answer>;

    /// The embeddings after `layer`, node after node; layer 0 is the input features. It is asked
    /// only after a mismatch. A peer that cannot show them gives [`Answer::Refused`].
    fn embeddings(&mut self, graph: &Packed, layer: usize) -> Result<Answer>;

    /// How often a request had to be repeated.
    fn retries(&self) -> usize {
        0
    }
}

/// What a device says of itself.
#[derive(Clone, Copy, Debug)]
pub(super) struct Identity {
    /// Its runtime's `ARITHMETIC_VERSION`.
    pub arithmetic: u16,
    /// The checksum of its model.
    pub checksum: u32,
    pub self_test: SelfTest,
}

#[derive(Debug)]
pub(super) enum Answer {
    Values(Values),
    /// The graph is beyond the device's capacity.
    TooLarge,
    /// The device's runtime gave this error.
    Refused(String),
}

#[derive(Debug, Default)]
pub(super) struct Values {
    pub values: Vec<f32>,
    pub saturated: bool,
    pub unconverged: bool,
    pub instructions: Option<u64>,
    pub cycles: Option<u64>,
    pub workspace_bytes: Option<usize>,
    pub stack_bytes: Option<usize>,
}
