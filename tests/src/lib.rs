//! What the tests in `tests/` share.

pub mod familiar;
pub mod interpreter;
pub mod network;
mod programs;
pub mod random;
pub mod reference;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use graphcam::ModelFile;
use graphcam::data::Dataset;

/// Runs `graphcam` with these arguments, each a string or a path, and gives a [`Run`].
#[macro_export]
macro_rules! graphcam {
    ($($argument:expr),* $(,)?) => {
        $crate::Run::graphcam(env!("CARGO_BIN_EXE_graphcam-under-test"), &[$(::std::ffi::OsStr::new(&$argument)),*])
    };
}

/// A finished command.
#[derive(Debug)]
pub struct Run {
    /// `None` if a signal ended it.
    pub status: Option<i32>,
    /// Its results.
    pub stdout: String,
    /// Its notes and errors.
    pub stderr: String,
}

impl Run {
    /// Runs `complete`, or for a command that needs no libtorch the program in `GRAPHCAM_SLIM`,
    /// if that is set. Most commands of the tests take less time than loading libtorch does.
    pub fn graphcam(complete: &str, arguments: &[&OsStr]) -> Self {
        let trains = arguments.iter().any(|&word| word == "train" || word == "study");
        let slim = std::env::var_os("GRAPHCAM_SLIM").filter(|_| !trains);
        Self::of(Command::new(slim.unwrap_or_else(|| complete.into())).args(arguments))
    }

    /// Runs `command` to its end.
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().expect("the program starts");
        let text = |bytes| String::from_utf8(bytes).expect("the output is UTF-8");
        Self {
            status: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// Asserts success.
    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self
    }

    /// Asserts success, and parses the one JSON value on stdout.
    #[track_caller]
    pub fn json(self) -> serde_json::Value {
        serde_json::from_str(&self.ok().stdout).expect("stdout is JSON")
    }

    /// Asserts success, and parses each line of stdout.
    #[track_caller]
    pub fn json_lines(self) -> Vec<serde_json::Value> {
        self.ok().stdout.lines().map(|line| serde_json::from_str(line).expect("JSON")).collect()
    }

    /// Asserts this exit status, and that stderr holds each of `phrases`.
    #[track_caller]
    pub fn fails(self, status: i32, phrases: &[&str]) -> Self {
        assert_eq!(self.status, Some(status), "{}{}", self.stdout, self.stderr);
        for phrase in phrases {
            assert!(self.stderr.contains(phrase), "no {phrase:?} in: {}", self.stderr);
        }
        self
    }
}

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// A path under `GRAPHCAM_DATA`, such as `data/tu/MUTAG`. Mark a test that calls this with
/// `#[cfg_attr(not(public_data), ignore = "needs GRAPHCAM_DATA")]`.
pub fn public(path: &str) -> PathBuf {
    let folder = std::env::var("GRAPHCAM_DATA").expect("GRAPHCAM_DATA names the public data");
    repository(&folder).join(path)
}

/// The `.gcam` files in a folder of the repository, by name.
pub fn models_in(folder: &str) -> Vec<(PathBuf, ModelFile)> {
    let entries = repository(folder).read_dir().expect("the folder exists");
    let mut paths: Vec<_> = entries.map(|entry| entry.expect("a readable entry").path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "gcam"));
    paths.sort();
    assert!(!paths.is_empty(), "no model in {folder}");
    paths
        .into_iter()
        .map(|path| (path.clone(), ModelFile::open(path).expect("a sound model")))
        .collect()
}

/// These graphs as a reader gives them, with all that their edges carry.
pub fn with_edge_data(graphs: &[random::Sample]) -> Dataset {
    let lines: String = graphs.iter().map(|graph| graph.json_with_edge_data() + "\n").collect();
    Dataset::from_json("random", &lines).expect("sound graphs")
}

/// The integer form of `float` with a shift for each row, whether it needs that or not.
pub fn with_row_shifts(
    float: &ModelFile,
    calibration: &[random::Sample],
) -> graphcam::Result<ModelFile> {
    let mut options = graphcam::quantize::Options::default();
    options.row_shifts = Some(true);
    let graphs = Vec::from_iter(0..calibration.len());
    graphcam::quantize::quantize(float, &with_edge_data(calibration), &graphs, &options)
}

/// An explanation that owns its numbers.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// By class.
    pub logits: Vec<f32>,
    /// `[class][node]`.
    pub cam: Vec<Vec<f32>>,
}

impl Outcome {
    /// What `model` makes of `graph`.
    pub fn of(model: graphcam_runtime::Model<'_>, graph: &random::Sample) -> Self {
        graph.with_view_for(&model, |view| {
            let mut workspace = vec![0; model.fastest_workspace_words(view.nodes(), view.arcs())];
            model.explain(view, &mut workspace).expect("a graph that the model can read").into()
        })
    }

    /// For the graph in which node `v` had not yet become `places[v]`.
    #[must_use]
    pub fn numbered_back(mut self, model: &graphcam_runtime::Model<'_>, places: &[usize]) -> Self {
        if model.is_node_level() {
            let rows: Vec<_> = self.logits.chunks(model.classes()).collect();
            self.logits = places.iter().flat_map(|&place| rows[place]).copied().collect();
        } else {
            for cam in &mut self.cam {
                *cam = places.iter().map(|&place| cam[place]).collect();
            }
        }
        self
    }

    /// The logits' bits, then CAM's.
    pub fn bits(&self) -> Vec<u32> {
        self.logits.iter().chain(self.cam.iter().flatten()).map(|value| value.to_bits()).collect()
    }
}

impl From<graphcam_runtime::Explanation<'_>> for Outcome {
    fn from(result: graphcam_runtime::Explanation<'_>) -> Self {
        let cam = (0..result.offsets().len()).map(|class| result.cam(class).to_vec());
        Self { logits: result.logits().to_vec(), cam: cam.collect() }
    }
}
