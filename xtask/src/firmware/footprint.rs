//! The runtime linked alone, as `firmware-examples/footprint`: that it links proves that it can
//! neither panic nor allocate, and what it links to is its size.

use std::path::Path;

use anyhow::{Result, ensure};
use object::{Object, ObjectSegment};
use xshell::{Cmd, Shell};

use super::workspace::{Abi, M0, M4, RISCV, artefact, cargo};

/// A name for the record, the features, and the most bytes on the Cortex-M4F. The other chips link
/// only the last.
const BUILDS: [(&str, &str, u64); 4] = [
    ("float GIN", "gin", 16 * 1024),
    ("float GINE", "gine", 24 * 1024),
    ("format version 1", "version-1", 40 * 1024),
    ("everything", "everything", 64 * 1024),
];

fn link<'s>(sh: &'s Shell, abi: Abi, features: &str) -> Result<Cmd<'s>> {
    Ok(cargo(sh, "build", abi)?.args(["--package", "footprint", "--features", features]))
}

/// Links each build, and gives its name and size.
pub fn measure(sh: &Shell) -> Result<Vec<(String, u64)>> {
    let mut sizes = Vec::new();
    for abi in [M4, M0, RISCV] {
        for (name, features, _) in
            BUILDS.into_iter().skip(if abi == M4 { 0 } else { BUILDS.len() - 1 })
        {
            link(sh, abi, features)?.run()?;
            sizes.push((
                format!("{}, {name}", abi.name),
                flash_bytes(sh, &artefact(abi, "footprint"))?,
            ));
        }
    }
    Ok(sizes)
}

/// The most bytes that the build with this name of [`measure`] may take, if it has a limit.
pub fn limit(name: &str) -> Option<u64> {
    let build = name.strip_prefix("cortex-m4, ")?;
    BUILDS.into_iter().find(|&(name, ..)| name == build).map(|(.., limit)| limit)
}

pub fn check_that_the_proof_can_fail(sh: &Shell) -> Result<()> {
    for (feature, complaint) in [
        ("with-a-panic", "undefined symbol: a_panic_is_reachable"),
        ("with-an-allocation", "no global memory allocator found"),
    ] {
        let mut command = link(sh, M4, feature)?;
        if feature == "with-an-allocation" && command.to_string().contains("-Zbuild-std") {
            command = command.arg("-Zbuild-std=core,alloc");
        }
        let said = command.ignore_status().read_stderr()?;
        ensure!(said.contains(complaint), "{feature} should fail with \"{complaint}\":\n{said}");
    }
    Ok(())
}

/// All that an image loads: code, constants and initial data.
pub fn flash_bytes(sh: &Shell, image: &Path) -> Result<u64> {
    let bytes = sh.read_binary_file(image)?;
    let image = object::File::parse(&*bytes)?;
    // A segment at the very start of the file holds only the ELF's own headers.
    let ranges = image.segments().map(|segment| segment.file_range());
    Ok(ranges.filter(|&(start, _)| start > 0).map(|(_, length)| length).sum())
}
