//! One trained model on one data set, and how each contender is run on it.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use xshell::{Cmd, Shell, cmd};

use super::table::Measure;
use crate::{python, tools};

/// The contenders take turns this often, and each keeps its best, so that a slow spell of the
/// machine falls on no one alone.
const ROUNDS: usize = 3;

pub struct Bench<'s> {
    pub sh: &'s Shell,
    pub folder: PathBuf,
    pub data: PathBuf,
    pub python: PathBuf,
    /// Where the Python package has been unpacked.
    site: OnceCell<PathBuf>,
}

pub struct Case {
    pub name: String,
    spec: &'static str,
    /// The graphs as the peers read them, and as graphcam does.
    source: PathBuf,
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

pub fn best_of(contenders: [&dyn Fn() -> Result<Measure>; 2]) -> Result<[Measure; 2]> {
    let mut best = [Measure::from(f64::INFINITY); 2];
    for _ in 0..ROUNDS {
        for (best, contender) in best.iter_mut().zip(contenders) {
            let measure = contender()?;
            *best = if measure.value < best.value { measure } else { *best };
        }
    }
    Ok(best)
}

impl<'s> Bench<'s> {
    pub fn new(sh: &'s Shell, folder: PathBuf, data: PathBuf) -> Result<Self> {
        Ok(Self { sh, folder, data, python: tools::python_peers(sh)?, site: OnceCell::new() })
    }

    pub fn graphcam(&self, command: &str) -> Cmd<'s> {
        cmd!(self.sh, "target/release/graphcam {command}")
    }

    pub fn python(&self, script: &str) -> Cmd<'s> {
        let python = &self.python;
        cmd!(self.sh, "{python} xtask/peers/{script}")
    }

    /// A script that imports graphcam's Python package.
    pub fn with_package(&self, script: &str) -> Result<Cmd<'s>> {
        if self.site.get().is_none() {
            let site = python::unpacked(self.sh, &self.python)?;
            self.site.get_or_init(|| site);
        }
        Ok(self.python(script).envs(self.site.get().map(|site| ("PYTHONPATH", site))))
    }

    /// The folder or the file of a data set.
    pub fn data(&self, name: &str) -> Result<PathBuf> {
        if name == "BA2grid" {
            let folder = self.folder.join(name);
            if !folder.exists() {
                output(self.graphcam("generate").args(["ba2grid", "--out"]).arg(&folder))?;
            }
            return Ok(folder);
        }
        let places = [format!("tu/{name}"), format!("gin/{name}"), format!("molecules/{name}.csv")];
        let found =
            places.into_iter().map(|place| self.data.join(place)).find(|path| path.exists());
        found.with_context(|| format!("there is no {name} under {}", self.data.display()))
    }

    /// Trains `spec` in PyTorch Geometric, unless an earlier run has, and brings it to graphcam.
    pub fn case(&self, set: &str, spec: &'static str) -> Result<Case> {
        let (data, name) = (self.data(set)?, format!("{set} {spec}"));
        eprintln!("{name}");
        let folder = self.sh.create_dir(self.folder.join(name.replace([' ', ':'], "-")))?;
        if !folder.join("graphs.json").exists() {
            let epochs = match set {
                "MUTAG" => "100",
                "REDDIT-BINARY" | "HIV" => "2",
                _ => "20",
            };
            output(self.python("prepare.py").arg(&data).args([spec, epochs]).arg(&folder))?;
        }
        let model = folder.join("model.gcam");
        let exact = serde_json::from_str(&self.sh.read_file(folder.join("graphs.json"))?)?;
        let mut case = Case { name, spec, source: data.clone(), data, folder, model, exact };
        if ["gin:", "gc:", "pna:"].iter().any(|kind| spec.starts_with(kind)) {
            self.import(&case, set)?;
        } else {
            let file = output(case.script(self.with_package("convert.py")?))?;
            case.data = case.folder.join(file.trim());
        }
        Ok(case)
    }

    fn import(&self, Case { spec, data, folder, model, .. }: &Case, set: &str) -> Result<()> {
        let mut import =
            self.graphcam("import").arg(folder.join("weights.safetensors")).arg("--like").arg(data);
        if matches!(set, "ENZYMES" | "BA2grid") {
            import = import.arg("--use-node-attr");
        }
        if spec.starts_with("pna") {
            import = import.args(["--aggregators", "mean,std,min,max"]);
        }
        output(import.arg("--out").arg(model)).map(drop)
    }

    /// Those of `model` on so many nodes and arcs, if none is skipped.
    pub fn multiply_adds(&self, model: &Path, [nodes, arcs]: [usize; 2]) -> Result<f64> {
        let size = ["--max-nodes", &nodes.to_string(), "--max-edges", &(arcs / 2).to_string()];
        number(
            &json(self.graphcam("inspect").arg(model).args(size).arg("--json"))?,
            "/multiply_adds",
        )
    }

    /// The mean multiply-adds of the first `graphs` of a case.
    pub fn work(&self, case: &Case, graphs: usize) -> Result<f64> {
        let graphs = &case.exact[..graphs.min(case.graphs())];
        let total = |list: &str| {
            graphs.iter().filter_map(|graph| Some(graph.pointer(list)?.as_array()?.len())).sum()
        };
        Ok(self.multiply_adds(&case.model, [total("/x"), total("/arcs/0")])? / graphs.len() as f64)
    }

    /// The microseconds per graph of `graphcam bench`.
    pub fn time(&self, model: &Path, data: &Path, options: &[&str]) -> Result<f64> {
        number(&self.speed(model, data, options)?, "/microseconds_per_graph")
    }

    /// The name of this machine's best.
    pub fn kernels(&self) -> Result<String> {
        let [model, data] = ["models/ba2grid-gin1.gcam", "ba2grid"].map(Path::new);
        Ok(serde_json::from_value(self.speed(model, data, &["--seconds=0"])?["kernels"].take())?)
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
    pub fn graphs(&self) -> usize {
        self.exact.len()
    }

    /// `script` with the arguments that name this case.
    pub fn script<'s>(&self, script: Cmd<'s>) -> Cmd<'s> {
        script.arg(&self.source).arg(self.spec).arg(&self.folder)
    }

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
