//! Targets, and the task that they suggest.

use super::inputs::{BONDS, read, sample, says, zipped};
use crate::data::Dataset;
use crate::data::targets::{Targets, Task};

/// A graph for each of `values`, which are JSON and parted by `|`.
fn graphs(key: &str, values: &str) -> String {
    let graph = |value| format!(r#"{{"graph": {{"{key}": {value}}}, "nodes": [1], "edges": []}}"#);
    values.split('|').map(graph).collect::<Vec<_>>().join("\n")
}

/// Two graphs, with a table of graphs.
fn table(text: &str) -> Vec<u8> {
    zipped(&[("a.edges", "1 2"), ("b.edges", "1 2"), ("graphs.csv", text)])
}

fn numbers(data: &Dataset) -> String {
    format!("{:?}", Targets::of(data).unwrap().numbers().unwrap())
}

#[test]
fn every_format_gives_the_same_targets() {
    for name in BONDS {
        for options in ["", if name == "tu" { "target = ['attributes']" } else { "target = ['Y']" }]
        {
            let data = sample(name, options);
            let targets = Targets::of(&data).unwrap();
            assert_eq!(numbers(&data), "[-0.731, 1200.5, NaN]", "{name}");
            assert_eq!(
                (targets.choose_task().unwrap().task, targets.labelled()),
                (Task::Regress, vec![0, 1])
            );
            assert_eq!(numbers(&data.subset(&[2, 1, 1])), "[NaN, 1200.5, 1200.5]");
        }
        let data = sample(name, "target = ['part']");
        assert_eq!(data.classes(), ["test", "train", "valid"]);
        assert_eq!(Vec::from_iter(data.graphs.iter().flat_map(|graph| graph.class)), [1, 0, 2]);
    }
}

#[test]
fn the_values_choose_the_task() {
    let count = |end: usize| (0..end).map(|value| value.to_string()).collect::<Vec<_>>().join("|");
    for (key, values, task, reason) in [
        ("y", r#""ring"|"path"|null"#, Task::Classify, "2 names (path, ring)"),
        ("y", "true|false", Task::Classify, "2 names"),
        ("y", "[1]|[0.0]|1.0|-1", Task::Classify, "3 whole numbers (-1, 0, 1)"),
        ("y", &count(20), Task::Classify, "20 whole numbers"),
        ("y", &count(21), Task::Regress, "more than 20"),
        ("y", "0.5|0.5|1|1", Task::Regress, "not whole"),
        ("y", "[1, null]|[[0.0, true]]", Task::MultiLabel, "(y[0], y[1]) hold only 0 and 1"),
        ("y", "[1, 2]|[0, 1]", Task::Regress, "other than 0 and 1"),
        ("label", "0.731|0.2|0.2|5", Task::Regress, "not whole"),
        ("label", "0.5|0.5|1|1", Task::Classify, "2 repeated values"),
        ("label", &format!("{0}|{0}", count(30)), Task::Classify, "30 whole numbers"),
    ] {
        let data = read(graphs(key, values), "").unwrap();
        let choice = Targets::of(&data).unwrap().choose_task().unwrap();
        assert_eq!(choice.task, task, "{values}");
        says(choice.reason, &[reason]);
    }
}

#[test]
fn the_class_comes_before_y_and_is_a_target_too() {
    let both =
        read(graphs("y", r#"[1], "label": 10|[1, 2], "label": "NA"|3, "label": 9"#), "").unwrap();
    assert_eq!(both.classes(), ["9", "10"]);
    assert_eq!(numbers(&both), "[10.0, NaN, 9.0]");
    says(both.notes.join(""), &["not used: y"]);
    let data = read(graphs("label", "10|null|9"), "").unwrap();
    let classes = Targets::of(&data).unwrap().classes().unwrap();
    assert_eq!((classes.names, classes.indices), (data.classes, vec![Some(1), None, Some(0)]));
}

#[test]
fn y_is_no_part_of_the_fingerprint() {
    let fingerprint = |key| read(graphs(key, "0|1"), "").unwrap().fingerprint();
    assert_eq!(fingerprint("y"), fingerprint("other"));
}

#[test]
fn a_table_gives_several_columns_with_gaps() {
    let data =
        read(table("file,p,q,r\nb,1,NA,TRUE\na,,0,nan"), "target = ['r', 'q', 'p']").unwrap();
    let targets = Targets::of(&data).unwrap();
    assert_eq!(targets.names(), ["r", "q", "p"]);
    assert_eq!(format!("{:?}", targets.marks().unwrap()), "[NaN, 0.0, NaN, 1.0, NaN, 1.0]");
    assert_eq!(Vec::from_iter(targets.row(1)), [Some("TRUE"), None, Some("1")]);
    says(targets.classes().unwrap_err(), &["has 3 (r, q, p)", "--task multi-label"]);
    for options in ["", "target = ['y']"] {
        assert_eq!(
            numbers(&read(table("file;y\na;1,250\nb;-0,5"), options).unwrap()),
            "[1.25, -0.5]"
        );
    }
}

#[test]
fn faults_name_file_example_and_remedy() {
    let fault = |contents: Vec<u8>| {
        let data = read(contents, "target = ['y']")?;
        Targets::of(&data)?.choose_task()
    };
    let with_units = (0..21).map(|value| format!("\"{value} kg\"")).collect::<Vec<_>>().join("|");
    for (contents, phrases) in [
        (
            graphs("y", r#"0.5|0.7|"low""#).into(),
            [r#"in: graph 2, "y": "low" is not a"#, "leave it empty"],
        ),
        (graphs("y", &with_units).into(), ["graph 0", "not a number"]),
        (graphs("y", "0.5|1e39").into(), ["graph 1", "not a finite"]),
        (graphs("y", "[1, 2]|[1]").into(), ["in:2:", "has 1 value, where it had 2"]),
        (graphs("y", "null").into(), ["no graph has a class or a target", "--target"]),
        (graphs("z", "1").into(), ["of --target", "keys found: z"]),
        (table("file\ty\na\t2.5\nb\t1,250"), ["graphs.csv: graph 1 (b.edges)", "--decimal-comma"]),
        (table("file;y\na;1.250\nb;1,5"), ["graphs.csv: graph 0", "among decimal commas"]),
    ] {
        says(fault(contents).unwrap_err(), &phrases);
    }
    let ragged = read(graphs("y", "[1, 2]|[1]"), "").unwrap();
    says(Targets::of(&ragged).err().unwrap(), &["in:2:", "has 1 value"]);
    let counts = read(graphs("y", "[1, 2]"), "").unwrap();
    says(Targets::of(&counts).unwrap().marks().unwrap_err(), &["\"y[1]\"", "neither 0 nor 1"]);
    says(read("1 2", "target = ['y']\ngraph_label = 'z'").unwrap_err(), &["keep one"]);
}

#[test]
fn a_nodes_target_is_never_a_feature() {
    for name in BONDS {
        let data = sample(name, "level = 'node'\ntarget = ['label']");
        let classes = Targets::of(&data).unwrap().classes().unwrap();
        let symbols = classes.indices.iter().map(|class| &*classes.names[class.unwrap()]);
        assert_eq!(symbols.collect::<String>(), "COHHHCNOO", "{name}");
        assert!(data.labels.is_empty() && data.graphs.iter().all(|g| g.labels.is_empty()));
        assert_eq!(data.examples_by_graph(), [0..4, 4..7, 7..9]);
        assert_eq!(
            Targets::of(&data.subset(&[2])).unwrap().classes().unwrap().indices,
            [Some(3); 2]
        );
    }
    let json = r#"{"nodes": [{"id": "a", "x": 0.5, "y": 1}, {"id": "b", "x": 2}], "edges": []}"#;
    let data = read(json, "level = 'node'").unwrap();
    assert_eq!((&*numbers(&data), &*data.graphs[0].attributes), ("[1.0, NaN]", &[0.5, 2.0][..]));
    assert_eq!(read(json, "level = 'node'\ntarget = ['X']").unwrap().attributes, 0);
    says(
        read(json, "level = 'node'\nnode_attributes = ['x', 'y']").unwrap_err(),
        &["must not read it"],
    );
    let gin = read("1\n2 0\n3 1 1\n4 1 0", "level = 'node'\ntarget = ['tag']").unwrap();
    assert_eq!((&*numbers(&gin), gin.labels.len()), ("[3.0, 4.0]", 0));
}

#[test]
fn tu_nodes_take_their_targets_in_the_order_of_the_graphs() {
    let files =
        [("T_A.txt", ""), ("T_graph_indicator.txt", "2\n1\n2"), ("T_node_y.txt", "1, 2\n3,\nx, 6")];
    let data = read(zipped(&files), "level = 'node'").unwrap();
    let targets = Targets::of(&data).unwrap();
    assert_eq!(Vec::from_iter(targets.row(0)), [Some("3"), None]);
    says(targets.numbers().unwrap_err(), &[r#"T_node_y.txt: graph 1, node "3", "y[0]""#]);
}
