//! A fitted GESN, against the definition in f64.

use std::ops::ControlFlow;

use graphcam::data::{Annotated, Dataset, Graph};
use graphcam::train::{Settings, Split, Trainer};
use graphcam_runtime::Direction;
use graphcam_tests::network::{LayerKind, Network};
use graphcam_tests::random::{LABELS, Random, Sample};
use graphcam_tests::{Outcome, reference};
use serde_json::{Value, json};

fn fit(samples: &[Sample], train: usize, mut settings: Value) -> Network {
    let graphs = samples.iter().enumerate().map(|(index, sample)| {
        let direction = if sample.directed { Direction::Directed } else { Direction::Undirected };
        Annotated::new(Graph::from_edges(sample.labels.len(), &sample.edges, direction).unwrap())
            .with_labels(sample.labels.iter().map(|&label| LABELS[label]))
            .with_attributes(sample.attributes.as_flattened())
            .with_class((index % 3).to_string())
    });
    let data = Dataset::from_graphs("samples", graphs).unwrap();
    settings["arch"] = json!("gesn");
    let settings: Settings = serde_json::from_value(settings).unwrap();
    let split = Split::new((0..train).collect(), Vec::new(), (train..samples.len()).collect());
    let outcome = Trainer::new(&data).fit(&settings, &split, |_| ControlFlow::Continue(()));
    Network::of(&outcome.unwrap().fitted().unwrap().export().unwrap())
}

/// At the optimum of ridge regression the residuals sum to 0, and their product with a class's
/// logits is `λ ‖w‖²`.
#[test]
fn the_readout_is_the_ridge_optimum_and_the_runtime_follows_the_reference() {
    let mut random = Random::new(5);
    let samples: Vec<_> = (0..18).map(|_| random.graph()).collect();
    for (layers, readout, pooling) in
        [(1, "last", "sum"), (2, "last", "mean"), (2, "concat", "sum")]
    {
        let settings = json!({"layers": layers, "hidden": 6, "readout": readout, "pooling": pooling, "ridge": 0.5});
        let network = fit(&samples, samples.len(), settings);
        assert!(matches!(network.layers[0].kind, LayerKind::Gesn { max_iterations: 50, .. }));
        let model = network.export();
        let (mut sums, mut products) = ([0.0; 3], [0.0; 3]);
        for (index, sample) in samples.iter().enumerate() {
            let found = Outcome::of(model.runtime(), sample).logits;
            for (class, logit) in reference::explain(&network, sample).0.into_iter().enumerate() {
                assert!((f64::from(found[class]) - logit).abs() < 1e-3, "{found:?} for {logit}");
                let residual = if class == index % 3 { 1.0 } else { -1.0 } - logit;
                sums[class] += residual;
                products[class] += residual * logit;
            }
        }
        let heads = network.layers.iter().flat_map(|layer| &layer.head).chain(&network.input_head);
        for class in 0..3 {
            let squares: f32 =
                heads.clone().map(|head| head.weight.row(class).norm_squared()).sum();
            assert!(squares > 1e-3 && sums[class].abs() < 1e-3, "{sums:?}");
            assert!((products[class] - 0.5 * f64::from(squares)).abs() < 1e-3, "{products:?}");
        }
    }
}

#[test]
fn the_training_graphs_alone_set_the_radius_and_the_scaling() {
    let star = |leaves: u32, value: f32| {
        let edges: Vec<_> = (1..=leaves).map(|leaf| [0, leaf]).collect();
        let plain = Sample::plain(leaves as usize + 1, &edges);
        Sample { attributes: vec![[value, 7.0]; plain.labels.len()], ..plain }
    };
    let samples = [star(2, 1.0), star(2, 5.0), star(16, 100.0)];
    let network = fit(&samples, 2, json!({"layers": 1, "hidden": 1, "spectral_radius": 0.8}));
    // A path of three nodes has the radius √2.
    assert!((network.layers[0].update[0].weight[0].abs() - 0.8 / 2_f32.sqrt()).abs() < 1e-6);
    assert_eq!(network.features.attributes, [[3.0, 0.5], [0.0, 1.0 / 7.0]]);
}
