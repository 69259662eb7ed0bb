//! `explain`, `explore`, and `verify --emulate wasm`. The pages themselves are tested in
//! explorer/test.

mod explain;
mod picture;
mod tasks;
mod wasm;

use std::path::PathBuf;

use graphcam_tests::repository;
use tempfile::TempDir;

/// The graph that `tiny_model.rs` works out by hand, with a reactive O and an inert C.
const PAIR: &str = r#"{"nodes": [{"id": "a", "label": "C"}, {"id": 7, "label": "O", "gt": 1}], "edges": [["a", 7]]}"#;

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
