//! The explorer's engine, asked as the page asks it.

use std::fs;
use std::path::{Path, PathBuf};

use graphcam::explorer::Session;
use graphcam_tests::{graphcam, repository};
use serde_json::{Value, json};

use crate::{AMIDE, graphs, tiny, tiny_of};

struct Page(Session);

impl Page {
    fn with(model: &Path) -> Self {
        let mut page = Self(Session::default());
        page.ask(json!({"load": {}}), &fs::read(model).unwrap()).unwrap();
        page
    }

    fn ask(&mut self, request: Value, bytes: &[u8]) -> graphcam::Result<Value> {
        let answer = self.0.answer(&[request.to_string().as_bytes(), b"\0", bytes].concat())?;
        Ok(serde_json::from_str(&answer).unwrap())
    }

    /// Each graph of a file or a folder, as requests name it.
    fn open(&mut self, path: &Path, flags: &str) -> Vec<Value> {
        let paths: Vec<PathBuf> = match path.read_dir() {
            Ok(entries) => entries.map(|entry| entry.unwrap().path()).collect(),
            Err(_) => vec![path.into()],
        };
        let contents = Vec::from_iter(paths.iter().map(|path| fs::read(path).unwrap()));
        let names = paths.iter().map(|path| path.file_name().unwrap().to_str());
        let files = Vec::from_iter(names.zip(contents.iter().map(Vec::len)));
        let request = json!({"open": {"files": files, "flags": flags, "models": [0]}});
        let shelf = self.ask(request, &contents.concat()).unwrap()[0].take();
        let source =
            |graph: &Value| json!({"document": graph["document"], "options": shelf["options"]});
        shelf["graphs"].as_array().unwrap().iter().map(source).collect()
    }

    fn read(&mut self, of: &Value) -> Value {
        self.ask(json!({"read": {"of": of, "model": 0, "question": {}}}), &[]).unwrap()
    }

    /// The text after these `edits`.
    fn edit(&mut self, text: &str, edits: &[Value]) -> graphcam::Result<String> {
        let mut document = json!({"form": "verbatim", "text": text});
        for edit in edits {
            let of = json!({"document": document, "options": {}});
            document = self.ask(json!({"edit": {"of": of, "models": [0], "edit": edit}}), &[])?;
        }
        Ok(document["text"].as_str().unwrap().into())
    }
}

fn results(line: &Value) -> [&Value; 3] {
    ["nodes", "logits", "cam"].map(|key| &line[key])
}

