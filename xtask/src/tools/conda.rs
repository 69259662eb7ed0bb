//! Packages from conda-forge.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use super::cache::lock;
use super::system::find;

pub fn client(sh: &Shell) -> Option<PathBuf> {
    ["micromamba", "mamba", "conda"].into_iter().find_map(|name| find(sh, name))
}

/// Makes an environment of `packages` in `folder`.
pub fn create(sh: &Shell, folder: &Path, packages: &[&str]) -> Result<()> {
    let conda = client(sh)
        .context("it needs micromamba, mamba or conda; install one and run this again")?;
    let _alone = lock(sh, "conda")?;
    cmd!(sh, "{conda} create --yes --quiet --prefix {folder} --override-channels --channel conda-forge {packages...}").run()?;
    Ok(())
}

/// The spec of a PyTorch package without CUDA.
pub fn cpu_build(package: &str, version: &str) -> String {
    let mkl = cfg!(all(target_os = "linux", target_arch = "x86_64"));
    format!("{package}={version}={}", if mkl { "cpu_mkl*" } else { "cpu*" })
}
