//! Release 1, with which every later one stays compatible.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use super::cache::cached;
use super::cross::cross_cargo;

const COMMIT: &str = "d1919c402ed075826a3ea361cd733ca6190c0f14";

/// The folder of its source.
pub fn source(sh: &Shell) -> Result<PathBuf> {
    cached(sh, "release-1-source", "the source of release 1", |folder| {
        let archive = sh.create_dir(folder)?.join("source.tar");
        cmd!(sh, "git archive --output {archive} {COMMIT}")
            .run()
            .context("it needs the repository's history; try `git fetch --unshallow`")?;
        cmd!(sh, "tar --extract --file {archive} --directory {folder}").run()?;
        Ok(sh.remove_path(archive)?)
    })
}

/// A folder for `verify --firmware`, which holds its image for the Cortex-M4.
pub fn firmware(sh: &Shell) -> Result<PathBuf> {
    // As release 1 spells them, whatever today's firmware is built with.
    const TARGET: &str = "thumbv7em-none-eabihf";
    const ARGUMENTS: &str = "--release --locked --manifest-path firmware-examples/Cargo.toml \
                             --package cortex-m4 --package graphcam-c";
    let source = source(sh)?;
    let build = |folder: &Path| {
        let builds = sh.create_dir(folder.join("target"))?;
        let _inside = sh.push_dir(&source);
        let cargo = cross_cargo(sh, "build", TARGET)?.args(ARGUMENTS.split(' '));
        cargo.arg("--target-dir").arg(&builds).run()?;
        sh.copy_file(builds.join(TARGET).join("release/cortex-m4"), folder.join("cortex-m4.elf"))?;
        Ok(sh.remove_path(builds)?)
    };
    cached(sh, "release-1-firmware", "the firmware of release 1", build)
}
