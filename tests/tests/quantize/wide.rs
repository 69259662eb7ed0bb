//! Inputs of thousands of channels, for which a matrix of channels by channels would take minutes or
//! gigabytes.

use graphcam::ModelFile;
use graphcam::data::Dataset;
use graphcam::program::{Builder, Output, Reducer};
use graphcam::quantize::{Options, compare, quantize};
use graphcam_tests::network::{Aggregator, Features, Layer, Linear, Normalisation};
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
fn assert_close(float: &ModelFile, data: &Dataset, row_shifts: Option<bool>, within: f64) {
    let (graphs, mut options) = (all(data), Options::default());
    options.row_shifts = row_shifts;
    let (calibration, new) = graphs.split_at(graphs.len() / 2);
    let integer = quantize(float, data, calibration, &options).unwrap();
    let loss = compare(float, &integer, data, new).unwrap();
    assert!(loss.probability_change < within && loss.saturated == 0, "{loss:?}");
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
    let float = small(random, features.clone(), layer).export();
    for row_shifts in [false, true] {
        assert_close(&float, &data, Some(row_shifts), 0.02);
    }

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

/// One layer on `count` labels, and paths that have few of them. `layer` is given a maker of weights.
fn labelled(
    count: usize,
    layer: impl Fn(&mut dyn FnMut() -> Linear) -> Layer,
) -> (ModelFile, Dataset) {
    let random = &mut Random::new(0);
    let data = paths(60, "label", || format!("w{}", random.0.random_range(0..count)).into());
    let labels = Vec::from_iter((0..count).map(|label| format!("w{label}")));
    let layer = layer(&mut || {
        let mut linear = random.linear(count, 8);
        linear.weight *= 50.0;
        linear
    });
    (small(random, Features { labels, ..Features::default() }, layer).export(), data)
}

#[test]
fn thousands_of_labels_stay_close_even_where_calibration_never_saw_them() {
    for (float, data) in [
        labelled(20_000, |table| Layer::gin(Aggregator::Sum, 0.3, vec![table()])),
        labelled(20_000, |table| Layer::gcn(Normalisation::Symmetric, table())),
        labelled(16_000, |table| Layer::graphconv(Aggregator::Max, table(), &table())),
    ] {
        // Without shifts, so many weights must be coarse for their sum to fit 32 bits.
        assert_close(&float, &data, None, 0.05);
        assert_close(&float, &data, Some(true), 0.02);
    }
}

#[test]
fn a_row_too_wide_for_shifts_goes_without() {
    let (float, data) =
        labelled(20_000, |table| Layer::graphconv(Aggregator::Max, table(), &table()));
    let mut options = Options::default();
    let integer = quantize(&float, &data, &all(&data), &options).unwrap();
    assert_eq!(integer.runtime().format_version(), 1);
    options.row_shifts = Some(true);
    let error = quantize(&float, &data, &all(&data), &options).unwrap_err();
    assert!(error.to_string().contains("at most 65,535 words"), "{error}");
}
