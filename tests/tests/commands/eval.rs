//! `graphcam eval`, against figures worked out by hand.

use std::path::{Path, PathBuf};

use graphcam::program::{Builder, Link, Output, Reducer, Task};
use graphcam_tests::network::{Aggregator, Features, Layer, Linear, Network, Pooling, Readout};
use graphcam_tests::{graphcam, repository};
use serde_json::{Value, json};

/// A node's CAM is `(1 + degree) / 4` for the class `yes`, and 0 for `no`, whose bias is 2.
fn degree_model(folder: &Path, classes: [&str; 2]) -> PathBuf {
    let features = Features { constants: 1, constant: 1.0, ..Features::default() };
    let layers = vec![Layer::gin(Aggregator::Sum, 0.0, vec![Linear::new(2, 1, &[3.0, 4.0], None)])];
    let classifier = Linear::new(2, 2, &[0.0, 0.0, 0.0, 0.0625], Some(&[2.0, 0.0]));
    let network = Network::new(
        features,
        layers,
        Readout::Last,
        Pooling::Sum,
        &classifier,
        classes.map(String::from).into(),
    );
    let path = folder.join("degree.gcam");
    network.export().save(&path).unwrap();
    path
}

fn graph(class: &str, truth: &[u8], edges: &[[u8; 2]]) -> Value {
    let nodes: Vec<_> =
        truth.iter().enumerate().map(|(id, gt)| json!({"id": id, "gt": gt})).collect();
    let edges: Vec<_> =
        edges.iter().map(|[source, target]| json!({"source": source, "target": target})).collect();
    json!({"graph": {"label": class}, "nodes": nodes, "edges": edges})
}

fn write(folder: &Path, graphs: &[Value]) -> PathBuf {
    let path = folder.join("graphs.jsonl");
    std::fs::write(&path, graphs.iter().map(|graph| format!("{graph}\n")).collect::<String>())
        .unwrap();
    path
}

fn three_graphs(folder: &Path) -> PathBuf {
    let star = graph("yes", &[1, 1, 0, 0], &[[0, 1], [0, 2], [0, 3]]);
    let path = graph("yes", &[1, 0, 0], &[[0, 1], [1, 2]]);
    write(folder, &[star, path, graph("no", &[1, 0], &[[0, 1]])])
}

#[test]
fn patterns_that_tie_are_all_named() {
    let folder = tempfile::tempdir().unwrap();
    let model = degree_model(folder.path(), ["no", "yes"]);
    let data = write(folder.path(), &[graph("yes", &[1, 0, 0, 0], &[[0, 1], [0, 2], [0, 3]])]);
    let printed = graphcam!("eval", model, data).ok().stdout;
    assert!(printed.contains("pattern   degree = motif\n"), "{printed}");
}

#[test]
fn each_figure_follows_its_definition() {
    let folder = tempfile::tempdir().unwrap();
    let (model, data) = (degree_model(folder.path(), ["no", "yes"]), three_graphs(folder.path()));
    let found = graphcam!("eval", model, data, "--json").json();

    // The logits of `yes` are 2.5, 1.75 and 1, so the path is wrongly a `no`.
    assert_eq!(found["accuracy"], 2.0 / 3.0);
    // The star's motif scores 0.75 and the path's 0.25; only the star has a node of degree 3.
    let motif =
        json!({"mean": 0.5, "spread": 0.25, "scored": 2, "skipped": 0, "degree_alone": 0.5});
    let degree =
        json!({"mean": 1.0, "spread": 0.0, "scored": 1, "skipped": 1, "degree_alone": 1.0});
    assert_eq!(found["plausibility"], json!({"motif": motif, "degree": degree}));
    assert_eq!(found["plausibility_all"]["motif"]["scored"], 3);
    assert_eq!(found["plausibility_all"]["degree"]["skipped"], 2);
    assert_eq!(
        (&found["pattern"], &found["class"], &found["split"]),
        (&json!("degree"), &json!("yes"), &json!("all"))
    );
    assert_eq!(found["weight_norms"]["total"], json!({"spectral": 5.0, "frobenius": 5.0}));

    // Each top is the middle node. Without it, 3 and 2 lone nodes remain.
    let p = |logit: f64| 1.0 / (1.0 + (2.0 - logit).exp());
    let whole = p(2.5) + p(1.75);
    for (key, expected) in [("plus", whole - p(0.75) - p(0.5)), ("minus", whole - 2.0 * p(0.25))] {
        assert!((found["fidelity"][key].as_f64().unwrap() - expected / 2.0).abs() < 1e-6, "{key}");
    }

    let other = graphcam!("eval", model, data, "--class", "no", "--json").json();
    assert_eq!(
        (&other["plausibility"]["motif"]["mean"], &other["pattern"]),
        (&json!(0.5), &Value::Null)
    );
    assert_eq!(other["plausibility"]["degree"]["mean"], Value::Null);
    assert_eq!(found["confusion"], json!([[1, 0], [1, 1]]));
    let by_class = [0, 1].map(|class| &found["by_class"][class]["plausibility"]);
    assert_eq!(by_class, [&other["plausibility"], &found["plausibility"]]);
}

