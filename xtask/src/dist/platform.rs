//! The systems that get a slim archive, and the program for each, which Zig links.

use std::path::PathBuf;

use anyhow::Result;
use xshell::Shell;

use crate::tools;

const BUILDS: &str = "target/slim";

/// How a platform's program runs on Linux for x86-64.
#[derive(Clone, Copy, PartialEq)]
pub enum Runner {
    Itself,
    QemuUser,
    Wine,
    Nothing,
}

pub struct Platform {
    /// In the archive's name.
    pub name: &'static str,
    target: &'static str,
    pub runner: Runner,
}

pub const PLATFORMS: [Platform; 4] = [
    Platform { name: "x86_64-linux", target: "x86_64-unknown-linux-gnu", runner: Runner::Itself },
    Platform {
        name: "aarch64-linux",
        target: "aarch64-unknown-linux-gnu",
        runner: Runner::QemuUser,
    },
    Platform { name: "x86_64-windows", target: "x86_64-pc-windows-gnu", runner: Runner::Wine },
    Platform { name: "aarch64-macos", target: "aarch64-apple-darwin", runner: Runner::Nothing },
];

/// That of CentOS 7, which clusters still run.
const OLDEST_GLIBC: &str = "2.17";

impl Platform {
    pub fn is_windows(&self) -> bool {
        self.target.contains("windows")
    }

    pub fn program(&self) -> &'static str {
        if self.is_windows() { "graphcam.exe" } else { "graphcam" }
    }

    /// Builds the program without libtorch, and gives its path.
    pub fn build(&self, sh: &Shell) -> Result<PathBuf> {
        let _zig = sh.push_env("PATH", tools::path_with(sh, tools::zigbuild(sh)?)?);
        let glibc =
            if self.target.contains("linux") { format!(".{OLDEST_GLIBC}") } else { String::new() };
        let mut cargo = tools::cross_cargo(sh, "zigbuild", &format!("{}{glibc}", self.target))?
            .args("--release --locked --package graphcam --no-default-features".split(' '))
            .args(["--target-dir", BUILDS])
            .env("CARGO_PROFILE_RELEASE_STRIP", "true");
        if self.target.contains("apple") {
            let flags = format!("-Lframework={0}\x1f-Lnative={0}", empty_sdk(sh)?.display());
            cargo = cargo.env("CARGO_ENCODED_RUSTFLAGS", flags);
        }
        cargo.run()?;
        Ok(sh.current_dir().join(BUILDS).join(self.target).join("release").join(self.program()))
    }
}

/// The crates for serial ports and for Ctrl-C name libraries of Apple's SDK, of which graphcam calls
/// nothing. So stubs without symbols do; the link would fail if it needed one.
fn empty_sdk(sh: &Shell) -> Result<PathBuf> {
    let folder = sh.create_dir(format!("{BUILDS}/sdk"))?;
    let framework = |name, version| {
        let library =
            format!("/System/Library/Frameworks/{name}.framework/Versions/{version}/{name}");
        (format!("{name}.framework/{name}.tbd"), library)
    };
    for (file, library) in [
        framework("CoreFoundation", "A"),
        framework("Foundation", "C"),
        framework("IOKit", "A"),
        ("libobjc.tbd".into(), "/usr/lib/libobjc.A.dylib".into()),
    ] {
        let stub = format!(
            "--- !tapi-tbd\ntbd-version: 4\ntargets: [ arm64-macos ]\ninstall-name: '{library}'\n...\n"
        );
        sh.write_file(folder.join(file), stub)?;
    }
    Ok(folder)
}
