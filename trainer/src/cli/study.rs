//! `graphcam study`

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Instant;

use indicatif::HumanDuration;

use super::data::ReadArgs;
use super::guard::{self, Guard, Product};
use super::interrupt;
use super::output::{note, print, print_json, to_stderr, warn};
use super::progress::Progress;
use crate::data::ReadOptions;
use crate::study::{self, RunOptions, Shard, Standing, Status, Study};
use crate::wording::counted;
use crate::{Error, Result};

/// Cross-validate a grid of models, and report which pattern they learned or how accurate they are
#[derive(clap::Args)]
#[command(after_help = "\
Presets:
  quick         Motif or degree, by architecture and depth, on one generated set
  paper         The same on all three sets: Table 2 of Fontanesi et al.
  norms         Its Figure 2, over a sweep of weight decays and stopping rules
  cure          Whether a GIN that is trained on counter-examples is still fooled
  mutagenicity  Whether a GIN finds the NO2 and NH2 groups of real mutagens, by depth
  gin           The benchmark of Xu et al., shortened
  gin-full      The same with the paper's epochs and grid
  reddit        GIN-0 on REDDIT-BINARY, from the short protocol to the paper's

A study that was stopped, as by Ctrl-C, resumes when you run the same command again.

Examples:
  graphcam study quick --out quick
  graphcam study quick --data molecules.jsonl --class toxic --out mine
  graphcam study paper --print > mine.toml
  graphcam study gin --sets MUTAG --splits > folds.csv
  graphcam study paper --shard 1/2 --out a
  graphcam study paper --shard 2/2 --out b
  graphcam study merge a b --out paper")]
pub(super) struct Args {
    /// A preset, a TOML file, or `merge`
    #[arg(value_name = "STUDY")]
    study: PathBuf,
    /// For `merge`: the shards' folders. Without any, it rewrites the report in --out
    #[arg(value_name = "FOLDER")]
    #[arg(conflicts_with_all = ["shard", "sets", "variants", "data", "class", "print", "splits"])]
    parts: Vec<PathBuf>,
    /// The study's folder, for its fits, models, tables and report
    #[arg(long, value_name = "DIR", required_unless_present_any = ["print", "splits"])]
    out: Option<PathBuf>,
    #[arg(long, help = guard::HELP)]
    force: bool,
    /// Run one of N even parts
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Fits at a time [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Run only these of the study's data sets
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    sets: Vec<String>,
    /// Run only these of its variants or architectures
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    variants: Vec<String>,
    /// Your own data in place of the study's; repeat it for several sets
    #[arg(long, value_name = "DATA")]
    data: Vec<PathBuf>,
    /// The folder of the public data sets [default: $GRAPHCAM_DATA]
    #[arg(long, value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// The class whose graphs are scored [default: the study's, or the last]
    #[arg(long, value_name = "NAME", allow_negative_numbers = true)]
    class: Option<String>,
    /// Keep configurations whose mean validation accuracy exceeds this [default: the study's]
    #[arg(long, value_name = "SHARE")]
    threshold: Option<f64>,
    /// Print the study's TOML, and run nothing
    #[arg(long, conflicts_with_all = ["out", "json"])]
    print: bool,
    /// Print each graph's part in each fold as CSV, and run nothing
    #[arg(long, conflicts_with_all = ["out", "json", "print", "shard"])]
    splits: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    read: ReadArgs,
}

pub(super) fn run(args: Args) -> Result<()> {
    let Some(out) = &args.out else {
        let study = Study::open(&args.study)?;
        let text = if args.splits { study.splits(&options(&args)?)? } else { study.toml().into() };
        return print(text.replace('\r', "").trim_end());
    };
    let farewell = format!(
        "interrupted; the finished fits are kept in {}. To resume, run the same command again",
        out.display()
    );
    interrupt::on_ctrl_c(move || interrupt::quit(&farewell))?;
    let progress = Progress::new("reading");
    let status = match args.parts.first() {
        _ if args.study == Path::new("merge") => {
            check_folder(&Guard::new(args.force), out)?;
            study::merge(&args.parts, out, args.threshold)?
        }
        None => fit(&args, out, &progress)?,
        Some(extra) => {
            let message = "only `merge` takes folders; name your own data with --data";
            return Err(Error::new(message).at(extra.display()));
        }
    };
    drop(progress);
    let Status { fits, finished, failed, .. } = status;
    if failed > 0 {
        note(format_args!("{} gave no model; runs.csv tells which", counted(failed, "fit")));
    }
    if status.report.is_none() {
        note("the report waits for the other shards; `graphcam study merge` gathers their folders");
    } else if finished < fits {
        note("some fits have not run, and the report leaves their configurations out");
    }
    Standing::warning(&status.standings).into_iter().for_each(warn);
    if args.json {
        return print_json(&status);
    }
    status.table.iter().try_for_each(|table| print(format_args!("{table}\n")))?;
    let minutes = status.cpu_seconds / 60.0;
    print(format_args!(
        "finished {finished} of {}, in {minutes:.1} core-minutes",
        counted(fits, "fit")
    ))?;
    status.report.iter().try_for_each(|page| print(format_args!("wrote    {}", page.display())))
}

fn check_folder(guard: &Guard, out: &Path) -> Result<()> {
    // A study judges the plan itself, and without one it replaces none of these, even by force.
    let plan = out.join(study::PLAN);
    let [runs, summary, page] = [
        (study::RUNS, Product::StudyTable),
        (study::SUMMARY, Product::StudyTable),
        (study::PAGE, Product::Html),
    ]
    .map(|(name, product)| (out.join(name), plan.exists().then_some(product)));
    guard.check_folder(out, &[(plan, None), runs, summary, page])
}

fn options(args: &Args) -> Result<RunOptions> {
    let from_environment = || std::env::var_os("GRAPHCAM_DATA").filter(|path| !path.is_empty());
    let options = RunOptions {
        data: args.data.clone(),
        read: args.read.options(),
        data_dir: args.data_dir.clone().or_else(|| from_environment().map(PathBuf::from)),
        class: args.class.clone(),
        threshold: args.threshold,
        sets: args.sets.clone(),
        variants: args.variants.clone(),
        shard: args.shard,
        jobs: args.jobs,
    };
    if options.data.is_empty() && options.read != ReadOptions::default() {
        let message =
            "the options for reading data go with --data; a TOML file has `read` for them";
        return Err(Error::new(message));
    }
    Ok(options)
}

fn fit(args: &Args, out: &Path, progress: &Progress) -> Result<Status> {
    let (options, study) = (options(args)?, Study::open(&args.study)?);
    let (sources, guard) = (study.sources(&options)?, Guard::new(args.force).files([&args.study]));
    check_folder(&sources.iter().fold(guard, |all, (path, read)| all.data([path], read)), out)?;
    let mut began = Instant::now();
    study.run(out, &options, |event| {
        match event {
            study::Progress::Note(text) => note(text),
            study::Progress::Warning(text) => warn(text),
            study::Progress::Fits { done: 0, total } => {
                to_stderr(format_args!("{} to run", counted(total, "fit")));
                progress.begin("fits");
                progress.at(0, total);
                began = Instant::now();
            }
            study::Progress::Fits { done, total } => {
                let left = began.elapsed().mul_f64((total - done) as f64 / done as f64);
                progress.say(format!("about {} left", HumanDuration(left)));
                progress.at(done, total);
            }
        }
        ControlFlow::Continue(())
    })
}
