//! Packing and unpacking the archives.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use super::libraries;
use super::platform::Platform;
use crate::tools;

pub const DIST: &str = "target/dist";
const VERSION: &str = env!("CARGO_PKG_VERSION");

pub struct Release {
    pub wheel: PathBuf,
    pub slim: Vec<(&'static Platform, PathBuf)>,
    pub full: PathBuf,
}

/// `host` is a graphcam that runs here.
pub fn slim(sh: &Shell, platform: &Platform, program: &Path, host: &Path) -> Result<PathBuf> {
    let name = format!("graphcam-slim-{VERSION}-{}", platform.name);
    gather(sh, &name, program, host)?;
    if platform.is_windows() {
        pack(sh, &name, "zip", &["python3", "-m", "zipfile", "--create"])
    } else {
        pack(sh, &name, "tar.gz", &["tar", "--create", "--gzip", "--file"])
    }
}

/// With libtorch, for this machine.
pub fn full(sh: &Shell, program: &Path) -> Result<PathBuf> {
    let name = format!("graphcam-{VERSION}-{}-linux", std::env::consts::ARCH);
    let folder = gather(sh, &name, program, program)?;
    libraries::bundle(sh, program, &tools::link_libtorch(sh)?, &folder.join("libtorch"))?;
    pack(sh, &name, "tar.gz", &["tar", "--create", "--use-compress-program=gzip -1", "--file"])
}

/// Fills the folder `name` with what every archive holds.
fn gather(sh: &Shell, name: &str, program: &Path, host: &Path) -> Result<PathBuf> {
    let folder = sh.create_dir(Path::new(DIST).join(name))?;
    let papers = ["README.md", "LICENSE-APACHE", "LICENSE-MIT", "LICENSE-THIRD-PARTY"];
    cmd!(sh, "cp -r {program} target/firmware models docs scripts {papers...} {folder}").run()?;
    for (shell, file) in [
        ("bash", "graphcam.bash"),
        ("zsh", "_graphcam"),
        ("fish", "graphcam.fish"),
        ("powershell", "graphcam.ps1"),
    ] {
        let script = cmd!(sh, "{host} completions {shell}").read()?;
        sh.write_file(folder.join("completions").join(file), script + "\n")?;
    }
    Ok(folder)
}

/// Replaces the folder `name` by an archive, whose name and then the folder's follow `packer`.
fn pack(sh: &Shell, name: &str, ending: &str, packer: &[&str]) -> Result<PathBuf> {
    let (_inside, archive) = (sh.push_dir(DIST), format!("{name}.{ending}"));
    cmd!(sh, "env {packer...} {archive} {name}").run()?;
    sh.remove_path(name)?;
    Ok(sh.current_dir().join(archive))
}

/// Gives the one folder that `archive` holds.
pub fn unpack(sh: &Shell, archive: &Path, into: &Path) -> Result<PathBuf> {
    sh.create_dir(into)?;
    if archive.extension().is_some_and(|ending| ending == "zip") {
        cmd!(sh, "python3 -m zipfile --extract {archive} {into}").run()?;
    } else {
        cmd!(sh, "tar --extract --file {archive} --directory {into}").run()?;
    }
    sh.read_dir(into)?.pop().context("the archive is empty")
}
