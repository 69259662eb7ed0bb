//! Installs graphcam in each way as a user would, away from the checkout, and uses it.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use super::archive::{Release, unpack};
use super::jobs::{WITH_FIRMWARE, bare, fails_with, readme, train_and_deploy};
use super::platform::Runner;
use super::{crates, foreign};
use crate::tools;

pub fn run(sh: &Shell, release: &Release) -> Result<()> {
    let scratch = sh.create_temp_dir()?;
    let (scratch, python) = (scratch.path(), tools::python_with_pyg(sh)?);
    let full = unpack(sh, &release.full, &scratch.join("full archive"))?;
    full_archive(sh, &python, &full)?;
    let programs = std::thread::scope(|scope| {
        let beside = sh.clone();
        let builds = scope.spawn(move || {
            let programs = crates::install(&beside, scratch, &tools::link_libtorch(&beside)?)?;
            crates::package(&beside, scratch).map(|()| programs)
        });
        wheel(sh, &python, &release.wheel, scratch)?;
        slim_archives(sh, &python, release, &full.join("graphcam"), scratch)?;
        builds.join().expect("a build does not panic")
    })?;
    from_cargo(sh, &python, programs, &full.join("firmware"), scratch)?;
    eprintln!("Every way of installing works, and the crates can be published");
    Ok(())
}

fn slim_archives(
    sh: &Shell,
    python: &Path,
    release: &Release,
    host: &Path,
    scratch: &Path,
) -> Result<()> {
    for (platform, archive) in &release.slim {
        let folder = unpack(sh, archive, &scratch.join(format!("slim {}", platform.name)))?;
        let program = folder.join(platform.program());
        if platform.runner == Runner::Itself {
            readme(sh, python, &folder, &["--no-python", "--no-gradients"])?;
            train_and_deploy(&|user| bare(user, &program), false)?;
        }
        foreign::check(sh, platform, &program, host)?;
    }
    Ok(())
}

fn wheel(sh: &Shell, python: &Path, wheel: &Path, scratch: &Path) -> Result<()> {
    let bin = scratch.join("wheel/bin");
    // It sees PyTorch Geometric, as the environment of a user with a model does.
    cmd!(sh, "{python} -m venv --system-site-packages {scratch}/wheel").run()?;
    cmd!(sh, "{bin}/python -m pip install --quiet {wheel}").run()?;
    readme(sh, &bin.join("python"), &bin, &["--no-gradients"])?;
    train_and_deploy(&|user| bare(user, &bin.join("graphcam")), false)?;
    let uvx = tools::uvx(sh)?;
    let through_uvx = "--quiet --no-python-downloads --cache-dir uv --python".split(' ');
    train_and_deploy(
        &|user| {
            Ok(user
                .cmd(&uvx)
                .args(through_uvx.clone())
                .arg(python)
                .arg("--from")
                .arg(wheel)
                .arg("graphcam"))
        },
        false,
    )
}

fn full_archive(sh: &Shell, python: &Path, folder: &Path) -> Result<()> {
    readme(sh, python, folder, &["--no-python"])?;
    let _away = MovedAway::new(tools::cache(sh)?)?;
    let program = folder.join("graphcam");
    let loaded = bare(sh, Path::new("ldd"))?.arg(&program).read()?;
    ensure!(
        loaded.contains(&format!("{}/libtorch/libtorch_cpu.so", folder.display())),
        "not its own libtorch:\n{loaded}"
    );
    train_and_deploy(&|user| bare(user, &program), true)
}

/// It says how to get the firmware, and does everything once that is done.
fn from_cargo(
    sh: &Shell,
    python: &Path,
    [complete, without_torch]: [PathBuf; 2],
    firmware: &Path,
    scratch: &Path,
) -> Result<()> {
    sh.copy_file("models/ba2grid-gin3.gcam", scratch.join("m.gcam"))?;
    for (program, has_libtorch) in [(complete, true), (without_torch, false)] {
        for words in WITH_FIRMWARE {
            let _outside = sh.push_dir(scratch);
            let remedy = ["slim archive", "cargo xtask firmware", "set GRAPHCAM_FIRMWARE"];
            fails_with(bare(sh, &program)?.args(words.split(' ')), &remedy)?;
        }
        train_and_deploy(
            &|user| Ok(bare(user, &program)?.env("GRAPHCAM_FIRMWARE", firmware)),
            has_libtorch,
        )?;
        let _told = sh.push_env("GRAPHCAM_FIRMWARE", firmware);
        let options = ["--no-python", "--no-gradients"];
        let folder = program.parent().expect("it is in a folder");
        readme(sh, python, folder, &options[..if has_libtorch { 1 } else { 2 }])?;
    }
    Ok(())
}

/// A folder under another name, until this is dropped.
struct MovedAway(PathBuf);

impl MovedAway {
    fn away(folder: &Path) -> PathBuf {
        format!("{}.away", folder.display()).into()
    }

    fn new(folder: PathBuf) -> Result<Self> {
        let away = Self::away(&folder);
        ensure!(
            !away.exists(),
            "{} is in the way, perhaps left by a check that was killed: move or delete it",
            away.display()
        );
        std::fs::rename(&folder, away)?;
        Ok(Self(folder))
    }
}

impl Drop for MovedAway {
    fn drop(&mut self) {
        if let Err(error) = std::fs::rename(Self::away(&self.0), &self.0) {
            eprintln!("could not move {} back: {error}", self.0.display());
        }
    }
}