#[test]
fn methods_are_compared_on_the_same_graphs() {
    let folder = tempfile::tempdir().unwrap();
    // A hub with two leaves, and a tail of two that is the motif.
    let kite = graph("yes", &[0, 0, 0, 1, 1], &[[0, 1], [0, 2], [0, 3], [3, 4]]);
    let (model, data) = (degree_model(folder.path(), ["no", "yes"]), write(folder.path(), &[kite]));
    let found = graphcam!("eval", model, data, "--method=occlusion,cam,shapley", "--json").json();
    let rows = found["methods"].as_array().unwrap();
    let names =
        rows.iter().map(|row| format!("{} {}", row["method"].as_str().unwrap(), row["contrast"]));
    assert!(names.step_by(3).eq(["occlusion false", "cam true"]) && rows.len() == 6);
    // Each method ranks nodes by degree: 3, 1, 1 against 2, 1. Occlusion gives all edges the same,
    // and the ends of the tail have less than any other's, as 3 to 4, 4 and 5.
    let means = |key: &str| [0, 2].map(|row| rows[row][key]["motif"]["mean"].as_f64().unwrap());
    assert_eq!([means("plausibility"), means("edge_plausibility")], [[0.5; 2], [0.5, 0.0]]);
    assert_eq!([&found["method"], &found["fidelity"]], [&json!("occlusion"), &rows[0]["fidelity"]]);
    let text = graphcam!("eval", model, data, "--method=cam,occlusion").ok().stdout;
    assert!(text.contains("occlusion, contrast"), "{text}");
}

#[test]
fn degree_and_norms_are_left_to_those_who_ask_or_have_ground_truth() {
    let folder = tempfile::tempdir().unwrap();
    let (model, marked) = (degree_model(folder.path(), ["no", "yes"]), three_graphs(folder.path()));
    let has_them =
        |run: graphcam_tests::Run| ["degree", "norms"].map(|word| run.stdout.contains(word));
    assert_eq!(has_them(graphcam!("eval", model, marked).ok()), [true; 2]);
    let plain = write(
        folder.path(),
        &[json!({"graph": {"label": "no"}, "nodes": [{"id": 0}], "edges": []})],
    );
    assert_eq!(has_them(graphcam!("eval", model, plain).ok()), [false; 2]);
    assert_eq!(has_them(graphcam!("eval", model, plain, "--diagnostics").ok()), [true; 2]);
}

#[test]
fn classes_are_matched_by_name_or_for_an_unnamed_model_in_order() {
    let folder = tempfile::tempdir().unwrap();
    let data = three_graphs(folder.path());
    let eval = |classes| graphcam!("eval", degree_model(folder.path(), classes), data, "--json");
    assert_eq!(eval(["yes", "no"]).json()["accuracy"], 1.0 / 3.0);
    assert_eq!(eval(["0", "1"]).json()["accuracy"], 2.0 / 3.0);
    eval(["no", "maybe"]).fails(2, &["graphs.jsonl", "no class \"yes\"", "no, maybe"]);
}

#[test]
fn a_test_split_belongs_to_the_data_of_training() {
    let model = repository("models/ba2grid-gin1.gcam");
    graphcam!("eval", model, "gridhouse", "--split", "test")
        .fails(2, &["not the data", "--split all"]);
    graphcam!("eval", model, "ba2grid", "--class", "7").fails(2, &["choose one of 0, 1"]);
    let found = graphcam!("eval", model, "ba2grid", "--json").json();
    assert_eq!(
        (&found["graphs"], &found["plausibility"]["motif"]["scored"]),
        (&json!(400), &json!(200))
    );
    // Raw degree against the motif, as the paper's 1-layer cells have it.
    assert!((found["plausibility"]["motif"]["degree_alone"].as_f64().unwrap() - 0.79).abs() < 0.02);
}

