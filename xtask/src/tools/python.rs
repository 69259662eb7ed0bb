//! Private Python environments.

use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{Shell, cmd};

use super::cache::cached;
use super::conda;
use super::libtorch_version::VERSION;
use super::system::{Program, require};

const PYTHON: Program = Program {
    name: "python3",
    probe: &["-c", "import ensurepip, venv"],
    debian: &["python3", "python3-venv"],
};

/// Makes a virtual environment in `folder`, and runs `pip install` in it with `arguments`.
pub fn create(sh: &Shell, folder: &Path, arguments: &[&str]) -> Result<()> {
    require(sh, &PYTHON)?;
    cmd!(sh, "python3 -m venv {folder}").run()?;
    cmd!(sh, "{folder}/bin/pip install --quiet {arguments...}").run()?;
    Ok(())
}

/// The folder that holds `ruff` and `mypy`.
pub fn python_linters(sh: &Shell) -> Result<PathBuf> {
    let install = |folder: &Path| create(sh, folder, &["ruff==0.17.8", "mypy==2.5.0"]);
    Ok(cached(sh, "ruff-0.17.8-mypy-2.5.0", "ruff and mypy", install)?.join("bin"))
}

pub fn maturin(sh: &Shell) -> Result<PathBuf> {
    let install = |folder: &Path| create(sh, folder, &["maturin==1.17.2"]);
    Ok(cached(sh, "maturin-1.17.2", "maturin", install)?.join("bin/maturin"))
}

/// The folder that holds `cargo-zigbuild`, and the Python in which it finds Zig.
pub fn zigbuild(sh: &Shell) -> Result<PathBuf> {
    let install =
        |folder: &Path| create(sh, folder, &["ziglang==0.15.2", "cargo-zigbuild==0.24.1"]);
    Ok(cached(sh, "zig-0.15.2-zigbuild-0.24.1", "Zig and cargo-zigbuild", install)?.join("bin"))
}

pub fn uvx(sh: &Shell) -> Result<PathBuf> {
    let install = |folder: &Path| create(sh, folder, &["uv==0.14.0"]);
    Ok(cached(sh, "uv-0.14.0", "uv", install)?.join("bin/uvx"))
}

/// A Python with PyTorch Geometric, and all that the package's tests and its type checker need.
pub fn python_with_pyg(sh: &Shell) -> Result<PathBuf> {
    let packages = ["matplotlib==3.11.2", "mypy==2.5.0", "pytest==9.2.0"];
    with_pyg(sh, "pyg-2", "PyTorch Geometric, RDKit and pytest", &packages)
}

/// A Python with PyTorch Geometric and the other peers of the benchmark.
pub fn python_peers(sh: &Shell) -> Result<PathBuf> {
    let packages = [
        "onnx==1.24.0",
        "onnxruntime==1.32.0",
        "emx-onnx-cgen==1.4.0",
        "scikit-learn==1.10.0",
        "pandas==3.1.2",
        // With it, pandas reads names about twice as fast.
        "pyarrow==27.0.0",
        "captum==0.9.0",
    ];
    with_pyg(
        sh,
        "peers-5",
        "PyTorch Geometric, Captum, pandas, ONNX Runtime and emx-onnx-cgen",
        &packages,
    )
}

fn with_pyg(sh: &Shell, name: &str, what: &str, more: &[&str]) -> Result<PathBuf> {
    let packages =
        [&["torch_geometric==2.8.1", "safetensors==0.8.0", "rdkit==2026.9.3"], more].concat();
    let install = |folder: &Path| {
        if conda::client(sh).is_none() {
            create(sh, folder, &[&[format!("torch=={VERSION}").as_str()], &packages[..]].concat())?;
        } else {
            conda::create(
                sh,
                folder,
                &[&conda::cpu_build("pytorch", VERSION), "python=3.12", "pip"],
            )?;
            cmd!(sh, "{folder}/bin/pip install --quiet {packages...}").run()?;
        }
        // Only its featurizer is used. One of its dependencies looks for updates at each import.
        Ok(cmd!(sh, "{folder}/bin/pip install --quiet --no-deps ogb==1.3.6").run()?)
    };
    Ok(cached(sh, name, what, install)?.join("bin/python"))
}
