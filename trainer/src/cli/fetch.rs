//! `graphcam fetch`

use std::path::PathBuf;

use super::output;
use crate::Result;
use crate::data::fetch::{self, Download};
use crate::wording::counted;

/// Download a data set of TUDataset (Morris et al.) into a cache, and print its path
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  graphcam train \"$(graphcam fetch MUTAG)\" --out mutag.gcam

It follows HTTPS_PROXY, ALL_PROXY and NO_PROXY.")]
pub(super) struct Args {
    /// The set's name as TUDataset spells it, such as MUTAG or IMDB-BINARY
    name: String,
    /// The address under which NAME.zip lies
    #[arg(long, value_name = "URL", default_value = fetch::TU_DATASET)]
    base_url: String,
    /// The folder to keep it in [default: graphcam/data in ~/.cache, or in %LOCALAPPDATA%]
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// Download it even if the cache has it
    #[arg(long)]
    force: bool,
}

pub(super) fn run(args: Args) -> Result<()> {
    let download = Download::new(&args.name, &args.base_url, args.cache)?;
    if !args.force && download.is_cached() {
        output::note("it is in the cache already; --force downloads it again");
    } else {
        output::note(format_args!("downloading {}", download.url));
        let data = download.run()?;
        output::note(format_args!("fetched {}", counted(data.graphs().len(), "graph")));
    }
    output::print(download.path.display())
}
