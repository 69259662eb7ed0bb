//! The firmware and the C library: building, linting, and keeping their size and speed.

mod footprint;
mod lint;
mod record;
mod workspace;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use workspace::{CHIPS, M0, M4, WORKSPACE, artefact, cargo};
use xshell::{Shell, cmd};

use crate::tools::{self, Program};

const QEMU: [Program; 2] = [
    Program { name: "qemu-system-arm", probe: &["--version"], debian: &["qemu-system-arm"] },
    Program { name: "qemu-system-riscv32", probe: &["--version"], debian: &["qemu-system-misc"] },
];

/// What builds `firmware-examples/c`.
const C_TOOLS: [Program; 2] = [
    Program { name: "make", probe: &["--version"], debian: &["make"] },
    Program {
        name: "arm-none-eabi-gcc",
        // The specs come with newlib.
        probe: &["-specs=nano.specs", "-include", "stdio.h", "-fsyntax-only", "-xc", "/dev/null"],
        debian: &["gcc-arm-none-eabi", "libnewlib-arm-none-eabi"],
    },
];

const HEADER: &str = "runtime/c/include/graphcam.h";

#[derive(clap::Args)]
pub struct Args {
    #[arg(default_value = "build")]
    task: Task,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Task {
    /// Build the firmware and the C library into target/firmware
    Build,
    /// Lint them, prove them free of panics, and hold sizes and instruction counts to the record
    Check,
    /// Measure sizes and instruction counts, and write firmware-examples/recorded.json anew
    Record,
    /// Generate runtime/c/include/graphcam.h anew
    Header,
}

pub fn run(sh: &Shell, args: &Args) -> Result<()> {
    match args.task {
        Task::Build => build(sh),
        Task::Check => build(sh).and_then(|()| check(sh)),
        Task::Record => build(sh).and_then(|()| record::write(sh)),
        Task::Header => Ok(sh.write_file(HEADER, header(sh)?)?),
    }
}

/// Builds into target/firmware.
pub fn build(sh: &Shell) -> Result<()> {
    QEMU.iter().try_for_each(|program| tools::require(sh, program))?;
    let install = |from: PathBuf, to: &str| -> Result<()> {
        // Through `write_file`, which makes the folders.
        Ok(sh.write_file(format!("target/firmware/{to}"), sh.read_binary_file(from)?)?)
    };
    cargo(sh, "build", M0)?.args(["--package", "cortex-m0", "--no-default-features"]).run()?;
    install(artefact(M0, "cortex-m0"), "cortex-m0-v1.elf")?;
    for (chip, target) in CHIPS {
        cargo(sh, "build", target)?.args(["--package", chip, "--package", "graphcam-c"]).run()?;
        install(artefact(target, chip), &format!("{chip}.elf"))?;
        install(artefact(target, "libgraphcam.a"), &format!("c/lib/{target}/libgraphcam.a"))?;
    }
    install(HEADER.into(), "c/include/graphcam.h")
}

/// Installs what the tests of the C library need.
pub fn require_c_tools(sh: &Shell) -> Result<()> {
    C_TOOLS.iter().try_for_each(|program| tools::require(sh, program))
}

/// Linters and checks. `build` has run.
pub fn check(sh: &Shell) -> Result<()> {
    ensure!(
        sh.read_file(HEADER)? == header(sh)?,
        "{HEADER} is out of date; run `cargo xtask firmware header`"
    );
    require_c_tools(sh)?;
    cmd!(sh, "arm-none-eabi-gcc -xc++ -Wall -Wextra -Wpedantic -Werror -fsyntax-only {HEADER}")
        .run()?;
    check_minimal(sh)?;
    footprint::check_that_the_proof_can_fail(sh)?;
    lint::run(sh)?;
    record::check(sh)
}

fn header(sh: &Shell) -> Result<String> {
    Ok(cmd!(sh, "cargo run --quiet {WORKSPACE...} --package graphcam-c-header").read()? + "\n")
}

fn check_minimal(sh: &Shell) -> Result<()> {
    // By hand from the weights in tests/tests/runtime/tiny_model.rs.
    const EXPECTED: &str =
        "class inert\nnode 0 (C): +1.250\nnode 3 (N): +0.500\nnode 1 (C): +0.250";
    cargo(sh, "build", M4)?.args(["--package", "minimal"]).run()?;
    let image = artefact(M4, "minimal");
    let qemu =
        cmd!(sh, "qemu-system-arm -machine mps2-an386 -display none -semihosting -kernel {image}");
    let printed = qemu.read()?;
    ensure!(printed == EXPECTED, "the minimal example printed\n{printed}\nand not\n{EXPECTED}");
    Ok(())
}
