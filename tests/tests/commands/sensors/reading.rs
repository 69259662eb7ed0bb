use serde_json::{Value, json};

use super::log::{LOG, folder, rows, trained, write};
use crate::files::{Folder, assert_says, path, plain};

/// The graphs as `convert` writes them, and the notes.
fn read(folder: &Folder, options: &str) -> (Vec<Value>, String) {
    let notes = folder.run(&format!("convert {options} --out out.jsonl --force")).ok().stderr;
    let text = std::fs::read_to_string(folder.path("out.jsonl")).unwrap();
    (text.lines().map(|line| serde_json::from_str(line).unwrap()).collect(), notes)
}

#[test]
fn each_window_is_a_graph_with_the_skeleton_its_readings_and_its_class() {
    let (graphs, notes) = read(&folder(|_| {}), &format!("{LOG} --graph-label gesture"));
    assert_says(&notes, &["3 columns: ax, ay, az", "id is also its label", "not used: subject"]);
    assert_eq!(graphs.len(), 24);
    for (graph, pair) in graphs.iter().zip(rows()[1..].chunks(2)) {
        assert_eq!(graph["graph"], json!({"label": pair[0][6], "name": pair[0][1]}));
        assert_eq!(graph["edges"], json!([{"source": "hip", "target": "knee"}]));
        let node = |row: &Vec<String>| {
            let x = Vec::from_iter(row[3..6].iter().map(|cell| cell.parse::<f64>().unwrap()));
            json!({"id": row[2], "label": row[2], "x": x})
        };
        assert_eq!(graph["nodes"], json!([node(&pair[0]), node(&pair[1])]));
    }
}

#[test]
fn a_log_as_other_loggers_write_it_reads_the_same() {
    let options = format!("{LOG} --graph-label gesture");
    let expected = read(&folder(|_| {}), &options).0;
    let by_sensor = folder(|rows| rows[1..].sort_by_key(|row| row[2].clone()));
    let class_once = folder(|rows| rows[2..].iter_mut().step_by(2).for_each(|row| row[6].clear()));
    let with_clocks = folder(|rows| {
        rows[0].extend(["Time (ms)", "n", "battery"].map(String::from));
        for (place, row) in rows[1..].iter_mut().enumerate() {
            row.extend([place % 12, 7 * place, 100 - place / 2].map(|value| value.to_string()));
        }
    });
    for folder in [by_sensor, class_once, with_clocks] {
        assert_eq!(read(&folder, &options).0, expected);
    }
    let called_label = folder(|rows| rows[0][6] = "label".into());
    assert_eq!(read(&called_label, LOG).0, expected);
}

#[test]
fn windows_may_be_counted_anew_for_each_subject() {
    let folder = folder(|rows| {
        rows[1..]
            .iter_mut()
            .enumerate()
            .for_each(|(place, row)| row[1] = (place / 2 % 6).to_string());
    });
    folder
        .run(&format!("inspect {LOG}"))
        .fails(2, &["log.csv:14", "already on line 2", "--graph-id KEY,…"]);
    let options = LOG.replace("window", "subject,window") + " --graph-label gesture";
    let graphs = read(&folder, &options).0;
    assert_eq!((graphs.len(), &graphs[7]["graph"]["name"]), (24, &json!("s2/1")));
    folder.run(&format!("train {options} --arch gesn --split group:subject --out m.gcam")).ok();
    assert_eq!(folder.run("predict m.gcam log.csv --json").json_lines()[7]["name"], "s2/1");
}

#[test]
fn a_split_by_subject_keeps_each_subject_whole() {
    let folder = folder(|_| {});
    let options =
        "--target gesture --split group:subject --test 0.25 --validation 0.25 --arch gesn";
    folder.run(&format!("train {LOG} {options} --out m.gcam")).ok();
    let model = graphcam::ModelFile::open(folder.path("m.gcam")).unwrap();
    read(&folder, &format!("{LOG} --target gesture"));
    let data = graphcam::data::load(folder.path("out.jsonl"), &Default::default()).unwrap();
    let test = graphcam::analysis::test_graphs(&model, &data).unwrap();
    assert_eq!(test, Vec::from_iter(test[0] / 6 * 6..test[0] / 6 * 6 + 6));
    assert_eq!(folder.run("eval m.gcam log.csv --json").json()["split"], "test");
}

