//! What the report says of the patterns is so.

use std::collections::{BTreeMap, BTreeSet};

use graphcam::study::merge;
use graphcam_tests::graphcam;
use serde_json::{Value, json};

use crate::{Desk, graphs, rows};

const RESERVOIR: &str = "[[grid]]\narch = \"gesn\"\nlayers = 1\nhidden = 6\n";

fn page(desk: &Desk) -> String {
    std::fs::read_to_string(desk.path("out/report.html")).unwrap()
}

/// What stands between each `open` and the next `close`.
fn parts<'t>(text: &'t str, open: &str, close: &str) -> Vec<&'t str> {
    text.split(open).skip(1).map(|rest| rest.split_once(close).unwrap().0).collect()
}

/// Reports again, as if each fit had found these plausibilities of Motif, Degree and `end`. Gives
/// the terminal's table.
fn report_with(desk: &Desk, found: &[impl AsRef<[f64]>]) -> String {
    let fits = desk.path("out/fits").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let records = BTreeSet::from_iter(fits.filter(|path| path.extension().unwrap() == "json"));
    assert_eq!(records.len(), found.len());
    for (path, means) in records.iter().zip(found) {
        let mut record: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        for (pattern, mean) in ["motif", "degree", "end"].into_iter().zip(means.as_ref()) {
            record["finding"]["test"]["plausibility"][pattern]["mean"] = json!(mean);
        }
        std::fs::write(path, record.to_string()).unwrap();
    }
    merge(&[] as &[&str], desk.path("out"), None).unwrap().table.unwrap()
}

#[test]
fn follows_names_all_that_tie_and_counts_the_models_where_most_differ_from_the_mean() {
    let desk = Desk::new("threshold = 0.0", &format!("read.node_mask = [\"end\"]\n{RESERVOIR}"));
    desk.run("out").unwrap();
    let (motif, degree, tie) = ([0.75, 0.7, 0.1], [0.6, 1.0, 0.1], [0.9, 0.6, 0.9]);
    let differing = "degree in the mean; by model, motif 3, degree 2";
    for (found, in_page, in_terminal, pattern, bold, followers) in [
        (
            [degree, degree, motif, degree, degree],
            "degree (4 of 5 models)",
            "degree",
            "degree",
            1,
            "1 4 0",
        ),
        ([tie; 5], "motif = end (5 of 5 models)", "motif = end", "motif = end", 2, "5 0 5"),
        ([degree, motif, motif, degree, motif], differing, differing, "degree", 1, "3 2 0"),
        ([[0.5, 0.4, 0.1]; 5], "none (5 of 5 models)", "none", "", 0, "0 0 0"),
    ] {
        let (terminal, page) = (report_with(&desk, &found), page(&desk));
        assert!(page.contains(&format!("<td>{in_page}</td>")), "no {in_page:?} in {page}");
        assert!(
            terminal.lines().nth(1).unwrap().split("  ").any(|cell| cell.trim() == in_terminal),
            "{terminal}"
        );
        assert_eq!(parts(&page, "<b>", "</b>").len(), bold, "{in_page}");
        let summary = &rows(desk.path("out/summary.csv"))[0];
        assert_eq!(summary["pattern"], pattern);
        let counts = ["motif_models", "degree_models", "pattern:end:models"];
        assert_eq!(counts.map(|column| &summary[column][..]).join(" "), followers);
        assert_eq!(rows(desk.path("out/runs.csv"))[0]["pattern"], pattern);
    }
}

