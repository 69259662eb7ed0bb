//! TU sets with one-way arcs, several labels on a node, or empty graphs, against TUDataset.

use std::path::PathBuf;

use graphcam::data::{self, Dataset, ReadOptions};
use graphcam::import::{Import, Options};
use graphcam_tests::{Run, graphcam};
use serde_json::json;

use crate::{Scratch, assert_logits, oracle};

/// Imports the model `name` like `set`, and with the check `check` unless that is empty.
#[track_caller]
fn import(scratch: &Scratch, name: &str, set: &str, check: &str, flags: &str) -> Run {
    let check = match check {
        "" => String::new(),
        _ => format!("--check odd-sets/{check}-check.safetensors"),
    };
    scratch.import(format!("odd-sets/{name}"), &format!("--like odd-sets/{set} {check} {flags}"))
}

#[test]
fn the_raw_set_gives_the_logits_that_tudataset_gave() {
    for (name, set, flags) in [
        ("one-way", "ONEWAY", ""),
        ("two-way", "ONEWAY", "--undirected"),
        ("columns", "COLUMNS", ""),
        ("columns-and-more", "COLUMNS", "--one-hot-degree 6 --constant 0.5"),
        ("empty", "EMPTY", ""),
    ] {
        for check in [name, ""] {
            let scratch = Scratch::new();
            let report = import(&scratch, name, set, check, &format!("{flags} --json")).json();
            assert_eq!(report["check"]["features"] == true, !check.is_empty(), "{name}");
            let (set, expected) = (format!("odd-sets/{set}"), format!("odd-sets/{name}-check"));
            assert_logits(&scratch.model(), &set, &expected);
        }
    }
}

#[test]
fn the_batch_shows_what_became_of_one_way_arcs() {
    let (scratch, set) = (Scratch::new(), "odd-sets/ONEWAY");
    let warnings = |run: Run| run.json()["warnings"].to_string();
    assert_eq!(warnings(import(&scratch, "one-way", "ONEWAY", "one-way", "--json")), "[]");

    let said = warnings(import(&scratch, "one-way", "ONEWAY", "symmetric", "--json"));
    assert!(said.contains("pass --undirected"), "{said}");
    assert_logits(&scratch.model(), set, "odd-sets/one-way-check");

    scratch.import("odd-sets/two-way", "--check odd-sets/two-way-check.safetensors").ok();
    let said = warnings(import(&scratch, "two-way", "ONEWAY", "two-way", "--json"));
    assert!(said.contains("as after ToUndirected"), "{said}");
    assert_logits(&scratch.model(), set, "odd-sets/two-way-check");

    import(&scratch, "one-way", "ONEWAY", "one-way", "--undirected").fails(1, &["--directed"]);
    let doubled = data::load(oracle(set), &ReadOptions::default()).unwrap();
    let library = Import::new(oracle("odd-sets/one-way.safetensors"), Options::default());
    let library = library.like(&doubled).check(oracle("odd-sets/one-way-check.safetensors"));
    assert!(library.run().unwrap_err().is_difference());
}

#[test]
fn every_command_keeps_the_one_way_arcs_of_an_imported_model() {
    let (scratch, set) = (Scratch::new(), oracle("odd-sets/ONEWAY"));
    import(&scratch, "one-way", "ONEWAY", "", "").ok();
    let (model, integer) = (scratch.model(), scratch.path("integer.gcam"));
    for run in [
        graphcam!("eval", model, set),
        graphcam!("quantize", model, "--calibrate", set, "--out", integer),
        graphcam!("explain", integer, set),
        graphcam!("self-test", model, set, "--out", scratch.path("self-test")),
    ] {
        let said = run.ok().stderr;
        assert!(
            said.contains("kept edges one-way") && !said.contains("added the reverse"),
            "{said}"
        );
    }
    assert!(graphcam!("inspect", set).ok().stderr.contains("added the reverse"));
}

#[test]
fn a_degree_on_one_way_arcs_is_refused_unless_it_is_shown_to_be_the_in_degree() {
    let (scratch, flags) = (Scratch::new(), "--one-hot-degree 6");
    import(&scratch, "out-degree", "ONEWAY", "", flags).fails(2, &["those that leave a node"]);
    import(&scratch, "out-degree", "ONEWAY", "out-degree", flags).fails(1, &["its x is not"]);
    import(&scratch, "in-degree", "ONEWAY", "in-degree", flags).ok();
    assert_logits(&scratch.model(), "odd-sets/ONEWAY", "odd-sets/in-degree-check");
}

