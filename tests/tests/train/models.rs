//! The models in models/.

use graphcam::analysis::{EvalOptions, evaluate, test_graphs};
use graphcam::data;
use graphcam_tests::{models_in, public, repository};

/// What the micro:bit has left for a workspace, beside a graph of 1 KB.
const WORKSPACE_BYTES: usize = 11 * 1024;

fn check(prefix: &str, source: &std::path::Path) {
    let data = data::load(source, &Default::default()).unwrap();
    let readme = std::fs::read_to_string(repository("models/README.md")).unwrap();
    let mut models = models_in("models");
    models.retain(|(path, _)| path.file_name().unwrap().to_string_lossy().starts_with(prefix));
    assert!(!models.is_empty());
    for (path, model) in models {
        let runtime = model.runtime();
        let words =
            data.graphs().iter().map(|graph| runtime.workspace_words(graph.nodes(), graph.arcs()));
        assert!(4 * words.max().unwrap() <= WORKSPACE_BYTES, "{path:?}");
        let test = test_graphs(&model, &data).unwrap();
        let found = evaluate(&model, &data, &test, &EvalOptions::default()).unwrap();
        let row = format!("| `{}` | {:.3} |", path.file_name().unwrap().display(), found.accuracy);
        assert!(readme.contains(&row), "models/README.md lacks {row}");
    }
}

#[test]
fn those_of_ba2grid_fit_a_microbit_and_score_as_listed() {
    check("ba2grid-", "ba2grid".as_ref());
}

#[test]
#[cfg_attr(not(public_data), ignore = "needs GRAPHCAM_DATA")]
fn those_of_mutag_fit_a_microbit_and_score_as_listed() {
    check("mutag-", &public("data/tu/MUTAG"));
}
