//! Fuzzing the readers, the model loader, the verifier and the device protocol with libFuzzer.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::ValueEnum;
use xshell::{Shell, cmd};

use crate::tools;

const CARGO_FUZZ: &str = "0.13.2";

#[derive(clap::Args)]
pub struct Args {
    /// What to fuzz [default: each in turn]
    targets: Vec<Target>,
    /// How long to fuzz each target
    #[arg(long, default_value_t = 300, value_parser = clap::value_parser!(u32).range(1..))]
    seconds: u32,
    /// `address` also checks the runtime's unsafe code, and is slower
    #[arg(long, default_value = "none")]
    sanitizer: String,
}

#[derive(Clone, Copy, ValueEnum)]
enum Target {
    /// One file: JSON, GraphML, GIN text, edge tables, gzip, zip
    Files,
    /// TU data, tables of nodes and classes, folders of graphs
    Folders,
    /// The model loader with the CRC repaired, then inference
    Model,
    /// The verifier of programs, then export and inference
    Program,
    /// The device's side of the protocol
    Protocol,
}

pub fn run(sh: &Shell, args: &Args) -> Result<()> {
    cmd!(sh, "cargo +nightly --version")
        .quiet()
        .ignore_stdout()
        .run()
        .context("fuzzing needs nightly Rust; run `rustup toolchain install nightly`")?;
    let name = format!("cargo-fuzz-{CARGO_FUZZ}");
    let folder = tools::cached(sh, &name, "cargo-fuzz", |folder| {
        let install = cmd!(sh, "cargo install cargo-fuzz --locked --debug --version {CARGO_FUZZ}");
        Ok(install.arg("--root").arg(folder).run()?)
    })?;
    let (seconds, sanitizer) = (args.seconds.to_string(), &args.sanitizer);
    let targets = if args.targets.is_empty() { Target::value_variants() } else { &args.targets };
    for &target in targets {
        let name = target.to_possible_value().context("a target has a name")?.get_name().to_owned();
        seed(sh, target, &Path::new("fuzz/corpus").join(&name))?;
        cmd!(
            sh,
            "rustup run nightly {folder}/bin/cargo-fuzz run --dev --sanitizer {sanitizer} {name}"
        )
        .args(["--", "-timeout=10", "-verbosity=0", "-print_funcs=0", "-print_final_stats=1"])
        .arg(format!("-max_total_time={seconds}"))
        .run()
        .with_context(|| {
            format!("{name} failed; any input at fault is in fuzz/artifacts/{name}")
        })?;
    }
    Ok(())
}

/// Starts the corpus from the repository's own samples and models.
fn seed(sh: &Shell, target: Target, corpus: &Path) -> Result<()> {
    sh.create_dir(corpus)?;
    let sources: &[_] = match target {
        Target::Files | Target::Folders => &["tests/samples"],
        Target::Model => &["runtime/testdata", "models", "tests/golden/v1", "tests/golden/v2"],
        Target::Program => return Ok(()),
        Target::Protocol => {
            // Stores and runs two joined nodes: the lengths of four lists, then the lists.
            let script = [2, 11, 3, 2, 2, 0, 0, 1, 2, 1, 0, 0, 0];
            return Ok(sh.write_file(corpus.join("pair"), script)?);
        }
    };
    let sources = sources.iter().filter(|source| sh.path_exists(source));
    for path in sources.map(|source| sh.read_dir(source)).collect::<Result<Vec<_>, _>>()?.concat() {
        let seed = corpus.join(path.file_name().context("a file has a name")?);
        match target {
            Target::Folders if path.is_dir() => {
                sh.write_file(seed, script_of(sh, &sh.read_dir(&path)?)?)?
            }
            Target::Folders => sh.write_file(seed, script_of(sh, &[path])?)?,
            _ if path.is_file() => sh.copy_file(path, seed)?,
            _ => {}
        }
    }
    Ok(())
}

/// As the target `folders` reads it.
fn script_of(sh: &Shell, files: &[PathBuf]) -> Result<String> {
    let part = |path: &PathBuf| {
        let name = path.file_name().context("a file has a name")?.display();
        Ok(format!("={name}\n{}", sh.read_file(path)?))
    };
    files.iter().map(part).collect()
}
