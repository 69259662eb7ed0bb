//! `graphcam generate`

use std::path::PathBuf;

use super::guard::{self, Guard, Product};
use super::output;
use crate::Result;
use crate::data::{BuiltIn, limits, write};
use crate::wording::counted;

/// Write a built-in data set with its ground truth, in the TU format
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  graphcam generate ba2grid --out data/ba2grid
  graphcam generate gridhouse --graphs 200 --seed 7 --out data/small")]
pub(super) struct Args {
    /// ba2grid, ba2motif or gridhouse
    name: BuiltIn,
    /// The folder to write into
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[arg(long, help = guard::HELP)]
    force: bool,
    /// The default gives the graphs that other commands know by this name
    #[arg(long, default_value_t = BuiltIn::SEED)]
    seed: u64,
    /// How many graphs [default: 2000, or 960 of ba2motif]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=limits::GENERATED))]
    graphs: Option<u32>,
}

pub(super) fn run(args: Args) -> Result<()> {
    let parts =
        write::tu_files(args.name.name(), &args.out).map(|part| (part, Some(Product::TuPart)));
    Guard::new(args.force).check_folder(&args.out, &parts)?;
    let graphs = args.graphs.map_or(args.name.graphs(), |graphs| graphs as usize);
    write::tu_folder(&args.name.generate(graphs, args.seed), &args.out)?;
    let graphs = counted(graphs, "graph");
    output::print(format_args!("Wrote {graphs} of {} to {}", args.name, args.out.display()))
}
