//! Installs graphcam as a user would, away from the checkout, and uses it.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use xshell::{Cmd, Shell, cmd};

use crate::tools;

/// Shared between the builds below, so that each dependency compiles once.
const BUILDS: &str = "target/dist-check";

pub fn run(sh: &Shell, archive: &Path) -> Result<()> {
    let scratch = sh.create_temp_dir()?;
    let (scratch, libtorch) = (scratch.path(), tools::link_libtorch(sh)?);
    let unpacked = sh.create_dir(scratch.join("archive"))?;
    cmd!(sh, "tar --extract --strip-components 1 --file {archive} --directory {unpacked}").run()?;
    let [complete, without_torch] = install_with_cargo(sh, scratch, &libtorch)?;

    let user = Shell::new()?;
    user.change_dir(sh.create_dir(scratch.join("elsewhere"))?);
    let firmware = unpacked.join("firmware");
    use_it(&user, &complete, "gin", Some(&firmware))?;
    use_it(&user, &without_torch, "gesn", Some(&firmware))?;
    fails_with(
        bare(&user, &without_torch)?.args(["train", "ba2grid", "--out", "m.gcam"]),
        "libtorch",
    )?;
    {
        let _away = MovedAway::new(tools::cache(sh)?)?;
        let program = unpacked.join("graphcam");
        let loaded = bare(&user, Path::new("ldd"))?.arg(&program).read()?;
        ensure!(
            loaded.contains(&format!("{}/libtorch/libtorch_cpu.so", unpacked.display())),
            "not its own libtorch:\n{loaded}"
        );
        use_it(&user, &program, "gin", None)?;
    }
    package(sh, scratch)?;
    eprintln!("Both ways of installing work, and the crates can be published");
    Ok(())
}

/// From a copy of the repository, which is gone afterwards. Returns the programs with and without
/// gradient training.
fn install_with_cargo(sh: &Shell, scratch: &Path, libtorch: &Path) -> Result<[PathBuf; 2]> {
    let (source, builds) = (scratch.join("source"), sh.current_dir().join(BUILDS));
    cmd!(sh, "git clone --quiet . {source}").run()?;
    let _outside = sh.push_dir(scratch);
    let install = |root: &str| {
        cmd!(sh, "cargo install --quiet --locked --git file://{source} graphcam --root {root} --target-dir {builds}").env_remove("LIBTORCH")
    };
    install("without-torch").arg("--no-default-features").run()?;
    fails_with(install("complete").arg("--keep-going"), "--no-default-features")?;
    install("complete").env("LIBTORCH", libtorch).run()?;
    sh.remove_path(&source)?;
    Ok(["complete", "without-torch"].map(|root| scratch.join(root).join("bin/graphcam")))
}

/// `program` with no environment but the PATH.
fn bare<'s>(user: &'s Shell, program: &Path) -> Result<Cmd<'s>> {
    Ok(user.cmd(program).env_clear().env("PATH", user.var("PATH")?))
}

fn use_it(user: &Shell, program: &Path, architecture: &str, firmware: Option<&Path>) -> Result<()> {
    let graphcam =
        |words: &str| Ok::<_, anyhow::Error>(bare(user, program)?.args(words.split(' ')));
    let firmware = firmware.into_iter().flat_map(|folder| [Path::new("--firmware"), folder]);
    graphcam(&format!("train ba2grid --arch {architecture} --hidden 16 --out m.gcam"))?.run()?;
    graphcam("explain m.gcam ba2grid --graph 1 --svg why.svg")?.run()?;
    for target in ["cortex-m4", "wasm"] {
        graphcam(&format!("verify m.gcam ba2grid --limit 5 --emulate {target}"))?
            .args(firmware.clone())
            .run()?;
    }
    Ok(graphcam("explore m.gcam --data ba2grid --out page.html")?.args(firmware).run()?)
}

fn fails_with(command: Cmd<'_>, phrase: &str) -> Result<()> {
    let shown = command.to_string();
    let output = command.ignore_status().output()?;
    let message = String::from_utf8_lossy(&output.stderr);
    ensure!(
        !output.status.success() && message.contains(phrase),
        "`{shown}` should fail and mention {phrase}:\n{message}"
    );
    Ok(())
}

/// Packages the crates, and builds a new `no_std` crate on the packaged runtime.
fn package(sh: &Shell, scratch: &Path) -> Result<()> {
    let crates = ["graphcam-chem", "graphcam-runtime", "graphcam-protocol", "graphcam"]
        .map(|name| ["--package", name])
        .concat();
    cmd!(sh, "cargo package --quiet --locked --allow-dirty {crates...} --target-dir {BUILDS}")
        .run()?;
    let runtime = format!("graphcam-runtime-{}", env!("CARGO_PKG_VERSION"));
    cmd!(sh, "tar --extract --file {BUILDS}/package/{runtime}.crate --directory {scratch}")
        .run()?;
    let _outside = sh.push_dir(scratch);
    cmd!(sh, "cargo new --quiet --lib --vcs none sensor").run()?;
    let _inside = sh.push_dir("sensor");
    cmd!(sh, "cargo add --quiet --path ../{runtime}").run()?;
    let code = "#![no_std]\npub fn is_model(bytes: &[u8]) -> bool { graphcam_runtime::Model::from_bytes(bytes).is_ok() }\n";
    sh.write_file("src/lib.rs", code)?;
    Ok(tools::cross_cargo(sh, "build", "thumbv6m-none-eabi")?.arg("--quiet").run()?)
}

/// A folder under another name, until this is dropped.
struct MovedAway(PathBuf);

impl MovedAway {
    fn new(folder: PathBuf) -> Result<Self> {
        let away = folder.with_extension("away");
        ensure!(
            !away.exists(),
            "{} is in the way, perhaps a cache left by a check that was killed: move or delete it",
            away.display()
        );
        std::fs::rename(&folder, away)?;
        Ok(Self(folder))
    }
}

impl Drop for MovedAway {
    fn drop(&mut self) {
        if let Err(error) = std::fs::rename(self.0.with_extension("away"), &self.0) {
            eprintln!("could not move {} back: {error}", self.0.display());
        }
    }
}
