//! Files of every released format version still open, and give their stored bits.

use std::path::PathBuf;

use graphcam::ModelFile;
use graphcam::analysis::{WeightNorms, test_graphs};
use graphcam::data::{self, Dataset, ReadOptions};
use graphcam_tests::{Outcome, graphcam, models_in, repository};

/// The graphs of a folder, and its models once they have given their bits.
fn checked(folder: &str, version: u8) -> (Dataset, Vec<(PathBuf, ModelFile)>) {
    let data =
        data::load(repository(folder).join("graphs.jsonl"), &ReadOptions::default()).unwrap();
    let models = models_in(folder);
    for (path, file) in &models {
        assert_eq!(file.bytes()[4], version);
        let stored = std::fs::read_to_string(path.with_extension("bits")).unwrap();
        assert_eq!(stored.lines().count(), data.graphs().len());
        let mut runner = file.runner();
        for (graph, line) in stored.lines().enumerate() {
            let expected: Vec<_> =
                line.split(' ').map(|word| u32::from_str_radix(word, 16).unwrap()).collect();
            let result = runner.explain(&data, graph).unwrap();
            let mut found = Outcome::from(result).bits();
            found.extend(result.offsets().iter().filter(|_| version > 1).map(|x| x.to_bits()));
            assert_eq!(found, expected, "{}, graph {graph}", path.display());
        }
    }
    (data, models)
}

#[test]
fn version_2_gives_its_bits_and_keeps_its_program_and_its_split() {
    let (_, models) = checked("tests/golden/v2", 2);
    let graphs = repository("tests/golden/v2/graphs.jsonl");
    let mut tasks = std::collections::HashSet::new();
    for (path, file) in models {
        let model = file.runtime();
        assert_eq!(file.program().unwrap().layers.len(), 1 + model.layers());
        assert_eq!(WeightNorms::of(&file).unwrap().layers.len(), model.layers());
        assert_eq!(graphcam!("eval", path, graphs, "--json").json()["split"], "test");
        tasks.insert((model.task(), model.is_node_level(), model.is_integer()));
    }
    assert_eq!(tasks.len(), 3 + 1 + 2, "three tasks, one for nodes, two in integers: {tasks:?}");
}

#[test]
fn version_1_gives_its_bits_and_keeps_its_provenance() {
    let (data, models) = checked("tests/golden/v1", 1);
    let mut kinds = std::collections::BTreeSet::new();
    for (_, file) in models {
        assert!(file.runtime().class_names().eq(["high", "low", "mid"]));
        assert_eq!(test_graphs(&file, &data).unwrap().len(), 3);
        assert_eq!(WeightNorms::of(&file).unwrap().layers.len(), file.runtime().layers());
        kinds.insert((file.program().unwrap().layers[1].kind.clone(), file.runtime().is_integer()));
    }
    assert_eq!(
        kinds.len(),
        6 + 4,
        "six float architectures, and four of them in integers: {kinds:?}"
    );
}
