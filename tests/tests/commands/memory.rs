//! Memory follows the nodes, however many labels and classes there are.

use graphcam_tests::Run;
use serde_json::{Value, json};

use crate::files::{Folder, assert_says, path, plain};

/// With 500 MB to write to. A number for each node and label would take 1600 MB.
#[track_caller]
fn limited(folder: &Folder, line: &str) -> Run {
    let mut command = folder.command("ulimit -d 500000;", line);
    let run = Run::of(command.env("RAYON_NUM_THREADS", "2"));
    assert_eq!(run.status, Some(0), "{line}: {}", run.stderr);
    run
}

fn architectures() -> &'static [&'static str] {
    let all = &["gesn", "gin", "gcn", "graphconv", "sage", "pna", "gine", "gat"];
    if cfg!(feature = "torch") { all } else { &all[..1] }
}

#[test]
fn twenty_thousand_labels_of_nodes_and_of_edges() {
    // The first graph has half of the nodes.
    let ranges = std::iter::once(0..10_000).chain((100..200).map(|at| 100 * at..100 * at + 100));
    let folder = Folder::of(ranges.enumerate().map(|(index, labels)| {
        let nodes = labels.clone().map(|label| json!({"label": label, "x": [label % 7]})).collect();
        path(json!({"label": index % 2}), nodes, |at| json!({"label": labels.start + at}))
    }));
    for arch in architectures() {
        let options = format!("--arch {arch} --layers 1 --hidden 8 --epochs 1");
        let run = limited(&folder, &format!("train graphs.jsonl --out {arch}.gcam {options}"));
        assert_says(&run.stderr, &["20000 node labels are too many for one-hot columns"]);
    }
    let grid =
        "[{ arch = 'gesn', layers = 1, hidden = 8, features = 'label', readout = 'concat' }]";
    folder.write("study.toml", [format!("folds = 2\nthreshold = 0.0\ngrid = {grid}")]);
    for line in [
        "inspect graphs.jsonl",
        "wl graphs.jsonl graphs.jsonl --graph-a 0 --graph-b 1",
        "eval gesn.gcam graphs.jsonl --split all",
        "explain gesn.gcam graphs.jsonl --json",
    ] {
        limited(&folder, line);
    }
    let study = limited(&folder, "study study.toml --data graphs.jsonl --out study --json").json();
    assert_eq!([&study["finished"], &study["failed"]], [2, 0]);
}

#[test]
fn ten_thousand_classes() {
    let graph =
        |index: usize| path(json!({"label": index / 2}), vec![json!({"x": [index / 2]})], plain);
    let folder = Folder::of((0..20_000).map(graph));
    for arch in architectures().iter().take(2) {
        let options = format!("--arch {arch} --layers 1 --hidden 4 --epochs 1 --task classify");
        limited(&folder, &format!("train graphs.jsonl --out model.gcam {options}"));
    }
    let found = limited(&folder, "eval model.gcam graphs.jsonl --split all --json").json();
    assert_eq!(found["majority_baseline"], 1e-4);
}

#[test]
fn a_table_of_labels_learns_what_one_hot_columns_do() {
    // The first node's label tells the class, and 300 others fill the vocabulary.
    let graph = |index: usize| -> Value {
        let labels = [index % 2, 2 + index];
        path(json!({"label": index % 2}), labels.map(|label| json!({"label": label})).into(), plain)
    };
    let folder = Folder::of((0..300).map(graph));
    for arch in architectures().iter().take(2) {
        for (features, version) in [("auto", 2), ("label", 1)] {
            let run = folder.train(&format!(
                "--arch {arch} --layers 1 --epochs 20 --features {features} --json"
            ));
            assert!(run.json()["test_accuracy"].as_f64() > Some(0.95), "{arch} {features}");
            let model = graphcam::ModelFile::open(folder.path("model.gcam")).unwrap();
            assert_eq!(model.runtime().format_version(), version);
        }
    }
}
