//! Graphs that a model cannot take are typed errors, and odd ones run.

use graphcam::ModelFile;
use graphcam_runtime::{Error, Graph, GraphBuf, Label, Model};
use graphcam_tests::network::{Aggregator, Features, Layer, Linear, Network, Pooling, Readout};
use graphcam_tests::random::{ARCHITECTURES, Random, Sample};
use graphcam_tests::{Outcome, reference};

use crate::tiny_model::TINY;

fn error_of(model: Model<'_>, graph: Graph<'_>) -> Error {
    let error = model.explain(graph, &mut [0; 1024]).unwrap_err();
    assert_eq!(model.portable().predict(graph, &mut [0; 1024]), Err(error));
    error
}

/// Two layers of `h' = relu(weight * (h + Σ h))` on one attribute.
fn chain(weights: [f32; 2]) -> ModelFile {
    let features = Features { attributes: vec![Features::UNSCALED], ..Features::default() };
    let layers = weights.map(|weight| {
        Layer::gin(Aggregator::Sum, 0.0, vec![Linear::new(1, 1, &[weight], None)]).relu()
    });
    let classifier = Linear::new(1, 1, &[1.0], None);
    let network = Network::new(
        features,
        layers.into(),
        Readout::Last,
        Pooling::Sum,
        &classifier,
        vec!["a".into()],
    );
    network.export()
}

#[test]
fn a_label_must_be_there_and_known() {
    let model = Model::from_bytes(TINY).unwrap();
    let mut graph = GraphBuf::<3, 0>::new();
    graph.add_labelled_node("C").unwrap();
    graph.add_labelled_node("Xe").unwrap();
    assert_eq!(
        error_of(model, graph.view()),
        Error::UnknownLabel { node: 1, label: Label::named("Xe") }
    );
    graph.add_node().unwrap();
    assert_eq!(error_of(model, graph.view()), Error::WrongLabelCount { expected: 3, found: 2 });
}

#[test]
fn attributes_must_be_whole_and_finite() {
    let (file, graph) = (chain([1.0, 1.0]), Graph::new(&[0, 0, 0], &[]).unwrap());
    let error = |attributes: &[f32]| error_of(file.runtime(), graph.with_attributes(attributes));
    assert_eq!(error(&[1.0]), Error::WrongAttributeCount { per_node: 1, found: 1 });
    assert_eq!(error(&[1.0, f32::NAN]), Error::NonFiniteInput { node: 1 });
    assert_eq!(error(&[f32::NEG_INFINITY, 1.0]), Error::NonFiniteInput { node: 0 });
}

#[test]
fn an_overflow_is_caught_before_a_relu_hides_it() {
    let pair = Graph::new(&[0, 1, 2], &[1, 0]).unwrap();
    let error = |weights, x| error_of(chain(weights).runtime(), pair.with_attributes(&[x, x]));
    assert_eq!(error([1.0, -1e30], 1e30), Error::NonFiniteResult { layer: 2 });
    assert_eq!(error([0.0, 1.0], f32::MAX), Error::NonFiniteResult { layer: 1 });
    // Each node's share is finite, but their sum is not.
    assert_eq!(error([1.0, 1.0], f32::MAX / 5.0), Error::NonFiniteResult { layer: 2 });
}

#[test]
fn a_graph_without_nodes_gives_the_bias() {
    for architecture in ARCHITECTURES {
        let file = Random::new(3).network(architecture).export();
        assert_eq!(
            Outcome::of(file.runtime(), &Sample::plain(0, &[])).logits,
            file.runtime().bias()
        );
    }
}

#[test]
fn a_large_star_of_unlike_leaves_matches_the_reference_in_any_order() {
    let leaves: Vec<_> = (1..5000).map(|leaf| [0, leaf]).collect();
    let mut star = Sample::plain(5000, &leaves);
    (0..).zip(&mut star.attributes).for_each(|(node, x)| x[0] = (node % 1500) as f32 / 1500.0);
    let mut random = Random::new(0);
    let network = std::iter::repeat_with(|| random.network("gin"))
        .find(|network| !network.features.attributes.is_empty());
    let (network, places) = (network.unwrap(), random.permutation(5000));
    let file = network.export();
    let [found, moved] =
        [&star, &star.renumbered(&places)].map(|graph| Outcome::of(file.runtime(), graph).logits);
    assert_eq!(found, moved);
    let (logits, cam) = reference::explain(&network, &star);
    let scale: f64 = cam[0].iter().map(|share| share.abs()).sum();
    assert!((f64::from(found[0]) - logits[0]).abs() < 1e-4 * scale);
}

#[cfg(target_arch = "x86_64")]
#[test]
#[allow(deprecated, reason = "nothing else sets the mode, and this thread ends with the test")]
fn flush_to_zero_is_refused() {
    use std::arch::x86_64::{_MM_FLUSH_ZERO_ON, _MM_SET_FLUSH_ZERO_MODE};
    let result = std::thread::spawn(|| {
        // SAFETY: every x86-64 has SSE, and no arithmetic follows but the runtime's check.
        unsafe { _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON) };
        error_of(Model::from_bytes(TINY).unwrap(), Graph::new(&[0], &[]).unwrap())
    });
    assert_eq!(result.join().unwrap(), Error::FlushToZero);
}
