//! The release archive.

mod check;
mod libraries;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::{host, products, tools};

#[derive(clap::Args)]
pub struct Args {
    /// Then install from the archive and with `cargo install`, use both, and package the crates.
    /// `cargo install` takes the last commit.
    #[arg(long)]
    check: bool,
}

pub fn run(sh: &Shell, args: &Args) -> Result<()> {
    ensure!(
        cfg!(target_os = "linux"),
        "the archive can be made only on Linux; use `cargo install`"
    );
    let archive = pack(sh)?;
    println!("{}", archive.display());
    if args.check { check::run(sh, &archive) } else { Ok(()) }
}

fn pack(sh: &Shell) -> Result<PathBuf> {
    let program = host::build(sh)?;
    products::build_targets(sh)?;
    let name = format!("graphcam-{}-{}-linux", env!("CARGO_PKG_VERSION"), std::env::consts::ARCH);
    sh.remove_path("target/dist")?;
    let folder = sh.create_dir(format!("target/dist/{name}"))?;
    cmd!(
        sh,
        "cp -r {program} target/firmware models docs README.md LICENSE-APACHE LICENSE-MIT LICENSE-THIRD-PARTY {folder}"
    )
    .run()?;
    for (shell, file) in
        [("bash", "graphcam.bash"), ("zsh", "_graphcam"), ("fish", "graphcam.fish")]
    {
        let script = cmd!(sh, "{program} completions {shell}").read()?;
        sh.write_file(folder.join("completions").join(file), script + "\n")?;
    }
    libraries::bundle(sh, &program, &tools::link_libtorch(sh)?, &folder.join("libtorch"))?;
    let archive = folder.with_file_name(format!("{name}.tar.gz"));
    cmd!(sh, "tar --create --use-compress-program 'gzip -1' --file {archive} --directory target/dist {name}").run()?;
    sh.remove_path(folder)?;
    Ok(archive)
}