#[test]
fn every_format_becomes_documents_with_the_command_lines_results() {
    let sample = |name: &str| repository(&format!("tests/samples/{name}"));
    let (grid, esol) =
        (repository("models/ba2grid-gin3.gcam"), repository("models/esol-gine3.gcam"));
    let folder = tempfile::tempdir().unwrap();
    let (log, gestures) = (sample("log/log.csv"), folder.path().join("gestures.gcam"));
    graphcam!(
        "train",
        sample("log/skeleton.csv"),
        "--node-table",
        log,
        "--node-id",
        "sensor",
        "--graph-id",
        "subject,window",
        "--graph-label",
        "gesture",
        "--arch",
        "gesn",
        "--layers",
        "1",
        "--out",
        gestures
    )
    .ok();
    let mixed = folder.path().join("mixed.graphml");
    fs::write(&mixed, r#"<graphml><graph edgedefault="directed"><node id="a"/><node id="b"/><node id="c"/>
        <edge source="a" target="b"/><edge source="b" target="c" directed="false"/></graph></graphml>"#).unwrap();

    let mut cases = vec![
        (esol, sample("molecules/aromatic.csv"), ""),
        (gestures, log, ""),
        (grid.clone(), mixed, ""),
    ];
    for name in [
        "acids.graphml",
        "acids.jsonl",
        "acids.txt",
        "house.edgelist",
        "matrices",
        "ogb",
        "tables",
        "tu",
    ] {
        cases.extend(["", "--directed"].map(|flags| (grid.clone(), sample(name), flags)));
    }
    for (model, data, flags) in cases {
        let host = match flags {
            "" => graphcam!("explain", model, data, "--json"),
            flag => graphcam!("explain", model, data, "--json", flag),
        };
        let (host, mut page) = (host.json_lines(), Page::with(&model));
        let readings = Vec::from_iter(page.open(&data, flags).iter().map(|of| page.read(of)));
        let [ours, theirs] =
            [&readings, &host].map(|lines| Vec::from_iter(lines.iter().map(results)));
        assert_eq!(ours, theirs, "{} {flags}", data.display());
    }
}

#[test]
fn a_model_carries_the_keys_of_its_labels_and_weights() {
    let renamed = AMIDE
        .replace(r#""label": "double""#, r#""bond": "double", "label": "single""#)
        .replace(
            r#""label": "single", "x": [0]"#,
            r#""bond": "single", "label": "double", "x": [0]"#,
        )
        .replace(r#""weight""#, r#""weight": 0.75, "order""#)
        .replace(r#""label": "O""#, r#""element": "O", "label": "C""#)
        .replace(r#""C", "label": "C"}"#, r#""C", "element": "C"}"#)
        .replace(r#""label": "N""#, r#""element": "N""#);
    let ((folder, own), (_kept, usual)) = (graphs([renamed]), graphs([AMIDE]));
    let model = folder.path().join("own.gcam");
    graphcam!(
        "stamp",
        tiny_of("edges"),
        "--schema",
        own,
        "--node-label",
        "element",
        "--edge-label",
        "bond",
        "--edge-weight",
        "order",
        "--out",
        model
    )
    .ok();

    let expected = graphcam!("explain", tiny_of("edges"), usual, "--json").json();
    for data in [&own, &usual] {
        assert_eq!(
            results(&graphcam!("explain", model, data, "--json").json()),
            results(&expected)
        );
        let mut page = Page::with(&model);
        let of = page.open(data, "").remove(0);
        assert_eq!(results(&page.read(&of)), results(&expected));
    }
}

#[test]
fn an_edit_is_written_as_the_rest_of_its_document() {
    let mut page = Page::with(&tiny_of("edges"));
    let set = |element, key, value| json!({"set": {"element": element, "place": 0, "key": key, "value": value}});
    let graph = |nodes, edges| format!(r#"{{"nodes": [{nodes}], "edges": [{edges}]}}"#);
    let cases = [
        ("1, 2", "[1, 2, 3]", set("edge", "weight", "0,5"), None),
        ("1, 2", "[1, 2, 3]", set("edge", "weight", "0.5"), Some(("1, 2", "[1, 2, 0.5]"))),
        (
            "1, 2",
            "[1, 2, 3]",
            set("edge", "x", "-1"),
            Some(("1, 2", r#"[1, 2, {"weight": 3, "x": -1}]"#)),
        ),
        (
            "1, 2",
            "[1, 2]",
            set("node", "label", "O"),
            Some((r#"{"id": 1, "label": "O"}, 2"#, "[1, 2]")),
        ),
        // Both directions of an edge change together, and go together.
        (
            "1, 2",
            "[1, 2], [2, 1]",
            set("edge", "x", "4"),
            Some(("1, 2", r#"[1, 2, {"x": 4}], [2, 1, {"x": 4}]"#)),
        ),
        (
            "1, 2",
            "[1, 2], [1, 2, 7], [2, 1]",
            json!({"removeEdges": [0]}),
            Some(("1, 2", "[1, 2, 7]")),
        ),
        (r#"1, "1", 2"#, r#"[1, 2], ["1", 2]"#, json!({"removeNode": 1}), Some(("1, 2", "[1, 2]"))),
        (
            "[0, 0], [0, 1]",
            r#"{"from": [0, 1], "to": [0, 1], "label": "double", "x": [2], "note": 1}"#,
            json!({"addEdge": [0, 1]}),
            Some((
                "[0, 0], [0, 1]",
                r#"{"from": [0, 1], "to": [0, 1], "label": "double", "x": [2], "note": 1}, {"from": [0, 0], "to": [0, 1], "label": "double", "x": [2], "weight": 1}"#,
            )),
        ),
    ];
    for (nodes, edges, edit, expected) in cases {
        let found = page.edit(&graph(nodes, edges), std::slice::from_ref(&edit)).ok();
        assert_eq!(found, expected.map(|(nodes, edges)| graph(nodes, edges)), "{edit}");
    }
}

#[test]
fn a_new_id_is_free_even_past_the_largest_number() {
    let add = json!({"addNode": {}});
    let text = r#"{"nodes": [{"id": 9223372036854775807, "label": "C"}], "edges": []}"#;
    let text = Page::with(&tiny()).edit(text, &[add.clone(), add]).unwrap();
    assert!(text.contains(r#"5808, "label": "C"}, {"id": 9223372036854775809, "#), "{text}");
}
