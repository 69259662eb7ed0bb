//! `explain`, `patterns`, `explore`, and `verify --emulate wasm`. The explorer's pages themselves are
//! tested in explorer/test.

mod engine;
mod explain;
mod methods;
mod patterns;
mod picture;
mod questions;
mod tasks;
mod wasm;

use std::path::PathBuf;

use graphcam_tests::repository;
use tempfile::TempDir;

/// The graph that `tiny_model.rs` works out by hand, with a reactive O and an inert C.
const PAIR: &str = r#"{"nodes": [{"id": "a", "label": "C"}, {"id": 7, "label": "O", "gt": 1}], "edges": [["a", 7]]}"#;

const AMIDE: &str = concat!(
    r#"{"nodes": [{"id": "C", "label": "C"}, {"id": "O", "label": "O"}, {"id": "N", "label": "N"}], "edges": ["#,
    r#"{"source": "C", "target": "O", "label": "double", "x": [0.25], "weight": 0.5}, "#,
    r#"{"source": "N", "target": "C", "label": "single", "x": [0], "weight": 1}]}"#,
);

/// A model that `tiny_edges.rs` works out by hand, for [`AMIDE`].
fn tiny_of(name: &str) -> PathBuf {
    repository(&format!("runtime/testdata/tiny-{name}.gcam"))
}

fn tiny() -> PathBuf {
    repository("runtime/testdata/tiny.gcam")
}

/// A folder, and in it a file of these graphs.
fn graphs(lines: impl IntoIterator<Item = impl AsRef<str>>) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("graphs.jsonl");
    let text: String = lines.into_iter().map(|line| line.as_ref().to_owned() + "\n").collect();
    std::fs::write(&path, text).unwrap();
    (folder, path)
}
