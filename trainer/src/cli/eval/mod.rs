//! `graphcam eval`

mod report;

use std::path::{Path, PathBuf};

use report::{Report, Split};

use super::data::{self, ReadArgs};
use super::novelties::Novelties;
use super::output::{note, print, print_json, warn, warn_of_absence};
use super::progress::Progress;
use super::repeats::Repeated;
use super::sampling::Sampling;
use crate::analysis::{
    DEGREE, EvalOptions, Method, Question, compare_methods, evaluate, evaluate_nodes, examples_of,
    ground_truth, known_by_absence, labelled, output_names, test_examples,
};
use crate::data::examples::Group;
use crate::data::{Dataset, Level};
use crate::wording::{counted, find};
use crate::{ModelFile, Result};

/// Measure a model's accuracy, AUROC or RMSE, and find which pattern its explanations follow
#[derive(clap::Args)]
#[command(after_help = "\
Plausibility is the mean AUROC of CAM against a pattern's nodes. The patterns are the data's ground
truth (motif) and the nodes of degree 3 or more (degree). With --smarts, attribution is the same
against whichever matches, one or more of each pattern, suit the molecule best.

Examples:
  graphcam eval models/ba2grid-gin3.gcam ba2grid
  graphcam eval models/ba2grid-gin3.gcam ba2grid --method cam,occlusion,shapley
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
    /// Compare these methods of explanation. The first gives the other figures too
    #[arg(long, value_name = "METHOD,…", value_delimiter = ',')]
    method: Vec<Method>,
    #[command(flatten)]
    sampling: Sampling,
    /// Print the plausibility of degree and the weights' norms, even without ground truth
    #[arg(long)]
    diagnostics: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    read: ReadArgs,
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

/// Those of the `split` that are `labelled`.
fn examples_to_score(
    model: &ModelFile,
    data: &Dataset,
    split: Option<Split>,
    labelled: &[usize],
) -> Result<(Split, Vec<usize>)> {
    let noun = data.level.noun();
    let (split, mut examples) = match (split, test_examples(model, data)) {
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
    Ok((split, examples))
}

pub(super) fn run(args: Args) -> Result<()> {
    let model = ModelFile::open(&args.model)?;
    let scores = args.sampling.question(&args.method)?;
    let progress = Progress::new("reading");
    let data = load_for(&model, &args.read, &args.data)?;
    progress.begin("scoring");
    let (labelled, noun) = (labelled(&model, &data)?, data.level.noun());
    let (split, examples) = examples_to_score(&model, &data, args.split, &labelled)?;
    let names = output_names(&model, &data)?;
    let class =
        args.class.as_ref().map(|name| find("class", name, names.iter().map(String::as_str)));
    let class = class.transpose()?.unwrap_or(names.len() - 1);
    let options = EvalOptions { class: args.class, fidelity_top: Some(args.fidelity_top), scores };
    let mut evaluation = match data.level {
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
    let graphs = Vec::from_iter(Group::all(&data, &examples).iter().map(|group| group.graph));
    let absent = known_by_absence(&model, &data);
    let by_absence = Vec::from_iter(absent.iter().map(|&class| names[class].clone()));
    // Noise grows with the degree, so the ranking of such a class seems to follow that.
    evaluation.pattern.take_if(|pattern| pattern == DEGREE && absent.contains(&class));
    let (mut methods, of_class) = (Vec::new(), examples_of(&model, &data, &examples, class)?);
    if !args.method.is_empty() && of_class.is_empty() {
        note(format_args!("no {noun} has class {}, so no methods are compared", names[class]));
    } else if !args.method.is_empty() {
        progress.begin("comparing methods");
        let question = Question { class: Some(class), ..options.scores.clone() };
        methods =
            compare_methods(&model, &data, &of_class, &args.method, &question, args.fidelity_top)?;
    }
    drop(progress);
    let novelties = Novelties::of(&model, &data, &graphs);
    novelties.warn();
    if options.class.is_some() && evaluation.class.is_empty() && args.method.is_empty() {
        note("without --method, --class has no effect on a regression or at node level");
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
    let has_truth = !ground_truth(&data).is_empty();
    by_absence.iter().filter(|name| **name == names[class]).for_each(|name| warn_of_absence(name));
    let (method, explained) = (options.scores.method.unwrap_or(Method::Cam), names[class].clone());
    let report =
        Report { split, evaluation, method, methods, by_absence, repeated, novelties, explained };
    let shortfall =
        report.evaluation.metrics().shortfall(report.evaluation.task, &report.examples());
    report.repeated.iter().filter_map(Repeated::warning).chain(shortfall).for_each(warn);
    if args.json {
        print_json(&report)
    } else {
        print(report.in_words(args.diagnostics || has_truth))
    }
}
