//! `graphcam train`

mod report;
mod settings;
mod split;

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

use report::{Figures, Report, Rewired};
use settings::SettingsArgs;
use split::SplitBy;

use super::data::{self, ReadArgs};
use super::guard::{self, Guard, Product};
use super::interrupt;
use super::novelties::Novelties;
use super::output::{note, print, print_json, warn};
use super::progress::Progress;
use super::repeats::Repeated;
use crate::Result;
use crate::analysis::{Metrics, measure};
use crate::architectures::{EdgeUse, Fitting};
use crate::data::split::Shares;
use crate::data::targets::Targets;
use crate::data::{Dataset, Level, ReadOptions, Skeleton};
use crate::program::EdgeFeatures;
use crate::train::{
    Epoch, Fit, Settings, Split, Stop, StopOn, Task, Trainer, Work, table_of_labels,
};
use crate::wording::counted;

/// Train a model of graphs or of their nodes, and write it as a model file
#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    after_help = format!("\
On molecules the defaults are {}, and in a regression --pooling mean.

Ctrl-C ends training after the current epoch, and keeps the best model so far.

Examples:
  graphcam train ba2grid --arch gin --layers 3 --hidden 32 --out model.gcam
  graphcam train ba2grid --counter-examples 2 --features degree --batch-norm --out cured.gcam
  graphcam train BBBP.csv --target p_np --out bbbp.gcam", settings::as_options(&Settings::for_molecules(Task::Classify), &Settings::default()))
)]
pub(super) struct Args {
    #[arg(help = data::HELP)]
    data: PathBuf,
    /// The model file to write
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    #[arg(long, help = guard::HELP)]
    force: bool,
    /// How the test and validation parts are chosen: at random, by the molecules' scaffolds, in whole
    /// groups with the same value under KEY, or as KEY says (train, valid or test) [default: scaffold
    /// for molecules, else random]
    #[arg(long, value_name = "random|scaffold|group:KEY|column:KEY", value_parser = SplitBy::parse)]
    split: Option<SplitBy>,
    /// The share of the graphs or nodes that is held out for the test [default: 0.2; by scaffold, 0.1]
    #[arg(long, value_name = "SHARE")]
    test: Option<f64>,
    /// The share that is held out to choose the epoch [default: 0.1]
    #[arg(long, value_name = "SHARE")]
    validation: Option<f64>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: SettingsArgs,
    #[command(flatten)]
    read: ReadArgs,
}

