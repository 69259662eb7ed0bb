use graphcam::{ModelFile, data};
use serde_json::{Value, json};

use super::log::{LOG, folder, trained, write};
use crate::files::{Folder, assert_says, path};

#[test]
fn columns_are_found_by_name_in_any_order_and_case() {
    let folder = trained();
    let expected = folder.run("explain model.gcam log.csv --json").json_lines();
    write(&folder, "swapped.csv", |rows| {
        rows[0][3] = "AX".into();
        for (place, row) in rows.iter_mut().enumerate() {
            row.swap(3, 4);
            row.insert(3, if place == 0 { "other".into() } else { (place % 5).to_string() });
        }
    });
    for data in ["swapped.csv", &format!("{LOG} --node-attributes az,ay,ax")] {
        assert_eq!(folder.run(&format!("explain model.gcam {data} --json")).json_lines(), expected);
        assert_eq!(folder.run(&format!("eval model.gcam {data} --json")).json()["split"], "test");
    }
    folder.run("quantize model.gcam --calibrate swapped.csv --out integer.gcam").ok();
    let [float, integer] =
        ["model", "integer"].map(|name| folder.run(&format!("inspect {name}.gcam --json")).json());
    assert_eq!(
        (&float["columns"], &float["sensors"]),
        (&json!(["ax", "ay", "az"]), &json!(["hip", "knee"]))
    );
    for key in ["columns", "ranges", "sensors", "schema_hash"] {
        assert_eq!(float[key], integer[key]);
    }
}

#[test]
fn a_missing_column_is_refused_and_a_bare_list_is_remarked_on() {
    let folder = trained();
    write(&folder, "renamed.csv", |rows| rows[0][4] = "gyro".into());
    folder
        .run("predict model.gcam renamed.csv")
        .fails(2, &["renamed.csv:2", "no \"ay\", which the model reads"]);
    let given = format!("{} --node-attributes ax,gyro,az", LOG.replace("log.csv", "renamed.csv"));
    folder
        .run(&format!("predict model.gcam {given}"))
        .fails(2, &["reads the column \"ay\"", "ax, gyro, az"]);
    write(&folder, "other.csv", |rows| rows[0][3..6].iter_mut().for_each(|name| name.push('2')));
    folder.run("predict model.gcam other.csv").fails(2, &["reads the column \"ax\"", "ax2"]);

    folder.run(&format!("convert {LOG} --out lists.jsonl")).ok();
    let run = folder.run("predict model.gcam lists.jsonl").ok();
    assert_says(&run.stderr, &["no names", "the model's order: ax, ay, az"]);
    assert_eq!(run.stdout, folder.run("predict model.gcam log.csv").stdout);
}

/// Graphs in which nodes have `a` and the list `p`, and edges `u` and `v`.
fn named() -> Folder {
    Folder::of((0..12).map(|index: usize| {
        let nodes = (0..3).map(|node| json!({"a": index + node, "p": [node, index * node]}));
        path(json!({"label": index % 2}), nodes.collect(), |to| json!({"u": to, "v": 3 * index}))
    }))
}

#[test]
fn the_order_in_which_columns_are_named_changes_no_result() {
    let folder = named();
    folder.train("--node-attributes p,a");
    let [trained, swapped] = ["p,a", "a,p"].map(|keys| {
        let command = format!("explain model.gcam graphs.jsonl --json --node-attributes {keys}");
        folder.run(&command).json_lines()
    });
    assert_eq!(swapped, trained);
}

#[test]
fn lists_and_edge_columns_go_by_name_too() {
    let folder = named();
    folder.train("--arch gine --epochs 2 --node-attributes p,a --edge-attributes v,u");
    let report = folder.run("inspect model.gcam --json").json();
    assert_eq!(
        [&report["columns"], &report["edge_columns"]],
        [&json!(["p[0]", "p[1]", "a"]), &json!(["v", "u"])]
    );
    let explain =
        |options: &str| folder.run(&format!("explain model.gcam graphs.jsonl --json {options}"));
    let expected = explain("--node-attributes p,a --edge-attributes v,u").json_lines();
    assert_eq!(explain("--node-attributes a,p --edge-attributes u,v").json_lines(), expected);
    assert_eq!(explain("").json_lines(), expected);
    explain("--edge-attributes u").fails(2, &["the column \"v\" of each edge"]);
}

