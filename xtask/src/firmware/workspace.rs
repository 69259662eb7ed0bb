//! The firmware's cargo workspace: its processors, its boards, and where their builds go.

use std::path::PathBuf;

use anyhow::Result;
use xshell::{Cmd, Shell};

use crate::tools;

/// A processor with a calling convention, which the C library is built for.
#[derive(Clone, Copy, PartialEq)]
pub struct Abi {
    /// As in trainer/src/device/cmake/graphcam_abi.h.
    pub name: &'static str,
    pub target: &'static str,
    flags: &'static str,
    /// One build uses one core, so the two folders are built side by side.
    pub folder: &'static str,
}

pub const FOLDERS: [&str; 2] = ["target/chips", "target/more-chips"];

const fn abi(name: &'static str, target: &'static str, flags: &'static str, folder: usize) -> Abi {
    Abi { name, target, flags, folder: FOLDERS[folder] }
}

pub const M0: Abi = abi("cortex-m0", "thumbv6m-none-eabi", "", 0);
/// A compiler that is not told the processor uses `VMLA`, which is slow on it.
pub const M4: Abi = abi("cortex-m4", "thumbv7em-none-eabihf", "-Ctarget-cpu=cortex-m4", 0);
pub const RISCV: Abi = abi("riscv32", "riscv32imc-unknown-none-elf", "", 0);
const M3: Abi = abi("cortex-m3", "thumbv7m-none-eabi", "", 1);
const SOFTFP: Abi = abi("cortex-m4-softfp", "thumbv7em-none-eabi", "-Ctarget-cpu=cortex-m4", 1);
const M33: Abi = abi("cortex-m33", "thumbv8m.main-none-eabihf", "-Ctarget-cpu=cortex-m33", 1);
/// Helium's floats flush subnormal numbers.
const M55: Abi = abi(
    "cortex-m55",
    M33.target,
    "-Ctarget-cpu=cortex-m55 -Cno-vectorize-loops -Cno-vectorize-slp",
    1,
);

pub const ABIS: [Abi; 7] = [M0, M3, M4, SOFTFP, M33, M55, RISCV];

/// On which an application's own logic can be tested.
pub const HOST: Option<Abi> = if !cfg!(all(target_os = "linux", target_env = "gnu")) {
    None
} else if cfg!(target_arch = "x86_64") {
    Some(abi("x86_64-linux", "x86_64-unknown-linux-gnu", "", 0))
} else if cfg!(target_arch = "aarch64") {
    Some(abi("aarch64-linux", "aarch64-unknown-linux-gnu", "", 0))
} else {
    None
};

/// The package of each firmware that `verify --emulate` runs.
pub const CHIPS: [(&str, Abi); 6] = [
    ("cortex-m4", M4),
    ("cortex-m0", M0),
    ("riscv32", RISCV),
    ("cortex-m33", M33),
    ("cortex-m55", M55),
    ("rp2040", M0),
];

pub const MANIFEST: [&str; 3] = ["--locked", "--manifest-path", "firmware-examples/Cargo.toml"];

/// A cargo command in the firmware's workspace.
pub fn cargo<'s>(sh: &'s Shell, subcommand: &str, abi: Abi) -> Result<Cmd<'s>> {
    let cargo = tools::cross_cargo(sh, subcommand, abi.target)?.arg("--release").args(MANIFEST);
    let cargo = cargo.args(["--target-dir", abi.folder]).env_remove("CARGO_ENCODED_RUSTFLAGS");
    Ok(cargo.env("RUSTFLAGS", abi.flags))
}

pub fn artefact(abi: Abi, name: &str) -> PathBuf {
    format!("{}/{}/release/{name}", abi.folder, abi.target).into()
}

/// Puts a product into target/firmware.
pub fn install(sh: &Shell, from: impl Into<PathBuf>, to: &str) -> Result<()> {
    // Through `write_file`, which makes the folders.
    Ok(sh.write_file(format!("target/firmware/{to}"), sh.read_binary_file(from.into())?)?)
}
