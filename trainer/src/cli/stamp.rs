//! `graphcam stamp`

use std::path::PathBuf;

use super::data::{self, ReadArgs};
use super::guard::{self, Guard, Product};
use super::output;
use crate::{ModelFile, Result};

/// Give a model your own version number, or the names and ranges of its inputs
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true).multiple(true), after_help = "\
`train` stores names and ranges by itself; --schema is for a model that lacks them. No result changes, and
a self-test stays valid. The new file has another checksum.

Examples:
  graphcam stamp model.gcam --version 7 --out update.gcam
  graphcam stamp old.gcam --schema graphs.jsonl --node-attributes ax,ay,az --out new.gcam")]
pub(super) struct Args {
    /// The model file
    model: PathBuf,
    /// A number by which firmware can tell the newer of two models
    #[arg(long, value_name = "N", group = "what")]
    version: Option<u32>,
    /// Take the names and ranges of the columns, and any skeleton, from the data of training
    #[arg(long, value_name = "DATA", group = "what")]
    schema: Option<PathBuf>,
    /// Where to write the model; it may be MODEL itself
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    #[arg(long, help = guard::HELP)]
    force: bool,
    #[command(flatten)]
    read: ReadArgs,
}

pub(super) fn run(args: Args) -> Result<()> {
    let mut model = ModelFile::open(&args.model)?;
    // The model is no input to protect: it stays whole.
    Guard::new(args.force)
        .data(&args.schema, &args.read.options())
        .check(&args.out, Product::Model)?;
    if let Some(source) = &args.schema {
        model = model.with_schema_of(&data::load(source, &args.read.options_for(&model)?)?)?;
    }
    if let Some(version) = args.version {
        model = model.with_user_version(version)?;
    }
    model.save(&args.out)?;
    let (out, model) = (args.out.display(), model.runtime());
    output::print(format_args!(
        "{out}: version {}, schema hash {:08x}, checksum {:08x}",
        model.user_version(),
        model.schema_hash(),
        model.checksum()
    ))
}
