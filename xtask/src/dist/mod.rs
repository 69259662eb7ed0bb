//! What a release offers: the wheel, a slim archive for each platform, and the full archive.

mod archive;
mod check;
mod crates;
mod foreign;
mod jobs;
mod libraries;
mod platform;

use anyhow::{Result, ensure};
use archive::{DIST, Release};
use platform::PLATFORMS;
use xshell::Shell;

use crate::{host, products, python};

#[derive(clap::Args)]
pub struct Args {
    /// Then install and use each, run the archives for Windows and aarch64 in emulators, and package
    /// the crates. `cargo install` takes the last commit.
    #[arg(long)]
    check: bool,
}

pub fn run(sh: &Shell, args: &Args) -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "a release can be made only on Linux; use `cargo install`");
    ensure!(!args.check || cfg!(target_arch = "x86_64"), "a release can be checked only on x86-64");
    products::build_targets(sh)?;
    // The wheel's link-time pass leaves all cores but one to the other builds.
    let (wheel, programs) = std::thread::scope(|scope| {
        let beside = sh.clone();
        let wheel = scope.spawn(move || python::build(&beside));
        let programs =
            PLATFORMS.iter().map(|platform| platform.build(sh)).collect::<Result<Vec<_>>>();
        (wheel.join().expect("a build does not panic"), programs)
    });
    let (wheel, programs, full) = (wheel?, programs?, host::build(sh)?);

    sh.remove_path(DIST)?;
    sh.copy_file(&wheel, sh.create_dir(DIST)?)?;
    let slim = PLATFORMS.iter().zip(&programs);
    let slim = slim
        .map(|(platform, program)| Ok((platform, archive::slim(sh, platform, program, &full)?)));
    let release =
        Release { wheel, slim: slim.collect::<Result<_>>()?, full: archive::full(sh, &full)? };
    for file in sh.read_dir(DIST)? {
        println!("{:>6.1} MB  {}", file.metadata()?.len() as f64 / 1e6, file.display());
    }
    if args.check { check::run(sh, &release) } else { Ok(()) }
}
