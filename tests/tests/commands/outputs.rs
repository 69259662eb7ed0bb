//! What `--out` may replace.

use std::fs;
use std::os::unix::fs::symlink;

use graphcam_tests::{Run, repository};

use crate::files::Folder;

const READS: &str = "this command reads it";
const OTHER_KIND: &str = "and this command would replace it";
const JOINS: &str = "it would be read as part of";
const TRAIN: &str = "train --arch gesn --layers 1 --hidden 4";

/// Each command that writes one file, up to that file's name.
const WRITERS: [&str; 8] = [
    "train --arch gesn --layers 1 --hidden 4 tu --out",
    "import weights --out",
    "quantize m.gcam --calibrate tu --out",
    "self-test m.gcam tu --out",
    "explain m.gcam tu --graph 0 --svg",
    "explore m.gcam --data tu --firmware . --out",
    "embed m.gcam --format hex --address 0 --out",
    "embed m.gcam --format c --out",
];

/// With a TU set, a folder of graph files, a model, a `state_dict`, an explorer and a study.
fn desk() -> Folder {
    let folder = Folder::of([]);
    folder.run("generate ba2grid --graphs 20 --out tu").ok();
    for (from, to) in
        [("models/ba2grid-gin1.gcam", "m.gcam"), ("tests/oracle/models/gin.safetensors", "weights")]
    {
        fs::copy(repository(from), folder.path(to)).unwrap();
    }
    ["explorer", "graphs"].iter().for_each(|name| fs::create_dir(folder.path(name)).unwrap());
    fs::copy(repository("tests/golden/v1/graphs.jsonl"), folder.path("graphs/a.jsonl")).unwrap();
    let page = r#"<!doctype html><script id="library" type="application/json"></script>"#;
    folder.write("explorer/index.html", [page]);
    folder.write("s.toml", ["folds = 2\ngrid = [{ arch = 'gesn', layers = 1, hidden = 4 }]"]);
    folder
}

/// `line` is refused, and leaves `file` as it was, or absent.
#[track_caller]
fn refused(folder: &Folder, line: &str, file: &str, why: &str) {
    let before = fs::read(folder.path(file)).ok();
    folder.run(line).fails(2, &[why, "--force"]);
    assert!(fs::read(folder.path(file)).ok() == before, "{line}");
}

#[test]
fn no_file_of_a_tu_set_is_replaced_under_any_name() {
    let (folder, edges) = (desk(), "tu/ba2grid_A.txt");
    symlink(edges, folder.path("soft")).unwrap();
    symlink("tu", folder.path("alias")).unwrap();
    fs::hard_link(folder.path(edges), folder.path("hard")).unwrap();
    for writer in WRITERS.iter().filter(|writer| writer.contains(" tu ")) {
        for out in [edges, "graphs/../tu/./ba2grid_A.txt", "alias/ba2grid_A.txt", "soft", "hard"] {
            refused(&folder, &format!("{writer} {out}"), out, READS);
        }
    }
    let classes = "tu/ba2grid_graph_labels.txt";
    for data in [edges, "alias", "."] {
        refused(&folder, &format!("{TRAIN} {data} --out {classes}"), classes, READS);
    }
    folder.run(&format!("{TRAIN} tu --out {edges} --force")).ok();
    graphcam::ModelFile::open(folder.path(edges)).unwrap();
}

#[test]
fn every_input_counts_even_if_it_is_empty_or_of_the_same_kind() {
    let folder = desk();
    folder.write("empty", [""]);
    fs::hard_link(folder.path("m.gcam"), folder.path("twin.gcam")).unwrap();
    symlink("../empty", folder.path("graphs/b.csv")).unwrap();
    for (line, out) in [
        ("quantize m.gcam --calibrate tu --out", "m.gcam"),
        ("quantize m.gcam --calibrate tu --out", "twin.gcam"),
        ("quantize m.gcam --calibrate tu --compare empty --out", "empty"),
        ("import weights --check empty --out", "empty"),
        ("import weights --like tu --out", "tu/ba2grid_node_gt.txt"),
        ("import weights --refit-head graphs --out", "graphs/a.jsonl"),
        ("explore m.gcam --data tu --firmware . --out", "explorer/index.html"),
        ("train graphs --out", "empty"),
        ("train edges.csv --node-table empty --out", "empty"),
        ("train tu --graph-table empty --out", "empty"),
    ] {
        refused(&folder, &format!("{line} {out}"), out, READS);
    }
    Run::of(&mut folder.command("exec < empty;", "train - --out empty")).fails(2, &[READS]);
    folder.run("quantize m.gcam --calibrate tu --out m.gcam --force").ok();
}

