//! The line of JSON for one graph.

use graphcam_runtime::{Explanation, Model, Task};
use serde::Serialize;

use crate::analysis::{Account, Method};
use crate::data::{Dataset, Graph, NodeId};
use crate::{OutOfRange, out_of_range};

#[derive(Serialize)]
pub(crate) struct Line<'a> {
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
    #[serde(flatten)]
    reasons: Option<Reasons<'a>>,
    converged: bool,
    saturated: bool,
    out_of_range: OutOfRange,
}

/// Only a classifier has a class, and regression has no probabilities.
#[derive(Serialize)]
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

#[derive(Serialize)]
struct Shares<'a> {
    cam: Vec<&'a [f32]>,
    offset: &'a [f32],
    exact: bool,
    /// Of CAM, whatever the method.
    contrast: Vec<f32>,
    contrast_offset: f32,
}

#[derive(Serialize)]
struct Reasons<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    node: Option<NodeId>,
    explained: usize,
    versus: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    versus_name: Option<&'a str>,
    margin: f32,
    method: Method,
    scores: &'a [Vec<f32>],
    #[serde(skip_serializing_if = "Option::is_none")]
    standard_errors: Option<&'a [Vec<f32>]>,
    #[serde(flatten)]
    edges: Option<Edges<'a>>,
    /// `null` if none was found.
    #[serde(skip_serializing_if = "Option::is_none")]
    counterfactual: Option<Option<Flip<'a>>>,
}

#[derive(Serialize)]
struct Edges<'a> {
    edges: Vec<[NodeId; 2]>,
    edge_scores: &'a [Vec<f32>],
    edges_by_ends: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    edge_standard_errors: Option<&'a [Vec<f32>]>,
}

#[derive(Serialize)]
struct Flip<'a> {
    removed: Vec<[NodeId; 2]>,
    class: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    class_name: Option<&'a str>,
    logits: &'a [f32],
    smallest: bool,
}

impl<'a> Reasons<'a> {
    fn of(model: &Model<'a>, graph: &Graph, account: &'a Account) -> Self {
        let ids = |ends: [u32; 2]| ends.map(|end| graph.id(end as usize));
        let name = |class| model.class_names().nth(class);
        let competes = model.task() == Task::Classify && model.classes() > 1;
        let flip = account.counterfactual.as_ref().map(|found| Flip {
            removed: found.removed.iter().copied().map(ids).collect(),
            class: found.class,
            class_name: name(found.class).filter(|_| competes),
            logits: &found.logits,
            smallest: found.is_smallest,
        });
        Self {
            node: account.node.map(|node| graph.id(node)),
            explained: account.contrast.class,
            versus: account.contrast.versus,
            versus_name: account.contrast.versus.and_then(name),
            margin: account.margin(),
            method: account.method,
            scores: &account.nodes.by_output,
            standard_errors: account.nodes.errors.as_deref(),
            edges: account.edges.as_ref().map(|scores| Edges {
                edges: graph.edges().map(ids).collect(),
                edge_scores: &scores.by_output,
                edges_by_ends: account.method == Method::Cam,
                edge_standard_errors: scores.errors.as_deref(),
            }),
            counterfactual: account.is_counterfactual_sought.then_some(flip),
        }
    }
}

impl<'a> Line<'a> {
    /// A node-level model has an `account` only if a node was named.
    pub fn of(
        model: &Model<'a>,
        data: &'a Dataset,
        index: usize,
        result: &Explanation<'a>,
        account: Option<&'a Account>,
    ) -> Self {
        let graph = &data.graphs()[index];
        let (classifies, has_probabilities) =
            (model.task() == Task::Classify, model.task() != Task::Regress);
        let outputs = if model.is_node_level() {
            let nodes = || (0..).map_while(|node| result.of_node(node));
            Outputs::Nodes {
                classes: classifies.then(|| nodes().map(|node| node.class()).collect()),
                logits: nodes().map(|node| node.logits()).collect(),
                probabilities: has_probabilities
                    .then(|| nodes().map(|node| node.probabilities().collect()).collect()),
            }
        } else {
            let class = classifies.then(|| result.class());
            Outputs::Graph {
                class,
                class_name: class.and_then(|class| model.class_names().nth(class)),
                logits: result.logits(),
                probabilities: has_probabilities.then(|| result.probabilities().collect()),
            }
        };
        let shares = account.and_then(|account| {
            Some(Shares {
                contrast_offset: account.offset?,
                cam: (0..model.classes()).map(|class| result.cam(class)).collect(),
                offset: result.offsets(),
                exact: result.is_exact(),
                contrast: account.contrast.of_lists(|class| result.cam(class)),
            })
        });
        Self {
            graph: data.number(index),
            smiles: graph.smiles(),
            elements: graph.elements(),
            name: graph.name.as_deref(),
            outputs,
            nodes: (0..graph.nodes()).map(|node| graph.id(node)).collect(),
            shares,
            reasons: account.map(|account| Reasons::of(model, graph, account)),
            out_of_range: out_of_range(model, graph),
            converged: result.converged(),
            saturated: result.saturated(),
        }
    }
}
