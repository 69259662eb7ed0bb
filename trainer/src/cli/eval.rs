//! `graphcam eval`

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::data::{self, ReadArgs};
use super::novelties::Novelties;
use super::output::{note, print, print_json, warn};
use super::progress::Progress;
use super::repeats::Repeated;
use crate::analysis::{
    ClassFigures, EvalOptions, Evaluation, Plausibility, evaluate, evaluate_nodes, labelled,
    test_examples,
};
use crate::data::examples::Group;
use crate::data::{Dataset, Level};
use crate::wording::counted;
use crate::{ModelFile, Result};

/// Measure a model's accuracy, AUROC or RMSE, and find which pattern its explanations follow
#[derive(clap::Args)]
#[command(after_help = "\
Plausibility is the mean AUROC of CAM against a pattern's nodes. The patterns are the data's ground
truth (motif) and the nodes of degree 3 or more (degree). With --smarts, attribution is the same
against whichever matches, one or more of each pattern, suit the molecule best.

Examples:
  graphcam eval models/ba2grid-gin3.gcam ba2grid
  graphcam eval benzene.gcam benzene.csv --smarts benzene=c1ccccc1")]
pub(super) struct Args {
    /// A model file
    model: PathBuf,
    #[arg(help = data::HELP)]
    data: PathBuf,
    /// Which graphs or nodes [default: test on the data of training, all on other data]
    #[arg(long)]
    split: Option<Split>,
    /// The class or label whose graphs and CAM are scored [default: the last]
    #[arg(long, allow_hyphen_values = true)]
    class: Option<String>,
    /// The share of each graph's nodes that fidelity removes or keeps
    #[arg(long, value_name = "SHARE", default_value_t = 0.25)]
    fidelity_top: f64,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    read: ReadArgs,
}

#[derive(Clone, Copy, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum Split {
    /// Those that training held out
    Test,
    /// All that have a target
    All,
}

#[derive(serde::Serialize)]
struct Report {
    split: Split,
    #[serde(flatten)]
    evaluation: Evaluation,
    #[serde(flatten)]
    repeated: Option<Repeated>,
    #[serde(flatten)]
    novelties: Novelties,
}

impl Report {
    /// `40 test graphs`
    fn examples(&self) -> String {
        let found = &self.evaluation;
        let (count, noun) = found.nodes.map_or((found.graphs, "graph"), |nodes| (nodes, "node"));
        match (self.split, count) {
            (_, 1) => format!("1 {noun}"),
            (Split::Test, count) => format!("{count} test {noun}s"),
            (Split::All, count) => format!("all {count} {noun}s"),
        }
    }
}

/// Reads `source` at the level of `model`, and with the target of its training unless the user names
/// another.
pub(super) fn load_for(model: &ModelFile, read: &ReadArgs, source: &Path) -> Result<Dataset> {
    let mut options = read.options_for(model)?;
    if model.runtime().is_node_level() {
        options.level = Level::Node;
    }
    if options.target.is_empty() && options.graph_label.is_none() {
        options.target = model.provenance()?.target;
    }
    data::load(source, &options)
}

pub(super) fn run(args: Args) -> Result<()> {
    let model = ModelFile::open(&args.model)?;
    let progress = Progress::new("reading");
    let data = load_for(&model, &args.read, &args.data)?;
    progress.begin("scoring");
    let (labelled, noun) = (labelled(&model, &data)?, data.level.noun());
    let (split, mut examples) = match (args.split, test_examples(&model, &data)) {
        (Some(Split::All), _) => (Split::All, (0..data.examples()).collect()),
        (None, Err(_)) => {
            note(format_args!(
                "the model records no test split of this data, so all {noun}s are scored"
            ));
            (Split::All, (0..data.examples()).collect())
        }
        (_, test) => (Split::Test, test?),
    };
    // Where none has a target, the evaluation says so.
    let listed = examples.len();
    examples.retain(|example| labelled.is_empty() || labelled.binary_search(example).is_ok());
    if examples.len() < listed {
        note(format_args!("left out {} without a target", counted(listed - examples.len(), noun)));
    }
    let options = EvalOptions { class: args.class, fidelity_top: Some(args.fidelity_top) };
    let evaluation = match data.level {
        Level::Graph => evaluate(&model, &data, &examples, &options)?,
        Level::Node => evaluate_nodes(&model, &data, &examples)?,
    };
    let repeated = match split {
        Split::Test => {
            let mut seen = labelled;
            seen.retain(|example| examples.binary_search(example).is_err());
            Repeated::of(&model, &data, &examples, &seen)?
        }
        Split::All => None,
    };
    drop(progress);
    let graphs = Vec::from_iter(Group::all(&data, &examples).iter().map(|group| group.graph));
    let novelties = Novelties::of(&model, &data, &graphs);
    novelties.warn();
    if options.class.is_some() && evaluation.class.is_empty() {
        note("--class has no effect on a regression or at node level");
    }
    if evaluation.unconverged > 0 {
        note(format_args!(
            "the reservoir did not converge on {} of the graphs",
            evaluation.unconverged
        ));
    }
    if evaluation.saturated > 0 {
        note(format_args!("integer values were clipped on {} of the graphs", evaluation.saturated));
    }
    let report = Report { split, evaluation, repeated, novelties };
    let shortfall =
        report.evaluation.metrics().shortfall(report.evaluation.task, &report.examples());
    report.repeated.iter().filter_map(Repeated::warning).chain(shortfall).for_each(warn);
    if args.json { print_json(&report) } else { print(in_words(&report)) }
}

