//! A prediction and its explanation in words.

use graphcam_runtime::{Model, Prediction, Task};

use super::scale::{Scale, signed};
use crate::analysis::{Account, Method};
use crate::data::{Dataset, Graph};
use crate::wording::{counted, listed};

/// At most so many outputs are spelt out in a line.
const LISTED: usize = 6;

/// As [`Dataset::title`], but a molecule that came from no file is known by its string.
pub(crate) fn graph_title(data: &Dataset, index: usize) -> String {
    let typed = data.graphs()[index].smiles().filter(|_| data.origin().is_empty());
    typed.map_or_else(|| data.title(index), String::from)
}

pub(super) fn edge_name(graph: &Graph, ends: [u32; 2]) -> String {
    let [from, to] = ends.map(|end| graph.id(end as usize));
    format!("{from}{}{to}", if graph.is_directed() { "→" } else { "–" })
}

fn class_name<'m>(model: &Model<'m>, class: usize) -> &'m str {
    model.class_names().nth(class).unwrap_or_default()
}

/// What the model predicts, in its task's terms.
fn prediction(model: &Model<'_>, result: &Prediction<'_>) -> String {
    let listed = |parts: Vec<String>| match parts.len() {
        ..=LISTED => parts.join(", "),
        count => format!("{} and {} more", parts[..LISTED].join(", "), count - LISTED),
    };
    match model.task() {
        Task::Regress => listed(
            model
                .class_names()
                .zip(result.logits())
                .map(|(name, value)| format!("{name} = {value}"))
                .collect(),
        ),
        Task::MultiLabel => {
            let mut labels: Vec<_> = model.class_names().zip(result.probabilities()).collect();
            labels.sort_by(|a, b| b.1.total_cmp(&a.1));
            listed(
                labels
                    .iter()
                    .map(|(name, probability)| format!("p({name}) = {probability:.3}"))
                    .collect(),
            )
        }
        _ => {
            let probability = result.probabilities().nth(result.class()).unwrap_or_default();
            format!("class {} with probability {probability:.3}", class_name(model, result.class()))
        }
    }
}

/// The first `top` nodes' predictions under a node-level model, a line each.
pub(crate) fn node_table(
    model: &Model<'_>,
    graph: &Graph,
    result: &Prediction<'_>,
    top: usize,
) -> String {
    let line = |node| {
        let outputs = prediction(model, &result.of_node(node)?);
        Some(format!("  node {}: {outputs}", graph.id(node)))
    };
    let mut lines: Vec<_> = (0..top).map_while(line).collect();
    if lines.len() < graph.nodes() {
        lines.push(format!("  and {} more; see --top and --json", graph.nodes() - lines.len()));
    }
    lines.join("\n")
}

/// What text and pictures say of one account.
#[derive(Clone, Copy)]
pub(crate) struct Sentences<'a> {
    pub model: &'a Model<'a>,
    pub graph: &'a Graph,
    pub account: &'a Account,
}

impl Sentences<'_> {
    /// The prediction, and for a classifier of graphs the true class where the data has one.
    pub fn verdict(self, data: &Dataset, result: &Prediction<'_>) -> String {
        let Self { model, graph, account } = self;
        if let Some((node, own)) = account.node.and_then(|node| Some((node, result.of_node(node)?)))
        {
            return format!("{} for node {}", prediction(model, &own), graph.id(node));
        }
        let truth = graph.class().filter(|_| model.task() == Task::Classify);
        let truth = truth.map(|truth| format!(", true class {}", data.classes()[truth]));
        prediction(model, result) + &truth.unwrap_or_default()
    }

    /// What the scores explain.
    fn subject(self) -> String {
        let contrast = self.account.contrast;
        let name = class_name(self.model, contrast.class);
        match (contrast.versus, self.model.task()) {
            (Some(rival), _) => {
                format!("margin of class {name} over class {}", class_name(self.model, rival))
            }
            (None, Task::Regress) => format!("value of {name}"),
            (None, Task::MultiLabel) => format!("logit of label {name}"),
            (None, _) => format!("logit of class {name}"),
        }
    }

    /// The scores that are shown: the edges' if there are any.
    pub(super) fn shown(self) -> (&'static str, &'static str) {
        match (self.account.edges.is_some(), self.graph.smiles().is_some()) {
            (false, false) => ("a", "node"),
            (false, true) => ("an", "atom"),
            (true, false) => ("an", "edge"),
            (true, true) => ("a", "bond"),
        }
    }

    /// What a score means.
    pub(super) fn heading(self) -> String {
        let ((article, noun), subject) = (self.shown(), self.subject());
        let kind = if self.model.is_exact() { "CAM" } else { "CAM of the linearised head" };
        match self.account.method {
            Method::Cam if self.account.edges.is_some() => {
                format!("{kind} has no edges: {article} {noun} gets the mean share of its ends")
            }
            Method::Cam => format!("{kind}: {article} {noun}'s share of the {subject}"),
            Method::Occlusion => format!("Occlusion: what the {subject} loses without the {noun}"),
            Method::Shapley => {
                format!("Shapley value: what {article} {noun} adds to the {subject}")
            }
        }
    }

    /// How the margin comes about: by CAM, and by Shapley values if those are shown.
    pub(super) fn sums(self) -> Vec<String> {
        let (account, margin) = (self.account, self.account.margin());
        let scores = &account.edges.as_ref().unwrap_or(&account.nodes).contrast;
        let number = |value| signed(value, Scale::of(scores).peak);
        let mut first = format!("{}: {}", self.subject(), number(margin));
        first.extend(account.offset.map(|offset| {
            let kind = match self.model.is_exact() {
                true => "bias",
                false => "offset (the head is linearised at this graph)",
            };
            format!(" = {} from the nodes, {} {kind}", number(margin - offset), number(offset))
        }));
        let is_overruled = account.offset.is_some_and(|offset| (margin - offset) * margin < 0.0);
        first.extend(
            (is_overruled && self.model.task() != Task::Regress).then_some(", which decides"),
        );
        let (total, noun) =
            (scores.iter().map(|&x| f64::from(x)).sum::<f64>() as f32, self.shown().1);
        let shapley = (account.method == Method::Shapley).then(|| {
            let other =
                if account.node.is_some() && account.edges.is_none() { "other " } else { "" };
            let [total, rest] = [total, margin - total].map(number);
            format!("by Shapley values: {total} from the {other}{noun}s, {rest} without any")
        });
        [first].into_iter().chain(shapley).collect()
    }

    /// Unless none was sought.
    pub(super) fn counterfactual(self) -> Option<String> {
        let Self { model, graph, account } = self;
        let noun = if graph.smiles().is_some() { "bond" } else { "edge" };
        let Some(found) = &account.counterfactual else {
            let text = || {
                format!("counterfactual: none found; no removal of {noun}s that was tried will do")
            };
            return account.is_counterfactual_sought.then(text);
        };
        let output = account.contrast.class;
        let (name, value) = (class_name(model, output), found.logits[output]);
        let outcome = match model.task() {
            Task::Regress => format!("{name} = {value}"),
            Task::Classify if found.logits.len() > 1 => {
                format!("the class is {}", class_name(model, found.class))
            }
            _ => format!("{name} is {}", found.class),
        };
        let proof = match found.removed.len() {
            1 => "",
            _ if found.is_smallest => "; no fewer will do",
            _ => "; the fewest found",
        };
        let edges = listed(found.removed.iter().map(|&ends| edge_name(graph, ends)));
        let count = counted(found.removed.len(), noun);
        Some(format!("counterfactual: without {count} ({edges}) {outcome}{proof}"))
    }
}