/// A set without edges, with these lines in its graph indicator and its file of classes.
fn edgeless(scratch: &Scratch, indicator: &str, classes: &str) -> PathBuf {
    let folder = scratch.path("T");
    std::fs::create_dir(&folder).unwrap();
    for (part, lines) in [("A", ""), ("graph_indicator", indicator), ("graph_labels", classes)] {
        if part == "A" || !lines.is_empty() {
            std::fs::write(folder.join(format!("T_{part}.txt")), lines.replace(' ', "\n")).unwrap();
        }
    }
    folder
}

fn load(indicator: &str, classes: &str) -> graphcam::Result<Dataset> {
    data::load(edgeless(&Scratch::new(), indicator, classes), &ReadOptions::default())
}

#[test]
fn a_skipped_number_is_an_empty_graph_where_the_other_files_count_it() {
    for (indicator, classes, nodes) in [
        ("1 1 3", "7 8 9", &[2, 0, 1][..]),
        ("3 2 2", "7 8 9", &[0, 2, 1]),
        ("1 1 3", "6 7 8 9", &[2, 0, 1, 0]),
        ("1 1 3", "", &[2, 0, 1]),
        ("1 1 3", "7 9", &[2, 1]),
        ("0 0 2", "7 9", &[2, 1]),
        ("10 10 2000000", "", &[2, 1]),
    ] {
        let data = load(indicator, classes).unwrap();
        let found: Vec<_> = data.graphs().iter().map(data::Graph::nodes).collect();
        assert_eq!(found, nodes, "{indicator}");
        let found = data.graphs().iter().filter_map(|graph| Some(&*data.classes()[graph.class()?]));
        assert_eq!(found.collect::<Vec<_>>().join(" "), classes);
        let noted = data.notes().iter().any(|note| note.contains("without nodes"));
        assert_eq!(noted, nodes.contains(&0));
    }
    for (indicator, classes) in [("1 4", "7 8 9"), ("1 3", "class 7 8 9"), ("1 2", "7 8 9")] {
        let error = load(indicator, classes).unwrap_err().to_string();
        assert!(
            error.contains("T_graph_labels.txt") && error.contains("a line for each"),
            "{error}"
        );
        assert_eq!(error.contains("last graphs have no nodes"), indicator == "1 2", "{error}");
    }
}

#[test]
fn every_command_takes_a_set_with_empty_graphs() {
    let (scratch, set) = (Scratch::new(), oracle("odd-sets/EMPTY"));
    assert_eq!(graphcam!("inspect", set, "--json").json()["graphs"], 12);
    for (other, verdict) in [("4", "Not distinguished"), ("1", "Distinguished in round 0")] {
        let said = graphcam!("wl", set, set, "--graph-a", "0", "--graph-b", other).ok().stdout;
        assert!(said.starts_with(verdict), "{said}");
    }

    let [imported, plain, shifted] =
        [scratch.model(), scratch.path("plain"), scratch.path("shifted")];
    import(&scratch, "empty", "EMPTY", "empty", "").ok();
    for (out, when) in [(&plain, "never"), (&shifted, "always")] {
        let run = graphcam!(
            "quantize",
            imported,
            "--calibrate",
            set,
            "--out",
            out,
            "--row-shifts",
            when,
            "--json"
        );
        let report = run.json();
        assert!(report["graphs"] == 12 && report["class_agreement"] == 1.0, "{report}");
    }
    let mut models = vec![imported, plain, shifted];
    let architectures = if cfg!(feature = "torch") { &["gesn", "gin"][..] } else { &["gesn"] };
    for architecture in architectures {
        for pooling in ["sum", "mean"] {
            let out = scratch.path(&format!("{architecture}-{pooling}"));
            graphcam!("train", set, "--arch", architecture, "--pooling", pooling, "--out", out)
                .ok();
            models.push(out);
        }
    }
    for model in &models {
        let scores = graphcam!("eval", model, set, "--split", "all", "--json").json();
        assert!(scores["graphs"] == 12 && scores["accuracy"].is_number(), "{scores}");
        let empty = graphcam!("explain", model, set, "--graph", "4", "--json").json();
        assert_eq!((&empty["cam"], &empty["logits"]), (&json!([[], []]), &empty["offset"]));
        let found = graphcam!("verify", model, set, "--emulate", "cortex-m4", "--json").json();
        assert!(found["graphs"] == 12 && found["mismatches"] == 0, "{found}");
    }
}