fn in_words(report: &Report) -> String {
    let (found, metrics) = (&report.evaluation, report.evaluation.metrics());
    let mut examples = format!(" on {}", report.examples());
    let line = |(name, figure): (_, Option<f64>)| {
        let (figure, context) = (figure?, metrics.context(name));
        Some(format!("{name:<9} {figure:.3}{}{context}", std::mem::take(&mut examples)))
    };
    let mut lines: Vec<_> = metrics.named(found.task).into_iter().filter_map(line).collect();
    let repeats = report.repeated.as_ref().and_then(Repeated::in_words);
    lines.extend(repeats.map(|text| format!("repeats   {text}")));
    let pattern = match &found.pattern {
        None => "none: no pattern scores above chance".to_owned(),
        Some(name) if found.plausibility.len() == 1 => {
            format!("{name} (the only one to compare with: the data has no ground truth)")
        }
        Some(name) => name.clone(),
    };
    lines.extend((!found.plausibility.is_empty()).then(|| format!("pattern   {pattern}")));
    let mut blocks = vec![lines.join("\n"), by_class(&found.by_class)];
    let attribution =
        found.attribution.map(|all| ("best valid mask".into(), all)).into_iter().collect();
    let tables = [
        (format!("attribution, class {}", found.class), &attribution),
        (format!("plausibility, class {}", found.class), &found.plausibility),
        ("plausibility, all".into(), &found.plausibility_all),
    ];
    blocks.extend(
        tables.iter().filter(|(_, rows)| !rows.is_empty()).map(|(title, rows)| table(title, rows)),
    );
    blocks.extend(found.fidelity.map(|fidelity| {
        let (class, top) = (&found.class, format!("the top {:.0}% of nodes", fidelity.top * 100.0));
        format!(
            "fidelity+ {:>6}  mean fall in p(class {class}) without {top}; high: they are needed\n\
             fidelity− {:>6}  mean fall in p(class {class}) with only {top}; low: they are enough",
            figure(fidelity.plus),
            figure(fidelity.minus)
        )
    }));
    blocks.push(found.weight_norms.to_string());
    blocks.join("\n\n")
}

fn by_class(all: &[ClassFigures]) -> String {
    let (title, name) = if all.iter().any(|row| row.recall.is_some()) {
        ("class", "recall")
    } else if all.iter().any(|row| row.rmse.is_some()) {
        ("target", "RMSE")
    } else {
        ("label", "AUROC")
    };
    let rows = all.iter().map(|row| {
        let own = figure(row.recall.or(row.rmse).or(row.auroc));
        format!("\n  {:<22} {:>8} {own:>9}", row.class, row.examples)
    });
    format!("{title:<24} examples {name:>9}{}", rows.collect::<String>())
}

fn table(title: &str, patterns: &BTreeMap<String, Plausibility>) -> String {
    let rows = patterns.iter().map(|(name, pattern)| {
        let [mean, spread, degree] =
            [pattern.mean, pattern.spread, pattern.degree_alone].map(figure);
        format!(
            "\n  {name:<22} {mean:>6} {spread:>7} {:>7} {:>8} {degree:>13}",
            pattern.scored, pattern.skipped
        )
    });
    format!("{title:<24}   mean  spread  scored  skipped  degree alone{}", rows.collect::<String>())
}

fn figure(value: Option<f64>) -> String {
    value.map_or("-".to_owned(), |value| format!("{value:.3}"))
}
