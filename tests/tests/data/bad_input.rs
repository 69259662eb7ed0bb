//! Damaged and oversized input.

use graphcam_tests::graphcam;
use graphcam_tests::random::Random;
use rand::RngExt;

use super::*;

#[test]
fn faults_name_their_line_and_cause() {
    let deep = format!("<graphml>{}", "<a>".repeat(100_000));
    let entity = "<!DOCTYPE a [<!ENTITY b \"c\">]>\n<graphml><graph><data key=\"k\">&b;</data></graph></graphml>";
    for (contents, phrases) in [
        ("", ["in:", "empty"]),
        ("{\"nodes\": [],\n\"edges\": [", ["in:2:", "cut short"]),
        ("{\"nodes\": [1,\n1], \"edges\": []}", ["in:2:", "already on line 1"]),
        ("{\"nodes\": [1], \"edges\":\n[[1, 2]]}", ["in:2:", "not among \"nodes\""]),
        ("{\"nodes\": [{\"id\": 1, \"x\": 1e39}], \"edges\": []}", ["in:1:", "not a finite"]),
        ("<graphml>\n<graph><node id=\"a\"/>", ["in:2:", "cut short"]),
        ("<gexf/>", ["in:1:", "not GraphML"]),
        (&deep, ["in:1:", "nested more than 128"]),
        (entity, ["in:2:", "entities"]),
        ("1999999\n1 0\n0 0\n", ["in:1:", "ends after 1"]),
        ("1\n16000000 0\n0 0\n", ["in:2:", "ends after 1"]),
        ("1\n99999999999 0\n0 0\n", ["in:2:", "more than 16777216 nodes"]),
        ("1\n1 0\n0 99999999999 0\n", ["in:3:", "but has 1"]),
        ("graph [\n node [ id 1 ]\n]", ["in:", "GML"]),
    ] {
        refused(parse(contents), &phrases);
    }
    let packed = gzipped(b"1 2\n2 3\n");
    refused(parse(&packed[..packed.len() - 3]), &["damaged or cut short"]);
    refused(parse(gzipped(&[0; 1 << 16])), &["not text"]);
}

#[test]
fn deep_json_does_not_overflow_the_stack() {
    let deep = "[".repeat(200_000) + &"]".repeat(200_000);
    let data = parse(format!(r#"{{"nodes": [{{"id": 1, "deep": {deep}}}], "edges": []}}"#));
    assert_eq!(data.unwrap().graphs()[0].nodes(), 1);
}

#[test]
fn a_huge_file_is_refused_unread_and_named_as_given() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(3 << 30).unwrap();
    graphcam!("inspect", file.path())
        .fails(2, &[file.path().to_str().unwrap(), "larger than 2 GiB"]);
}

/// The quick relative of the fuzz targets.
#[test]
fn mutated_files_load_soundly_or_are_refused() {
    const PIECES: [&str; 20] = [
        "",
        "\n",
        ",",
        ";",
        "\t",
        " ",
        "\"",
        "#",
        "0",
        "-1",
        "4294967296",
        "1e99",
        "é",
        "[",
        "{",
        "}",
        "<",
        "/>",
        "&",
        "null",
    ];
    let random = &mut Random::new(9).0;
    let bonds = ["bonds/bonds.jsonl", "bonds/bonds.graphml", "bonds/tables", "bonds/tu"];
    for name in SAMPLES.into_iter().chain(["house.edgelist", "matrices", "ogb"]).chain(bonds) {
        let (original, mut loaded) = (files_of(name), 0);
        const ROUNDS: usize = 600;
        for _ in 0..ROUNDS {
            let mut files: Vec<_> =
                original.iter().map(|(name, text)| (name, text.as_bytes().to_vec())).collect();
            for _ in 0..random.random_range(1..4) {
                let bytes = &mut files[random.random_range(0..original.len())].1;
                let start = random.random_range(0..=bytes.len());
                let end = bytes.len().min(start + random.random_range(0..4));
                bytes.splice(start..end, PIECES[random.random_range(0..PIECES.len())].bytes());
            }
            match parse(if let [(_, bytes)] = &files[..] { bytes.clone() } else { zipped(&files) })
            {
                Ok(data) => {
                    assert!(data.graphs().iter().all(|graph| graph.view().arcs() == graph.arcs()));
                    loaded += 1;
                }
                Err(error) => assert!(error.to_string().starts_with("in"), "{error}"),
            }
        }
        assert!(0 < loaded && loaded < ROUNDS, "{name}: {loaded} loaded");
    }
}
