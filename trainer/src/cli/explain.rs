//! `graphcam explain`

use std::collections::BTreeSet;
use std::path::PathBuf;

use graphcam_runtime::{Explanation, Model, Task};
use serde_json::value::{RawValue, to_raw_value};

use super::data::{self, ReadArgs};
use super::guard::{self, Guard, Product};
use super::novelties::Novelties;
use super::output;
use super::sampling::Sampling;
use crate::analysis::{Account, Explainer, Method, Question, explain, known_by_absence};
use crate::data::Dataset;
use crate::report::{Line, Sentences};
use crate::wording::{counted, find};
use crate::{Error, ModelFile, Result, Runner, files, out_of_range, report};

/// Results wait in memory for their turn, so only about this many nodes are explained at once.
const NODES_AT_ONCE: usize = 1 << 18;
/// The same where each graph is run many times, so that results keep coming.
const NODES_AT_ONCE_IF_SLOW: usize = 1 << 12;

/// Run a model on graphs, and rank their nodes or edges by what they give to the decision
#[derive(clap::Args)]
#[command(after_help = "\
The decision is the margin: the class's logit less its rival's. A node's contrast is its share of
that, by class activation mapping (CAM).

Examples:
  graphcam explain model.gcam ba2grid --graph 1 --svg why.svg
  graphcam explain bbbp.gcam 'CC(C)NCC(O)COc1cccc2ccccc12' --svg why.svg
  graphcam explain model.gcam ba2grid --graph 1 --method shapley --edges --counterfactual
  graphcam explain cora.gcam cora.json --node 35
  graphcam explain model.gcam graphs.jsonl --json > explanations.jsonl")]
pub(super) struct Args {
    /// A model file
    model: PathBuf,
    #[arg(help = data::HELP)]
    data: PathBuf,
    /// Explain only this graph, counted from 0
    #[arg(long, value_name = "I")]
    graph: Option<usize>,
    /// Explain the prediction for the node with this id, under a node-level model
    #[arg(long, value_name = "ID", allow_hyphen_values = true)]
    node: Option<String>,
    /// The class, label or target to rank and colour by [default: that of the highest logit]
    #[arg(long, allow_negative_numbers = true)]
    class: Option<String>,
    /// The rival class [default: the highest of the others]
    #[arg(long, value_name = "CLASS", allow_negative_numbers = true)]
    versus: Option<String>,
    /// Rank by the class's own logit, as the papers do, and hold it against no rival
    #[arg(long, conflicts_with = "versus")]
    logit: bool,
    /// How to score [default: cam; with --node, occlusion]
    #[arg(long)]
    method: Option<Method>,
    #[command(flatten)]
    sampling: Sampling,
    /// Score the edges too, and rank and colour those
    #[arg(long)]
    edges: bool,
    /// Seek the fewest edges whose removal changes the class, to that of --versus if it is given
    #[arg(long)]
    counterfactual: bool,
    /// The value that a regression's counterfactual takes the prediction across
    #[arg(long, value_name = "VALUE", requires = "counterfactual", allow_negative_numbers = true)]
    threshold: Option<f32>,
    /// List this many nodes or edges of each graph
    #[arg(long, value_name = "N", default_value_t = 10, conflicts_with = "json")]
    top: usize,
    /// Draw the graph, coloured by the scores
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    #[arg(long, help = guard::HELP)]
    force: bool,
    /// Print a line of JSON for each graph, with the scores of every class and node
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    read: ReadArgs,
}

impl Args {
    /// `None` if a node-level model is asked only for its outputs.
    fn question(&self, model: &Model<'_>) -> Result<Option<Question>> {
        let place = |name: &Option<String>| {
            name.as_ref().map(|name| find("class", name, model.class_names())).transpose()
        };
        let Self { logit, edges, counterfactual, threshold, .. } = *self;
        let question = Question {
            class: place(&self.class)?,
            versus: place(&self.versus)?,
            // Each graph has its own place for the id.
            node: self.node.as_ref().map(|_| 0),
            logit,
            edges,
            counterfactual,
            threshold,
            ..self.sampling.question(self.method.as_slice())?
        };
        let asks_why = self.method.is_some() || self.versus.is_some() || self.svg.is_some();
        match model.is_node_level() && self.node.is_none() {
            true if asks_why || logit || edges || counterfactual => Err(Error::new(
                "a node-level model makes a prediction for each node; name one with --node ID",
            )),
            true => Ok(None),
            false if counterfactual && threshold.is_none() && model.task() == Task::Regress => {
                Err(Error::new(
                    "a regression has no class to change; give the value to cross with --threshold",
                ))
            }
            false => Ok(Some(question)),
        }
    }

    fn node_in(&self, data: &Dataset, index: usize) -> Result<Option<usize>> {
        self.node.as_ref().map(|id| data.node_named(index, id)).transpose()
    }
}

enum Printout {
    Json(Box<RawValue>),
    Text(String),
}

/// What is noted after the last graph.
#[derive(Default)]
struct Remarks {
    unconverged: Vec<usize>,
    saturated: Vec<usize>,
    /// Graphs on which the class of `--versus` won.
    won_by_rival: Vec<usize>,
    explained: BTreeSet<usize>,
}

