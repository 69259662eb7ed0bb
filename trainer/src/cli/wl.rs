//! `graphcam wl`

use std::path::PathBuf;

use super::data::ReadArgs;
use super::output;
use crate::analysis::wl;
use crate::data::{Dataset, Graph};
use crate::wording::counted;
use crate::{Error, Result};

/// Tell whether the Weisfeiler–Lehman test, and so any model, can tell two graphs apart
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  graphcam wl hexagon.json triangles.json
  graphcam wl ba2motif ba2motif --graph-a 0 --graph-b 1")]
pub(super) struct Args {
    /// A graph file, or any DATA
    a: PathBuf,
    /// Another, or the same
    b: PathBuf,
    /// Which graph of A, counted from 0
    #[arg(long, value_name = "I")]
    graph_a: Option<usize>,
    /// Which graph of B
    #[arg(long, value_name = "I")]
    graph_b: Option<usize>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    read: ReadArgs,
}

pub(super) fn run(args: Args) -> Result<()> {
    let first = args.read.load(&args.a)?;
    // Standard input can be read only once.
    let second = (args.a != args.b).then(|| args.read.load(&args.b)).transpose()?;
    let second = second.as_ref().unwrap_or(&first);
    let a = chosen(&first, args.graph_a, "--graph-a")?;
    let b = chosen(second, args.graph_b, "--graph-b")?;
    if first.labels.is_empty() != second.labels.is_empty() || first.attributes != second.attributes
    {
        output::note(
            "the graphs have different kinds of features; to compare their structure alone, pass \
             --no-node-labels --no-node-attributes",
        );
    }
    let round = wl::separating_round(a, b);
    if args.json {
        let verdict = serde_json::json!({"distinguished": round.is_some(), "round": round});
        return output::print_json(&verdict);
    }
    output::print(match round {
        None => "Not distinguished: every model gives both graphs the same prediction.".into(),
        Some(0) => "Distinguished in round 0: their nodes differ in number or in features.".into(),
        Some(1) => "Distinguished in round 1: one layer can tell them apart.".into(),
        Some(round) => format!(
            "Distinguished in round {round}: a model needs at least {} to tell them apart, or one \
             fewer with degree features or symmetric GCN.",
            counted(round, "layer")
        ),
    })
}

fn chosen<'a>(data: &'a Dataset, index: Option<usize>, flag: &str) -> Result<&'a Graph> {
    let count = data.graphs().len();
    let index = match index {
        Some(number) if data.featurizer().is_some() => Some(data.index(number)?),
        other => other.or((count == 1).then_some(0)),
    };
    let graph = index.and_then(|index| data.graphs().get(index));
    graph.ok_or_else(|| {
        let graphs = counted(count, "graph");
        Error::new(format!("it holds {graphs}; choose one from 0 to {} with {flag}", count - 1))
            .at(data.origin())
    })
}
