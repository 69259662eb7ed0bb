//! The runtime's NEON kernels, under qemu-user.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::tools::{self, Program};

const TARGET: &str = "aarch64-unknown-linux-gnu";

/// What goes before a program for aarch64.
pub const QEMU: &str = "qemu-aarch64 -L /usr/aarch64-linux-gnu";

const PROGRAMS: [Program; 2] = [
    Program { name: "qemu-aarch64", probe: &["--version"], debian: &["qemu-user"] },
    Program {
        name: "aarch64-linux-gnu-gcc",
        probe: &["--version"],
        debian: &["gcc-aarch64-linux-gnu", "libc6-dev-arm64-cross"],
    },
];

/// Also installs the C library and the linker of aarch64.
pub fn require_qemu(sh: &Shell) -> Result<()> {
    PROGRAMS.iter().try_for_each(|program| tools::require(sh, program))
}

pub fn check(sh: &Shell) -> Result<()> {
    if cfg!(target_arch = "aarch64") {
        return Ok(cmd!(sh, "cargo test --locked --package graphcam-runtime --test golden").run()?);
    }
    require_qemu(sh)?;
    let cargo = |subcommand| -> Result<_> {
        Ok(tools::cross_cargo(sh, subcommand, TARGET)?
            .args(["--locked", "--package", "graphcam-runtime", "--test", "golden"])
            .args(["--features", "batch", "--target-dir", "target/aarch64"])
            .env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", "aarch64-linux-gnu-gcc")
            .env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER", QEMU))
    };
    cargo("clippy")?.args(["--", "-D", "warnings"]).run()?;
    Ok(cargo("test")?.run()?)
}
