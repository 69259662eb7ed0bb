//! `graphcam patterns`

use std::path::PathBuf;

use super::data::{self, ReadArgs};
use super::eval::load_for;
use super::guard::{self, Guard, Product};
use super::novelties::Novelties;
use super::output::{note, print, print_json, warn};
use super::progress::Progress;
use crate::analysis::{PatternOptions, find_patterns};
use crate::wording::find;
use crate::{ModelFile, Result, files};

/// List the substructures that drive a class over a whole data set, with no ground truth
#[derive(clap::Args)]
#[command(after_help = "\
A pattern is a node with all that lies within a radius of it. The columns are:
  count, graphs  how often it occurs, and in how many graphs
  share          what one occurrence gives the class over its rivals, with the standard deviation
  in class       how many of its graphs have the class; predicted: how many the model gives it
  removed        how the class's margin changes when one occurrence is removed

Examples:
  graphcam patterns models/ba2grid-gin3.gcam ba2grid --html patterns.html
  graphcam patterns bbbp.gcam BBBP.csv --class 0 --top 20")]
pub(super) struct Args {
    /// A model file
    model: PathBuf,
    #[arg(help = data::HELP)]
    data: PathBuf,
    /// The class, label or target [default: the last]
    #[arg(long, allow_hyphen_values = true)]
    class: Option<String>,
    /// The rival class [default: the mean of all others]
    #[arg(long, value_name = "CLASS", allow_hyphen_values = true)]
    versus: Option<String>,
    /// List what speaks against the class, or lowers the target
    #[arg(long)]
    against: bool,
    /// List this many patterns
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
    /// The widest pattern, in edges from its centre [default: the model's depth]
    #[arg(long, value_name = "R")]
    radius: Option<usize>,
    /// Leave out patterns in fewer graphs [default: 1 in 500, and at least 2]
    #[arg(long, value_name = "N")]
    min_graphs: Option<usize>,
    /// What to call node labels that are codes, as in 0=C,1=O,4=N
    #[arg(long, value_name = "LABEL=NAME,…", value_delimiter = ',', value_parser = renaming)]
    label_names: Vec<(String, String)>,
    /// Draw the patterns on a page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[arg(long, help = guard::HELP)]
    force: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    read: ReadArgs,
}

fn renaming(text: &str) -> Result<(String, String), &'static str> {
    let (label, name) = text.split_once('=').ok_or("write LABEL=NAME, as in 4=N")?;
    Ok((label.trim().into(), name.trim().into()))
}

pub(super) fn run(args: Args) -> Result<()> {
    let model = ModelFile::open(&args.model)?;
    let place = |name: &Option<String>| {
        name.as_ref().map(|name| find("class", name, model.runtime().class_names())).transpose()
    };
    let Args { against, top, radius, min_graphs, .. } = args;
    let (class, versus) = (place(&args.class)?, place(&args.versus)?);
    let (label_names, belongs) = (args.label_names.iter().cloned().collect(), None);
    let options =
        PatternOptions { class, versus, against, top, radius, min_graphs, label_names, belongs };
    if let Some(path) = &args.html {
        Guard::new(args.force)
            .files([&args.model])
            .data([&args.data], &args.read.options())
            .check(path, Product::Html)?;
    }
    let progress = Progress::new("reading");
    // Targets only add a column, and a library to be screened has none.
    let data = load_for(&model, &args.read, &args.data)
        .or_else(|first| data::load(&args.data, &args.read.options_for(&model)?).or(Err(first)))?;
    progress.begin("searching");
    let found = find_patterns(&model, &data, &options)?;
    drop(progress);
    Novelties::of(&model, &data, &Vec::from_iter(0..data.graphs().len())).warn();
    found.remarks().into_iter().for_each(note);
    found.warning().into_iter().for_each(|text| warn(format_args!("{text}, with --against")));
    if let Some(path) = &args.html {
        files::write_atomically(path, found.page(&data))?;
    }
    if args.json { print_json(&found) } else { print(found.table()) }
}