#[test]
fn a_pattern_has_one_colour_whatever_others_a_data_set_has() {
    let others = "read.node_mask = [\"end\"]\n\
                  [[data]]\nsource = \"other.jsonl\"\nread.node_mask = [\"start\"]\n\
                  [[data]]\nsource = \"bare.jsonl\"\nread.node_mask = [\"start\"]\n";
    let desk = Desk::new("folds = 2\nthreshold = 0.0", &format!("{others}{RESERVOIR}"));
    let other = graphs(40, ["path", "ring"], "start");
    desk.write("other.jsonl", &other);
    desk.write("bare.jsonl", &other.replace("\"gt\"", "\"unread\""));
    desk.run("out").unwrap();
    let page = page(&desk);
    let mut colours = BTreeMap::<_, BTreeSet<_>>::new();
    for key in parts(&page, "border-top:3px solid ", "</span>") {
        let (colour, pattern) = key.split_once("\"></i>").unwrap();
        colours.entry(pattern).or_default().insert(colour);
    }
    assert_eq!(Vec::from_iter(colours.keys().copied()), ["degree", "end", "motif", "start"]);
    assert!(colours.values().all(|own| own.len() == 1), "{colours:?}");
    assert_eq!(BTreeSet::from_iter(colours.values()).len(), 4, "{colours:?}");
}

#[test]
fn a_caption_gives_the_pictures_own_score_apart_from_the_models_mean() {
    let desk = Desk::new("", "");
    let study = "folds = 2\nthreshold = 0.0\n[[data]]\nsource = \"ba2motif\"\n";
    desk.write("study.toml", &format!("{study}{RESERVOIR}"));
    desk.run("out").unwrap();
    // Both models follow Motif now, and the second is the median.
    report_with(&desk, &[[0.52, 0.1], [0.53, 0.1]]);
    let page = page(&desk);
    let [caption] = parts(&page, "<figcaption>", "</figcaption>")[..] else { panic!("{page}") };
    let graph: usize = parts(caption, "Graph ", " of")[0].parse().unwrap();
    graphcam!("convert", "ba2motif", "--out", desk.path("all.jsonl")).ok();
    let all = std::fs::read_to_string(desk.path("all.jsonl")).unwrap();
    desk.write("one.jsonl", all.lines().nth(graph).unwrap());
    let model = desk.path("out").join(&rows(desk.path("out/runs.csv"))[1]["model"]);
    let found = graphcam!("eval", model, desk.path("one.jsonl"), "--json").json();
    let own = found["plausibility"]["motif"]["mean"].as_f64().unwrap();
    let expected =
        format!("motif {own:.2} in this picture. Over 96 graphs, the model scores 0.53.");
    assert!(caption.ends_with(&expected), "{caption}");
    assert!(page.contains(&format!("<title>ba2motif: graph {graph}.")), "{page}");
}

#[test]
fn a_molecule_is_named_by_its_row_although_rows_before_it_were_skipped() {
    let desk = Desk::new("", "");
    let chains = (2..22).map(|size| "C".repeat(size));
    let molecules = chains.flat_map(|chain| [format!("{chain}N,0"), format!("{chain}O,1")]);
    let table = Vec::from_iter(std::iter::repeat_n("C1,0".to_owned(), 3).chain(molecules));
    desk.write("table.csv", &format!("smiles,label\n{}\n", table.join("\n")));
    let data = "[[data]]\nsource = \"table.csv\"\nread.smarts = [\"motif=O\"]\n";
    desk.write("study.toml", &format!("folds = 2\nthreshold = 0.0\n{data}{RESERVOIR}"));
    desk.run("out").unwrap();
    report_with(&desk, &[[0.9], [0.9]]);
    let facts = desk.path("out/data").read_dir().unwrap().next().unwrap().unwrap().path();
    let facts: Value = serde_json::from_slice(&std::fs::read(facts).unwrap()).unwrap();
    let molecule = format!("{},1", facts["example"]["smiles"].as_str().unwrap());
    let row = table.iter().position(|row| *row == molecule).unwrap();
    let page = page(&desk);
    assert!(page.contains(&format!("<figcaption>Graph {row} of table.csv")), "{page}");
    assert!(page.contains(&format!("<title>table.csv: graph {row}.")), "{page}");
}
