//! Each format, however it was saved.

use graphcam_tests::Run;

use super::*;

#[test]
fn every_format_gives_the_same_graphs() {
    for name in SAMPLES {
        let data = data::load(sample(name), &ReadOptions::default()).unwrap();
        assert_same(&data, &acids());
        assert_eq!(data.graphs()[0].mask(MOTIF).is_some(), name != "acids.txt");
        assert!(!data.name().contains('/'));
    }
    assert_same(&data::load(sample("tu/ACIDS_A.txt"), &ReadOptions::default()).unwrap(), &acids());
}

#[test]
fn encodings_line_ends_and_compression_change_nothing() {
    let savers: [fn(&str) -> Vec<u8>; 9] = [
        |text| format!("\u{FEFF}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| text.replace('\n', " \n\n").into(),
        |text| text.trim_end().into(),
        |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        |text| text.chars().map(|latin| latin as u8).collect(),
        |text| gzipped(text.as_bytes()),
    ];
    for (name, save) in SAMPLES.into_iter().flat_map(|name| savers.map(|save| (name, save))) {
        let files =
            files_of(name).into_iter().map(|(file, text)| (format!("set/{file}"), save(&text)));
        let mut files: Vec<_> = files.collect();
        files.push(("__MACOSX/set/._ACIDS_A.txt".into(), vec![0; 9]));
        let data = parse(zipped(&files)).unwrap();
        assert_same(&data, &acids());
        assert!(["Kohlé", "0", "1"].contains(&&*data.graphs()[0].id(0).to_string()));
    }
}

#[test]
fn short_names_in_windows_1252_are_not_taken_for_another_encoding() {
    let names: [(&[u8], &str); 12] = [
        (b"Mu\xF1oz", "Muñoz"),
        (b"S\xF8ren", "Søren"),
        (b"Gr\xF6\xDFe", "Größe"),
        (b"\xB5M", "µM"),
        (b"25\xB0C", "25°C"),
        (b"(\xB1)-menthol", "(±)-menthol"),
        (b"a\x96b", "a–b"),
        (b"3\x92-end", "3’-end"),
        (b"\xC5", "Å"),
        (b"S\xE3o", "São"),
        (b"\xDE\xF3r\xF0ur", "Þórður"),
        (b"\x8Aa\x9Aa\x80", "Šaša€"),
    ];
    for (bytes, name) in names {
        // At the very end, an accent looks like the start of a letter of UTF-8.
        let data = parse([b"source,target\na,", bytes].concat()).unwrap();
        assert_eq!(edges(&data), format!("a-{name}"));
        noted(&data, "read as windows-1252");
    }
}

#[test]
fn text_that_its_encoding_does_not_fit_is_refused() {
    let lines = String::from_iter((0..20_000).map(|node| format!("é{node} b\n")));
    refused(parse([lines.as_bytes(), b"\xE9 b\n"].concat()), &["in:20001:", "save it as UTF-8"]);
    refused(parse(b"\xFF\xFEa\0\n\0\0\xD8b\0"), &["in:2:", "UTF-16LE"]);
    refused(parse(b"a\0 \0b\0"), &["without a byte-order mark"]);
    refused(parse(b"\xFF\xFE\0\0a\0\0\0"), &["UTF-32"]);
    refused(parse(b"\xFD7zXZ\0\0\x04"), &["xz archive", "unpack it"]);
}

#[test]
fn standard_input_is_read() {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_graphcam-under-test"));
    let input = std::fs::File::open(sample("acids.graphml")).unwrap();
    let summary = Run::of(command.args(["inspect", "-", "--json"]).stdin(input)).json();
    assert_eq!(
        ["graphs", "nodes", "edges", "classes"].map(|key| summary[key].as_u64().unwrap()),
        [2, 7, 4, 2]
    );
}

fn tu(parts: &[(&str, &str)]) -> Vec<u8> {
    zipped(&parts.iter().map(|(part, text)| (format!("T_{part}.txt"), *text)).collect::<Vec<_>>())
}

#[test]
fn tu_keeps_isolated_nodes_merges_repeats_and_drops_loops() {
    let arcs = "1, 2\n2, 1\n1, 2\n2, 1\n2, 2\n";
    let data = parse(tu(&[("A", arcs), ("graph_indicator", "1\n1\n1\n")])).unwrap();
    assert_eq!((data.graphs()[0].nodes(), &*edges(&data)), (3, "1-2"));
    assert_eq!(
        data.notes(),
        ["merged 1 repeated edge", "dropped 1 self-loop, as PyG does in TU data"]
    );
}

#[test]
fn tu_ids_that_restart_are_refused() {
    let equal = [("A", "1, 2\n2, 1\n1, 2\n2, 1\n"), ("graph_indicator", "1\n1\n2\n2\n")];
    refused(parse(tu(&equal)), &["T_A.txt:3:", "count across the whole data set"]);
    let growing = [("A", "1, 2\n2, 1\n1, 3\n"), ("graph_indicator", "1\n1\n2\n2\n2\n")];
    refused(parse(tu(&growing)), &["T_A.txt:3: edge 1-3 joins graphs 1 and 2"]);
}

#[test]
fn tu_classes_are_the_users_own_in_numeric_order() {
    for (labels, classes) in [
        ("1\n-1", ["-1", "1"]),
        ("2\n1", ["1", "2"]),
        ("2\n0", ["0", "2"]),
        ("10.0\n9", ["9", "10"]),
    ] {
        let parts = [
            ("A", ""),
            ("graph_indicator", "1\n2"),
            ("graph_labels", labels),
            ("node_attributes", "0.5\n7"),
        ];
        let data = parse(tu(&parts)).unwrap();
        assert_eq!(data.classes(), classes);
        assert_eq!(data.graphs()[0].class(), Some(1));
        let lone = graphcam_runtime::Graph::new(&[0, 0], &[]).unwrap();
        assert_eq!(data.graphs()[1].view(), lone.with_attributes(&[7.0]));
    }
}

#[test]
fn tu_masks_come_from_node_and_edge_files() {
    let parts = [
        ("A", "1, 2\n2, 1\n2, 3\n3, 2"),
        ("graph_indicator", "1\n1\n1"),
        ("edge_gt", "0\n0\n1\n1"),
        ("node_ring", "1\n0\n0"),
    ];
    let data =
        data::parse("in", &tu(&parts), &options(|o| o.node_mask = vec!["ring".into()])).unwrap();
    assert_eq!(data.graphs()[0].mask(MOTIF).unwrap(), [false, true, true]);
    assert_eq!(data.graphs()[0].mask("ring").unwrap(), [true, false, false]);
}

#[test]
fn json_of_d3_and_networkx_is_read() {
    for (json, expected) in [
        (
            r#"{"nodes": [{"name": "a"}, {"name": "b"}], "links": [{"source": 0, "target": 1}]}"#,
            "a-b",
        ),
        (r#"{"nodes": [{}, {}], "links": [{"source": 0, "target": 1}]}"#, "0-1"),
        (
            r#"{"nodes": [{"id": 7}, {"id": 3}], "links": [{"source": {"id": 7}, "target": "3"}]}"#,
            "7-3",
        ),
        (
            r#"[{"nodes": [{"id": [0, 0]}, {"id": [0, 1]}], "edges": [[[0, 0], [0, 1]]]}]"#,
            "[0,0]-[0,1]",
        ),
        (r#"{"directed": true, "nodes": [1, 2], "edges": [{"source": 2, "target": 1}]}"#, "2-1"),
    ] {
        assert_eq!(edges(&parse(json).unwrap()), expected);
    }
}

#[test]
fn a_layout_is_not_taken_for_attributes() {
    let json = br#"{"nodes": [{"id": 1, "x": 3.5, "y": 2}], "edges": []}"#;
    assert!(parse(json).unwrap().notes()[0].starts_with("node data not used: x, y"));
    let data =
        data::parse("in", json, &options(|o| o.node_attributes = vec!["y".into(), "x".into()]));
    let lone = graphcam_runtime::Graph::new(&[0, 0], &[]).unwrap();
    assert_eq!(data.unwrap().graphs()[0].view(), lone.with_attributes(&[2.0, 3.5]));
    let mistyped = options(|o| o.node_label = Some("z".into()));
    refused(data::parse("in", json, &mistyped), &["--node-label", "keys found: x, y"]);
}

#[test]
fn graphml_mixes_directions_and_takes_ids_from_a_key() {
    let node = |id, name| format!(r#"<node id="{id}"><data key="name">{name}</data></node>"#);
    let xml = format!(
        r#"<graphml><graph edgedefault="directed">{}{}{}<edge source="n0" target="n1"/>
        <edge source="n1" target="n2" directed="false"/></graph></graphml>"#,
        node("n0", "a"),
        node("n1", "b"),
        node("n2", "c&amp;d")
    );
    let data = data::parse("in", xml.as_bytes(), &options(|o| o.node_id = Some("name".into())));
    assert_eq!(edges(&data.unwrap()), "a-b c&d-b b-c&d");
}

#[test]
fn a_folder_of_graphs_takes_its_classes_from_a_table() {
    let folder = |labels| {
        let json = r#"{"nodes": [1], "edges": []}"#;
        parse(zipped(&[
            ("g10.json", json),
            ("g2.edgelist", "1 2"),
            ("labels.csv", labels),
            ("README.txt", "Hello"),
        ]))
    };
    for labels in ["File;Class\ng10.json;b\ng2;a", "g2.edgelist,a\ng10,b"] {
        let data = folder(labels).unwrap();
        let found: Vec<_> =
            data.graphs().iter().map(|graph| (graph.name().unwrap(), graph.class())).collect();
        assert_eq!(found, [("g2.edgelist", Some(0)), ("g10.json", Some(1))]);
    }
    refused(folder("file,label\ng3,a"), &["labels.csv:2:", "not among the graphs"]);
    refused(folder("file,label\ng2,a\ng2,b"), &["labels.csv:3:", "already on line 2"]);
}
