//! `graphcam convert`

use std::io::Write;
use std::path::PathBuf;

use super::data::{self, ReadArgs};
use super::guard::{self, Guard, Product};
use super::output;
use crate::data::write;
use crate::wording::counted;
use crate::{Error, Result, files};

/// Write graphs or molecules as node-link JSON, a line for each
#[derive(clap::Args)]
#[command(after_help = "\
A molecule's features are the `x` of its nodes and edges.

Example:
  graphcam convert BBBP.csv --featurizer pyg --target p_np --out bbbp.jsonl")]
pub(super) struct Args {
    #[arg(help = data::HELP)]
    data: PathBuf,
    /// The JSON Lines file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[arg(long, help = guard::HELP)]
    force: bool,
    /// Print nothing
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    read: ReadArgs,
}

pub(super) fn run(args: Args) -> Result<()> {
    let options = args.read.options_with_all_columns();
    Guard::new(args.force).data([&args.data], &options).check(&args.out, Product::Graphs)?;
    let data = data::load(&args.data, &options)?;
    if data.featurizer().is_some() {
        data.columns
            .problem
            .iter()
            .for_each(|problem| output::note(format_args!("no target is written: {problem}")));
    }
    files::write_in_pieces(&args.out, |file| {
        let mut file = std::io::BufWriter::new(file);
        let written = write::with_targets(&data)
            .try_for_each(|line| file.write_all(format!("{line}\n").as_bytes()));
        written.and_then(|()| file.flush()).map_err(|error| Error::io(&args.out, "write", &error))
    })?;
    if !args.json {
        output::note(format_args!(
            "wrote {} to {}",
            counted(data.graphs().len(), "graph"),
            args.out.display()
        ));
    }
    Ok(())
}
