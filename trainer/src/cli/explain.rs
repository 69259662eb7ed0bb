//! `graphcam explain`

use std::path::PathBuf;

use graphcam_runtime::{Explanation, Model, Task};
use serde_json::value::{RawValue, to_raw_value};

use super::data::{self, ReadArgs};
use super::guard::{self, Guard, Product};
use super::novelties::Novelties;
use super::output;
use crate::data::{Dataset, NodeId};
use crate::wording::{counted, find};
use crate::{Error, ModelFile, OutOfRange, Result, files, out_of_range, report};

/// Results wait in memory for their turn, so only about this many nodes are explained at once.
const NODES_AT_ONCE: usize = 1 << 18;

/// Run a model on graphs, and rank their nodes by their share of the logit (CAM)
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  graphcam explain model.gcam ba2grid --graph 1 --svg why.svg
  graphcam explain bbbp.gcam 'CC(C)NCC(O)COc1cccc2ccccc12' --svg why.svg
  graphcam explain model.gcam graphs.jsonl --json > explanations.jsonl")]
pub(super) struct Args {
    /// A model file
    model: PathBuf,
    #[arg(help = data::HELP)]
    data: PathBuf,
    /// Explain only this graph, counted from 0
    #[arg(long, value_name = "I")]
    graph: Option<usize>,
    /// The class, label or target to rank and colour by [default: that of the highest logit]
    #[arg(long, allow_negative_numbers = true)]
    class: Option<String>,
    /// List this many nodes of each graph
    #[arg(long, value_name = "N", default_value_t = 10, conflicts_with = "json")]
    top: usize,
    /// Draw the graph, coloured by CAM
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    #[arg(long, help = guard::HELP)]
    force: bool,
    /// Print a line of JSON for each graph, with the CAM of every class and node
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    read: ReadArgs,
}

#[derive(serde::Serialize)]
struct Line<'a> {
    graph: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    smiles: Option<&'a str>,
    #[serde(flatten)]
    outputs: Outputs<'a>,
    nodes: Vec<NodeId>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    elements: &'a [&'static str],
    #[serde(flatten)]
    shares: Option<Shares<'a>>,
    converged: bool,
    saturated: bool,
    out_of_range: OutOfRange,
}

/// Only a classifier has a class, and regression has no probabilities.
#[derive(serde::Serialize)]
#[serde(untagged)]
enum Outputs<'a> {
    Graph {
        #[serde(skip_serializing_if = "Option::is_none")]
        class: Option<usize>,
        #[serde(skip_serializing_if = "Option::is_none")]
        class_name: Option<&'a str>,
        logits: &'a [f32],
        #[serde(skip_serializing_if = "Option::is_none")]
        probabilities: Option<Vec<f32>>,
    },
    /// By node.
    Nodes {
        #[serde(skip_serializing_if = "Option::is_none")]
        classes: Option<Vec<usize>>,
        logits: Vec<&'a [f32]>,
        #[serde(skip_serializing_if = "Option::is_none")]
        probabilities: Option<Vec<Vec<f32>>>,
    },
}

#[derive(serde::Serialize)]
struct Shares<'a> {
    cam: Vec<&'a [f32]>,
    offset: &'a [f32],
    exact: bool,
}

enum Printout {
    Json(Box<RawValue>),
    Text(String),
}

