//! The linters of the host's workspace, the fuzz targets and the Python package's core, and of the scripts.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::{cycles, tools};

pub fn run(sh: &Shell) -> Result<()> {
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
    for manifest in ["fuzz/Cargo.toml", "python/Cargo.toml"] {
        cmd!(sh, "cargo fmt --check --manifest-path {manifest}").run()?;
        cmd!(
            sh,
            "cargo clippy --locked --lib --bins --examples --manifest-path {manifest} --target-dir target -- -D warnings"
        )
        // The workspace's, so that its dependencies are not checked again.
        .env("CARGO_PROFILE_DEV_OPT_LEVEL", "1")
        .run()?;
    }
    cmd!(sh, "cargo doc --workspace --lib --no-deps --locked")
        .env("RUSTDOCFLAGS", "-D warnings")
        .run()?;
    let linters = tools::python_linters(sh)?;
    cmd!(sh, "{linters}/ruff check").run()?;
    cmd!(sh, "{linters}/ruff format --check").run()?;
    cmd!(sh, "{linters}/mypy").run()?;
    Ok(())
}
