//! graphcam beside its peers, in one run, on the same trained weights and the same graphs.

mod case;
mod chart;
mod chips;
mod host;
mod loading;
mod machine;
mod page;
mod scaling;
mod table;
mod training;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use case::Bench;
use clap::ValueEnum;
use xshell::Shell;

use crate::products;

const FOLDER: &str = "target/bench";

#[derive(clap::Args)]
pub struct Args {
    /// Run only these parts
    parts: Vec<Part>,
    /// The folder that holds data/tu/MUTAG, data/tu/ENZYMES, data/gin/REDDIT-BINARY and
    /// data/molecules [default: $GRAPHCAM_DATA]
    #[arg(long)]
    data: Option<PathBuf>,
    /// Put the tables and the chart of a whole run into docs/performance.md, or the table of
    /// `explainers` alone into docs/evaluation.md
    #[arg(long)]
    write: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// Emulated instructions, against CMSIS-NN and against ONNX compiled to C
    Chips,
    /// Six models on MUTAG, against ONNX Runtime and PyTorch Geometric
    Host,
    /// Two models on batches of HIV's molecules, against PyTorch Geometric
    Hiv,
    /// Against onnxruntime-web, in Node
    Wasm,
    /// An epoch of training, against PyTorch Geometric
    Training,
    /// Ten million edges from a CSV file, against pandas and PyTorch Geometric
    Loading,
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
    /// The methods of explanation, against GNNExplainer and integrated gradients. It runs only if it
    /// is named
    Explainers,
}

pub fn run(sh: &Shell, args: &Args) -> Result<()> {
    let data = args.data.clone().or_else(|| sh.var_os("GRAPHCAM_DATA").map(PathBuf::from));
    let data = data.context(
        "the benchmark needs public data sets; docs/performance.md says how to get them",
    )?;
    let is_of_explainers = args.parts == [Part::Explainers];
    ensure!(
        !args.write || args.parts.is_empty() || is_of_explainers,
        "--write takes a whole run, or `explainers` alone"
    );
    products::build(sh)?;
    let bench = Bench::new(sh, sh.create_dir(FOLDER)?, data.join("data"))?;
    let (mut rows, mut sections, mut others) = (Vec::new(), Vec::new(), Vec::new());
    let is_wanted = |part: &&Part| {
        let is_usual = !matches!(part, Part::MoleculeTraining | Part::Explainers);
        args.parts.contains(part) || args.parts.is_empty() && is_usual
    };
    for part in Part::value_variants().iter().filter(is_wanted) {
        match part {
            Part::Chips => {
                let (on_sensors, table) = chips::on_sensors(&bench)?;
                rows.extend([on_sensors, chips::on_mutag(&bench)?].concat());
                sections.push(("sensors", table));
            }
            Part::Host => rows.extend(host::on_mutag(&bench)?),
            Part::Hiv => rows.extend(host::on_hiv(&bench)?),
            Part::Wasm => rows.push(host::in_node(&bench)?),
            Part::Training => rows.extend(training::contests(&bench)?),
            Part::Loading => rows.extend(loading::contests(&bench)?),
            Part::OtherData => rows.extend(host::on_other_data(&bench)?),
            Part::Scaling => sections.extend([
                ("reservoir", scaling::reservoir(&bench)?),
                ("growth", scaling::growth(&bench)?),
            ]),
            Part::Python => sections.push(("python", converted(&bench)?)),
            Part::Molecules => others.push(molecules(&bench, &["features", "speed"])?),
            Part::MoleculeTraining => others.push(molecules(&bench, &["accuracy", "attribution"])?),
            Part::Explainers => {
                let script = bench.with_package("explainers.py")?.arg(bench.data.join("tu"));
                sections.push(("explainers", script.arg(FOLDER).read()? + "\n"));
            }
        }
    }
    if !rows.is_empty() {
        sh.write_file(format!("{FOLDER}/speed.svg"), chart::draw(&rows))?;
        let tables = [("targets", true), ("others", false)];
        sections.splice(..0, tables.map(|(name, targets)| (name, table::markdown(&rows, targets))));
    }
    sections.push(("machine", machine::describe(&bench, &bench.kernels()?)?));
    let report =
        Vec::from_iter(sections.iter().map(|(_, text)| text.clone()).chain(others)).join("\n");
    sh.write_file(format!("{FOLDER}/results.md"), &report)?;
    println!("\n{report}");
    eprintln!("The tables and a chart are in {FOLDER}");
    if args.write && is_of_explainers {
        let (name, table) = &sections[0];
        let text = page::with_section(&sh.read_file(page::EVALUATION)?, name, table)?;
        sh.write_file(page::EVALUATION, text)?;
    } else if args.write {
        let write = |text: String, (name, section): &(&str, String)| {
            page::with_section(&text, name, section)
        };
        sh.write_file(page::PAGE, sections.iter().try_fold(sh.read_file(page::PAGE)?, write)?)?;
        sh.write_file(page::CHART, chart::draw(&rows))?;
    }
    Ok(())
}

fn converted(bench: &Bench<'_>) -> Result<String> {
    let script = bench.with_package("converted.py")?;
    let script = script.args(["--program", "target/release/graphcam", "--folder", FOLDER]);
    Ok(script.arg("--data").arg(&bench.data).read()? + "\n")
}

fn molecules(bench: &Bench<'_>, tables: &[&str]) -> Result<String> {
    let script = bench.python("molecules.py").args(tables);
    let script = script.args(["--program", "target/release/graphcam", "--folder", FOLDER]);
    Ok(script.arg("--data").arg(bench.data.join("molecules")).read()? + "\n")
}
