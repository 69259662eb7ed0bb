//! Inputs of thousands of channels, for which a matrix of channels by channels would take minutes or
//! gigabytes.

use graphcam::ModelFile;
use graphcam::data::Dataset;
use graphcam::program::{Builder, Output, Reducer};
use graphcam::quantize::{Options, compare, quantize};
use graphcam_tests::network::{Aggregator, Features, Layer, Normalisation};
use graphcam_tests::random::Random;
use rand::RngExt;
use serde_json::{Value, json};

use crate::{all, small};

/// Paths of 8 nodes, each of which has `key`.
fn paths(count: usize, key: &str, mut value: impl FnMut() -> Value) -> Dataset {
    let graphs = (0..count).map(|_| {
        let nodes = Vec::from_iter((0..8).map(|id| json!({"id": id, key: value()})));
        let edges = Vec::from_iter((1..8).map(|id| json!({"source": id - 1, "target": id})));
        format!("{}\n", json!({"nodes": nodes, "edges": edges}))
    });
    Dataset::from_json("paths", &graphs.collect::<String>()).unwrap()
}

/// Calibrates on the first half of `data`, and holds the result to the float model on the second.
#[track_caller]
fn assert_close(float: &ModelFile, data: &Dataset) {
    let graphs = all(data);
    let (calibration, new) = graphs.split_at(graphs.len() / 2);
    let integer = quantize(float, data, calibration, &Options::default()).unwrap();
    let loss = compare(float, &integer, data, new).unwrap();
    assert!(loss.probability_change < 0.02 && loss.saturated == 0, "{loss:?}");
    assert!(loss.cam_rank_correlation.unwrap() > 0.95, "{loss:?}");
    assert!(loss.model_bytes.integer < loss.model_bytes.float, "{loss:?}");
}

#[test]
fn thousands_of_attributes_stay_close() {
    const WIDTH: usize = 3703;
    let random = &mut Random::new(0);
    // Every other attribute is larger, so that they have different steps.
    let data = paths(40, "x", || {
        (0..WIDTH)
            .map(|word| (1 + word % 2 * 2) * usize::from(random.0.random_bool(0.01)))
            .collect()
    });
    let features = Features { attributes: vec![Features::UNSCALED; WIDTH], ..Features::default() };
    let layer = Layer::gin(Aggregator::Sum, 0.0, vec![random.linear(WIDTH, 16)]);
    assert_close(&small(random, features.clone(), layer).export(), &data);

    // A maximum is pooled in floats, for which all attributes are first brought to one step.
    let mut p = Builder::new(features.into());
    let x = p.features();
    p.layer("input", x);
    let pooled = p.pool(Reducer::Max, x);
    let logits = p.linear(pooled, &random.linear(WIDTH, 2));
    let program = p.finish(Output::classes(logits, vec!["a".into(), "b".into()])).unwrap();
    let float = ModelFile::from_program(&program, None).unwrap();
    let integer = quantize(&float, &data, &all(&data), &Options::default()).unwrap();
    let loss = compare(&float, &integer, &data, &all(&data)).unwrap();
    assert!(loss.probability_change < 1e-3, "{loss:?}");
    assert!(loss.model_bytes.integer < 2 * loss.model_bytes.float, "{loss:?}");
}

#[test]
fn twenty_thousand_labels_stay_close_even_where_calibration_never_saw_them() {
    const LABELS: usize = 20_000;
    let random = &mut Random::new(0);
    let data = paths(60, "label", || format!("w{}", random.0.random_range(0..LABELS)).into());
    let labels = Vec::from_iter((0..LABELS).map(|label| format!("w{label}")));
    let mut table = || {
        let mut linear = random.linear(LABELS, 8);
        linear.weight *= 50.0;
        linear
    };
    let layers = [
        Layer::gin(Aggregator::Sum, 0.3, vec![table()]),
        Layer::graphconv(Aggregator::Max, table(), &table()),
        Layer::gcn(Normalisation::Symmetric, table()),
    ];
    for layer in layers {
        let features = Features { labels: labels.clone(), ..Features::default() };
        assert_close(&small(random, features, layer).export(), &data);
    }
}