pub(super) fn run(args: Args) -> Result<()> {
    let asked = args.settings.over(Settings::default());
    asked.check()?;
    Guard::new(args.force)
        .data([&args.data], &args.read.options())
        .check(&args.out, Product::Model)?;
    let progress = Progress::new("reading");
    let data = args.read.load_to_split(&args.data, args.split.as_ref().and_then(SplitBy::key))?;
    let targets = Targets::of(&data)?;
    let task = task(&targets, &asked)?;
    let settings = match (data.featurizer(), asked.architecture.definition().fitting) {
        (Some(_), Fitting::Gradient) => args.settings.over(Settings::for_molecules(task)),
        (Some(_), Fitting::Ridge) | (None, _) => asked.clone(),
    };
    for option in settings::unused(&settings) {
        note(format_args!("{option} has no effect on --arch {}", settings.architecture));
    }
    if task == Task::Regress {
        targets.too_fine().into_iter().for_each(warn);
    }
    let usual = if data.featurizer().is_some() { SplitBy::Scaffold } else { SplitBy::Chance };
    let method = args.split.unwrap_or(usual);
    let Shares { validation, test } = method.usual_shares();
    let shares = Shares {
        validation: args.validation.unwrap_or(validation),
        test: args.test.unwrap_or(test),
    };
    let split = method.split(&targets, task, shares, settings.seed)?;
    note_defaults(&targets, &method, &split, [&settings, &asked], task);
    method.remark_on(&split, &targets, task, shares)?;
    note_what_is_left_out(&data, &settings, &split);
    let mut fit = fit(&data, &settings, &split, &progress)?;
    progress.begin("scoring");
    let ReadOptions { target, graph_label, .. } = args.read.options();
    // In a table of molecules, both name a column.
    let column = graph_label.filter(|_| data.featurizer().is_some());
    fit.provenance.target = target.into_iter().chain(column).collect();
    let model = fit.export()?;

    let parts = [
        ("test", "test", &split.test),
        ("validation", "validation", &split.validation),
        ("train", "training", &split.train),
    ];
    let figures = |(key, adjective, examples): (_, _, &Vec<usize>)| {
        let metrics = if examples.is_empty() {
            Metrics::default()
        } else {
            measure(&model, &data, examples)?
        };
        Ok(Figures { key, adjective, examples: examples.len(), metrics })
    };
    let seen = [&split.train[..], &split.validation].concat();
    let program = model.program()?;
    let edges = &program.inputs.edges;
    let rewired = fit.counter_examples.as_ref().map(|made| Rewired::of(made, &model));
    let report = Report {
        task,
        level: data.level,
        parts: parts.into_iter().map(figures).collect::<Result<_>>()?,
        repeated: Repeated::of(&model, &data, &split.test, &seen)?,
        counter_examples: rewired.transpose()?,
        epochs: fit.epochs,
        kept_epoch: fit.kept_epoch,
        stop: fit.stop,
        seconds_per_epoch: (fit.epochs > 0).then(|| fit.seconds / fit.epochs as f64),
        split: method.to_string(),
        featurizer: data.featurizer(),
        features: program.node_inputs(),
        edge_features: (!edges.is_empty()).then(|| edges.to_string()),
        model_bytes: model.bytes().len(),
        settings: &settings,
    };
    model.save(&args.out)?;
    drop(progress);

    Novelties::of(&model, &data, &[&split.validation[..], &split.test].concat()).warn_of_elements();
    if fit.stop == Stop::Interrupted {
        note(format_args!(
            "interrupted; kept the best model so far, from epoch {}",
            fit.kept_epoch
        ));
    }
    let each = report.parts.iter().map(|part| part.metrics.unconverged);
    let unconverged = match data.level {
        Level::Graph => each.sum(),
        // The parts share their graphs.
        Level::Node => each.max().unwrap_or(0),
    };
    if unconverged > 0 {
        note(format_args!(
            "the reservoir did not converge on {}; a lower --spectral-radius settles sooner",
            counted(unconverged, "graph")
        ));
    }
    report.warnings().for_each(warn);
    if args.json {
        return print_json(&report);
    }
    let file = format!("{} ({} bytes)", args.out.display(), report.model_bytes);
    print(format_args!("{report}\nwrote      {file}"))
}

fn task(targets: &Targets<'_>, settings: &Settings) -> Result<Task> {
    if let Some(task) = settings.task {
        return Ok(task);
    }
    let choice = targets.choose_task()?;
    note(format_args!("the task is {choice}; --task chooses another"));
    Ok(choice.task)
}

/// Says what is done otherwise than was `asked`, because the graphs are molecules.
fn note_defaults(
    targets: &Targets<'_>,
    method: &SplitBy,
    split: &Split,
    [settings, asked]: [&Settings; 2],
    task: Task,
) {
    let Some(featurizer) = targets.data.featurizer() else { return };
    let has_auroc =
        task == Task::MultiLabel || targets.classes().is_ok_and(|all| all.names.len() == 2);
    let stopping = match (settings.stop_on, task) {
        _ if matches!(settings.architecture.definition().fitting, Fitting::Ridge) => {
            "the head is solved in one go"
        }
        _ if split.validation.is_empty() || settings.patience == 0 => "the last epoch is kept",
        (StopOn::Metric, Task::Regress) => "the validation RMSE chooses the epoch",
        (StopOn::Metric, _) if has_auroc => "the validation ROC-AUC chooses the epoch",
        (StopOn::Metric | StopOn::Loss, _) => "the validation loss chooses the epoch",
    };
    if settings != asked {
        let options = settings::as_options(settings, asked);
        note(format_args!("these are molecules, so the defaults are {options}"));
    }
    note(format_args!("the features are those of {featurizer}; the split is {method}; {stopping}"));
}

