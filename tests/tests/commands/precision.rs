//! Columns that vary too finely for 32-bit numbers.

use serde_json::json;

use crate::files::{Folder, assert_says, path};

const NOW: u64 = 1_700_000_000;
const DROPPED: &str = "only beyond the precision of 32-bit numbers (f32), so training drops it";

/// Each graph has one time, and the next comes `seconds` later.
fn timed(seconds: u64) -> Folder {
    Folder::of((0..40).map(|index| {
        let time = NOW + index * seconds;
        let nodes = vec![json!({"x": [0.1, time, index]}); 2];
        path(json!({"label": index % 2, "due": time}), nodes, |_| json!({"weight": time}))
    }))
}

#[test]
fn unix_times_are_named_on_nodes_on_edges_and_as_targets() {
    let notes = timed(1).train("--target due --task regress").stderr;
    for column in ["node column \"x[1]\"", "edge column \"weight\"", "target \"due\""] {
        assert_says(
            &notes,
            &[&format!("{column} varies from 1700000000 to 1700000039, {DROPPED}")],
        );
    }
    assert!(!notes.contains("x[0]") && !notes.contains("x[2]"), "{notes}");
}

#[test]
fn a_column_is_called_dropped_just_when_training_drops_it() {
    for (seconds, phrase) in [(10, Some(DROPPED)), (60, Some("few of its values")), (3600, None)] {
        let folder = timed(seconds);
        let notes = folder.train("").stderr;
        assert_eq!(notes.contains("32-bit"), phrase.is_some(), "{notes}");
        assert_says(&notes, phrase.as_slice());
        let program =
            graphcam::ModelFile::open(folder.path("model.gcam")).unwrap().program().unwrap();
        let is_centred = program.inputs.nodes.attributes[1][0] != 0.0;
        assert_eq!(is_centred, phrase != Some(DROPPED));
    }
}

#[test]
fn every_format_of_text_is_watched() {
    let (folder, [a, b]) = (Folder::of([]), [NOW, NOW + 1]);
    std::fs::create_dir(folder.path("tu")).unwrap();
    for (name, text) in [
        ("tu/T_A.txt", "1, 2\n2, 1\n".into()),
        ("tu/T_graph_indicator.txt", "1\n1\n".into()),
        ("tu/T_node_attributes.txt", format!("1, {a}\n2, {b}\n")),
        ("tu/T_edge_attributes.txt", format!("{a}\n{b}\n")),
        ("gin.txt", format!("1\n2 0\n0 1 1 {a}\n0 1 0 {b}\n")),
        ("edges.csv", "source;target\na;b\n".into()),
        ("nodes.csv", format!("id;time\na;{a},25\nb;{a},5\n")),
    ] {
        folder.write(name, [text]);
    }
    for (data, column) in [
        ("tu", "node column \"attributes[1]\""),
        ("tu --directed", "edge column \"attributes\""),
        ("gin.txt", "node column \"attributes\""),
        ("edges.csv --node-table nodes.csv --node-attributes time", "node column \"time\""),
    ] {
        assert_says(&folder.run(&format!("inspect {data}")).ok().stderr, &[column, DROPPED]);
    }
}
