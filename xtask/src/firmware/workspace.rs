//! The firmware's cargo workspace: its chips, and where their builds go.

use std::path::PathBuf;

use anyhow::Result;
use xshell::{Cmd, Shell};

use crate::tools;

pub const M0: &str = "thumbv6m-none-eabi";
pub const M4: &str = "thumbv7em-none-eabihf";

/// Each firmware's package and target.
pub const CHIPS: [(&str, &str); 3] =
    [("cortex-m4", M4), ("cortex-m0", M0), ("riscv32", "riscv32imc-unknown-none-elf")];

pub const WORKSPACE: [&str; 5] =
    ["--locked", "--manifest-path", "firmware-examples/Cargo.toml", "--target-dir", "target/chips"];

/// A cargo command in the firmware's workspace.
pub fn cargo<'s>(sh: &'s Shell, subcommand: &str, target: &str) -> Result<Cmd<'s>> {
    Ok(tools::cross_cargo(sh, subcommand, target)?.arg("--release").args(WORKSPACE))
}

pub fn artefact(target: &str, name: &str) -> PathBuf {
    format!("target/chips/{target}/release/{name}").into()
}