#[test]
fn only_a_file_of_the_same_kind_or_an_empty_one_is_replaced() {
    let folder = desk();
    // The first four write models.
    let kind = |writer: usize| writer.max(3);
    for (index, writer) in WRITERS.iter().enumerate() {
        folder.write(&index.to_string(), [""]);
        folder.run(&format!("{writer} {index}")).ok();
    }
    for (index, writer) in WRITERS.iter().enumerate() {
        for earlier in 0..WRITERS.len() {
            fs::copy(folder.path(&earlier.to_string()), folder.path("out")).unwrap();
            if kind(earlier) == kind(index) {
                folder.run(&format!("{writer} out")).ok();
            } else {
                refused(&folder, &format!("{writer} out"), "out", OTHER_KIND);
            }
        }
        for text in [
            "GCAM is the magic number of a model\n",
            "<?xml version=\"1.0\"?>\n<graphml><svg/></graphml>",
            "Embed it as <svg> in <html>\n",
            ":) a thesis\n",
            "/* main.c */\nint main(void) {}\n",
        ] {
            folder.write("out", [text]);
            refused(&folder, &format!("{writer} out"), "out", OTHER_KIND);
        }
        folder.run(&format!("{writer} out --force")).ok();
        let [forced, first] = ["out", &index.to_string()].map(|name| fs::read(folder.path(name)));
        assert!(forced.unwrap() == first.unwrap(), "{writer}");
        folder.run(&format!("{writer} /dev/null")).ok();
    }
    folder.write("out", ["\u{FEFF}<?xml version=\"1.0\"?>\n<!-- edited -->\n<svg\n/>"]);
    folder.run("explain m.gcam tu --graph 0 --svg out").ok();
    let piped = folder.run("explain m.gcam tu --graph 0 --svg /dev/stdout").ok();
    assert!(piped.stdout.starts_with("<svg"), "{piped:?}");
}

#[test]
fn a_new_file_is_refused_just_where_the_reader_would_take_it() {
    let folder = desk();
    fs::create_dir(folder.path("graphs/deep")).unwrap();
    let endings = "json jsonl ndjson graphml xml txt csv tsv edgelist edges el CSV csv.gz gcam bin";
    let mut cases =
        Vec::from_iter(endings.split(' ').map(|end| ("graphs", format!("graphs/m.{end}"))));
    cases.extend(
        [
            ("graphs", "graphs/deep/m.json"),
            ("graphs", "graphs/.m.json"),
            ("graphs", "graphs/model"),
            ("graphs/a.jsonl", "graphs/m.json"),
            ("graphs --data-format json", "graphs/m.gcam"),
            ("tu", "tu/ba2grid_node_labels.txt"),
            ("tu/ba2grid_A.txt", "tu/ba2grid_node_labels.txt"),
            ("tu", "tu/ba2grid_model.gcam"),
            ("tu", "tu/model.txt"),
        ]
        .map(|(data, out)| (data, out.to_owned())),
    );
    for (data, out) in cases {
        let line = format!("{TRAIN} {data} --out {out}");
        let first = folder.run(&line);
        folder.run(&format!("{line} --force")).ok();
        if folder.run(&format!("inspect {data}")).status == Some(0) {
            first.ok();
            folder.run(&line).ok();
        } else {
            first.fails(2, &[JOINS, "--force"]);
        }
        fs::remove_file(folder.path(&out)).unwrap();
    }
}

#[test]
fn generate_replaces_only_tu_data() {
    let (folder, line) = (desk(), "generate ba2grid --graphs 30 --out tu");
    let (first, last) = ("tu/ba2grid_A.txt", "tu/ba2grid_node_gt.txt");
    folder.run("generate ba2grid --graphs 10 --out tu").ok();
    folder.write(last, ["my notes"]);
    refused(&folder, line, first, OTHER_KIND);
    folder.run(&format!("{line} --force")).ok();
    assert_eq!(folder.run("inspect tu --json").json()["graphs"], 30);
    folder.run("generate ba2grid --out m.gcam --force").fails(2, &["writes a folder"]);
}

#[test]
fn a_study_stays_out_of_its_data_and_keeps_files_of_another_kind() {
    let folder = desk();
    for out in ["graphs", "graphs/new/study", "new/../graphs"] {
        let line = format!("study s.toml --data graphs --out {out}");
        refused(&folder, &line, &format!("{out}/study.json"), JOINS);
    }
    folder.write("own.toml", ["data = [{ source = 'graphs' }]\ngrid = [{ arch = 'gesn' }]"]);
    refused(&folder, "study own.toml --out graphs", "graphs/study.json", JOINS);
    folder.run("study s.toml --data tu --out s.toml").fails(2, &["writes a folder"]);

    // A TU set is read by its files' names, so a study does no harm beside it.
    let line = "study s.toml --data tu --out tu/study";
    folder.run(line).ok();
    for file in ["tu/study/runs.csv", "tu/study/summary.csv", "tu/study/report.html"] {
        folder.write(file, ["my notes"]);
        refused(&folder, line, file, OTHER_KIND);
        refused(&folder, "study merge --out tu/study", file, OTHER_KIND);
        folder.run(&format!("{line} --force")).ok();
    }
    folder.run(line).ok();
}