#[test]
fn the_library_runs_no_data_whose_columns_are_in_another_order() {
    let folder = named();
    folder.train("--node-attributes p,a");
    let model = ModelFile::open(folder.path("model.gcam")).unwrap();
    let load = |keys: [&str; 2]| {
        let mut options = data::ReadOptions::default();
        options.node_attributes = keys.map(String::from).into();
        data::load(folder.path("graphs.jsonl"), &options).unwrap()
    };
    let error = model.runner().predict(&load(["a", "p"]), 0).unwrap_err().to_string();
    assert!(error.contains("ModelFile::arrange"), "{error}");
    assert_eq!(model.arrange(load(["a", "p"])).unwrap().graphs(), load(["p", "a"]).graphs());
}

#[test]
fn graphs_that_hold_different_columns_are_not_mixed() {
    let graph = |key: &str| json!({"nodes": [{"id": 0, key: 1}], "edges": []});
    let folder = Folder::of([graph("a"), graph("b")]);
    folder
        .run("inspect graphs.jsonl --node-attributes a,b")
        .fails(2, &["graphs.jsonl:2", "the first graph has a"]);
}

#[test]
fn the_schema_hash_follows_what_firmware_has_built_in_and_nothing_else() {
    let hash = |folder: Folder, options: &str| -> Value {
        folder
            .run(&format!("train {LOG} --graph-label gesture --epochs 1 --out m.gcam {options}"))
            .ok();
        folder.run("inspect m.gcam --json").json()["schema_hash"].clone()
    };
    let rename = |from: &'static str, to: &'static str| {
        let folder = folder(|rows| {
            rows.iter_mut().flatten().for_each(|cell| *cell = cell.replace(from, to))
        });
        folder.write("skeleton.csv", ["source,target\nhip,knee\n".replace(from, to)]);
        folder
    };
    let same = || folder(|_| {});
    let usual = hash(same(), "");
    assert_eq!(hash(same(), "--seed 3 --arch sage --layers 1 --residual"), usual);
    assert_eq!(hash(folder(|rows| rows[1..].reverse()), ""), usual);
    let mut others = vec![
        usual,
        hash(same(), "--node-attributes ay,ax,az"),
        hash(same(), "--node-attributes ax,ay"),
        hash(same(), "--no-node-labels"),
        hash(same(), "--directed"),
        hash(rename("ax", "gyro"), ""),
        hash(rename("kick", "wave"), ""),
        hash(rename("knee", "foot"), ""),
    ];
    others.sort_by_key(Value::to_string);
    assert!(others.windows(2).all(|pair| pair[0] != pair[1]), "{others:?}");
}

#[test]
fn stamping_gives_an_older_model_a_schema_and_changes_no_result() {
    let folder = trained();
    let new = ModelFile::open(folder.path("model.gcam")).unwrap();
    let bare = [3, 11, 13]
        .into_iter()
        .fold(new.clone(), |model, tag| model.with_section(tag, None).unwrap());
    bare.save(folder.path("old.gcam")).unwrap();
    folder.run(&format!("self-test old.gcam {LOG} --out old.gcam")).ok();
    let run = folder
        .run(&format!("stamp old.gcam --schema {LOG} --version 4000000000 --out old.gcam"))
        .ok();
    assert_says(
        &run.stdout,
        &["version 4000000000", &format!("{:08x}", new.runtime().schema_hash())],
    );
    let stamped = ModelFile::open(folder.path("old.gcam")).unwrap();
    assert_eq!(stamped.runtime().self_test(&mut [0; 4096]), Ok(4));
    assert_eq!(
        (stamped.runtime().format_version(), stamped.runtime().user_version()),
        (1, 4_000_000_000)
    );
    let outputs = |model| {
        folder.run(&format!("predict {model} log.csv --json")).json_lines()[5]["outputs"].clone()
    };
    assert_eq!(outputs("old.gcam"), outputs("model.gcam"));
    folder.run("stamp old.gcam --out old.gcam").fails(2, &["--version", "--schema"]);
    folder.run("stamp old.gcam --schema ba2grid --out old.gcam").fails(2, &["reads the column"]);
}