fn note_what_is_left_out(data: &Dataset, settings: &Settings, split: &Split) {
    let unused = data.examples() - split.train.len() - split.validation.len() - split.test.len();
    if unused > 0 {
        let examples = counted(unused, data.level.noun());
        note(format_args!("no part of the split holds {examples}, for want of a target or a part"));
    }
    if table_of_labels(data, settings) {
        note(format_args!(
            "{} node labels are too many for one-hot columns, so each picks a row of a table, \
             which takes format version 2; --no-node-labels leaves them out",
            data.labels.len()
        ));
    }
    if data.labels.is_empty() && Skeleton::of(data.graphs()).is_some() {
        let key = data.headings.log.as_ref().map_or("id", |log| &log.node_id);
        note(format_args!(
            "all graphs share one skeleton, and the model cannot tell which node is which; \
             --node-label {key} gives it each node's identity"
        ));
    }
    if data.level == Level::Node && settings.pooling != Settings::default().pooling {
        note("--pooling has no effect at --level node");
    }
    let (attributes, labels) = (data.edge_attributes, data.edge_labels.clone());
    let mut ignored = EdgeFeatures { attributes, labels, weights: data.edge_weights };
    let mut remedy = "--arch gine reads all of it";
    match settings.architecture.definition().edges {
        EdgeUse::Nothing => {}
        EdgeUse::Weights if settings.edge_weights => ignored.weights = false,
        EdgeUse::Weights if ignored.weights => {
            remedy = "--edge-weights reads the weight, and --arch gine all of it"
        }
        EdgeUse::Weights => {}
        EdgeUse::Features { .. } => return,
    }
    if !ignored.is_empty() {
        let architecture = settings.architecture;
        note(format_args!("--arch {architecture} ignores the edges' data ({ignored}); {remedy}"));
    }
}

fn fit<'d>(
    data: &'d Dataset,
    settings: &Settings,
    split: &Split,
    progress: &Progress,
) -> Result<Fit<'d>> {
    static INTERRUPTED: AtomicBool = AtomicBool::new(false);
    let (label, has_epochs) = match settings.architecture.definition().fitting {
        Fitting::Gradient => ("training, epoch", true),
        Fitting::Ridge => ("running the reservoir, graph", false),
    };
    interrupt::on_ctrl_c(move || {
        // A reservoir has nothing to keep before it is solved.
        if !has_epochs || INTERRUPTED.swap(true, Ordering::Relaxed) {
            interrupt::quit("interrupted");
        }
        note("stopping after this epoch; Ctrl-C again quits at once, without a model");
    })?;
    progress.begin("preparing to train");
    let first = Once::new();
    let watcher = |work| {
        first.call_once(|| progress.begin(label));
        match work {
            Work::Batches([done, total]) => {
                progress.at(0, settings.epochs);
                progress.say(format!("batch {done}/{total}"));
            }
            Work::Graphs([done, total]) => progress.at(done, total),
            Work::Solving => progress.begin("solving for the head"),
        }
    };
    let observer = |&Epoch { number, training, validation, .. }: &Epoch<'_>| {
        let held_out = validation.map(|score| match (score.auroc, score.accuracy.is_nan()) {
            (Some(auroc), _) => format!(", validation AUROC {auroc:.3}"),
            (None, true) => format!(", validation loss {:.4}", score.loss),
            (None, false) => format!(", validation accuracy {:.3}", score.accuracy),
        });
        progress.say(format!("loss {:.4}{}", training.loss, held_out.unwrap_or_default()));
        progress.at(number, settings.epochs);
        if INTERRUPTED.load(Ordering::Relaxed) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    Trainer::new(data).fit_watched(settings, split, observer, &watcher)?.fitted()
}