#[test]
fn a_fault_in_a_log_is_named_with_its_line() {
    type Change = fn(&mut Vec<Vec<String>>);
    let cases: [(Change, &[&str], bool); 6] = [
        (
            |rows| drop(rows.remove(6)),
            &["log.csv:6", "graph \"2\" has no row for node \"knee\""],
            true,
        ),
        (|rows| rows[48].truncate(4), &["log.csv:49", "\"knee\" has no \"ay\""], true),
        (|rows| rows[5][3] = "NaN".into(), &["log.csv:6", "\"hip\" has no \"ax\""], true),
        (
            |rows| rows[5][2] = "hpi".into(),
            &["log.csv:6", "no row for node \"hip\"", "but one for \"hpi\""],
            true,
        ),
        (|rows| rows[5][4] = "1.o".into(), &["log.csv:6", "\"ay\"", "1.o"], false),
        (
            |rows| rows[6][6] = "kick".into(),
            &["log.csv:7", "\"rest\" on line 6", "one value"],
            false,
        ),
    ];
    for (change, phrases, is_gap) in cases {
        let (folder, options) = (folder(change), format!("{LOG} --graph-label gesture"));
        let said = folder.run(&format!("inspect {options}")).fails(2, phrases).stderr;
        assert_eq!(said.contains("--skip-incomplete"), is_gap, "{said}");
        if is_gap {
            let (graphs, notes) = read(&folder, &format!("{options} --skip-incomplete"));
            assert_eq!(graphs.len(), 23);
            assert_says(&notes, &["left out 1 incomplete graph", phrases[0]]);
        }
    }
    let folder = folder(|_| {});
    folder.run("inspect log.csv").fails(2, &["--node-table"]);
    folder
        .run(&format!("inspect {}", LOG.replace("window", "sensor")))
        .fails(2, &["both the nodes and their graphs"]);
}

#[test]
fn one_column_may_be_both_id_and_label() {
    let folder = folder(|_| {});
    folder.write("nodes.csv", ["sensor,x\nhip,1\nknee,2\n"]);
    let named = json!({"nodes": [{"sensor": "hip"}, {"sensor": "knee"}], "edges": []});
    folder.write("named.json", [named.to_string()]);
    folder.write("ids.json", [named.to_string().replace("sensor", "id")]);
    for options in [
        &format!("{LOG} --node-label sensor"),
        "skeleton.csv --node-table nodes.csv --node-id sensor --node-label sensor",
        "named.json --node-id sensor --node-label sensor",
        "ids.json --node-label id",
    ] {
        let nodes = read(&folder, options).0[0]["nodes"].clone();
        assert_eq!([&nodes[0]["label"], &nodes[1]["label"]], ["hip", "knee"], "{options}");
    }
    let graphs = read(&folder, &format!("{LOG} --graph-label window")).0;
    assert_eq!(graphs[5]["graph"], json!({"label": "5", "name": "5"}));
}

#[test]
fn identities_are_suggested_where_all_graphs_share_a_skeleton() {
    let graph = |class: usize, nodes| {
        path(json!({"label": class % 2}), vec![json!({"x": [class]}); nodes], plain)
    };
    let shared = Folder::of((0..12).map(|class| graph(class, 3)));
    assert_says(&shared.train("").stderr, &["share one skeleton", "--node-label id"]);
    assert!(!shared.train("--node-label id").stderr.contains("skeleton"));
    shared.run("eval model.gcam graphs.jsonl").ok();
    assert!(
        !Folder::of((0..12).map(|class| graph(class, 3 + class / 11)))
            .train("")
            .stderr
            .contains("skeleton")
    );
}

#[test]
fn a_model_reads_a_log_by_itself_even_of_one_window_without_a_class() {
    let folder = trained();
    let whole = folder.run(&format!("predict model.gcam {LOG} --json")).json_lines();
    write(&folder, "one.csv", |rows| {
        rows.truncate(3);
        rows.iter_mut().for_each(|row| *row = row[1..6].to_vec());
    });
    let run = folder.run("predict model.gcam one.csv --json");
    assert_eq!((run.stderr.clone(), run.json()), (String::new(), whole[0].clone()));
}
