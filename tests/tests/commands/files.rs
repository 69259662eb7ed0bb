//! Graphs in a file, and commands on them.

use std::path::PathBuf;
use std::process::Command;

use graphcam_tests::Run;
use serde_json::{Value, json};

/// A folder with `graphs.jsonl`, in which commands run.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn of(graphs: impl IntoIterator<Item = Value>) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("graphs.jsonl", graphs.into_iter().map(|graph| format!("{graph}\n")));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, parts: impl IntoIterator<Item = impl AsRef<str>>) {
        let text: String = parts.into_iter().map(|part| part.as_ref().to_owned()).collect();
        std::fs::write(self.path(name), text).unwrap();
    }

    /// `graphcam` with the words of `line`, after the shell has run `prelude`.
    pub fn command(&self, prelude: &str, line: &str) -> Command {
        let mut command = Command::new("sh");
        command.current_dir(self.0.path()).args(["-c", &format!("{prelude} exec \"$@\""), "sh"]);
        command.arg(env!("CARGO_BIN_EXE_graphcam-under-test")).args(line.split_whitespace());
        command
    }

    pub fn run(&self, line: &str) -> Run {
        Run::of(&mut self.command("", line))
    }

    /// Writes `model.gcam`, by default a GESN.
    #[track_caller]
    pub fn train(&self, options: &str) -> Run {
        let arch = if options.contains("--arch") { "" } else { "--arch gesn" };
        self.run(&format!("train graphs.jsonl --out model.gcam {arch} {options}")).ok()
    }
}

/// A path through `nodes`, which get their ids here. `edge` gives the data of the edge into a node.
pub fn path(graph: Value, mut nodes: Vec<Value>, edge: impl Fn(usize) -> Value) -> Value {
    nodes.iter_mut().enumerate().for_each(|(id, node)| node["id"] = json!(id));
    let edges = (1..nodes.len()).map(|to| {
        let mut data = edge(to);
        (data["source"], data["target"]) = (json!(to - 1), json!(to));
        data
    });
    json!({"graph": graph, "edges": Vec::from_iter(edges), "nodes": nodes})
}

pub fn plain(_: usize) -> Value {
    json!({})
}

#[track_caller]
pub fn assert_says(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "no {phrase:?} in: {text}");
    }
}
