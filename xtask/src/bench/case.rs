//! One trained model on one data set, and how each contender is run on it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use xshell::{Cmd, Shell, cmd};

use super::table::Measure;
use crate::tools;

pub struct Bench<'s> {
    pub sh: &'s Shell,
    pub folder: PathBuf,
    pub data: PathBuf,
    pub python: PathBuf,
}

pub struct Case {
    pub name: String,
    pub spec: &'static str,
    pub data: PathBuf,
    pub folder: PathBuf,
    pub model: PathBuf,
    /// Each graph's logits and CAM, from PyTorch Geometric in float64.
    exact: Vec<Value>,
}

/// The one JSON value that `command` prints.
pub fn json(command: Cmd<'_>) -> Result<Value> {
    Ok(serde_json::from_str(&output(command)?)?)
}

/// Its stdout. Its notes on stderr are shown only if it fails.
pub fn output(command: Cmd<'_>) -> Result<String> {
    let shown = command.to_string();
    let output = command.ignore_status().output()?;
    ensure!(
        output.status.success(),
        "`{shown}` failed:\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8(output.stdout)?)
}

pub fn number(value: &Value, pointer: &str) -> Result<f64> {
    value
        .pointer(pointer)
        .and_then(Value::as_f64)
        .with_context(|| format!("no {pointer} was printed"))
}

impl<'s> Bench<'s> {
    pub fn new(sh: &'s Shell, folder: PathBuf, data: PathBuf) -> Result<Self> {
        Ok(Self { sh, folder, data, python: tools::python_peers(sh)? })
    }

    pub fn graphcam(&self, command: &str) -> Cmd<'s> {
        cmd!(self.sh, "target/release/graphcam {command}")
    }

    pub fn python(&self, script: &str) -> Cmd<'s> {
        let python = &self.python;
        cmd!(self.sh, "{python} xtask/peers/{script}")
    }

    /// The folder of a data set.
    pub fn data(&self, name: &str) -> Result<PathBuf> {
        if name == "BA2grid" {
            let folder = self.folder.join(name);
            if !folder.exists() {
                output(self.graphcam("generate").args(["ba2grid", "--out"]).arg(&folder))?;
            }
            return Ok(folder);
        }
        let found = ["tu", "gin"]
            .into_iter()
            .map(|format| self.data.join(format).join(name))
            .find(|folder| folder.exists());
        found.with_context(|| format!("there is no {name} under {}", self.data.display()))
    }

    /// Trains `spec` in PyTorch Geometric, unless an earlier run has, and imports it.
    pub fn case(&self, set: &str, spec: &'static str) -> Result<Case> {
        let (data, name) = (self.data(set)?, format!("{set} {spec}"));
        eprintln!("{name}");
        let folder = self.sh.create_dir(self.folder.join(name.replace([' ', ':'], "-")))?;
        if !folder.join("graphs.json").exists() {
            let epochs = match set {
                "MUTAG" => "100",
                "REDDIT-BINARY" => "2",
                _ => "20",
            };
            output(self.python("prepare.py").arg(&data).args([spec, epochs]).arg(&folder))?;
        }
        let model = folder.join("model.gcam");
        let mut import = self
            .graphcam("import")
            .arg(folder.join("weights.safetensors"))
            .arg("--like")
            .arg(&data);
        if matches!(set, "ENZYMES" | "BA2grid") {
            import = import.arg("--use-node-attr");
        }
        if spec.starts_with("pna") {
            import = import.args(["--aggregators", "mean,std,min,max"]);
        }
        output(import.arg("--out").arg(&model))?;
        let exact = serde_json::from_str(&self.sh.read_file(folder.join("graphs.json"))?)?;
        Ok(Case { name, spec, data, folder, model, exact })
    }

    /// The microseconds per graph of `graphcam bench`.
    pub fn time(&self, model: &Path, data: &Path, options: &[&str]) -> Result<f64> {
        number(&self.speed(model, data, options)?, "/microseconds_per_graph")
    }

    pub fn has_avx512(&self, case: &Case) -> Result<bool> {
        Ok(self.speed(&case.model, &case.data, &["--seconds=0"])?["kernels"] == "avx512")
    }

    fn speed(&self, model: &Path, data: &Path, options: &[&str]) -> Result<Value> {
        json(self.graphcam("bench").args([model, data]).args(options).arg("--json"))
    }

    /// graphcam's error with `model` on the first `graphs` graphs of the case.
    pub fn error(&self, case: &Case, model: &Path, graphs: usize) -> Result<f64> {
        let lines = output(self.graphcam("explain").args([model, &case.data]).arg("--json"))?;
        case.error(
            &lines.lines().take(graphs).map(serde_json::from_str).collect::<Result<Vec<_>, _>>()?,
        )
    }
}

impl Case {
    /// Runs a script that prints a figure under `key`, and its `results`.
    pub fn measure(&self, script: Cmd<'_>, key: &str) -> Result<Measure> {
        let printed = json(script)?;
        let results = printed["results"].as_array().filter(|results| !results.is_empty());
        Ok(Measure {
            value: number(&printed, key)?,
            error: results.map(|results| self.error(results)).transpose()?,
        })
    }

    /// The largest distance from float64: of CAM against the graph's largest share, and of a logit
    /// against the sum of the sizes of its shares, or against 1 where that is more.
    fn error(&self, results: &[Value]) -> Result<f64> {
        let mut worst = 0.0_f64;
        for (found, exact) in results.iter().zip(&self.exact) {
            let parse = |result: &Value| -> Result<(Vec<f64>, Vec<Vec<f64>>)> {
                Ok((
                    serde_json::from_value(result["logits"].clone())?,
                    serde_json::from_value(result["cam"].clone())?,
                ))
            };
            let ((logits, cam), (exact_logits, exact_cam)) = (parse(found)?, parse(exact)?);
            let (cam, shares) = (cam.concat(), exact_cam.concat());
            ensure!(
                cam.len() == shares.len(),
                "{}: the contenders read different graphs",
                self.name
            );
            let peak = shares.iter().fold(1.0, |peak, share| share.abs().max(peak));
            let total = exact_cam
                .iter()
                .map(|row| row.iter().map(|share| share.abs()).sum())
                .fold(1.0, f64::max);
            for (found, exact, scale) in [(logits, exact_logits, total), (cam, shares, peak)] {
                worst = found
                    .iter()
                    .zip(exact)
                    .map(|(a, b)| (a - b).abs() / scale)
                    .fold(worst, f64::max);
            }
        }
        Ok(worst)
    }
}