#[test]
fn where_the_motif_stands_among_the_nodes_does_not_move_plausibility() {
    let data = graphcam::data::load("ba2grid", &Default::default()).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let [last, first] = [false, true].map(|reversed| {
        let graphs = data.graphs().iter().filter(|sample| sample.class() == Some(1)).take(60).map(|sample| {
            let place = |node: u32| (if reversed { sample.nodes() as u32 - 1 - node } else { node }) as u8;
            let truth: Vec<_> = (0..sample.nodes() as u32).map(|node| u8::from(usize::from(place(node)) + 9 >= sample.nodes())).collect();
            graph("1", &truth, &sample.edges().map(|edge| edge.map(place)).collect::<Vec<_>>())
        });
        let file = write(folder.path(), &graphs.collect::<Vec<_>>());
        graphcam!("eval", repository("models/ba2grid-gin3.gcam"), file, "--json").json()["plausibility"].take()
    });
    assert_eq!(last, first);
    assert!(last["motif"]["mean"].as_f64().unwrap() > 0.9, "{last}");
}

#[test]
fn a_label_that_training_never_saw_is_named_with_its_node() {
    let folder = tempfile::tempdir().unwrap();
    let nodes = json!([{"id": "a", "label": "C"}, {"id": "b", "label": "Xe"}]);
    let data =
        write(folder.path(), &[json!({"graph": {"label": "inert"}, "nodes": nodes, "edges": []})]);
    let phrases = ["graphs.jsonl", "node b", "\"Xe\"", "C, N, O"];
    graphcam!("eval", repository("runtime/testdata/tiny.gcam"), data).fails(2, &phrases);
}

/// Its two outputs are `x` and `3 − x`, of each node or summed over the graph.
fn linear_model(folder: &Path, task: Task, of_nodes: bool) -> PathBuf {
    let features = Features { attributes: vec![Features::UNSCALED], ..Features::default() };
    let mut p = Builder::new(features.into());
    let x = p.features();
    p.layer("input", x);
    let read = if of_nodes { x } else { p.pool(Reducer::Sum, x) };
    let value = p.linear(read, &Linear::new(2, 1, &[1.0, -1.0], Some(&[0.0, 3.0])));
    let output = Output { value, task, link: Link::None, names: vec!["a".into(), "b".into()] };
    let path = folder.join("linear.gcam");
    graphcam::ModelFile::from_program(&p.finish(output).unwrap(), None)
        .unwrap()
        .save(&path)
        .unwrap();
    path
}

#[test]
fn each_task_has_its_own_figures() {
    let folder = tempfile::tempdir().unwrap();
    let rows = [
        (-1, json!([0, 1]), "b"),
        (2, json!([0, null]), "b"),
        (2, json!([1, 1]), "a"),
        (4, json!([1, 1]), "a"),
    ];
    let graphs = rows.map(|(x, y, class)| {
        json!({"graph": {"y": y}, "nodes": [{"id": 0, "x": [x], "y": class}], "edges": []})
    });
    let data = write(folder.path(), &graphs);
    let eval = |task, of_nodes| {
        graphcam!("eval", linear_model(folder.path(), task, of_nodes), data, "--json").json()
    };

    // Of a's four pairs of a 1 and a 0, one is a tie. b has no 0. Each is wrong once.
    let labels = eval(Task::MultiLabel, false);
    assert_eq!([&labels["auroc"], &labels["accuracy"]], [3.5 / 4.0, 5.0 / 7.0]);
    let of_labels = |key: &str| json!([labels["by_class"][0][key], labels["by_class"][1][key]]);
    assert_eq!([of_labels("examples"), of_labels("auroc")], [json!([4, 3]), json!([0.875, null])]);
    assert_eq!(of_labels("confusion"), json!([[[1, 1], [0, 2]], [[0, 0], [1, 2]]]));

    // a is off by 1, 2, 1 and 3, and b by 3, 0 and 2.
    let (targets, [a, b]) = (eval(Task::Regress, false), [15.0 / 4.0, 13.0 / 3.0].map(f64::sqrt));
    assert_eq!([&targets["by_class"][0]["rmse"], &targets["rmse"]], [a, (a + b) / 2.0]);
    assert!(targets["accuracy"].is_null() && targets["auroc"].is_null());

    // Only the first node is put in b.
    let nodes = eval(Task::Classify, true);
    assert_eq!([&nodes["accuracy"], &nodes["auroc"]], [0.75, 0.875]);
    assert_eq!(nodes["by_class"][1], json!({"class": "b", "examples": 2, "recall": 0.5}));
}
