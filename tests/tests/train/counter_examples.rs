//! `train --counter-examples`.

use std::ops::ControlFlow;

use graphcam::analysis::test_graphs;
use graphcam::data::{Annotated, BuiltIn, Dataset, Graph, MOTIF};
use graphcam::runtime::Direction::Undirected;
use graphcam::train::{Architecture, Settings, Split, Trainer};
use graphcam::{ModelFile, Result};
use graphcam_tests::{Run, repository};
use serde_json::json;

/// Paths of `8 + index % 5` nodes. The classes take turns, and in each but the first the last three
/// nodes are a triangle. `marked` tells which of those three have a `gt`, by class.
fn paths(classes: &[(&str, [u8; 3])]) -> String {
    let graph = |index: usize| {
        let (size, (class, marked)) = (8 + index % 5, classes[index % classes.len()]);
        let gt = |id: usize| (id + 3).checked_sub(size).map_or(0, |place| marked[place]);
        let triangle = (class != classes[0].0).then_some((size - 3, size - 1));
        let edges = (1..size).map(|to| (to - 1, to)).chain(triangle);
        let graph = json!({
            "graph": {"label": class, "kind": class, "size": size as f64 / 3.0},
            "nodes": Vec::from_iter((0..size).map(|id| json!({"id": id, "gt": gt(id), "y": id % 2}))),
            "edges": Vec::from_iter(edges.map(|(a, b)| json!({"source": a, "target": b}))),
        });
        format!("{graph}\n")
    };
    (0..60).map(graph).collect()
}

const PATH: (&str, [u8; 3]) = ("path", [0; 3]);
const RING: (&str, [u8; 3]) = ("ring", [1; 3]);

fn train(name: &str, data: &str, options: &str) -> Run {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), data).unwrap();
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_graphcam-under-test"));
    command.current_dir(&folder).args(["train", name, "--out", "model.gcam", "--arch", "gesn"]);
    Run::of(command.args(options.split(' ')))
}

#[test]
fn they_are_counted_and_get_the_class_without_a_motif() {
    // Of 30 rings, 21 are trained on and 3 validate.
    for (options, train_count, validation) in
        [("2", 42, 6), ("2 --target kind", 42, 6), ("0", 0, 3)]
    {
        let options = format!("--json --counter-examples {options}");
        let report = train("graphs.jsonl", &paths(&[PATH, RING]), &options).json();
        let made = &report["counter_examples"];
        assert_eq!((&made["class"], &made["unbroken"]), (&json!("path"), &json!(0)));
        assert_eq!([&made["train"], &made["validation"]], [train_count, validation]);
        assert_eq!([&report["train_examples"], &report["test_examples"]], [42, 12]);
    }
    let three = paths(&[PATH, RING, ("unmarked", [0; 3])]);
    let run = train("graphs.jsonl", &three, "--counter-examples 1 --counter-class path").ok();
    let expected = "14 counter-examples of the class \"path\"; 14 of 28 graphs had no motif";
    assert!(run.stdout.contains(expected), "{run:?}");
}

#[test]
fn what_they_do_not_suit_is_refused_with_a_remedy() {
    let usual = paths(&[PATH, RING]);
    for (data, options, phrases) in [
        (&usual, "101", ["--counter-examples must be from 0 to 100", "not 101"]),
        (&usual, "1 --level node", ["whole graphs", "--level graph"]),
        (&usual, "1 --target size --task regress", ["whole graphs", "--task classify"]),
        (&usual, "1 --counter-class tree", ["no class \"tree\"", "path, ring"]),
        (&usual, "1 --counter-class ring", ["no rewiring", "another --counter-class"]),
        (&paths(&[PATH, ("ring", [0; 3])]), "1", ["no training graph has any", "--node-gt"]),
        (&paths(&[PATH, ("ring", [0, 0, 1])]), "1", ["no training graph has any", "--node-gt"]),
        (&paths(&[PATH, ("ring", [0, 1, 1])]), "1", ["no rewiring", "cycles or node labels"]),
        (&paths(&[PATH, RING, ("other", [0; 3])]), "1", ["do not tell", "--counter-class"]),
    ] {
        train("graphs.jsonl", data, &format!("--counter-examples {options}")).fails(2, &phrases);
    }
    train("graphs.jsonl", &usual, "--counter-class path").fails(2, &["--counter-examples"]);
    let molecules = format!("smiles,y\n{}", "CCO,0\nc1ccccc1C,1\n".repeat(10));
    train("rings.csv", &molecules, "--counter-examples 1 --split random --smarts ring=c1ccccc1")
        .fails(2, &["rewired molecule", "real molecules"]);
}

