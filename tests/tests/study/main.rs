//! `graphcam study`: its folder, its file, and what it finds.

mod file;
#[cfg(feature = "torch")]
mod findings;
mod folder;
mod report;
mod sharing;

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use graphcam::study::{RunOptions, Status, Study};
use serde_json::json;
use tempfile::TempDir;

/// A folder with `graphs.jsonl` and `study.toml`.
struct Desk(TempDir);

impl Desk {
    /// `toml` follows the table of the one data set.
    fn new(top: &str, toml: &str) -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        desk.write("graphs.jsonl", &graphs(40, ["path", "ring"], "end"));
        desk.plan(top, toml);
        desk
    }

    fn plan(&self, top: &str, toml: &str) {
        self.write("study.toml", &format!("{top}\n[[data]]\nsource = \"graphs.jsonl\"\n{toml}"));
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    fn run_with(&self, out: &str, options: &RunOptions) -> graphcam::Result<Status> {
        let study = Study::open(self.path("study.toml"))?;
        study.run(self.path(out), options, |_| ControlFlow::Continue(()))
    }

    fn run(&self, out: &str) -> graphcam::Result<Status> {
        self.run_with(out, &RunOptions::default())
    }
}

/// Paths, and paths that end in a triangle, in turn. `gt` marks the last three nodes, and `mask`
/// the first.
fn graphs(count: usize, classes: [&str; 2], mask: &str) -> String {
    let graph = |index: usize| {
        let size = 6 + index / 2 % 5;
        let node = |id| json!({"id": id, "gt": u8::from(id + 3 >= size), mask: u8::from(id == 0)});
        let triangle = (index % 2 == 1).then_some((size - 3, size - 1));
        let edges = (1..size).map(|to| (to - 1, to)).chain(triangle);
        let graph = json!({
            "graph": {"label": classes[index % 2]},
            "nodes": (0..size).map(node).collect::<Vec<_>>(),
            "edges": edges.map(|(a, b)| json!({"source": a, "target": b})).collect::<Vec<_>>(),
        });
        format!("{graph}\n")
    };
    (0..count).map(graph).collect()
}

const RESERVOIRS: &str = "[[grid]]\narch = \"gesn\"\nlayers = 1\nhidden = [4, 6]\n";

/// The rows of a CSV file that has no comma in any cell.
fn rows(path: impl AsRef<Path>) -> Vec<BTreeMap<String, String>> {
    let text = std::fs::read_to_string(path).unwrap();
    let mut lines = text.lines().map(|line| line.split(',').map(str::to_owned));
    let header = lines.next().unwrap();
    lines.map(|cells| header.clone().zip(cells).collect()).collect()
}

#[track_caller]
fn assert_error<T: std::fmt::Debug>(result: graphcam::Result<T>, phrases: &[&str]) {
    let message = result.unwrap_err().to_string();
    for phrase in phrases {
        assert!(message.contains(phrase), "no {phrase:?} in: {message}");
    }
}