pub(super) fn run(args: Args) -> Result<()> {
    let file = ModelFile::open(&args.model)?;
    let model = file.runtime();
    let class = args.class.map(|name| find("class", &name, model.class_names())).transpose()?;
    if let Some(path) = &args.svg {
        Guard::new(args.force)
            .files([&args.model])
            .data([&args.data], &args.read.options())
            .check(path, Product::Svg)?;
    }
    if model.is_node_level() {
        output::note("a node-level model has no CAM, so these are each node's outputs");
    }
    let data = data::load(&args.data, &args.read.options_for(&file)?)?;
    let graphs = match args.graph {
        Some(number) => vec![data.index(number)?],
        None => (0..data.graphs().len()).collect(),
    };
    Novelties::of(&file, &data, &graphs).warn();

    if let Some(path) = &args.svg {
        let picture = report::picture(&file, &data, graphs[0], class)?;
        files::write_atomically(path, picture)?;
        if graphs.len() > 1 {
            let (path, first) = (path.display(), data.number(graphs[0]));
            output::note(format_args!("{path} shows graph {first}; --graph picks another"));
        }
    }

    let explain = |index, result: Result<Explanation<'_>>| -> Result<_> {
        let result = result?;
        let printout = if args.json {
            Printout::Json(json(&model, &data, index, &result)?)
        } else {
            let (graph, class) = (&data.graphs()[index], class.unwrap_or(result.class()));
            let title = report::graph_title(&data, index);
            let gap = if index == graphs[0] { "" } else { "\n" };
            let (verdict, table) = if model.is_node_level() {
                (
                    counted(graph.nodes(), "node"),
                    report::node_table(&model, graph, &result, args.top),
                )
            } else {
                (
                    report::verdict(&model, &data, graph, &result),
                    report::ranking(&model, &data, graph, &result, class, args.top),
                )
            };
            let doubt = result
                .out_of_range()
                .then(|| format!("\n  DOUBTFUL: {}", out_of_range(&model, graph)));
            Printout::Text(format!("{gap}{title}: {verdict}{}\n{table}", doubt.unwrap_or_default()))
        };
        Ok((printout, result.converged(), result.saturated()))
    };
    let (mut unconverged, mut saturated, mut nodes) = (Vec::new(), Vec::new(), 0);
    let chunks = graphs.split_inclusive(|&index| {
        let before = nodes / NODES_AT_ONCE;
        nodes += 1 + data.graphs().get(index).map_or(0, |graph| graph.nodes());
        nodes / NODES_AT_ONCE > before
    });
    for chunk in chunks {
        // An error keeps its place too, so that all graphs before it are printed.
        let results = file
            .explain_graphs(&data, chunk, |_, place, result| Ok(explain(chunk[place], result)))?;
        for (&index, result) in chunk.iter().zip(results) {
            let (printout, converged, clipped) = result?;
            unconverged.extend((!converged).then(|| data.number(index)));
            saturated.extend(clipped.then(|| data.number(index)));
            match printout {
                Printout::Json(line) => output::print_json(&line)?,
                Printout::Text(text) => output::print(text)?,
            }
        }
    }
    caution(
        &unconverged,
        "the GESN reached no fixed point",
        "train with a smaller spectral radius",
    );
    caution(&saturated, "the integer model clipped values", "calibrate it on graphs like these");
    Ok(())
}

fn json(
    model: &Model<'_>,
    data: &Dataset,
    index: usize,
    result: &Explanation<'_>,
) -> Result<Box<RawValue>> {
    let graph = &data.graphs()[index];
    let (classifies, has_probabilities) =
        (model.task() == Task::Classify, model.task() != Task::Regress);
    let (outputs, shares) = if model.is_node_level() {
        let nodes = || (0..).map_while(|node| result.of_node(node));
        let outputs = Outputs::Nodes {
            classes: classifies.then(|| nodes().map(|node| node.class()).collect()),
            logits: nodes().map(|node| node.logits()).collect(),
            probabilities: has_probabilities
                .then(|| nodes().map(|node| node.probabilities().collect()).collect()),
        };
        (outputs, None)
    } else {
        let class = classifies.then(|| result.class());
        let outputs = Outputs::Graph {
            class,
            class_name: class.and_then(|class| model.class_names().nth(class)),
            logits: result.logits(),
            probabilities: has_probabilities.then(|| result.probabilities().collect()),
        };
        let cam = (0..model.classes()).map(|class| result.cam(class)).collect();
        (outputs, Some(Shares { cam, offset: result.offsets(), exact: result.is_exact() }))
    };
    let line = Line {
        graph: data.number(index),
        smiles: graph.smiles(),
        elements: graph.elements(),
        name: graph.name.as_deref(),
        outputs,
        nodes: (0..graph.nodes()).map(|node| graph.id(node)).collect(),
        shares,
        out_of_range: out_of_range(model, graph),
        converged: result.converged(),
        saturated: result.saturated(),
    };
    to_raw_value(&line).map_err(Error::new)
}

fn caution(graphs: &[usize], what: &str, remedy: &str) {
    let which = match graphs {
        [] => return,
        [only] => format!("graph {only}"),
        [first, ..] => format!("{} graphs, first on graph {first}", graphs.len()),
    };
    output::note(format_args!("{what} on {which}, so the result is less exact; {remedy}"));
}
