//! `graphcam inspect`

mod data;
mod model;

use std::io::Read;
use std::path::{Path, PathBuf};

use graphcam_runtime::format::MAGIC;

use super::data::ReadArgs;
use crate::Result;

/// Describe a model and the memory it needs, or a data set and what a model can learn from it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  graphcam inspect ba2grid
  graphcam inspect model.gcam --max-nodes 32 --max-edges 40
  graphcam inspect model.gcam --ram 16K
  graphcam inspect model.gcam --program")]
pub(super) struct Args {
    /// A model file, or any DATA
    #[arg(value_name = "MODEL|DATA")]
    source: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    model: model::Args,
    #[command(flatten)]
    read: ReadArgs,
}

pub(super) fn run(args: Args) -> Result<()> {
    if is_model(&args.source) || args.model.any_given() {
        model::run(&args.source, &args.model, args.json)
    } else {
        data::run(&args.read.load(&args.source)?, args.json)
    }
}

/// By its name too, so that a damaged model is reported as one.
fn is_model(path: &Path) -> bool {
    let mut start = [0; MAGIC.len()];
    path.extension().is_some_and(|extension| extension == "gcam")
        || path.is_file()
            && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && start == MAGIC
}
