//! The raw folders of the Open Graph Benchmark.

use graphcam::data::Annotated;
use graphcam_runtime::Direction;
use graphcam_tests::graphcam;

use super::*;

/// The sample as OGB packs it, with some files changed or added.
fn packed(changes: &[(&str, &str)]) -> Vec<u8> {
    let files = files_of("ogb").into_iter().map(|(name, text)| (format!("raw/{name}"), text));
    let mut files = std::collections::BTreeMap::from_iter(files);
    files.extend(changes.iter().map(|&(name, text)| (name.into(), text.into())));
    let file =
        |(name, text): (&String, &String)| (format!("mol/{name}.gz"), gzipped(text.as_bytes()));
    zipped(&files.iter().map(file).collect::<Vec<_>>())
}

#[test]
fn the_counts_part_the_tables_into_graphs() {
    let graph = |nodes, edges: &[[u32; 2]]| {
        Annotated::from_edges(nodes, edges, Direction::Undirected).unwrap()
    };
    let acid = graph(4, &[[0, 1], [0, 2], [2, 3]])
        .with_attributes([5.0, 4.0, 7.0, 1.0, 7.0, 2.0, 0.0, 1.0])
        .with_edge_attributes([1.0, 0.0, 0.0]);
    let base = graph(3, &[[0, 1]])
        .with_attributes([7.0, 1.0, 0.0, 1.0, 0.0, 0.0])
        .with_edge_attributes([0.0]);
    let expected =
        Dataset::from_graphs("ogb", [acid.with_class("1"), base.with_class("0")]).unwrap();
    let load = |name| data::load(sample(name), &ReadOptions::default());
    for data in [parse(packed(&[])), load("ogb"), load("ogb/edge.csv")] {
        let data = data.unwrap();
        assert_same(&data, &expected);
        assert_eq!(data.graphs()[0].view_for(true), expected.graphs()[0].view_for(true));
    }
}

#[test]
fn labels_may_be_missing_or_several() {
    for labels in ["\n1\n", "\"\"\n1.0\n", "nan\n1\n", "#N/A\n1\n", "NA,\n1,\n"] {
        assert_eq!(classed(&parse(packed(&[("raw/graph-label.csv", labels)])).unwrap()), "4:- 3:1");
    }
    let folder = tempfile::tempdir().unwrap();
    let zip = folder.path().join("tox.zip");
    std::fs::write(&zip, packed(&[("raw/graph-label.csv", "1,,0\n0,1,\n")])).unwrap();
    let run = graphcam!("inspect", zip);
    assert!(run.stdout.contains("multi-label") && run.stdout.contains("y[2]"), "{run:?}");
}

#[test]
fn the_split_that_comes_with_the_data_is_a_key() {
    let split =
        |test| packed(&[("split/scaffold/train.csv", "1\n"), ("split/scaffold/test.csv", test)]);
    noted(&parse(split("0\n")).unwrap(), "--split column:scaffold");
    let scaffold = options(|o| o.split_key = Some("scaffold".into()));
    assert_eq!(data::parse("in", &split("0\n"), &scaffold).unwrap().notes(), [""; 0]);
    refused(data::parse("in", &split("2\n"), &scaffold), &["test.csv.gz:1:", "below 2"]);
}

#[test]
fn tables_that_contradict_the_counts_are_refused() {
    for (file, text, phrases) in [
        ("raw/edge.csv", "0,1\n0,2\n2,3\n4,5\n", ["edge.csv.gz:4:", "count from 0 in each graph"]),
        ("raw/edge.csv", "0,1\n", ["edge.csv.gz:", "give 4 edges"]),
        ("raw/num-node-list.csv", "4\n99999999\n", ["node-feat.csv.gz:", "7 lines"]),
        ("raw/num-edge-list.csv", "edges\n3\n1\n", ["num-edge-list.csv.gz:1:", "no header"]),
    ] {
        refused(parse(packed(&[(file, text)])), &phrases);
    }
    let claim =
        [("edge.csv", ""), ("num-edge-list.csv", "0\n"), ("num-node-list.csv", "16000000\n")];
    refused(parse(zipped(&claim)), &["claims 16000000 nodes"]);
}
