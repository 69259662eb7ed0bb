//! `graphcam verify`

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::data::{self, ReadArgs};
use super::output;
use super::progress::Progress;
use crate::device::{Device, Target, VerifyOptions};
use crate::{ModelFile, Result};

/// Check that a board, an emulated chip or WebAssembly gives the same bits as this machine
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("where").required(true), after_help = "\
Examples:
  graphcam verify model.gcam ba2grid --emulate cortex-m4 --limit 20
  graphcam verify model.gcam ba2grid --port /dev/ttyACM0

Exit status: 1 if a result differs, the device holds another model or does not answer, or no
graph was compared.")]
pub(super) struct Args {
    /// The model file
    model: PathBuf,
    #[arg(help = data::HELP)]
    data: PathBuf,
    /// Run a chip's example firmware in an emulator, or the WebAssembly package under Node
    #[arg(long, group = "where", value_name = "TARGET", value_parser = targets())]
    emulate: Option<Target>,
    /// The serial port of a board
    #[arg(long, group = "where", value_name = "PATH")]
    port: Option<String>,
    /// Take only the first N graphs
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Compare even if the device holds another model, to find the first layer that differs
    #[arg(long)]
    compare_anyway: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// The folder of the firmware images, or an ELF file of your own [default: $GRAPHCAM_FIRMWARE, or the installed one]
    #[arg(long, value_name = "PATH", conflicts_with = "port", help_heading = "With --emulate")]
    firmware: Option<PathBuf>,
    /// Give the emulated device this model, and not MODEL
    #[arg(long, value_name = "FILE", conflicts_with = "port", help_heading = "With --emulate")]
    device_model: Option<PathBuf>,
    /// Bits per second
    #[arg(
        long,
        default_value_t = 115_200,
        conflicts_with = "emulate",
        help_heading = "With --port"
    )]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    baud: u32,
    /// Give up when the board has not answered for this long
    #[arg(long, default_value = "10", conflicts_with = "emulate", help_heading = "With --port")]
    #[arg(value_name = "SECONDS", value_parser = seconds)]
    timeout: Duration,
    #[command(flatten)]
    read: ReadArgs,
}

fn targets() -> impl TypedValueParser<Value = Target> {
    PossibleValuesParser::new(Target::names())
        .try_map(|name| Target::named(&name).ok_or("there is no such target"))
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("give a number of seconds above 0")
}

pub(super) fn run(args: Args) -> Result<()> {
    let model = ModelFile::open(&args.model)?;
    let progress = Progress::new("reading");
    let data = data::load(&args.data, &args.read.options_for(&model)?)?;
    progress.begin("starting the device");
    let mut device = match args.emulate {
        Some(target) => {
            let other = args.device_model.map(ModelFile::open).transpose()?;
            Device::emulate(target, other.as_ref().unwrap_or(&model), args.firmware.as_deref())?
        }
        None => Device::open(&args.port.unwrap_or_default(), args.baud, args.timeout)?,
    };
    let options = VerifyOptions { limit: args.limit, compare_anyway: args.compare_anyway };
    let graphs = data.graphs().len().min(args.limit.unwrap_or(usize::MAX));
    let mut done = 0;
    progress.begin("comparing graphs");
    let found = device.verify_with_progress(&model, &data, &options, &mut || {
        done += 1;
        progress.at(done, graphs);
    })?;
    drop(progress);
    let printed = if args.json { output::print_json(&found) } else { output::print(&found) };
    // A closed pipe must not turn a mismatch into success.
    found.check().and(printed)
}
