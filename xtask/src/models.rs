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

const MUTAG: &str = "\"$GRAPHCAM_DATA\"/data/tu/MUTAG";

/// Commands that make the data which is not read as it comes.
const PREPARED: [&str; 2] = [
    "graphcam convert ba2grid --out target/ba2grid.jsonl",
    "sed '1s/measured log solubility in mols per litre/log S/' \
     \"$GRAPHCAM_DATA\"/data/molecules/ESOL.csv > target/ESOL.csv",
];

/// Each model's name, which starts with that of its data, and its options.
const TRAINED: [(&str, &str); 13] = [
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
    ("ba2grid-nodes", "--arch gin --layers 3 --hidden 16"),
    ("mutag-gin3", "--arch gin --layers 3"),
    ("mutag-gine3", "--arch gine --layers 3 --head-layers 2"),
    ("mutag-gat3", "--arch gat --layers 3 --head-layers 2"),
    (
        "esol-gine3",
        "--arch gine --layers 3 --hidden 32 --pooling mean --learning-rate 0.003 --epochs 150 \
         --decay-every 40 --patience 40",
    ),
];

const QUANTIZED: [&str; 4] = ["ba2grid-gin3", "ba2grid-graphconv3", "mutag-gin3", "mutag-gine3"];

const HEAD: &str = "\
# Models

Small trained models. Each of those for BA2grid and MUTAG runs the largest graph of its data in at
most 11 KB of workspace, and so on a chip with 16 KB of RAM. `esol-gine3` needs up to 18 KB.
`cargo xtask models` rebuilds them and this page.

The scores are those of `graphcam eval MODEL DATA`: the accuracy or the RMSE on the test graphs, and
the plausibility of the Motif and Degree patterns for the last class. The BA2grid test set has 400
graphs. MUTAG's has 38 and no ground truth, so one graph moves its accuracy by 0.026.

- `ba2grid-gin3-cured` was also [trained on counter-examples](../docs/counter-examples.md).
- `ba2grid-nodes` tells of each node whether it is in the grid (class 1). Its accuracy is over 8828
  test nodes, of which 80% are not.
- `esol-gine3` takes [SMILES](../docs/molecules.md) and predicts log S, the decimal logarithm of the
  solubility in water in mol/L. Its RMSE is over 113 molecules with scaffolds that training did not
  have; always answering their mean scores 2.120.

| Model | Accuracy | RMSE | Motif | Degree | Bytes |
|---|---|---|---|---|---|";

const CREDIT: &str = "\
MUTAG is by Debnath et al. (1991), from the TUDataset collection of Morris et al. (2020). ESOL is by
Delaney (2004), from the MoleculeNet collection of Wu et al. (2018). The Open Graph Benchmark offers
it as `ogbg-molesol`, among the molecule sets that [its page](https://ogb.stanford.edu/docs/graphprop/)
puts under the MIT licence; MoleculeNet's table itself states none.

Neither set is in this repository: `GRAPHCAM_DATA` names a folder that holds them as `data/tu/MUTAG`
and `data/molecules/ESOL.csv`.";

/// What a model is trained and scored on, with the options that read it.
fn data(name: &str) -> &'static str {
    match name {
        "ba2grid-nodes" => "target/ba2grid.jsonl --level node --target gt --no-node-attributes",
        _ if name.starts_with("esol") => "target/ESOL.csv --target 'log S'",
        _ if name.starts_with("mutag") => MUTAG,
        _ => "ba2grid",
    }
}

pub fn run(sh: &Shell, args: &Args) -> Result<()> {
    sh.var("GRAPHCAM_DATA").context(
        "the MUTAG and ESOL models need their data: set GRAPHCAM_DATA to a folder that holds \
         data/tu/MUTAG and data/molecules/ESOL.csv",
    )?;
    let program = args.program.clone().map_or_else(|| crate::host::build(sh), Ok)?;
    // A shell runs each line just as the page gives it.
    let shell = |line: &str| {
        let script = format!("graphcam() {{ command \"$0\" \"$@\"; }}; {line}");
        cmd!(sh, "sh -c {script} {program}")
    };
    let trained =
        TRAINED.map(|(name, options)| (name.to_owned(), format!("train {} {options}", data(name))));
    let quantized = QUANTIZED.map(|name| {
        (format!("{name}-int8"), format!("quantize models/{name}.gcam --calibrate {}", data(name)))
    });

    let (mut rows, mut commands) = (String::new(), String::new());
    for line in PREPARED {
        shell(line).run()?;
        commands += &format!("{line}\n");
    }
    for (name, command) in trained.into_iter().chain(quantized) {
        let file = format!("models/{name}.gcam");
        let command = format!("graphcam {command} --out {file}");
        shell(&command).run()?;
        let found =
            shell(&format!("graphcam eval {file} {} --split test --json", data(&name))).read()?;
        let found: Value = serde_json::from_str(&found)?;
        let scores =
            ["/accuracy", "/rmse", "/plausibility/motif/mean", "/plausibility/degree/mean"].map(
                |key| {
                    found
                        .pointer(key)
                        .and_then(Value::as_f64)
                        .map_or("-".into(), |score| format!("{score:.3}"))
                },
            );
        let bytes = sh.read_binary_file(&file)?.len();
        rows += &format!("| `{name}.gcam` | {} | {bytes} |\n", scores.join(" | "));
        commands += &format!("{command}\n");
    }
    let page = format!("{HEAD}\n{rows}\n## Commands\n\n```sh\n{commands}```\n\n{CREDIT}\n");
    Ok(sh.write_file("models/README.md", page)?)
}
