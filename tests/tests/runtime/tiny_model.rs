//! `runtime/testdata/tiny.gcam`, the model of the runtime's doc examples.

use graphcam_runtime::{GraphBuf, Model, include_model};
use graphcam_tests::network::{Aggregator, Features, Layer, Linear, Network, Pooling, Readout};

fn tiny() -> Network {
    let features =
        Features { labels: ["C", "N", "O"].map(String::from).to_vec(), ..Features::default() };
    let linear = Linear::new(2, 3, &[1.0, 0.0, -0.5, -0.5, 1.0, 2.0], Some(&[0.0, -1.0]));
    let layer = Layer::gin(Aggregator::Sum, 0.5, vec![linear]).relu();
    let classifier = Linear::new(2, 2, &[0.5, -1.0, -0.5, 1.0], Some(&[0.25, -0.25]));
    let classes = ["inert", "reactive"].map(String::from).to_vec();
    Network::new(features, vec![layer], Readout::Last, Pooling::Sum, &classifier, classes)
}

pub const TINY: &[u8] = include_model!("../../../runtime/testdata/tiny.gcam");

#[test]
fn the_writer_gives_the_stored_bytes() {
    assert_eq!(tiny().export().bytes(), TINY);
}

#[test]
fn it_computes_what_pencil_and_paper_do() {
    let mut graph = GraphBuf::<2, 2>::new();
    let (carbon, oxygen) =
        (graph.add_labelled_node("C").unwrap(), graph.add_labelled_node("O").unwrap());
    graph.add_edge(carbon, oxygen).unwrap();
    // Aggregates [1.5, 0, 1] and [1, 0, 1.5] give embeddings [1, 0.25] and [0.25, 1.5].
    let mut workspace = [0; graphcam_runtime::workspace_words(TINY, 2, 2)];
    let result = Model::from_bytes(TINY).unwrap().explain(graph.view(), &mut workspace).unwrap();
    assert_eq!(result.all_cam(), [0.25, -1.375, -0.25, 1.375]);
    assert_eq!((result.logits(), result.class()), (&[-0.875, 0.875][..], 1));
    let probability = result.probabilities().nth(1).unwrap();
    assert!((f64::from(probability) - 1.0 / (1.0 + (-1.75_f64).exp())).abs() < 1e-7);
}
