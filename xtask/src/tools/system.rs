//! Programs from the system's package manager.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, bail};
use xshell::{Shell, cmd};

use super::cache::lock;

pub struct Program {
    pub name: &'static str,
    /// Arguments with which it succeeds if it is whole, such as `--version`.
    pub probe: &'static [&'static str],
    /// The Debian and Ubuntu packages that provide it.
    pub debian: &'static [&'static str],
}

/// Installs `program` if it is missing. Without the right to, the error gives the command.
pub fn require(sh: &Shell, program: &Program) -> Result<()> {
    let Program { name, probe, debian } = *program;
    let succeeds =
        |command: xshell::Cmd<'_>| command.quiet().ignore_stdout().ignore_stderr().run().is_ok();
    if succeeds(cmd!(sh, "{name} {probe...}")) {
        return Ok(());
    }
    let packages = debian.join(" ");
    if find(sh, "apt-get").is_none() {
        bail!(
            "{name} is missing; install it with your package manager (Debian calls it {packages})"
        );
    }
    let sudo: &[&str] = if cmd!(sh, "id -u").read()? == "0" {
        &[]
    } else if succeeds(cmd!(sh, "sudo --non-interactive true")) {
        &["sudo"]
    } else {
        bail!(
            "{name} is missing, and installing it needs root. Run this, then try again:\n\n    \
             sudo apt-get update && sudo apt-get install --no-install-recommends {packages}"
        );
    };
    let _alone = lock(sh, "apt")?;
    eprintln!("Installing {name} from the system's packages: {packages}");
    let apt = || cmd!(sh, "env {sudo...} env DEBIAN_FRONTEND=noninteractive apt-get -qq");
    apt().arg("update").run()?;
    apt()
        .args(["install", "--yes", "--no-install-recommends"])
        .args(debian)
        .ignore_stdout()
        .run()?;
    if !succeeds(cmd!(sh, "{name} {probe...}")) {
        bail!("`{name} {}` still fails after installing {packages}", probe.join(" "));
    }
    Ok(())
}

/// Where `name` is on the PATH.
pub fn find(sh: &Shell, name: &str) -> Option<PathBuf> {
    let path = sh.var_os("PATH")?;
    std::env::split_paths(&path).map(|folder| folder.join(name)).find(|file| file.is_file())
}

/// The PATH, with `folder` before the rest.
pub fn path_with(sh: &Shell, folder: impl Into<PathBuf>) -> Result<OsString> {
    let rest = sh.var_os("PATH").unwrap_or_default();
    Ok(std::env::join_paths([folder.into()].into_iter().chain(std::env::split_paths(&rest)))?)
}
