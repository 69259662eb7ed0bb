//! Compiling for other targets: with rustup's if it can add them, else with conda-forge's Rust.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use xshell::{Cmd, Shell, cmd};

use super::cache::{cache, cached, lock};
use super::conda;
use super::system::path_with;

const FALLBACK_VERSION: &str = "1.96.0";
const WASM: &str = "wasm32-unknown-unknown";

/// Where its server cannot be reached, rustup may wait for minutes.
const RUSTUP_PATIENCE: Duration = Duration::from_secs(60);

/// `cargo SUBCOMMAND --target TARGET`, for the caller to add arguments to. For `zigbuild`, the target
/// may end in a version of glibc.
pub fn cross_cargo<'s>(sh: &'s Shell, subcommand: &str, target: &str) -> Result<Cmd<'s>> {
    let fallback = format!("rust-{FALLBACK_VERSION}");
    let fell_back = cache(sh)?.join(&fallback).exists();
    let triple =
        target.split_once("-gnu.").map_or(target.into(), |(start, _)| format!("{start}-gnu"));
    let _alone = lock(sh, "rustup")?;
    if has_target(sh, &triple) || (!fell_back && rustup_adds(&triple)) {
        return Ok(cmd!(sh, "cargo {subcommand} --target {target}"));
    }
    let what =
        format!("Rust {FALLBACK_VERSION} from conda-forge, as rustup could not add {triple},");
    let packages = ["rust", "rust-src", &format!("rust-std-{WASM}")]
        .map(|name| format!("{name}={FALLBACK_VERSION}"));
    let install =
        |folder: &Path| conda::create(sh, folder, &packages.each_ref().map(String::as_str));
    let bin = cached(sh, &fallback, &what, install)
        .with_context(|| format!("run `rustup target add {triple}`"))?
        .join("bin");

    let path = path_with(sh, &bin)?;
    let cargo = if subcommand == "clippy" { "cargo-clippy" } else { "cargo" };
    let command = cmd!(sh, "{bin}/{cargo} {subcommand} --target {target}")
        .env("PATH", path)
        .env("CARGO", bin.join("cargo"));
    // That toolchain has no library for the other targets, so it compiles one.
    let library = if target.contains("-none") { "core" } else { "std" };
    Ok(match target {
        WASM => command,
        _ => command.env("RUSTC_BOOTSTRAP", "1").arg(format!("-Zbuild-std={library}")),
    })
}

fn has_target(sh: &Shell, target: &str) -> bool {
    let folder = cmd!(sh, "rustc --print target-libdir --target {target}").ignore_stderr().read();
    folder.is_ok_and(|folder| PathBuf::from(folder).exists())
}

fn rustup_adds(target: &str) -> bool {
    let mut rustup = Command::new("rustup");
    let Ok(mut child) = rustup.args(["target", "add", target]).stdin(Stdio::null()).spawn() else {
        return false;
    };
    eprintln!("Installing the target {target} with rustup");
    let began = Instant::now();
    while began.elapsed() < RUSTUP_PATIENCE {
        if let Ok(Some(status)) = child.try_wait() {
            return status.success();
        }
        std::thread::sleep(Duration::from_millis(100));
    }
    let _ = child.kill().and_then(|()| child.wait());
    false
}
