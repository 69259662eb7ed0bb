//! Set-up, build, test and benchmark tasks. Each installs what it needs, and says so.

mod aarch64;
mod bench;
mod browser;
mod compatibility;
mod cycles;
mod demo;
mod dist;
mod firmware;
mod fuzz;
mod host;
mod models;
mod products;
mod python;
mod slurm;
mod test;
mod tools;

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use xshell::Shell;

#[derive(Parser)]
#[command(name = "cargo xtask", bin_name = "cargo xtask")]
enum Task {
    /// Build target/release/graphcam, the firmware and the WebAssembly
    Build,
    /// Train two models, show which pattern each follows, and verify one on an emulated chip
    Demo,
    /// Run all tests and linters
    Test(test::Args),
    /// Find files of a crate that import each other
    Cycles,
    /// Measure graphcam beside its peers
    Bench(bench::Args),
    /// Pack the wheel and the archives into target/dist, and check each way of installing
    Dist(dist::Args),
    /// Build the Python package, with the command line and the firmware, into target/wheels
    Wheel(python::Args),
    /// Build the explorer, and serve it on localhost
    Serve(browser::ServeArgs),
    /// Build and check the firmware
    Firmware(firmware::Args),
    /// Train the models in models/ again
    Models(models::Args),
    /// Fuzz the model loader, the verifier, the device protocol and the readers
    Fuzz(fuzz::Args),
}

fn run(task: Task) -> Result<()> {
    let sh = &Shell::new()?;
    sh.change_dir(
        Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in the repository"),
    );
    match task {
        Task::Build => products::build(sh),
        Task::Demo => demo::run(sh),
        Task::Test(args) => test::run(sh, &args),
        Task::Cycles => cycles::check(sh),
        Task::Bench(args) => bench::run(sh, &args),
        Task::Dist(args) => dist::run(sh, &args),
        Task::Wheel(args) => products::build_targets(sh).and_then(|()| python::run(sh, &args)),
        Task::Serve(args) => browser::serve(sh, &args),
        Task::Firmware(args) => firmware::run(sh, &args),
        Task::Models(args) => models::run(sh, &args),
        Task::Fuzz(args) => fuzz::run(sh, &args),
    }
}

/// `cargo run` has described xtask in these. The build script of ring watches them, so a cargo that
/// inherited them would compile ring, and all that uses it, anew after each plain `cargo build`.
fn forget_own_package() {
    for (name, _) in std::env::vars_os() {
        let starts = |start| name.to_string_lossy().starts_with(start);
        if starts("CARGO_PKG_") || starts("CARGO_MANIFEST_") {
            // SAFETY: no other thread has been started yet.
            unsafe { std::env::remove_var(name) };
        }
    }
}

fn main() -> ExitCode {
    forget_own_package();
    match run(Task::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