fn fitted(data: &Dataset, split: &Split, copies: Option<usize>) -> Result<ModelFile> {
    let mut settings = Settings::default();
    (settings.hidden, settings.epochs, settings.counter_examples) = (8, 2, copies);
    if !cfg!(feature = "torch") {
        settings.architecture = Architecture::Gesn;
    }
    Trainer::new(data).fit(&settings, split, |_| ControlFlow::Continue(()))?.fitted()?.export()
}

#[test]
fn test_graphs_leave_no_trace_in_the_weights_and_eval_finds_them() -> Result<()> {
    let (first, other) = (BuiltIn::Ba2Grid.generate(60, 0), BuiltIn::Ba2Grid.generate(60, 1));
    let split = Split::new((0..40).collect(), (40..50).collect(), (50..60).collect());
    let joined = |test: &Dataset| {
        let graphs = first.graphs()[..50].iter().chain(&test.graphs()[50..]).map(|graph| {
            Annotated::new(graph.clone())
                .with_mask(MOTIF, graph.mask(MOTIF).unwrap())
                .with_class(graph.class().unwrap().to_string())
        });
        Dataset::from_graphs("grids", graphs)
    };
    let (data, changed) = (joined(&first)?, joined(&other)?);
    let logits = |model: ModelFile| Ok(model.runner().explain(&data, 1)?.logits().to_vec());
    let logits = |data, copies| -> Result<_> { logits(fitted(data, &split, copies)?) };
    assert_eq!(logits(&data, Some(2))?, logits(&changed, Some(2))?);
    assert_ne!(logits(&data, Some(2))?, logits(&data, None)?);
    assert_eq!(test_graphs(&fitted(&data, &split, Some(2))?, &data)?, split.test);
    assert_eq!(fitted(&data, &split, Some(0))?.bytes(), fitted(&data, &split, None)?.bytes());

    // Without test graphs, the runtime is held against libtorch on validation graphs.
    fitted(&data, &Split::new(split.train, split.validation, Vec::new()), Some(2)).map(drop)
}

/// Two hubs that paths join are no rewiring of a grid, and have more edges than a tree.
#[test]
fn the_shipped_cure_rejects_cycles_that_fool_the_usual_model() -> Result<()> {
    let graph = |paths: u32| {
        let edges = (0..paths).map(|path| 2 + 3 * path);
        let edges = edges.flat_map(|at| [[0, at], [at, at + 1], [at + 1, at + 2], [at + 2, 1]]);
        let nodes = 2 + 3 * paths as usize;
        let graph = Graph::from_edges(nodes, &Vec::from_iter(edges), Undirected).unwrap();
        Annotated::new(graph).with_attributes(vec![0.1; 10 * nodes])
    };
    let data = Dataset::from_graphs("hubs", [5, 6, 7].map(graph))?;
    for (name, class) in [("gin3", 1), ("gin3-cured", 0)] {
        let model = ModelFile::open(repository(&format!("models/ba2grid-{name}.gcam")))?;
        for index in 0..3 {
            assert_eq!(model.runner().explain(&data, index)?.class(), class, "{name}");
        }
    }
    Ok(())
}
