//! `graphcam predict`

mod printer;
mod score;
mod source;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use printer::Printer;
use score::{Entry, Scorer};
use source::Source;

use super::data::{self, ReadArgs};
use super::guard::{self, Guard, Product};
use super::novelties::Novelties;
use super::progress::Progress;
use super::{interrupt, output};
use crate::study::Shard;
use crate::wording::counted;
use crate::{Error, ModelFile, Result, files};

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
  graphcam predict bbbp.gcam library.csv --shard 3/16 --out part-03.csv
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
    /// Score one of N even stretches of the rows. Only the first has the header, so `cat` joins them
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Print a line of JSON for each row
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    read: ReadArgs,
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
    let mut source = Source::open(&args.data, &options, args.shard)?;
    let scorer = Scorer::new(&model)?;
    let mut print = |table: Option<(&Path, &mut dyn Write)>| {
        let mut printer = Printer::new(model.runtime(), table, args.json);
        if source.is_at_start() {
            printer.print_header(&source.header())?;
        }
        let tally = score_all(&mut source, &scorer, printer)?;
        // A shard may be empty, or hold only bad rows, in a library that is sound.
        if args.shard.is_none() {
            tally.check().map_err(|error| error.at(args.data.display()))?;
        }
        Ok(tally)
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

fn score_all(source: &mut Source, scorer: &Scorer<'_>, mut printer: Printer<'_>) -> Result<Tally> {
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
    Ok(tally)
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

    fn check(&self) -> Result<()> {
        match self.rows {
            0 => Err(Error::new("it holds no molecule; add a row")),
            rows if rows == self.failed => Err(Error::new("no row could be scored")),
            _ => Ok(()),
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
