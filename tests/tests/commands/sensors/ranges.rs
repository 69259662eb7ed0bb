use graphcam::ModelFile;
use graphcam_tests::repository;
use serde_json::json;

use super::log::{LOG, folder, rows, trained, write};
use crate::files::{Folder, assert_says, path};

#[test]
fn a_saturated_and_a_dead_sensor_are_flagged_by_every_command() {
    let folder = trained();
    write(&folder, "broken.csv", |rows| {
        rows.truncate(7);
        (rows[3][4], rows[4][4]) = ("40".into(), "32767".into());
        // A value that each of the columns may have.
        rows[6][3..6].fill("0.5".into());
        rows[1..3]
            .iter_mut()
            .for_each(|row| row[3..6].clone_from_slice(&["0", "1", "0"].map(String::from)));
    });
    let range = folder.run("inspect model.gcam --json").json()["ranges"][1].clone();
    let saturated =
        json!([{"column": "ay", "node": "knee", "value": 32767.0, "range": range, "count": 2}]);
    let explained = folder.run("explain model.gcam broken.csv --json").json_lines();
    assert_eq!(
        [&explained[0]["out_of_range"], &explained[1]["out_of_range"]],
        [&json!([]), &saturated]
    );
    assert_eq!(
        explained[2]["out_of_range"][0],
        json!({"column": null, "node": "knee", "value": 0.5, "count": 1})
    );
    let predicted = folder.run("predict model.gcam broken.csv --json").json_lines();
    assert_eq!(
        (predicted[0].get("out_of_range"), &predicted[1]["out_of_range"]),
        (None, &saturated)
    );

    let words = [
        "node knee has 32767 as its ay, outside the trained range",
        "node knee has 0.5 in every column",
    ];
    for command in ["predict", "explain"] {
        let run = folder.run(&format!("{command} model.gcam broken.csv")).ok();
        assert_says(&run.stdout, &words);
        assert_says(&run.stderr, &["outside the trained range", "2 graphs"]);
    }
    folder.run("explain model.gcam broken.csv --graph 1 --svg why.svg").ok();
    let picture = std::fs::read_to_string(folder.path("why.svg")).unwrap();
    let (_, visible) = picture.split_once("</title>").unwrap();
    assert_says(visible, &["Predicted class", words[0]]);
    assert!(!visible.contains('…') && !visible.contains("knee knee"), "{visible}");
    let report = folder.run("eval model.gcam broken.csv --json").json();
    assert_eq!(report["out_of_range"], 2);
    assert_eq!(report["out_of_range_by_column"]["a node whose values are all equal"], 1);
}

#[test]
fn a_range_is_that_of_training_with_a_margin_and_holds_to_the_last_bit() {
    let folder = folder(|_| {});
    folder
        .run(&format!(
            "train {LOG} --graph-label gesture --arch gesn --test 0 --validation 0 --out m.gcam"
        ))
        .ok();
    let file = ModelFile::open(folder.path("m.gcam")).unwrap();
    let ranges: Vec<[f32; 2]> =
        serde_json::from_value(folder.run("inspect m.gcam --json").json()["ranges"].clone())
            .unwrap();
    let labels = ["hip".into()];
    let is_flagged = |column: usize, value: f32| {
        let mut row = [0.1, 1.0, -0.0];
        row[column] = value;
        let graph = graphcam_runtime::Graph::new(&[0, 0], &[])
            .unwrap()
            .with_labels(&labels)
            .with_attributes(&row);
        let flag = file.runtime().predict(graph, &mut [0; 4096]).unwrap().out_of_range();
        assert!(
            file.runtime().outliers(graph).map(|found| found.column).eq(flag.then_some(column))
        );
        flag
    };
    for (column, &[low, high]) in ranges.iter().enumerate() {
        let values =
            Vec::from_iter(rows()[1..].iter().map(|row| row[3 + column].parse::<f32>().unwrap()));
        let [least, most] =
            [f32::min, f32::max].map(|pick| values.iter().copied().reduce(pick).unwrap());
        for margin in [least - low, high - most] {
            assert!((margin / (most - least) - 0.1).abs() < 0.006, "{low} {least} {most} {high}");
        }
        let flags =
            [low.next_down(), low, high, high.next_up()].map(|value| is_flagged(column, value));
        assert_eq!(flags, [true, false, false, true]);
    }
}

#[test]
fn a_column_without_a_name_is_flagged_by_its_place() {
    let graph = |index: usize, last: usize| {
        let nodes = [0, 1, last].map(|value| json!({"x": [index, value]}));
        path(json!({"label": index % 2}), nodes.into(), |_| json!({}))
    };
    let folder = Folder::of((0..12).map(|index| graph(index, 2)));
    folder.train("");
    folder.write("odd.json", [graph(5, 32767).to_string()]);
    let found = folder.run("explain model.gcam odd.json --json").json()["out_of_range"].clone();
    assert_eq!([&found[0]["column"], &found[0]["value"]], [&json!("x[1]"), &json!(32767.0)]);
}

#[test]
fn edges_have_ranges_too() {
    let graph = |index: usize, scale: usize| {
        let edge = |to| json!({"x": [to, index], "weight": if to == 2 { scale } else { 1 }});
        path(json!({"label": index % 2}), vec![json!({}); 3], edge)
    };
    let folder = Folder::of((0..12).map(|index| graph(index, 2)));
    folder.train("--arch gine --epochs 1");
    folder.write("odd.json", [graph(99, 5).to_string()]);
    let found = folder.run("explain model.gcam odd.json --json").json()["out_of_range"].clone();
    assert_eq!([&found[0]["column"], &found[0]["count"]], [&json!("edge x[1]"), &json!(4)]);
    assert_eq!([&found[1]["column"], &found[1]["edge"]], [&json!("weight"), &json!([2, 1])]);
}

#[test]
fn the_stored_file_keeps_its_schema_its_hash_and_its_ranges() {
    let file = ModelFile::open(repository("runtime/testdata/tiny-sensors.gcam")).unwrap();
    let model = file.runtime();
    assert_eq!((model.schema_hash(), model.user_version()), (0x8c64_2812, 3));
    // As docs/format.md spells it.
    assert_eq!(
        model.section(13).unwrap(),
        b"\x09\x02ax\x02ay\x02az\x00\x09\x03hip\x04knee\x04\x01\x00\x00\x01\x00"
    );
    let ranges = [-0.84_f32, 2.46, 0.643, 1.447, -0.433, 0.563].map(f32::to_le_bytes).concat();
    assert_eq!(model.section(11).unwrap().split_first(), Some((&1, &ranges[..])));
    assert_eq!(model.self_test(&mut [0; 256]), Ok(2));

    let file = ModelFile::open(repository("tests/golden/schema/edges.gcam")).unwrap();
    let model = file.runtime();
    assert!(
        model.column_names().eq(["p[0]", "p[1]", "a"]) && model.edge_column_names().eq(["v", "u"])
    );
    assert_eq!((model.schema_hash(), model.section(11).unwrap().len()), (0x8758_533c, 1 + 6 * 8));
}
