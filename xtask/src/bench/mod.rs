//! graphcam beside its peers, in one run, on the same trained weights and the same graphs.

mod case;
mod chart;
mod contests;
mod scaling;
mod table;

use std::path::PathBuf;

use anyhow::{Context, Result};
use case::Bench;
use clap::ValueEnum;
use xshell::Shell;

use crate::{products, python};

const FOLDER: &str = "target/bench";

#[derive(clap::Args)]
pub struct Args {
    /// Run only these parts
    parts: Vec<Part>,
    /// The folder that holds data/tu/MUTAG, data/tu/ENZYMES, data/gin/REDDIT-BINARY and
    /// data/molecules [default: $GRAPHCAM_DATA]
    #[arg(long)]
    data: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// Four models on MUTAG, against ONNX Runtime and PyTorch Geometric
    Host,
    /// Against onnxruntime-web, in Node
    Wasm,
    /// Emulated instructions, against ONNX compiled to C
    Chips,
    /// An epoch of training, against PyTorch Geometric
    Training,
    /// BA2grid, ENZYMES and REDDIT-BINARY
    OtherData,
    /// GESN, and graphs of a thousand to a million nodes; no peers
    Scaling,
    /// `from_torch` and the Python package, against PyTorch Geometric and `import`
    Python,
    /// The features of all molecules against RDKit's, and the time from SMILES to a score
    Molecules,
    /// What `train` reaches on molecules, beside PyTorch Geometric. It takes over an hour, so it runs
    /// only if it is named
    MoleculeTraining,
}

pub fn run(sh: &Shell, args: &Args) -> Result<()> {
    let data = args.data.clone().or_else(|| sh.var_os("GRAPHCAM_DATA").map(PathBuf::from));
    let data = data.context(
        "the benchmark needs public data sets; docs/performance.md says how to get them",
    )?;
    products::build(sh)?;
    let bench = Bench::new(sh, sh.create_dir(FOLDER)?, data.join("data"))?;
    let (mut rows, mut sections) = (Vec::new(), Vec::new());
    let is_wanted = |part: &&Part| {
        args.parts.contains(part) || args.parts.is_empty() && **part != Part::MoleculeTraining
    };
    for part in Part::value_variants().iter().filter(is_wanted) {
        match part {
            Part::Host => rows.extend(contests::on_mutag(&bench)?),
            Part::Wasm => rows.push(contests::in_node(&bench)?),
            Part::Chips => rows.extend(contests::on_chips(&bench)?),
            Part::Training => rows.extend(contests::training(&bench)?),
            Part::OtherData => rows.extend(contests::on_other_data(&bench)?),
            Part::Scaling => {
                sections.extend([scaling::reservoir(&bench)?, scaling::growth(&bench)?])
            }
            Part::Python => sections.push(converted(&bench)?),
            Part::Molecules => sections.push(molecules(&bench, &["features", "speed"])?),
            Part::MoleculeTraining => {
                sections.push(molecules(&bench, &["accuracy", "attribution"])?)
            }
        }
    }
    if !rows.is_empty() {
        sh.write_file(format!("{FOLDER}/speed.svg"), chart::draw(&rows))?;
        sections.insert(0, table::markdown(&rows));
    }
    let report = sections.join("\n");
    sh.write_file(format!("{FOLDER}/results.md"), &report)?;
    println!("\n{report}");
    eprintln!("The tables and a chart are in {FOLDER}");
    Ok(())
}

fn converted(bench: &Bench<'_>) -> Result<String> {
    let (_, site) = python::unpacked(bench.sh, &bench.python)?;
    let script = bench.python("converted.py").env("PYTHONPATH", site);
    let script = script.args(["--program", "target/release/graphcam", "--folder", FOLDER]);
    Ok(script.arg("--data").arg(&bench.data).read()? + "\n")
}

fn molecules(bench: &Bench<'_>, tables: &[&str]) -> Result<String> {
    let script = bench.python("molecules.py").args(tables);
    let script = script.args(["--program", "target/release/graphcam", "--folder", FOLDER]);
    Ok(script.arg("--data").arg(bench.data.join("molecules")).read()? + "\n")
}
