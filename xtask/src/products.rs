//! All that a user runs: the program, the firmware and the WebAssembly.

use anyhow::Result;
use xshell::Shell;

use crate::{browser, firmware, host};

pub fn build(sh: &Shell) -> Result<()> {
    host::build(sh)?;
    build_targets(sh)
}

/// All that `verify --emulate` and `explore` need, in target/firmware.
pub fn build_targets(sh: &Shell) -> Result<()> {
    firmware::build(sh)?;
    browser::build(sh)
}
