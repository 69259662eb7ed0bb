//! Edge data, each task and each level, from the command line.

use std::path::PathBuf;

use graphcam_tests::{Run, graphcam};
use serde_json::{Value, json};

/// Graphs in a file, and the place of a model.
struct Bench {
    folder: tempfile::TempDir,
}

impl Bench {
    /// 90 paths of 3 to 7 nodes. Every third has one double bond, and only the bonds tell which.
    fn paths() -> Self {
        let path = |index: usize| {
            let (nodes, double) = (3 + index % 5, index.is_multiple_of(3));
            let bond = |at| if double && at == 1 { "double" } else { "single" };
            json!({
                "graph": {
                    "label": double,
                    "mass": 1000.5 + 12.0 * nodes as f64,
                    "is_long": (!index.is_multiple_of(7)).then_some(u8::from(nodes > 5)),
                    "is_short": (index % 7 != 1).then_some(u8::from(nodes < 5)),
                    "batch": index / 10,
                },
                "nodes": Vec::from_iter((0..nodes).map(|id| json!({"id": id, "y": id % (nodes - 1) == 0}))),
                "edges": Vec::from_iter((1..nodes).map(|at| json!({"source": at - 1, "target": at, "label": bond(at)}))),
            })
            .to_string()
        };
        let bench = Self { folder: tempfile::tempdir().unwrap() };
        std::fs::write(bench.data(), Vec::from_iter((0..90).map(path)).join("\n")).unwrap();
        bench
    }

    fn data(&self) -> PathBuf {
        self.folder.path().join("graphs.jsonl")
    }

    fn model(&self) -> PathBuf {
        self.folder.path().join("model.gcam")
    }

    fn train_on(&self, data: PathBuf, options: &str) -> Run {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_graphcam-under-test"));
        command.arg("train").arg(data).arg("--json").arg("--out").arg(self.model());
        Run::of(command.args(options.split(' ')))
    }

    fn train(&self, options: &str) -> Run {
        self.train_on(self.data(), options)
    }

    fn eval(&self) -> Value {
        graphcam!("eval", self.model(), self.data(), "--json").json()
    }
}

fn figure(report: &Value, key: &str) -> f64 {
    report[key].as_f64().unwrap_or_else(|| panic!("no {key} in {report}"))
}

/// The ridge readout, and gradients where they are built.
const LEARNERS: &[&str] = &[
    "--arch gesn",
    #[cfg(feature = "torch")]
    "--arch gin --epochs 100",
];

#[test]
fn a_regression_is_in_the_units_of_its_target() {
    let bench = Bench::paths();
    for learner in LEARNERS {
        let run = bench.train(&format!("{learner} --target mass --task regress")).json();
        // The masses have a standard deviation of 17.
        assert!(figure(&run, "test_rmse") < 2.0 && run["test_accuracy"].is_null(), "{run}");
        let found = bench.eval();
        assert_eq!((&found["rmse"], &found["task"]), (&run["test_rmse"], &json!("regress")));
        assert_eq!(found["plausibility"], json!({}));
        let text = graphcam!("eval", bench.model(), bench.data()).ok().stdout;
        assert!(text.starts_with("RMSE") && !text.contains("fidelity"), "{text}");
    }
}

#[test]
fn labels_are_learned_where_some_are_missing() {
    let bench = Bench::paths();
    for learner in LEARNERS {
        let run = bench.train(&format!("{learner} --target is_long,is_short"));
        assert!(run.stderr.contains("multi-label classification, because"), "{}", run.stderr);
        let run = run.json();
        assert!(figure(&run, "test_auroc") > 0.99 && figure(&run, "test_accuracy") > 0.95, "{run}");
        assert_eq!(bench.eval()["auroc"], run["test_auroc"]);
        let all = graphcam!("eval", bench.model(), bench.data(), "--split", "all", "--json").json();
        assert_eq!(all["by_class"][0]["examples"], 90 - 13);
    }
}

#[test]
fn nodes_are_split_and_eval_finds_those_held_out() {
    let bench = Bench::paths();
    for learner in LEARNERS {
        let run = bench.train(&format!("{learner} --level node")).json();
        assert_eq!((figure(&run, "test_accuracy"), &run["test_examples"]), (1.0, &json!(90)));
        let found = bench.eval();
        assert_eq!((&found["split"], &found["nodes"]), (&json!("test"), &json!(90)));
        assert!(found["fidelity"].is_null() && found["accuracy"] == 1.0, "{found}");
    }
}

#[test]
fn groups_stay_whole() {
    let run = Bench::paths().train("--arch gesn --split group:batch --test 0.3").json();
    assert_eq!([&run["test_graphs"], &run["validation_graphs"]], [30, 10]);
}

#[test]
fn what_cannot_be_done_is_refused_and_what_is_ignored_is_named() {
    let bench = Bench::paths();
    for (options, phrase) in [
        ("--arch gine --no-edge-data", "these edges have none"),
        ("--arch gcn --edge-weights", "no weights; name their key"),
        ("--arch gesn --pooling max", "cannot take --pooling max"),
        ("--arch gesn --head-layers 2", "cannot take --head-layers"),
        ("--virtual-node --layers 1", "--layers 2 or more"),
        ("--class-weights 1,2,3", "give one for each of"),
        ("--class-weights 1,-2", "--class-weights must be"),
        ("--class-weights heavy", "write balanced"),
        ("--target mass --task regress --class-weights balanced", "no classes to weigh"),
        ("--target mass --task multi-label", "neither 0 nor 1"),
        ("--split scaffolds", "write random, scaffold, group:KEY or column:KEY"),
    ] {
        bench.train(options).fails(2, &[phrase]);
    }
    let notes = bench.train("--arch gesn --edge-states").ok().stderr;
    for phrase in ["ignores the edges' data (label (2 values))", "--edge-states has no effect"] {
        assert!(notes.contains(phrase), "{notes}");
    }
}

