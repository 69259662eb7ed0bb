//! What was written against release 1, or flashed with it, keeps working.

mod examples;

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::tools::{self, release_1};

/// The published crates, and the features to compare. `torch` adds nothing to the interface of
/// `graphcam`, and would compile libtorch's bindings twice.
const CRATES: [(&str, &str); 3] = [
    ("graphcam-runtime", "--all-features"),
    ("graphcam-protocol", "--all-features"),
    ("graphcam", "--only-explicit-features"),
];

/// target/firmware, target/debug/graphcam and the tests are built.
pub fn check(sh: &Shell) -> Result<()> {
    examples::check(sh)?;
    check_new_model_on_old_firmware(sh)
}

pub fn check_interfaces(sh: &Shell) -> Result<()> {
    let (program, baseline) = (tools::semver_checks(sh)?, release_1::source(sh)?);
    for (name, features) in CRATES {
        // As a minor release, which may add and not break, whatever the version numbers allow.
        cmd!(sh, "{program} semver-checks --release-type minor --package {name} {features}")
            .arg("--baseline-root")
            .arg(&baseline)
            .run()
            .with_context(|| format!("{name} may break programs written against release 1"))?;
    }
    Ok(())
}

fn check_new_model_on_old_firmware(sh: &Shell) -> Result<()> {
    let firmware = release_1::firmware(sh)?;
    let model = sh.create_dir("target/compatibility")?.join("gin.gcam");
    cmd!(sh, "target/debug/graphcam train ba2grid --arch gin --epochs 3 --out {model}").run()?;

    // The header's place for it is the same in every version: see docs/format.md.
    let bytes = sh.read_binary_file(&model)?;
    let version = u16::from_le_bytes([bytes[4], bytes[5]]);
    ensure!(version == 1, "a GIN is written as format version {version}; release 1 reads only 1");

    let verify =
        cmd!(sh, "target/debug/graphcam verify {model} ba2grid --limit 20 --emulate cortex-m4");
    let verify = verify.arg("--firmware").arg(firmware);
    verify.run().context("a GIN trained now does not verify on the firmware of release 1")
}
