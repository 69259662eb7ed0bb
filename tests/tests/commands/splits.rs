//! What is said of a split that cannot test what it seems to.

use graphcam_tests::{graphcam, public};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::files::{Folder, assert_says, path, plain};

/// 60 random graphs, ten times each and numbered anew each time. `edge` gives the data of a copy's edges.
fn copies(edge: fn(usize) -> Value) -> Folder {
    let (mut random, mut graphs) = (ChaCha8Rng::seed_from_u64(0), Vec::new());
    for original in 0..60 {
        let pairs = (0..14).flat_map(|to| (0..to).map(move |from| [from, to]));
        let edges: Vec<_> = pairs.filter(|_| random.random_bool(0.3)).collect();
        for copy in 0..10 {
            let mut ids = Vec::from_iter(0..14);
            ids.shuffle(&mut random);
            let edges = edges.iter().map(|&[from, to]| {
                let mut data = edge(copy);
                (data["source"], data["target"]) = (json!(ids[from]), json!(ids[to]));
                data
            });
            graphs.push(json!({
                "graph": {"label": original % 2, "original": original},
                "nodes": Vec::from_iter((0..14).map(|id| json!({"id": id, "y": id % 2}))),
                "edges": Vec::from_iter(edges),
            }));
        }
    }
    Folder::of(graphs)
}

#[test]
fn renumbered_copies_in_the_test_are_found() {
    let folder = copies(plain);
    let sentence = "120 of 120 test graphs also stand in the training set";
    for run in [folder.train(""), folder.run("eval model.gcam graphs.jsonl")] {
        assert_says(&run.stderr, &[&format!("warning: {sentence}"), "--split group:KEY"]);
        assert_says(&run.stdout, &[sentence]);
    }
    assert_says(
        &folder.train("--level node").stderr,
        &["test nodes also stand in the training set"],
    );
    folder.write("study.toml", ["folds = 2\ngrid = [{ arch = 'gesn', layers = 1, hidden = 4 }]"]);
    let run = folder.run("study study.toml --data graphs.jsonl --out study").ok();
    assert_says(&run.stderr, &[sentence]);
    assert_says(&std::fs::read_to_string(folder.path("study/report.html")).unwrap(), &[sentence]);

    assert_eq!(folder.train("--split group:original --json").json()["test_repeats"], 0);
}

#[test]
fn graphs_that_differ_only_in_their_edges_data_or_far_apart_are_no_copies() {
    let edges: [fn(usize) -> Value; 3] = [
        |copy| json!({"weight": copy}),
        |copy| json!({"label": copy}),
        |copy| json!({"x": [1, copy]}),
    ];
    for edge in edges {
        assert_eq!(copies(edge).train("--json").json()["test_repeats"], 0);
    }
    // They differ only in how far their one marked node is from an end.
    let marked = Folder::of((10..40).map(|place| {
        let nodes = (0..80).map(|at| json!({"label": at == place})).collect();
        path(json!({"label": place % 2}), nodes, plain)
    }));
    assert_eq!(marked.train("--json").json()["test_repeats"], 0);
    // The nodes of one graph are no copies of each other.
    let one =
        Folder::of([path(json!({}), (0..50).map(|at| json!({"y": at % 2})).collect(), plain)]);
    assert_eq!(one.train("--level node --json").json()["test_repeats"], 0);
}

#[test]
fn a_few_copies_are_counted_and_left_out_of_a_second_figure_without_a_warning() {
    // Graph 20 repeats graph 0 under the other class. The class is the sign of `x`.
    let folder = Folder::of((0..30).map(|index: i32| {
        let x = if index == 20 { 1 } else { (index + 1) * (1 - 2 * (index % 2)) };
        let class = if index == 20 { 1 } else { index % 2 };
        let graph = json!({"label": class, "part": if index < 20 { "train" } else { "test" }});
        path(graph, vec![json!({"x": [x.signum() * 1000 + x]})], plain)
    }));
    let run = folder.train("--split column:part");
    assert_says(&run.stdout, &["0.900 on 10 test", "1 of 10 test graphs", "1.000 on the other 9"]);
    assert!(!run.stderr.contains("warning"), "{run:?}");
}

#[test]
#[cfg_attr(not(public_data), ignore = "needs GRAPHCAM_DATA")]
fn the_usual_sets_get_no_warning() {
    let folder = tempfile::tempdir().unwrap();
    for data in [public("data/tu/MUTAG"), "ba2motif".into()] {
        let run =
            graphcam!("train", data, "--arch=gesn", "--layers=1", "--out", folder.path().join("m"));
        assert!(!run.ok().stderr.contains("warning"), "{data:?}");
    }
}

#[test]
fn a_split_far_from_its_shares_is_named() {
    let folder = Folder::of((0..100).map(|index| {
        let site = if index < 94 { 0 } else { index / 2 };
        let graph =
            json!({"label": index % 2, "site": site, "batch": index / 2, "own": index.max(19)});
        path(graph, vec![json!({"x": [index]})], plain)
    }));
    let far = "the test part of the split holds 4 of 100 graphs (4%), far from the 20% asked for";
    assert_says(&folder.train("--split group:site").stderr, &[far, "groups stay whole"]);
    for options in ["", "--split group:batch", "--test 0.333 --validation 0"] {
        assert!(!folder.train(options).stderr.contains("far from"), "{options}");
    }
    // All classes but the first have one graph, which training keeps.
    let singles = folder.train("--target own --task classify");
    assert_says(
        &singles.stderr,
        &["holds 4 of 100 graphs", "a class that no test graph has: 20, 21"],
    );
    folder.write("study.toml", ["folds = 2\ngrid = [{ arch = 'gesn', layers = 1, hidden = 4 }]"]);
    let study = folder.run("study study.toml --data graphs.jsonl --graph-label own --out study");
    assert_says(&study.ok().stderr, &[far]);
}