#[test]
#[cfg(feature = "torch")]
fn an_integer_model_is_compared_by_the_figures_of_its_task() {
    let bench = Bench::paths();
    let integer = bench.folder.path().join("integer.gcam");
    for (options, key) in [
        ("--target mass --task regress", "rmse"),
        ("--target is_long,is_short", "auroc"),
        ("--level node", "accuracy"),
    ] {
        let run = bench.train(&format!("--epochs 60 {options}")).json();
        let loss = graphcam!(
            "quantize",
            bench.model(),
            "--calibrate",
            bench.data(),
            "--out",
            integer,
            "--json"
        )
        .json();
        assert_eq!(loss[key]["float"], run[format!("test_{key}")], "{loss}");
        assert_eq!(loss["class_agreement"].is_null(), key == "rmse");
        assert!(figure(&loss, "output_change") > 0.0, "{loss}");
    }
}

#[cfg(feature = "torch")]
mod by_gradient {
    use graphcam_tests::{public, repository};

    use super::*;

    fn learns_from_bonds(architecture: &str) {
        let bench = Bench::paths();
        let run = bench.train(&format!("--arch {architecture} --features degree")).json();
        assert_eq!(figure(&run, "test_accuracy"), 1.0, "{run}");
        // Graphs 0 and 5 differ in the type of one bond.
        let model = graphcam::ModelFile::open(bench.model()).unwrap();
        let data = graphcam::data::load(bench.data(), &Default::default()).unwrap();
        let [double, single] =
            [0, 5].map(|graph| model.runner().explain(&data, graph).unwrap().class());
        assert_eq!([double, single].map(|class| data.classes()[class].as_str()), ["true", "false"]);
    }

    fn mean_accuracy(data: &std::path::Path, options: &str) -> f64 {
        let bench = Bench::paths();
        let of = |seed| bench.train_on(data.into(), &format!("{options} --seed {seed}")).json();
        (0..5).map(|seed| figure(&of(seed), "test_accuracy")).sum::<f64>() / 5.0
    }

    #[test]
    fn gine_learns_a_class_that_only_the_bonds_tell() {
        learns_from_bonds("gine");
    }

    #[test]
    #[cfg_attr(not(public_data), ignore = "needs GRAPHCAM_DATA")]
    fn gine_learns_mutag() {
        let accuracy = mean_accuracy(&public("data/tu/MUTAG"), "--arch gine --head-layers 2");
        assert!(accuracy >= 0.8, "{accuracy}");
    }

    #[test]
    fn gat_learns_from_bonds_and_fits_a_small_chip() {
        learns_from_bonds("gat");
        let bench = Bench::paths();
        bench.train("--arch gat --heads 5").fails(2, &["a multiple of --heads"]);
        bench.train("--arch gat --epochs 1 --no-edge-data").ok();
        bench.train("--arch gat --epochs 1 --head-layers 2").ok();
        let model = graphcam::ModelFile::open(bench.model()).unwrap();
        assert!(model.runtime().workspace_words(28, 66) <= 2850);
    }

    #[test]
    #[cfg_attr(not(public_data), ignore = "needs GRAPHCAM_DATA")]
    fn gat_learns_mutag() {
        let accuracy = mean_accuracy(&public("data/tu/MUTAG"), "--arch gat --head-layers 2");
        assert!(accuracy >= 0.8, "{accuracy}");
    }

    /// A GIN sees no bonds, so the best that it can do is to give the classes' weighed shares.
    #[test]
    fn class_weights_move_the_probabilities_as_they_should() {
        let bench = Bench::paths();
        let data = graphcam::data::load(bench.data(), &Default::default()).unwrap();
        for (weights, share) in [("1,1", 1.0 / 3.0), ("balanced", 0.5), ("1,8", 0.8)] {
            let options = "--test 0 --validation 0 --batch-size 90 --learning-rate 0.02 --layers 1";
            bench.train(&format!("{options} --class-weights {weights}")).ok();
            let model = graphcam::ModelFile::open(bench.model()).unwrap();
            let found = model.runner().explain(&data, 0).unwrap().probabilities().nth(1).unwrap();
            assert!((found - share).abs() < 0.03, "{found} for {weights}");
        }
    }

    #[test]
    fn a_gcn_finds_communities_as_well_as_that_of_pyg() {
        let folder = repository("tests/oracle/communities");
        let theirs: Value =
            serde_json::from_slice(&std::fs::read(folder.join("pyg.json")).unwrap()).unwrap();
        let theirs: Vec<f64> = serde_json::from_value(theirs["test_accuracy"].clone()).unwrap();
        let theirs = theirs.iter().sum::<f64>() / theirs.len() as f64;
        let options = "--level node --arch gcn --layers 2 --split column:part";
        let ours = mean_accuracy(&folder.join("graph.json"), options);
        assert!((ours - theirs).abs() <= 0.03, "{ours} for {theirs}");
    }
}
