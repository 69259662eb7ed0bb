//! The models in models/.

use std::path::Path;

use graphcam::analysis::{EvalOptions, evaluate, evaluate_nodes, test_examples};
use graphcam::data::{self, Dataset, Level, ReadOptions};
use graphcam_tests::{graphcam, models_in, public, repository};

/// What the micro:bit has left for a workspace, beside a graph of 1 KB.
const MICROBIT_KB: usize = 11;
const NODES: &str = "ba2grid-nodes";

fn load(source: impl AsRef<Path>) -> Dataset {
    data::load(source, &ReadOptions::default()).unwrap()
}

fn check(is_chosen: impl Fn(&str) -> bool, data: &Dataset, workspace_kb: usize) {
    let readme = std::fs::read_to_string(repository("models/README.md")).unwrap();
    let mut models = models_in("models");
    models.retain(|(path, _)| is_chosen(&path.file_stem().unwrap().to_string_lossy()));
    assert!(!models.is_empty());
    for (path, model) in models {
        let runtime = model.runtime();
        let words =
            data.graphs().iter().map(|graph| runtime.workspace_words(graph.nodes(), graph.arcs()));
        assert!(4 * words.max().unwrap() <= workspace_kb * 1024, "{path:?}");
        let test = test_examples(&model, data).unwrap();
        let found = match runtime.is_node_level() {
            true => evaluate_nodes(&model, data, &test).unwrap(),
            false => evaluate(&model, data, &test, &EvalOptions::default()).unwrap(),
        };
        let scores = match found.rmse {
            Some(rmse) => format!("- | {rmse:.3}"),
            None => format!("{:.3} | -", found.accuracy),
        };
        let row = format!("| `{}` | {scores} |", path.file_name().unwrap().display());
        assert!(readme.contains(&row), "models/README.md lacks {row}");
    }
}

#[test]
fn those_of_ba2grid_fit_a_microbit_and_score_as_listed() {
    check(|name| name.starts_with("ba2grid-") && name != NODES, &load("ba2grid"), MICROBIT_KB);
}

#[test]
fn that_of_the_nodes_fits_a_microbit_and_scores_as_listed() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("ba2grid.jsonl");
    graphcam!("convert", "ba2grid", "--out", file).ok();
    let mut options = ReadOptions::default();
    (options.level, options.target) = (Level::Node, vec!["gt".into()]);
    options.no_node_attributes = true;
    check(|name| name == NODES, &data::load(file, &options).unwrap(), MICROBIT_KB);
}

#[test]
#[cfg_attr(not(public_data), ignore = "needs GRAPHCAM_DATA")]
fn those_of_mutag_fit_a_microbit_and_score_as_listed() {
    check(|name| name.starts_with("mutag-"), &load(public("data/tu/MUTAG")), MICROBIT_KB);
}

#[test]
#[cfg_attr(not(public_data), ignore = "needs GRAPHCAM_DATA")]
fn that_of_esol_needs_and_scores_what_is_listed() {
    let table = std::fs::read_to_string(public("data/molecules/ESOL.csv")).unwrap();
    let table = table.replacen("measured log solubility in mols per litre", "log S", 1);
    let mut options = ReadOptions::default();
    options.target = vec!["log S".into()];
    let data = data::parse("ESOL.csv", table.as_bytes(), &options).unwrap();
    check(|name| name.starts_with("esol-"), &data, 18);
}
