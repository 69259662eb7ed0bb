//! The stages of the tests, and what each must wait for.

use anyhow::Result;
use clap::ValueEnum;
use xshell::{Shell, cmd};

use super::lint;
use crate::{aarch64, browser, compatibility, firmware, python, slurm};

/// In the order in which they start when they can: the builds, and then the longest first.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Stage {
    /// Build target/debug/graphcam and the Rust tests
    BuildHost,
    /// Build the chips' firmware and the C libraries
    BuildChips,
    /// Build the WebAssembly package and the explorer
    BuildWeb,
    /// Build the program without libtorch, which the tests run where they do not train
    BuildSlim,
    /// Build the wheel, as quickly as the program
    BuildWheel,
    /// `cargo test`, which includes the emulated chips
    Rust,
    /// The Rust interfaces against those of release 1
    Interfaces,
    /// The WebAssembly package and the explorer
    Browser,
    /// The firmware's linters, sizes, instruction counts, and freedom from panics
    Firmware,
    /// The Python package: its types, and its tests against PyTorch Geometric
    Python,
    /// rustfmt, clippy and rustdoc on the workspace and the fuzz targets; import cycles; ruff and mypy
    Lint,
    /// The commands of the README and the manual
    Manual,
    /// The examples of release 1 on today's libraries, and a new GIN on its firmware
    Compatibility,
    /// The job arrays, on a Slurm of one node
    Slurm,
    /// The golden models with NEON, under qemu-user
    Aarch64,
}

impl Stage {
    /// Also those that it needs through another.
    pub fn needs(self) -> &'static [Self] {
        use Stage::{BuildChips, BuildHost, BuildSlim, BuildWeb, BuildWheel};
        match self {
            BuildHost | BuildChips | BuildWeb | BuildSlim => &[],
            Self::Interfaces | Self::Lint | Self::Aarch64 => &[],
            BuildWheel => &[BuildChips, BuildWeb, BuildSlim],
            Self::Slurm => &[BuildHost],
            Self::Firmware | Self::Compatibility => &[BuildHost, BuildChips, BuildWeb],
            Self::Rust | Self::Browser => &[BuildHost, BuildChips, BuildWeb, BuildSlim],
            Self::Python | Self::Manual => {
                &[BuildHost, BuildChips, BuildWeb, BuildSlim, BuildWheel]
            }
        }
    }

    pub fn name(self) -> String {
        self.to_possible_value().expect("no stage is hidden").get_name().into()
    }

    pub fn run(self, sh: &Shell) -> Result<()> {
        match self {
            // With the tests, or their dependencies' features would have it all compiled twice.
            Self::BuildHost => {
                Ok(cmd!(sh, "cargo build --workspace --all-targets --locked --quiet").run()?)
            }
            Self::BuildChips => firmware::build(sh).and_then(|()| firmware::require_c_tools(sh)),
            Self::BuildWeb => browser::build(sh),
            Self::BuildSlim => python::build_slim_for_tests(sh),
            Self::BuildWheel => python::build_for_tests(sh),
            Self::Rust => Ok(cmd!(sh, "cargo test --workspace --locked --no-fail-fast")
                .env("GRAPHCAM_SLIM", sh.current_dir().join(python::SLIM))
                .run()?),
            Self::Interfaces => compatibility::check_interfaces(sh),
            Self::Browser => browser::check(sh),
            Self::Firmware => firmware::check(sh),
            Self::Python => python::check(sh),
            Self::Lint => lint::run(sh),
            Self::Manual => python::check_manual(sh),
            Self::Compatibility => compatibility::check(sh),
            Self::Slurm => slurm::check(sh),
            Self::Aarch64 => aarch64::check(sh),
        }
    }
}
