//! cargo-semver-checks, which conda-forge and Debian do not package.

use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{Shell, cmd};

use super::cache::cached;

/// It reads rustdoc's JSON, whose format changes, so a newer Rust may need a newer version.
const VERSION: &str = "0.51.0";

/// Its own profile spends far longer on optimising than the checks take without that.
const QUICK_BUILD: [(&str, &str); 3] = [
    ("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0"),
    ("CARGO_PROFILE_RELEASE_LTO", "off"),
    ("CARGO_PROFILE_RELEASE_CODEGEN_UNITS", "16"),
];

/// The program's path.
pub fn semver_checks(sh: &Shell) -> Result<PathBuf> {
    let install = |folder: &Path| {
        let install = cmd!(
            sh,
            "cargo install --quiet --locked cargo-semver-checks@{VERSION} --root {folder}"
        );
        Ok(install.envs(QUICK_BUILD).run()?)
    };
    let name = format!("cargo-semver-checks-{VERSION}");
    let what = format!("cargo-semver-checks {VERSION}, which takes minutes to compile,");
    Ok(cached(sh, &name, &what, install)?.join("bin/cargo-semver-checks"))
}
