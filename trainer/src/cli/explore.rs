//! `graphcam explore`

use std::path::{Path, PathBuf};

use super::data::{self, ReadArgs};
use super::guard::{self, Guard, Product};
use super::output;
use crate::data::ReadOptions;
use crate::device::find_firmware;
use crate::explorer::{Page, Shelf};
use crate::report::graph_title;
use crate::wording::counted;
use crate::{ModelFile, Result, files};

/// Write one HTML file in which to see, edit and compare explanations, with no network
#[derive(clap::Args)]
#[command(after_help = "\
The file holds the models and the graphs with all their keys, so whoever gets it has them too.

Example:
  graphcam explore models/ba2grid-gin1.gcam models/ba2grid-gin3.gcam --data ba2grid --out page.html")]
pub(super) struct Args {
    /// Model files; the page opens on the first two, side by side
    #[arg(required = true, value_name = "MODEL")]
    models: Vec<PathBuf>,
    #[arg(long, help = data::HELP)]
    data: PathBuf,
    /// The HTML file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[arg(long, help = guard::HELP)]
    force: bool,
    /// Take only these graphs, counted from 0, such as 7,2,40
    #[arg(long, value_name = "I", value_delimiter = ',', conflicts_with = "limit")]
    graph: Vec<usize>,
    /// Take at most this many graphs, from the first on
    #[arg(long, value_name = "N", default_value = "200")]
    limit: std::num::NonZeroUsize,
    /// Words for the reader, shown above the pictures
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
    /// The folder that holds the built explorer [default: $GRAPHCAM_FIRMWARE, or the installed one]
    #[arg(long, value_name = "DIR")]
    firmware: Option<PathBuf>,
    #[command(flatten)]
    read: ReadArgs,
}

pub(super) fn run(args: Args) -> Result<()> {
    let template = find_firmware(args.firmware.as_deref(), "explorer/index.html")?;
    Guard::new(args.force)
        .files(args.models.iter().chain([&template]))
        .data([&args.data], &args.read.options())
        .check(&args.out, Product::Html)?;
    let models =
        args.models.iter().map(|path| Ok((name(path, &args.models), ModelFile::open(path)?)));
    let models = models.collect::<Result<Vec<_>>>()?;
    let options = args.read.options_for(&models[0].1)?;
    for (_, model) in &models {
        let own = args.read.options_for(model)?;
        if options.directed.is_none() && own.one_way_arcs != options.one_way_arcs {
            return Err(crate::Error::new(
                "only some of these models were trained on one-way arcs; choose --directed or \
                 --undirected for all",
            ));
        }
    }
    let data = data::load(&args.data, &ReadOptions { keeps_documents: true, ..options })?;
    let graphs = args.graph.into_iter().map(|number| data.index(number));
    let (mut graphs, total) = (graphs.collect::<Result<Vec<_>>>()?, data.graphs().len());
    if graphs.is_empty() {
        graphs.extend(0..total.min(args.limit.get()));
        if graphs.len() < total {
            let taken = counted(graphs.len(), "graph");
            output::note(format_args!(
                "took the first {taken} of {total}; see --limit and --graph"
            ));
        }
    }
    let mut shelf = Shelf::of(&data, &graphs, &args.read.options_with_all_columns());
    for (sheet, &index) in shelf.graphs.iter_mut().zip(&graphs) {
        let class = sheet.truth.as_ref().map(|class| format!(", class {class}"));
        sheet.name = graph_title(&data, index) + &class.unwrap_or_default();
    }
    // A model that cannot read these graphs should be noticed here, and not by whoever gets the page.
    for ((_, model), path) in models.iter().zip(&args.models) {
        shelf.check(model).map_err(|error| error.at(args.data.display()).at(path.display()))?;
    }
    let page = Page { models: &models, shelf: &shelf, note: args.note.as_deref() };
    let html = page.html(&template)?;
    files::write_atomically(&args.out, &html)?;
    output::print(format_args!(
        "Wrote {} with {} and {} ({} KB); open it in any browser",
        args.out.display(),
        counted(models.len(), "model"),
        counted(graphs.len(), "graph"),
        html.len().div_ceil(1000),
    ))
}

/// A model's file name, after its folder's where `all` has another model of that name.
fn name(path: &Path, all: &[PathBuf]) -> String {
    let stem = path.file_stem().unwrap_or_default().display();
    let shared = all.iter().any(|other| other != path && other.file_stem() == path.file_stem());
    match path.parent().and_then(Path::file_name) {
        Some(folder) if shared => format!("{}/{stem}", folder.display()),
        _ => stem.to_string(),
    }
}
