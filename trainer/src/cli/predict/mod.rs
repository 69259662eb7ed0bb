//! `graphcam predict`

mod printer;
mod score;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use printer::Printer;
use score::{Entry, Scorer};

use super::data::{self, ReadArgs};
use super::guard::{self, Guard, Product};
use super::novelties::Novelties;
use super::progress::Progress;
use super::{interrupt, output};
use crate::data::{Dataset, Opened, Recipe, Rows, open};
use crate::wording::counted;
use crate::{Error, ModelFile, Result, files};

/// The rows that are in memory at once, for each core.
const ROWS_A_CORE: usize = 512;
/// So many bad rows are told of on stderr. The output has them all.
const SPELLED_OUT: usize = 100;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Score each graph or molecule, as a table
#[derive(clap::Args)]
#[command(after_help = "\
A table of molecules may be of any length, and keeps its columns. A row that cannot be scored stays in
its place, with the reason under `note`.

Examples:
  graphcam predict bbbp.gcam library.csv --out scores.csv
  graphcam predict model.gcam graphs.jsonl --json")]
pub(super) struct Args {
    /// A model file
    model: PathBuf,
    #[arg(help = data::HELP)]
    data: PathBuf,
    /// The CSV or TSV file to write [default: CSV on standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[arg(long, help = guard::HELP)]
    force: bool,
    /// Print a line of JSON for each row
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    read: ReadArgs,
}

enum Source {
    Molecules(Box<Rows<'static>>, Recipe),
    /// With the index of the next.
    Graphs(Box<Dataset>, usize),
}

impl Source {
    fn header(&self) -> Vec<String> {
        match self {
            Self::Molecules(rows, _) => rows.header().to_vec(),
            Self::Graphs(data, _) => score::header(data),
        }
    }

    /// The next few results, in order; none at the end.
    fn next(&mut self, scorer: &Scorer<'_>) -> Result<Vec<Entry>> {
        let (most, runner) = (ROWS_A_CORE * rayon::current_num_threads(), scorer.runner());
        Ok(match self {
            Self::Molecules(rows, recipe) => {
                let batch = rows.by_ref().take(most).collect::<Result<Vec<_>>>()?;
                let origin = &rows.origin;
                runner.on_all_cores(&batch, |runner, _, rows| {
                    scorer.of_rows(runner, recipe, origin, rows)
                })
            }
            Self::Graphs(data, next) => {
                let end = data.graphs().len().min(*next + most);
                let graphs = Vec::from_iter(std::mem::replace(next, end)..end);
                runner.on_all_cores(&graphs, |runner, _, graphs| {
                    scorer.of_graphs(runner, data, graphs)
                })
            }
        })
    }
}

pub(super) fn run(args: Args) -> Result<()> {
    let model = ModelFile::open(&args.model)?;
    let options = args.read.options_for(&model)?;
    if let Some(path) = &args.out {
        Guard::new(args.force)
            .files([&args.model])
            .data([&args.data], &options)
            .check(path, Product::Scores)?;
        // The first lets the draft be removed. A second ends a wait for input.
        interrupt::on_ctrl_c(|| {
            if INTERRUPTED.swap(true, Ordering::Relaxed) {
                interrupt::quit_at_once();
            }
        })?;
    }
    let mut source = match open(&args.data, &options)? {
        Opened::Molecules(rows) => {
            let recipe = options.recipe(&rows.origin)?;
            Source::Molecules(rows, recipe)
        }
        Opened::Graphs(data) => {
            data.notes().iter().for_each(output::note);
            Source::Graphs(data, 0)
        }
    };
    let scorer = Scorer::new(&model)?;
    let mut print = |table: Option<(&Path, &mut dyn Write)>| {
        let printer = Printer::new(model.runtime(), source.header(), table, args.json)?;
        score_all(&mut source, &scorer, printer, &args.data)
    };
    let tally = match &args.out {
        Some(path) => match files::write_in_pieces(path, |file| print(Some((path, file)))) {
            Err(_) if INTERRUPTED.load(Ordering::Relaxed) => {
                interrupt::quit("interrupted; nothing was written")
            }
            result => result?,
        },
        None if args.json => print(None)?,
        None => print(Some((Path::new("stdout"), &mut io::stdout())))?,
    };
    tally.remark();
    match args.out.filter(|_| !args.json) {
        Some(path) => {
            let (scored, rows) = (tally.rows - tally.failed, counted(tally.rows, "row"));
            output::print(format_args!("Scored {scored} of {rows}, and wrote {}", path.display()))
        }
        None => Ok(()),
    }
}

fn score_all(
    source: &mut Source,
    scorer: &Scorer<'_>,
    mut printer: Printer<'_>,
    origin: &Path,
) -> Result<Tally> {
    let (progress, mut tally) = (Progress::new("scoring"), Tally::default());
    loop {
        let entries = source.next(scorer)?;
        if INTERRUPTED.load(Ordering::Relaxed) {
            return Err(Error::new("interrupted"));
        } else if entries.is_empty() {
            break;
        }
        entries.iter().for_each(|entry| tally.add(entry));
        output::BARS.suspend(|| printer.print(&entries))?;
        progress.say(counted(tally.rows, "row"));
    }
    match tally.rows {
        0 => Err(Error::new("it holds no molecule; add a row").at(origin.display())),
        rows if rows == tally.failed => {
            Err(Error::new("no row could be scored").at(origin.display()))
        }
        _ => Ok(tally),
    }
}

#[derive(Default)]
struct Tally {
    rows: usize,
    failed: usize,
    novelties: Novelties,
    inexact: usize,
}

impl Tally {
    fn add(&mut self, entry: &Entry) {
        self.rows += 1;
        match &entry.outcome {
            Ok(scores) => {
                self.novelties.add(&scores.new_elements, &scores.out_of_range);
                self.inexact += usize::from(scores.caution.is_some());
            }
            Err(fault) => {
                self.failed += 1;
                if self.failed <= SPELLED_OUT {
                    output::note(format_args!("no score for {fault}"));
                }
            }
        }
    }

    fn remark(&self) {
        if self.failed > SPELLED_OUT {
            output::note(format_args!("no score for {} more", self.failed - SPELLED_OUT));
        }
        self.novelties.warn();
        if self.inexact > 0 {
            output::note(format_args!(
                "the result is less exact in {}; the output says why",
                counted(self.inexact, "row")
            ));
        }
    }
}
