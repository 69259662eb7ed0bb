//! The FreeRTOS kernel, for its example.

use std::path::Path;

use anyhow::Result;
use xshell::{Shell, cmd};

use super::cache::cached;

/// This crate holds the source of kernel 11.2.
const MANIFEST: &str = "\
[workspace]
[package]
name = 'kernel'
edition = '2024'
[dependencies]
freertos-next = { version = '=0.12.0', default-features = false }
";

/// Points `.tools/freertos` at the kernel.
pub fn link_freertos(sh: &Shell) -> Result<()> {
    let install = |folder: &Path| {
        sh.write_file(folder.join("Cargo.toml"), MANIFEST)?;
        sh.write_file(folder.join("src/lib.rs"), "")?;
        let _inside = sh.push_dir(folder);
        Ok(cmd!(sh, "cargo vendor --quiet --respect-source-config").ignore_stdout().run()?)
    };
    let kernel = cached(sh, "freertos-11.2", "the FreeRTOS kernel", install)?;
    sh.create_dir(".tools")?;
    Ok(cmd!(sh, "ln -sfn {kernel}/vendor/freertos-next/FreeRTOS-Kernel .tools/freertos")
        .quiet()
        .run()?)
}
