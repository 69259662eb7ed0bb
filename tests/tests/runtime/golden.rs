//! Files of every released format version still open, and give their stored bits.

use graphcam::analysis::{WeightNorms, test_graphs};
use graphcam::data::{self, ReadOptions};
use graphcam_tests::{Outcome, models_in, repository};

#[test]
fn version_1_gives_its_bits_and_keeps_its_provenance() {
    let data =
        data::load(repository("tests/golden/v1/graphs.jsonl"), &ReadOptions::default()).unwrap();
    let mut kinds = std::collections::BTreeSet::new();
    for (path, file) in models_in("tests/golden/v1") {
        let stored = std::fs::read_to_string(path.with_extension("bits")).unwrap();
        assert_eq!(stored.lines().count(), data.graphs().len());
        let mut runner = file.runner();
        for (graph, line) in stored.lines().enumerate() {
            let expected: Vec<_> =
                line.split(' ').map(|word| u32::from_str_radix(word, 16).unwrap()).collect();
            let found = Outcome::from(runner.explain(&data, graph).unwrap()).bits();
            assert_eq!(found, expected, "{}, graph {graph}", path.display());
        }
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
