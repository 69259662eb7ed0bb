//! `graphcam bench`

use std::path::PathBuf;
use std::time::Duration;

use super::data::{self, ReadArgs};
use super::output::{print, print_json};
use crate::analysis::measure_speed;
use crate::wording::{counted, find};
use crate::{ModelFile, Result};

/// Time logits and CAM on one thread
#[derive(clap::Args)]
#[command(after_help = "Example:\n  graphcam bench models/ba2grid-gin3.gcam ba2grid")]
pub(super) struct Args {
    /// A model file
    model: PathBuf,
    #[arg(help = data::HELP)]
    data: PathBuf,
    /// How long to repeat passes over the data
    #[arg(long, default_value = "1", value_parser = seconds)]
    seconds: Duration,
    /// Give each call this many graphs, across which equal neighbourhoods are computed once
    #[arg(long, value_name = "N", default_value = "1")]
    batch: std::num::NonZeroUsize,
    /// Use these kernels, such as avx2 or portable; all give the same bits [default: the fastest]
    #[arg(long, value_name = "NAME")]
    kernels: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    read: ReadArgs,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=600.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a number from 0 to 600")
}

pub(super) fn run(args: Args) -> Result<()> {
    let file = ModelFile::open(&args.model)?;
    let models = Vec::from_iter(file.runtime().with_each_kernels());
    let names = models.iter().map(|model| model.kernels());
    let model = models[args.kernels.map_or(Ok(0), |name| find("kernel set", &name, names))?];
    let speed = measure_speed(
        model,
        &data::load(&args.data, &args.read.options_for(&file)?)?,
        args.batch.get(),
        args.seconds,
    )?;
    if args.json {
        return print_json(&speed);
    }
    print(format_args!(
        "{:.2} µs per graph in the fastest of {} passes (median {:.2}), with the {} kernels and {} a call",
        speed.microseconds_per_graph,
        speed.passes,
        speed.median_microseconds_per_graph,
        speed.kernels,
        counted(speed.batch, "graph")
    ))
}
