//! `graphcam self-test`

use std::path::PathBuf;

use super::data::{self, ReadArgs};
use super::guard::{self, Guard, Product};
use super::output;
use crate::device::{self, SelfTestSize};
use crate::{Error, ModelFile, Result};

/// Store a few graphs with their results in a model, so that firmware can check itself at boot
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  graphcam self-test model.gcam ba2grid --out checked.gcam

The new file has another checksum: flash it, and give it to `graphcam verify`.")]
pub(super) struct Args {
    /// The model file
    model: PathBuf,
    #[arg(help = data::HELP)]
    data: PathBuf,
    /// Where to write the model; it may be MODEL itself
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    #[arg(long, help = guard::HELP)]
    force: bool,
    /// Store this many graphs, the smallest of each class in turn; 0 removes the self-test
    #[arg(long, value_name = "N", default_value_t = 4)]
    count: usize,
    /// Store these graphs, counted from 0
    #[arg(long, value_name = "I,…", value_delimiter = ',', conflicts_with = "count")]
    graph: Vec<usize>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    read: ReadArgs,
}

pub(super) fn run(args: Args) -> Result<()> {
    let model = ModelFile::open(&args.model)?;
    // The model is no input to protect: it stays whole, and only its self-test changes.
    Guard::new(args.force)
        .data([&args.data], &args.read.options())
        .check(&args.out, Product::Model)?;
    let data = data::load(&args.data, &args.read.options_for(&model)?)?;
    let mut graphs = args.graph;
    if graphs.is_empty() {
        graphs = device::choose_for_self_test(&data, args.count);
    }
    if graphs.is_empty() && args.count > 0 {
        return Err(Error::new("it holds no graph to store").at(data.name()));
    }
    let checked = device::with_self_test(&model, &data, &graphs)?;
    checked.save(&args.out)?;

    let (size, bytes) = (SelfTestSize::of(&checked), checked.bytes().len());
    if args.json {
        let report = serde_json::json!({"stored": graphs, "self_test": size, "model_bytes": bytes});
        return output::print_json(&report);
    }
    let size = size.map_or("no self-test".into(), |size| format!("a self-test of {size}"));
    output::print(format_args!("{}: {bytes} bytes, with {size}", args.out.display()))
}
