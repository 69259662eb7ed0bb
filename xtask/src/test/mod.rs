//! All tests and linters.

use std::time::Instant;

use anyhow::Result;
use clap::ValueEnum;
use xshell::{Shell, cmd};

use crate::{aarch64, browser, compatibility, cycles, firmware, products, python, tools};

#[derive(clap::Args)]
pub struct Args {
    /// Run only these stages
    stages: Vec<Stage>,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Stage {
    /// rustfmt, clippy and rustdoc on the workspace and the fuzz targets; import cycles; ruff and mypy
    Lint,
    /// `cargo test`, which includes the emulated chips
    Rust,
    /// The firmware's linters, sizes, instruction counts, and freedom from panics
    Firmware,
    /// The WebAssembly package and the explorer
    Browser,
    /// The Python package: its wheel, its types, and its tests against PyTorch Geometric
    Python,
    /// The golden models with NEON, under qemu-user
    Aarch64,
    /// The Rust interfaces against those of release 1, and a new GIN on its firmware
    Compatibility,
}

pub fn run(sh: &Shell, args: &Args) -> Result<()> {
    tools::link_libtorch(sh)?;
    if sh.var_os("GRAPHCAM_DATA").is_none() {
        eprintln!("GRAPHCAM_DATA is not set, so the tests on public data sets are skipped");
    }
    let all = Stage::value_variants().iter();
    let stages: Vec<_> =
        all.filter(|stage| args.stages.is_empty() || args.stages.contains(stage)).collect();
    if stages != [&Stage::Lint] {
        products::build_targets(sh)?;
        firmware::require_c_tools(sh)?;
        cmd!(sh, "cargo test --workspace --locked --no-run --quiet").run()?;
        cmd!(sh, "cargo build --workspace --locked --quiet --bin graphcam").run()?;
    }
    for stage in stages {
        let began = Instant::now();
        match stage {
            Stage::Lint => lint(sh)?,
            Stage::Rust => cmd!(sh, "cargo test --workspace --locked --no-fail-fast").run()?,
            Stage::Firmware => firmware::check(sh)?,
            Stage::Browser => browser::check(sh)?,
            Stage::Python => python::check(sh)?,
            Stage::Aarch64 => aarch64::check(sh)?,
            Stage::Compatibility => compatibility::check(sh)?,
        }
        eprintln!("{stage:?}: passed in {} s", began.elapsed().as_secs());
    }
    Ok(())
}

fn lint(sh: &Shell) -> Result<()> {
    cmd!(sh, "cargo fmt --all --check").run()?;
    // A macro declares these modules, so `cargo fmt` does not find them.
    let architectures = sh.read_dir("trainer/src/architectures")?;
    cmd!(sh, "rustfmt --check --edition 2024 {architectures...}").run()?;
    cycles::check(sh)?;
    for selection in [
        "--workspace --all-targets",
        "--workspace --all-targets --no-default-features",
        "--package graphcam-runtime --all-targets --all-features",
    ] {
        cmd!(sh, "cargo clippy --locked")
            .args(selection.split(' '))
            .args(["--", "-D", "warnings"])
            .run()?;
    }
    cmd!(sh, "cargo fmt --check --manifest-path fuzz/Cargo.toml").run()?;
    cmd!(sh, "cargo clippy --locked --manifest-path fuzz/Cargo.toml --target-dir target/fuzz -- -D warnings").run()?;
    cmd!(sh, "cargo doc --workspace --lib --no-deps --locked")
        .env("RUSTDOCFLAGS", "-D warnings")
        .run()?;
    let linters = tools::python_linters(sh)?;
    cmd!(sh, "{linters}/ruff check").run()?;
    cmd!(sh, "{linters}/ruff format --check").run()?;
    cmd!(sh, "{linters}/mypy").run()?;
    Ok(())
}