pub(super) fn run(args: Args) -> Result<()> {
    let file = ModelFile::open(&args.model)?;
    let model = file.runtime();
    let question = args.question(&model)?;
    let explainer = question.as_ref().map(|it| Explainer::new(&file, it)).transpose()?;
    if let Some(path) = &args.svg {
        Guard::new(args.force)
            .files([&args.model])
            .data([&args.data], &args.read.options())
            .check(path, Product::Svg)?;
    }
    if question.is_none() {
        output::note(
            "a node-level model has no CAM, so these are each node's outputs; --node explains one",
        );
    }
    let data = data::load(&args.data, &args.read.options_for(&file)?)?;
    let graphs = match args.graph {
        Some(number) => vec![data.index(number)?],
        None => (0..data.graphs().len()).collect(),
    };
    Novelties::of(&file, &data, &graphs).warn();

    if let (Some(path), Some(question)) = (&args.svg, &question) {
        let question = Question { node: args.node_in(&data, graphs[0])?, ..question.clone() };
        let account = explain(&file, &data, graphs[0], &question)?;
        files::write_atomically(path, report::picture_of(&file, &data, graphs[0], &account)?)?;
        if graphs.len() > 1 {
            let (path, first) = (path.display(), data.number(graphs[0]));
            output::note(format_args!("{path} shows graph {first}; --graph picks another"));
        }
    }

    let answer = |runner: &mut Runner<'_>, index, result: Result<Explanation<'_>>| -> Result<_> {
        let (result, node) = (result?, args.node_in(&data, index)?);
        let account = explainer.as_ref().map(|it| it.account(runner, &data, index, node, &result));
        let account = account.transpose()?;
        let printout = match args.json {
            true => {
                let line = Line::of(&model, &data, index, &result, account.as_ref());
                Printout::Json(to_raw_value(&line).map_err(Error::new)?)
            }
            false => {
                let gap = if index == graphs[0] { "" } else { "\n" };
                let text = in_words(&model, &data, index, &result, account.as_ref(), args.top);
                Printout::Text(format!("{gap}{text}"))
            }
        };
        Ok((printout, account.map(|it| it.contrast), result.converged(), result.saturated()))
    };
    let is_slow = args.counterfactual || args.method.is_some_and(|method| method != Method::Cam);
    let at_once = if is_slow { NODES_AT_ONCE_IF_SLOW } else { NODES_AT_ONCE };
    let (mut remarks, mut nodes) = (Remarks::default(), 0);
    let chunks = graphs.split_inclusive(|&index| {
        let before = nodes / at_once;
        nodes += 1 + data.graphs()[index].nodes();
        nodes / at_once > before
    });
    let rival = question.as_ref().and_then(|question| question.versus);
    for chunk in chunks {
        // An error keeps its place too, so that all graphs before it are printed.
        let results = file.explain_graphs(&data, chunk, |runner, place, result| {
            Ok(answer(runner, chunk[place], result))
        })?;
        for (&index, result) in chunk.iter().zip(results) {
            let ((printout, contrast, converged, clipped), number) = (result?, data.number(index));
            let class = contrast.map(|contrast| contrast.class);
            remarks.unconverged.extend((!converged).then_some(number));
            remarks.saturated.extend(clipped.then_some(number));
            remarks.won_by_rival.extend(rival.filter(|_| rival == class).map(|_| number));
            remarks.explained.extend(class);
            match printout {
                Printout::Json(line) => output::print_json(&line)?,
                Printout::Text(text) => output::print(text)?,
            }
        }
    }
    remarks.tell(&model, &known_by_absence(&file, &data));
    Ok(())
}

fn in_words(
    model: &Model<'_>,
    data: &Dataset,
    index: usize,
    result: &Explanation<'_>,
    account: Option<&Account>,
    top: usize,
) -> String {
    let (title, graph) = (report::graph_title(data, index), &data.graphs()[index]);
    let (verdict, table) = match account.map(|account| Sentences { model, graph, account }) {
        Some(says) => (says.verdict(data, result), report::ranking(says, data, top)),
        None => (counted(graph.nodes(), "node"), report::node_table(model, graph, result, top)),
    };
    let doubt =
        result.out_of_range().then(|| format!("\n  DOUBTFUL: {}", out_of_range(model, graph)));
    format!("{title}: {verdict}{}\n{table}", doubt.unwrap_or_default())
}

impl Remarks {
    fn tell(&self, model: &Model<'_>, by_absence: &[usize]) {
        let inexact = "so the result is less exact";
        note_on(&self.unconverged, |graphs| {
            format!(
                "the GESN reached no fixed point on {graphs}, {inexact}; train with a smaller spectral radius"
            )
        });
        note_on(&self.saturated, |graphs| {
            format!(
                "the integer model clipped values on {graphs}, {inexact}; calibrate it on graphs like these"
            )
        });
        note_on(&self.won_by_rival, |graphs| {
            format!(
                "the class of --versus wins on {graphs}, and is held against the runner-up there"
            )
        });
        for &class in by_absence.iter().filter(|class| self.explained.contains(class)) {
            output::warn_of_absence(model.class_names().nth(class).unwrap_or_default());
        }
    }
}

fn note_on(graphs: &[usize], sentence: impl Fn(String) -> String) {
    match graphs {
        [] => {}
        [only] => output::note(sentence(format!("graph {only}"))),
        [first, ..] => {
            output::note(sentence(format!("{} graphs, first on graph {first}", graphs.len())));
        }
    }
}
