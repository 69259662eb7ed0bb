//! All tests and linters.

mod lint;
mod schedule;
mod stage;

use anyhow::Result;
use clap::ValueEnum;
use stage::Stage;
use xshell::Shell;

use crate::{browser, tools};

#[derive(clap::Args)]
pub struct Args {
    /// Run only these stages, and the builds that they need
    stages: Vec<Stage>,
    /// Take the builds for done, and run the stages in turn with their output as it comes
    #[arg(long, requires = "stages")]
    built: bool,
}

pub fn run(sh: &Shell, args: &Args) -> Result<()> {
    if args.built {
        return args.stages.iter().try_for_each(|stage| stage.run(sh));
    }
    tools::link_libtorch(sh)?;
    browser::require_node(sh)?;
    if sh.var_os("GRAPHCAM_DATA").is_none() {
        eprintln!("GRAPHCAM_DATA is not set, so the tests on public data sets are skipped");
    }
    let is_wanted = |stage: &Stage| {
        args.stages.is_empty()
            || args.stages.iter().any(|asked| asked == stage || asked.needs().contains(stage))
    };
    schedule::run(sh, Stage::value_variants().iter().copied().filter(is_wanted).collect())
}
