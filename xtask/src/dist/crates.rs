//! The crates, as `cargo install` and `cargo package` take them.

use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{Shell, cmd};

use super::jobs::fails_with;
use crate::tools;

/// Shared between the builds below, so that each dependency compiles once.
const BUILDS: &str = "target/dist-check";

/// From a copy of the repository, which is gone afterwards. Returns the programs with and without
/// gradient training.
pub fn install(sh: &Shell, scratch: &Path, libtorch: &Path) -> Result<[PathBuf; 2]> {
    let (source, builds) = (scratch.join("source"), sh.current_dir().join(BUILDS));
    cmd!(sh, "git clone --quiet . {source}").run()?;
    let _outside = sh.push_dir(scratch);
    let install = |root: &str| {
        cmd!(sh, "cargo install --quiet --locked --git file://{source} graphcam --root {root} --target-dir {builds}").env_remove("LIBTORCH")
    };
    install("without-torch").arg("--no-default-features").run()?;
    fails_with(install("complete").arg("--keep-going"), &["--no-default-features"])?;
    install("complete").env("LIBTORCH", libtorch).run()?;
    sh.remove_path(&source)?;
    Ok(["complete", "without-torch"].map(|root| scratch.join(root).join("bin/graphcam")))
}

/// Packages the crates, and builds a new `no_std` crate on the packaged runtime.
pub fn package(sh: &Shell, scratch: &Path) -> Result<()> {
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
