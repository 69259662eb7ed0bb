//! `--like`, against PyTorch Geometric's own TUDataset.

use graphcam::ModelFile;
use graphcam_tests::graphcam;
use serde_json::json;

use crate::{Scratch, named, numbers, oracle, read};

#[test]
fn raw_data_gives_the_logits_that_tudataset_gave() {
    for (name, flags) in [
        ("labels", ""),
        ("attributes", ""),
        ("attributes", "--use-node-attr"),
        ("transformed", "--one-hot-degree 6 --constant 0.5"),
        ("sigmoid", ""),
    ] {
        let scratch = Scratch::new();
        let flags = format!("{flags} --like TOY --check checks/{name}.safetensors --json");
        let report = scratch.import(format!("toy-models/{name}"), &flags).json();
        assert_eq!(
            (&report["classes"], &report["check"]["features"]),
            (&json!(["-1", "1"]), &json!(true))
        );

        let found = graphcam!("explain", scratch.model(), oracle("TOY"), "--json").json_lines();
        let found = found
            .iter()
            .flat_map(|graph| numbers(&graph["logits"]).split_off(usize::from(name == "sigmoid")));
        let mut check = read(&format!("checks/{name}"));
        for (found, &expected) in found.zip(named(&mut check, "logits").bytes.as_chunks().0) {
            assert!((found - f64::from_le_bytes(expected)).abs() < 1e-4, "{name}");
        }
    }
}

#[test]
fn labels_keep_their_gaps() {
    let scratch = Scratch::new();
    let printed = scratch.import("toy-models/labels", "--like TOY --classes few,many").ok().stdout;
    assert!(
        printed.contains("assumed    the features of training were one-hot label (5 values)"),
        "{printed}"
    );
    let program = ModelFile::open(scratch.model()).unwrap().program().unwrap();
    assert_eq!(program.inputs.nodes.labels, ["1", "2", "3", "4", "5"]);
    assert_eq!(program.output.names, ["few", "many"]);
}

#[test]
fn an_encoding_of_the_right_width_but_the_wrong_kind_is_a_difference() {
    let flags = "--like TOY --one-hot-degree 5 --check checks/transformed.safetensors";
    Scratch::new()
        .import("toy-models/transformed", flags)
        .fails(1, &["its x is not", "graph 0 of TOY"]);
}

#[test]
fn data_that_does_not_fit_is_refused() {
    let scratch = Scratch::new();
    scratch
        .import("toy-models/transformed", "--like TOY")
        .fails(2, &["13 wide", "--one-hot-degree"]);
    scratch.import("toy-models/labels", "--like TOY --use-node-attr").fails(2, &["asks for both"]);
    scratch.import("toy-models/labels", "--use-node-attr").fails(2, &["needs --like"]);
    scratch.import("toy-models/labels", "--one-hot-degree 9").fails(2, &["too narrow"]);
    scratch.import("models/sage-max", "--like TOY").fails(2, &["4 wide", "classes -1, 1"]);
    scratch.import("toy-models/labels", "--classes a,a").fails(2, &["twice"]);
    assert!(scratch.import("toy-models/sigmoid", "").ok().stderr.contains("one output"));
}
