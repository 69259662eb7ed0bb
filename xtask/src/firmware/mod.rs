//! The firmware and the C library: building, linting, and keeping their size and speed.

mod footprint;
mod library;
mod lint;
mod record;
mod workspace;

use anyhow::{Result, ensure};
use serde_json::Value;
use workspace::{ABIS, CHIPS, FOLDERS, HOST, M0, M4, MANIFEST, artefact, cargo, install};
use xshell::{Shell, cmd};

use crate::browser;
use crate::tools::{self, Program};

const QEMU: [Program; 2] = [
    Program { name: "qemu-system-arm", probe: &["--version"], debian: &["qemu-system-arm"] },
    Program { name: "qemu-system-riscv32", probe: &["--version"], debian: &["qemu-system-misc"] },
];

/// What builds the examples in C and C++.
const C_TOOLS: [Program; 4] = [
    Program { name: "cmake", probe: &["--version"], debian: &["cmake"] },
    Program { name: "python3", probe: &["--version"], debian: &["python3"] },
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
    /// Build the firmware, the C library, the npm package and the explorer into target/firmware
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
        Task::Build => build(sh).and_then(|()| browser::build(sh)),
        Task::Check => build(sh).and_then(|()| check(sh)),
        Task::Record => build(sh).and_then(|()| record::write(sh)),
        Task::Header => Ok(sh.write_file(HEADER, header(sh)?)?),
    }
}

/// Builds into target/firmware.
pub fn build(sh: &Shell) -> Result<()> {
    QEMU.iter().try_for_each(|program| tools::require(sh, program))?;
    // Any toolchain is installed before two builds ask for it at once.
    ABIS.into_iter().try_for_each(|abi| cargo(sh, "build", abi).map(drop))?;
    sh.remove_path("target/firmware/c")?;
    let libraries = std::thread::scope(|scope| {
        let builds = FOLDERS.map(|folder| (folder, sh.clone()));
        let builds = builds.map(|(folder, sh)| scope.spawn(move || build_in(&sh, folder)));
        builds.map(|build| build.join().expect("a build does not panic"))
    });
    let libraries = libraries.into_iter().collect::<Result<Vec<_>>>()?.concat();
    sh.write_file("target/firmware/c/libraries.json", serde_json::to_string_pretty(&libraries)?)?;
    install(sh, HEADER, "c/include/graphcam.h")
}

/// Builds the firmware and the libraries that have this target folder, and lists the libraries.
fn build_in(sh: &Shell, folder: &str) -> Result<Vec<Value>> {
    if M0.folder == folder {
        cargo(sh, "build", M0)?.args(["--package", "cortex-m0", "--no-default-features"]).run()?;
        install(sh, artefact(M0, "cortex-m0"), "cortex-m0-v1.elf")?;
    }
    for (chip, abi) in CHIPS.into_iter().filter(|(_, abi)| abi.folder == folder) {
        cargo(sh, "build", abi)?.args(["--package", chip]).run()?;
        install(sh, artefact(abi, chip), &format!("{chip}.elf"))?;
    }
    let abis = ABIS.into_iter().chain(HOST).filter(|abi| abi.folder == folder);
    Ok(abis.map(|abi| library::build(sh, abi)).collect::<Result<Vec<_>>>()?.concat())
}

/// Installs what the tests of the C library need.
pub fn require_c_tools(sh: &Shell) -> Result<()> {
    C_TOOLS.iter().try_for_each(|program| tools::require(sh, program))?;
    tools::link_freertos(sh)
}

/// Linters and checks. `build` has run.
pub fn check(sh: &Shell) -> Result<()> {
    ensure!(
        sh.read_file(HEADER)? == header(sh)?,
        "{HEADER} is out of date; run `cargo xtask firmware header`"
    );
    check_examples(sh)?;
    footprint::check_that_the_proof_can_fail(sh)?;
    lint::run(sh)?;
    record::check(sh)
}

fn header(sh: &Shell) -> Result<String> {
    Ok(cmd!(
        sh,
        "cargo run --quiet {MANIFEST...} --target-dir target/chips --package graphcam-c-header"
    )
    .read()?
        + "\n")
}

fn check_examples(sh: &Shell) -> Result<()> {
    for (package, expected) in [
        // By hand from the weights in tests/tests/runtime/tiny_model.rs.
        ("minimal", "class inert\nnode 0 (C): +1.250\nnode 3 (N): +0.500\nnode 1 (C): +0.250"),
        // As tests/samples/log has such windows.
        ("embassy-example", "rest\nkick\nay of knee is out of range"),
    ] {
        cargo(sh, "build", M4)?.args(["--package", package]).run()?;
        let qemu =
            cmd!(sh, "timeout 60 qemu-system-arm -machine mps2-an386 -display none -semihosting");
        let printed = qemu.arg("-kernel").arg(artefact(M4, package)).read()?;
        ensure!(printed == expected, "{package} printed\n{printed}\nand not\n{expected}");
    }
    Ok(())
}
