//! Tables of molecules as people save them.

use std::io::Write;

use graphcam::data::{self, ReadOptions};
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use super::sample::{folder, text};
use crate::files::assert_says;

const STRINGS: [&str; 3] = ["c1ccccc1O", "CC#N", "[Na+].[Cl-]"];

#[test]
fn every_way_to_save_a_table_reads_alike_whole_and_as_a_stream() {
    let plain = "name,smiles\nphénol,c1ccccc1O\nb,CC#N\nc,[Na+].[Cl-]\n";
    let wide = plain.replace('\n', "\r\n");
    let wide = format!("\u{FEFF}{wide}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    packed.write_all(plain.as_bytes()).unwrap();
    let mut files = vec![
        ("wide.csv", wide),
        ("packed.csv.gz", packed.finish().unwrap()),
        ("latin.csv", plain.chars().map(|c| c as u8).collect()),
    ];
    let texts = [
        ("plain.csv", plain),
        ("mac.csv", "name,smiles\rphénol,c1ccccc1O\rb,CC#N\rc,[Na+].[Cl-]"),
        (
            "excel.csv",
            "sep=;\nOur SMILES\n\nName;SMILES\nphénol; c1ccccc1O \n;\nb;\"CC#N\"\nc;[Na+].[Cl-];\n",
        ),
        ("chembl.tsv", "canonical_smiles\tchembl_id\nc1ccccc1O\tphénol\nCC#N\tb\n[Na+].[Cl-]\tc\n"),
        (
            "pandas.csv",
            ",smiles,name\n0,c1ccccc1O,phénol\n1,CC#N,b\n,smiles,name\n2,[Na+].[Cl-],c\n",
        ),
        ("bare.smi", "# three\nc1ccccc1O phénol\n\nCC#N |r|\tb\n[Na+].[Cl-]  c\n"),
        ("zinc.smi", "smiles zinc_id\nc1ccccc1O phénol\nCC#N b\n[Na+].[Cl-] c\n"),
        ("list.txt", "c1ccccc1O phénol\nCC#N b\n[Na+].[Cl-] c\n"),
    ];
    files.extend(texts.map(|(name, text)| (name, text.into())));
    let folder = folder(&[]);
    let mut expected = None;
    for (name, bytes) in files {
        let data = data::parse(name, &bytes, &ReadOptions::default()).unwrap();
        let strings =
            data.graphs().iter().map(|graph| graph.smiles().unwrap().trim_end_matches(" |r|"));
        assert_eq!(Vec::from_iter(strings), STRINGS, "{name}");
        assert_eq!(data.graphs()[0].name(), Some("phénol"), "{name}");
        std::fs::write(folder.path(name), bytes).unwrap();
        let lines = folder.run(&format!("predict model.gcam {name} --json")).json_lines();
        assert_eq!(&lines, expected.get_or_insert(lines.clone()), "{name}");
    }
}

#[test]
fn a_long_table_keeps_its_accents_wherever_they_are() {
    let rows = |name: &str| format!("{},C\n", name.repeat(300)).repeat(4000);
    let late = format!("name,smiles\n{}phénol,CC\n", rows("a"));
    // Its head ends inside a letter, after one header or the other.
    let dense = |header| format!("{header},smiles\n{}phénol,CC\n", rows("é"));
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
    packed.write_all(dense("Größe").as_bytes()).unwrap();
    let folder = folder(&[]);
    for (header, bytes) in [
        ("name", late.chars().map(|c| c as u8).collect()),
        ("Größe", dense("Größe").into_bytes()),
        ("Größen", dense("Größen").into_bytes()),
        ("Größe", packed.finish().unwrap()),
    ] {
        std::fs::write(folder.path("long.csv"), bytes).unwrap();
        let scores = folder.run("predict model.gcam long.csv").ok().stdout;
        let lines = Vec::from_iter(scores.lines());
        assert!(lines[0].starts_with(&format!("{header},smiles,")), "{}", lines[0]);
        assert!(lines[4001].starts_with("phénol,CC,") && !scores.contains('Ã'), "{}", lines[4001]);
    }
}

#[test]
fn a_bad_row_is_told_with_its_line_and_keeps_its_number() {
    let table = "name,smiles,y\n\"two\nlines\",CCO,1\n\nring,C1CC,0\nnone,,1\n1,2-diol,OCCO,0\nlast,CCN,0\n";
    let folder = folder(&[("set.csv", table)]);
    let run = folder.run("inspect set.csv --json");
    assert_says(
        &run.stderr,
        &[
            "set.csv:5: \"C1CC\": ring 1",
            "set.csv:6: it has no SMILES",
            "set.csv:7: it has 4 cells",
            "3 of 5 rows",
        ],
    );
    let found = run.json();
    assert_eq!([&found["graphs"], &found["molecules"]["skipped_rows"]], [2, 3]);
    let last = folder.run("explain model.gcam set.csv --graph 4 --json").json();
    assert_eq!([&last["graph"], &last["name"]], [&json!(4), &json!("last")]);
    folder
        .run("explain model.gcam set.csv --graph 1")
        .fails(2, &["graph 1 is a row that was skipped"]);
}

#[test]
fn what_is_unclear_is_refused_with_its_remedy() {
    let folder = folder(&[
        ("mol.csv", "mol,y\nc1ccccc1,1\nCC(=O)O,0\nCCN,0\n"),
        ("bare.csv", "c1ccccc1,1\nCC(=O)O,0\nCCN,0\n"),
        ("two.csv", "smiles_a,smiles_b\nCC,CO\n"),
        ("open.csv", "smiles,name\nCC,\"ethane\nCO,methanol\n"),
        ("bad.csv", "smiles\nC1\n"),
        (
            "wide.csv",
            "num,smiles,split,active,logS\n1,C,train,0,0.5\n2,N,test,1,0.1\n3,O,train,1,0.2\n",
        ),
    ]);
    for (line, phrase) in [
        ("inspect mol.csv", "pass --smiles \"mol\""),
        ("inspect mol.csv --smiles Mole", "one of mol, y"),
        ("inspect bare.csv", "add a header that calls it smiles"),
        ("inspect two.csv", "(smiles_a, smiles_b); choose one with --smiles"),
        ("inspect open.csv", "open.csv:2: the row does not end"),
        ("inspect bad.csv", "bad.csv:2: \"C1\""),
        ("inspect wide.csv --node-label num", "--node-label does not apply to molecules"),
        ("inspect wide.csv --smarts [CX3]=O", "write NAME=PATTERN"),
        ("inspect ba2grid --smarts ring=[R]", "--smarts marks molecules"),
        ("train wide.csv --out new.gcam", "the candidates: active, logS\n"),
        ("train wide.csv --target logP --out new.gcam", "wide.csv:1: there is no column \"logP\""),
        ("train ba2motif --split scaffold --out new.gcam", "only molecules"),
        ("explain model.gcam c1cccc1", "no pattern of double bonds"),
        ("explain model.gcam CCX", "'X' cannot stand at character 3"),
        ("explain model.gcam missing(1).csv", "check the path"),
        ("explain model.gcam CCO --featurizer pyg", "the model's featurizer is ogb"),
    ] {
        folder.run(line).fails(2, &[phrase]);
    }
    assert_eq!(folder.run("inspect mol.csv --smiles MOL --json").json()["graphs"], 3);
    folder.run("train ba2motif --arch gesn --out plain.gcam").ok();
    folder.run("predict plain.gcam wide.csv").fails(2, &["stores no featurizer"]);
}

#[test]
fn edges_stay_edges_though_they_speak_of_molecules() {
    for table in
        ["source,target,smiles\na,b,CCO\nb,c,CCN\n", "C N\nN O\n", "grins smiles\nsmiles frowns\n"]
    {
        let data = data::parse("edges.txt", table.as_bytes(), &ReadOptions::default()).unwrap();
        assert_eq!((data.featurizer(), data.graphs()[0].nodes()), (None, 3), "{table}");
    }
}

#[test]
fn convert_writes_the_columns_of_either_library() {
    let folder = folder(&[("set.csv", "smiles,logS\nF/C=C/[C@H](N)O,-1.5\n")]);
    // From ogb.utils.smiles2graph and torch_geometric.utils.from_smiles.
    for (options, centre, double) in [
        ("", json!([5, 2, 4, 5, 1, 0, 2, 0, 0]), json!([1, 2, 0])),
        ("--no-chirality", json!([5, 0, 4, 5, 1, 0, 2, 0, 0]), json!([1, 2, 0])),
        ("--featurizer pyg", json!([6, 2, 4, 5, 1, 0, 4, 0, 0]), json!([2, 3, 0])),
    ] {
        let run =
            folder.run(&format!("convert set.csv --out set.jsonl --smarts amine=N {options}")).ok();
        assert_eq!(run.stdout, "");
        let graph: Value = serde_json::from_str(&text(&folder, "set.jsonl")).unwrap();
        assert_eq!([&graph["nodes"][3]["x"], &graph["edges"][1]["x"]], [&centre, &double]);
        assert_eq!([&graph["graph"]["y"], &graph["nodes"][4]["amine"]], [&json!(-1.5), &json!(1)]);
    }
    folder.run("convert set.csv --out set.jsonl --no-chirality").ok();
    let [direct, converted] = ["set.csv", "set.jsonl"]
        .map(|name| folder.run(&format!("explain model.gcam {name} --json")).json());
    assert_eq!(direct["cam"], converted["cam"]);
}

#[test]
fn no_jumble_of_lines_makes_the_reader_panic() {
    let pieces = ["smiles", "# ", "#", "CCO", "c1ccccc1", "[H]", "|r|", "name", "1", "é", "sep=;"];
    let marks = ["\n", "\n", "\n", "\r", " ", " ", ",", ";", "\t", "\"", ""];
    let (mut random, mut read) = (ChaCha8Rng::seed_from_u64(0), 0);
    for round in 0..6000 {
        let mut pick = |from: &[&'static str]| *from.choose(&mut random).unwrap();
        let text = String::from_iter(
            (0..round % 9).flat_map(|_| [pick(&pieces), pick(&marks), pick(&marks)]),
        );
        let name = ["jumble.smi", "jumble.csv"][round % 2];
        match data::parse(name, text.as_bytes(), &ReadOptions::default()) {
            Ok(data) => read += usize::from(data.featurizer().is_some()),
            Err(error) => assert!(error.to_string().starts_with(name), "{error}"),
        }
    }
    assert!(read > 300, "{read}");
}
