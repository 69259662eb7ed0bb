//! An explanation in words and columns.

use graphcam_runtime::{Explanation, Model, Prediction, Task};

use super::scale::{Scale, signed};
use crate::data::{Dataset, Graph};

const BAR: f64 = 20.0;

/// As [`Dataset::title`], but a molecule that came from no file is known by its string.
pub(crate) fn graph_title(data: &Dataset, index: usize) -> String {
    let typed = data.graphs()[index].smiles().filter(|_| data.origin().is_empty());
    typed.map_or_else(|| data.title(index), String::from)
}

/// At most so many outputs are spelt out in a line.
const LISTED: usize = 6;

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

/// The prediction, and for a classifier the true class where the data has one.
pub(crate) fn verdict(
    model: &Model<'_>,
    data: &Dataset,
    graph: &Graph,
    result: &Prediction<'_>,
) -> String {
    let truth = graph.class().filter(|_| model.task() == Task::Classify);
    let truth = truth.map(|truth| format!(", true class {}", data.classes()[truth]));
    prediction(model, result) + &truth.unwrap_or_default()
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

/// What CAM is a share of.
pub(super) fn output_title(model: &Model<'_>, output: usize) -> String {
    let name = class_name(model, output);
    match model.task() {
        Task::Regress => format!("value of {name}"),
        Task::MultiLabel => format!("logit of label {name}"),
        _ => format!("logit of class {name}"),
    }
}

fn class_name<'m>(model: &Model<'m>, class: usize) -> &'m str {
    model.class_names().nth(class).unwrap_or_default()
}

pub(super) fn label<'d>(data: &'d Dataset, graph: &Graph, node: usize) -> Option<&'d str> {
    graph.elements().get(node).copied().or_else(|| data.label_name(*graph.labels.get(node)?))
}

/// Whether the labels say more than the ids. Those of a sensor log do not.
pub(super) fn has_telling_labels(data: &Dataset, graph: &Graph) -> bool {
    let is_id = |node| label(data, graph, node) == Some(&graph.id(node).to_string());
    !(0..graph.labels.len()).all(is_id)
}

/// The nodes from the highest CAM to the lowest; of equals, the first in the file.
pub(super) fn ranked(cam: &[f32]) -> Vec<usize> {
    let mut nodes: Vec<_> = (0..cam.len()).collect();
    nodes.sort_by(|&a, &b| cam[b].total_cmp(&cam[a]));
    nodes
}

/// A table of the `top` nodes that speak most for `class`, under the sum that makes its logit.
pub(crate) fn ranking(
    model: &Model<'_>,
    data: &Dataset,
    graph: &Graph,
    result: &Explanation<'_>,
    class: usize,
    top: usize,
) -> String {
    let (cam, logit, offset) = (result.cam(class), result.logits()[class], result.offsets()[class]);
    let (scale, order) = (Scale::of(cam), ranked(cam));
    let total = |nodes: &[usize]| nodes.iter().fold(0.0, |sum, &node| sum + f64::from(cam[node]));
    let number = |value| signed(value, scale.peak);
    let mut lines = vec![format!(
        "  {}: {} = {} from the nodes, {} {}",
        output_title(model, class),
        number(logit),
        number(total(&order) as f32),
        number(offset),
        if result.is_exact() { "bias" } else { "offset (the head is linearised at this graph)" },
    )];

    let (shown, rest) = order.split_at(top.min(order.len()));
    let column = |heading: &str, cell: &dyn Fn(usize) -> String| {
        let cells = shown.iter().map(|&node| cell(node).replace(['\n', '\t'], " "));
        let cells: Vec<_> = std::iter::once(heading.to_owned()).chain(cells).collect();
        let width = cells.iter().map(|cell| cell.chars().count()).max().unwrap_or(0);
        cells.iter().map(|cell| format!("  {cell:>width$}")).collect::<Vec<_>>()
    };
    let mut columns = vec![column("node", &|node| graph.id(node).to_string())];
    if has_telling_labels(data, graph) {
        columns.push(column("label", &|node| label(data, graph, node).unwrap_or("").to_owned()));
    }
    if !graph.elements().is_empty() {
        columns.push(column("element", &|node| graph.elements()[node].into()));
    }
    columns.push(column("degree", &|node| graph.neighbours(node).len().to_string()));
    for (pattern, mask) in &graph.masks {
        columns.push(column(pattern, &|node| if mask[node] { "yes" } else { "" }.to_owned()));
    }
    columns.push(column("CAM", &|node| number(cam[node])));
    let bars = shown.iter().map(|&node| {
        let fraction = scale.fraction(cam[node]);
        if fraction < 0.0 { "░" } else { "█" }.repeat((fraction.abs() * BAR).round() as usize)
    });
    if !shown.is_empty() {
        for (row, bar) in std::iter::once(String::new()).chain(bars).enumerate() {
            let cells: String = columns.iter().map(|column| column[row].as_str()).collect();
            lines.push(format!("{cells}  {bar}").trim_end().to_owned());
        }
    }
    match rest {
        [] => {}
        [last] => lines.push(format!("  1 more node gives {}", number(cam[*last]))),
        [.., last] => lines.push(format!(
            "  {} more nodes give {} together; the lowest is node {} with {}",
            rest.len(),
            number(total(rest) as f32),
            graph.id(*last),
            number(cam[*last]),
        )),
    }
    lines.join("\n")
}
