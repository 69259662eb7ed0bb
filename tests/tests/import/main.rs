//! `graphcam import`, against files that PyTorch Geometric wrote: see `tests/oracle/README.md`.

mod bad_files;
mod check;
mod features;
mod lookalikes;
mod odd_sets;
mod oracle;
mod refusals;

use std::path::{Path, PathBuf};
use std::process::Command;

use graphcam::import::{Import, Options};
use graphcam_tests::{Run, graphcam, repository};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use tempfile::TempDir;

fn oracle(path: &str) -> PathBuf {
    repository("tests/oracle").join(path)
}

/// Why the library refuses `weights`. Long lists of cases use this, as it starts no process.
#[track_caller]
fn refusal(weights: impl AsRef<Path>, options: &Options, phrases: &[&str]) {
    let weights = oracle("").join(weights).with_extension("safetensors");
    let error = Import::new(weights, options.clone()).run().unwrap_err().to_string();
    assert!(phrases.iter().all(|phrase| error.contains(phrase)), "no {phrases:?} in: {error}");
}

/// Asserts that `model` gives the logits of the file `check` on the first graphs of `data`.
#[track_caller]
fn assert_logits(model: &Path, data: &str, check: &str) {
    let found = graphcam!("explain", model, oracle(data), "--json").json_lines();
    let found: Vec<_> = found.iter().flat_map(|graph| numbers(&graph["logits"])).collect();
    let mut tensors = read(check);
    let expected = named(&mut tensors, "logits").bytes.as_chunks().0;
    assert!(found.len() >= expected.len(), "{check}");
    for (found, expected) in found.iter().zip(expected.iter().copied().map(f64::from_le_bytes)) {
        let error = (found - expected).abs() / expected.abs().max(1.0);
        assert!(error < 1e-5, "{check}: {found}, not {expected}");
    }
}

/// A folder for one test's files.
struct Scratch(TempDir);

impl Scratch {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn model(&self) -> PathBuf {
        self.path("model.gcam")
    }

    /// Runs in `tests/oracle`, and asserts that a model is written exactly on success.
    #[track_caller]
    fn import(&self, weights: impl AsRef<Path>, flags: &str) -> Run {
        let _ = std::fs::remove_file(self.model());
        let run = Run::of(
            Command::new(env!("CARGO_BIN_EXE_graphcam-under-test"))
                .current_dir(oracle(""))
                .arg("import")
                .arg(weights.as_ref().with_extension("safetensors"))
                .arg("--out")
                .arg(self.model())
                .args(flags.split_whitespace()),
        );
        assert_eq!(self.model().exists(), run.status == Some(0), "{run:?}");
        run
    }

    /// A changed copy of a fixture.
    fn edited(&self, fixture: &str, edit: impl FnOnce(&mut Vec<Stored>)) -> PathBuf {
        let mut tensors = read(fixture);
        edit(&mut tensors);
        let views = tensors.iter().map(|Stored { name, kind, shape, bytes }| {
            (name, TensorView::new(*kind, shape.clone(), bytes).unwrap())
        });
        let path = self.path("edited.safetensors");
        std::fs::write(&path, safetensors::serialize(views, None).unwrap()).unwrap();
        path
    }
}

#[derive(Clone)]
struct Stored {
    name: String,
    kind: Dtype,
    shape: Vec<usize>,
    bytes: Vec<u8>,
}

fn read(fixture: &str) -> Vec<Stored> {
    let bytes = std::fs::read(oracle(fixture).with_extension("safetensors")).unwrap();
    let file = SafeTensors::deserialize(&bytes).unwrap();
    let stored = file.iter().map(|(name, view)| Stored {
        name: name.into(),
        kind: view.dtype(),
        shape: view.shape().into(),
        bytes: view.data().into(),
    });
    let mut stored: Vec<_> = stored.collect();
    stored.sort_by(|a, b| a.name.cmp(&b.name));
    stored
}

fn named<'t>(tensors: &'t mut [Stored], name: &str) -> &'t mut Stored {
    tensors.iter_mut().find(|tensor| tensor.name == name).unwrap()
}

fn numbers(list: &serde_json::Value) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}
