//! Reading, generating and splitting data, and the Weisfeiler–Lehman test.

mod bad_input;
mod built_in;
mod fetch;
mod formats;
mod ids;
mod inspect;
mod matrices;
mod ogb;
mod public_sets;
mod shapes;
mod tables;
mod wl;

use std::io::{Cursor, Write};
use std::path::PathBuf;

use graphcam::data::{self, Dataset, MOTIF, ReadOptions};
use graphcam_tests::repository;

/// The files in `tests/samples`, which hold the same two graphs in each format.
const SAMPLES: [&str; 5] = ["acids.jsonl", "acids.graphml", "acids.txt", "tables", "tu"];

fn sample(name: &str) -> PathBuf {
    repository("tests/samples").join(name)
}

/// The name and the text of a sample, or of each file in it.
fn files_of(name: &str) -> Vec<(String, String)> {
    let paths: Vec<_> = match sample(name).read_dir() {
        Ok(entries) => entries.map(|entry| entry.unwrap().path()).collect(),
        Err(_) => vec![sample(name)],
    };
    let file = |path: &PathBuf| {
        (path.file_name().unwrap().to_str().unwrap().into(), std::fs::read_to_string(path).unwrap())
    };
    let mut files: Vec<_> = paths.iter().map(file).collect();
    files.sort();
    files
}

fn zipped(files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in files {
        zip.start_file(name.as_ref(), zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(contents.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn options(change: impl FnOnce(&mut ReadOptions)) -> ReadOptions {
    let mut options = ReadOptions::default();
    change(&mut options);
    options
}

fn parse(contents: impl AsRef<[u8]>) -> graphcam::Result<Dataset> {
    data::parse("in", contents.as_ref(), &ReadOptions::default())
}

#[track_caller]
fn refused(result: graphcam::Result<Dataset>, phrases: &[&str]) {
    let message = result.expect_err("it should be refused").to_string();
    assert!(phrases.iter().all(|phrase| message.contains(phrase)), "{phrases:?}: {message}");
}

/// Asserts that a model would see the same, and that the classes are the same.
#[track_caller]
fn assert_same(found: &Dataset, expected: &Dataset) {
    assert_eq!(found.classes(), expected.classes());
    assert_eq!(found.graphs().len(), expected.graphs().len());
    for (found, expected) in found.graphs().iter().zip(expected.graphs()) {
        assert_eq!(found.view(), expected.view());
        assert_eq!(found.class(), expected.class());
        assert!(found.mask(MOTIF).is_none_or(|mask| Some(mask) == expected.mask(MOTIF)));
    }
}

/// The edges of the first graph by the user's ids, such as `a-b b-c`.
fn edges(data: &Dataset) -> String {
    let graph = &data.graphs()[0];
    let edge = |[a, b]: [u32; 2]| format!("{}-{}", graph.id(a as usize), graph.id(b as usize));
    graph.edges().map(edge).collect::<Vec<_>>().join(" ")
}

/// Each graph's count of nodes and its class, such as `3:a 2:-`.
fn classed(data: &Dataset) -> String {
    let graph = |graph: &data::Graph| {
        format!("{}:{}", graph.nodes(), graph.class().map_or("-", |class| &data.classes()[class]))
    };
    data.graphs().iter().map(graph).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn noted(data: &Dataset, phrase: &str) {
    assert!(data.notes().iter().any(|note| note.contains(phrase)), "{:?}", data.notes());
}

/// What the samples hold.
fn acids() -> Dataset {
    let graph = |nodes, edges: &[[u32; 2]]| {
        let graph = data::Graph::from_edges(nodes, edges, graphcam_runtime::Direction::Undirected);
        data::Annotated::new(graph.unwrap())
    };
    let acid = graph(4, &[[0, 1], [0, 2], [2, 3]])
        .with_labels(["C", "O", "O", "H"])
        .with_attributes([1.5, -0.25, 1200.5, 0.5])
        .with_mask(MOTIF, [true, true, false, false])
        .with_class("acid");
    let base = graph(3, &[[0, 1]])
        .with_labels(["O", "H", "H"])
        .with_attributes([2.5, 0.5, 0.75])
        .with_mask(MOTIF, [false, true, false])
        .with_class("base");
    Dataset::from_graphs("acids", [acid, base]).unwrap()
}
