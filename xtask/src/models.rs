//! The models in models/, and the page that lists them.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::Value;
use xshell::{Shell, cmd};

#[derive(clap::Args)]
pub struct Args {
    /// Use this graphcam, and build none
    #[arg(long, value_name = "PATH")]
    program: Option<PathBuf>,
}

const MUTAG: &str = "$GRAPHCAM_DATA/data/tu/MUTAG";

/// Each model's name, which starts with that of its data, and its options.
const TRAINED: [(&str, &str); 11] = [
    ("ba2grid-gin1", "--arch gin --layers 1"),
    ("ba2grid-gin3", "--arch gin --layers 3"),
    (
        "ba2grid-gin3-cured",
        "--arch gin --layers 3 --counter-examples 2 --features degree --max-degree 16 --batch-norm \
         --learning-rate 0.01 --epochs 60 --decay-every 12",
    ),
    ("ba2grid-graphconv3", "--arch graphconv --layers 3"),
    ("ba2grid-gcn3", "--arch gcn --layers 3"),
    ("ba2grid-sage3", "--arch sage --layers 3 --hidden 16"),
    ("ba2grid-pna2", "--arch pna --layers 2 --hidden 16"),
    ("ba2grid-gesn", "--arch gesn --layers 1 --hidden 16"),
    ("mutag-gin3", "--arch gin --layers 3"),
    ("mutag-gine3", "--arch gine --layers 3 --head-layers 2"),
    ("mutag-gat3", "--arch gat --layers 3 --head-layers 2"),
];

const QUANTIZED: [&str; 4] = ["ba2grid-gin3", "ba2grid-graphconv3", "mutag-gin3", "mutag-gine3"];

const HEAD: &str = "\
# Models

Small trained models. Each runs the largest graph of its data in at most 11 KB of workspace, and so
on a chip with 16 KB of RAM. `cargo xtask models` rebuilds them and this page.

The scores are those of `graphcam eval MODEL DATA`: the accuracy on the test graphs, and the
plausibility of the Motif and Degree patterns for the last class. The BA2grid test set has 400
graphs. MUTAG's has 38 and no ground truth, so one graph moves its accuracy by 0.026.
`ba2grid-gin3-cured` was also [trained on counter-examples](../docs/counter-examples.md).

| Model | Accuracy | Motif | Degree | Bytes |
|---|---|---|---|---|";

const CREDIT: &str = "\
MUTAG is by Debnath et al. (1991), from the TUDataset collection of Morris et al. (2020). It is not
in this repository: `GRAPHCAM_DATA` names a folder that holds it as `data/tu/MUTAG`.";

pub fn run(sh: &Shell, args: &Args) -> Result<()> {
    let public = sh.var("GRAPHCAM_DATA").context(
        "the MUTAG models need their data: set GRAPHCAM_DATA to a folder that holds data/tu/MUTAG",
    )?;
    let program = args.program.clone().map_or_else(|| crate::host::build(sh), Ok)?;
    let graphcam = |command: &str| {
        let words = command.split(' ').map(|word| word.replace("$GRAPHCAM_DATA", &public));
        cmd!(sh, "{program} {words...}")
    };
    let data = |name: &str| if name.starts_with("mutag") { MUTAG } else { "ba2grid" };
    let trained =
        TRAINED.map(|(name, options)| (name.to_owned(), format!("train {} {options}", data(name))));
    let quantized = QUANTIZED.map(|name| {
        (format!("{name}-int8"), format!("quantize models/{name}.gcam --calibrate {}", data(name)))
    });

    let (mut rows, mut commands) = (String::new(), String::new());
    for (name, command) in trained.into_iter().chain(quantized) {
        let file = format!("models/{name}.gcam");
        let command = format!("{command} --out {file}");
        graphcam(&command).run()?;
        let found = graphcam(&format!("eval {file} {} --split test --json", data(&name))).read()?;
        let found: Value = serde_json::from_str(&found)?;
        let scores =
            ["/accuracy", "/plausibility/motif/mean", "/plausibility/degree/mean"].map(|key| {
                found
                    .pointer(key)
                    .and_then(Value::as_f64)
                    .map_or("-".into(), |score| format!("{score:.3}"))
            });
        let bytes = sh.read_binary_file(&file)?.len();
        rows += &format!("| `{name}.gcam` | {} | {bytes} |\n", scores.join(" | "));
        commands += &format!("graphcam {command}\n");
    }
    let page = format!("{HEAD}\n{rows}\n## Commands\n\n```sh\n{commands}```\n\n{CREDIT}\n");
    Ok(sh.write_file("models/README.md", page)?)
}
