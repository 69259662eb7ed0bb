//! rustfmt and clippy, on all that the host's workspace does not reach.

use anyhow::Result;
use xshell::{Shell, cmd};

use super::workspace::{CHIPS, M4, MANIFEST, cargo};

const DENY: [&str; 3] = ["--", "-D", "warnings"];

/// None, each layer kind and each part of version 2 alone, and each number type alone. The firmware has all together.
const RUNTIME_FEATURES: [&str; 13] = [
    "",
    "float,gin",
    "float,graphconv",
    "integer,gin",
    "integer,gcn",
    "integer,pna",
    "gesn",
    "float,integer,gcn",
    "program",
    "edges,integer",
    "functions,gin",
    "shifts,gin",
    "integer,gin,ranges",
];

pub fn run(sh: &Shell) -> Result<()> {
    cmd!(sh, "cargo fmt --all --check --manifest-path firmware-examples/Cargo.toml").run()?;
    for (chip, abi) in CHIPS {
        let packages = [chip, "common", "graphcam-c"].map(|name| format!("--package={name}"));
        cargo(sh, "clippy", abi)?.args(packages).args(DENY).run()?;
    }
    let examples = [
        "--package=minimal",
        "--package=stm32f4",
        "--package=embassy-example",
        "--package=footprint",
        "--features=footprint/everything",
    ];
    cargo(sh, "clippy", M4)?.args(examples).args(DENY).run()?;
    cmd!(
        sh,
        "cargo clippy {MANIFEST...} --target-dir target/chips --package graphcam-c-header {DENY...}"
    )
    .run()?;
    for features in RUNTIME_FEATURES {
        // The runtime belongs to the host's workspace, where its lints apply.
        cmd!(sh, "cargo clippy --locked --package graphcam-runtime --no-default-features")
            .args(["--features", features])
            .args(DENY)
            .run()?;
    }
    Ok(())
}
