//! An explanation in columns.

use super::columns::Columns;
use super::scale::{Scale, signed};
use super::sentences::{Sentences, edge_name};
use crate::analysis::Method;
use crate::data::{Dataset, Graph};

const BAR: f64 = 20.0;

pub(super) fn label<'d>(data: &'d Dataset, graph: &Graph, node: usize) -> Option<&'d str> {
    graph.elements().get(node).copied().or_else(|| data.label_name(*graph.labels.get(node)?))
}

/// Whether the labels say more than the ids. Those of a sensor log do not.
pub(super) fn has_telling_labels(data: &Dataset, graph: &Graph) -> bool {
    let is_id = |node| label(data, graph, node) == Some(&graph.id(node).to_string());
    !(0..graph.labels.len()).all(is_id)
}

/// The places from the highest score to the lowest; of equals, the first in the file.
pub(super) fn ranked(scores: &[f32]) -> Vec<usize> {
    let mut places: Vec<_> = (0..scores.len()).collect();
    places.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    places
}

/// A table of the `top` nodes that speak most for the class, or of the edges if they have scores,
/// under the sum that makes its margin.
pub(crate) fn ranking(says: Sentences<'_>, data: &Dataset, top: usize) -> String {
    let Sentences { graph, account, .. } = says;
    let (of_edges, all) =
        (account.edges.is_some(), account.edges.as_ref().unwrap_or(&account.nodes));
    let (scores, edges) = (&all.contrast, Vec::from_iter(graph.edges().filter(|_| of_edges)));
    let (scale, mut order) = (Scale::of(scores), ranked(scores));
    // Most of a large graph is out of a node's sight, and would stand above all that speaks against.
    order.retain(|&place| account.node.is_none() || scores[place] != 0.0);
    let (shown, rest) = order.split_at(top.min(order.len()));
    let number = |value| signed(value, scale.peak);
    let ends = |place: usize| match edges.get(place) {
        Some(ends) => ends.map(|end| end as usize).to_vec(),
        None => vec![place],
    };
    let name = |place: usize| match edges.get(place) {
        Some(&ends) => edge_name(graph, ends),
        None => graph.id(place).to_string(),
    };
    let labels = |place| {
        let each = ends(place).into_iter().map(|node| label(data, graph, node).unwrap_or(""));
        Vec::from_iter(each).join("–")
    };

    let (noun, mut table) = (if of_edges { "edge" } else { "node" }, Columns::of(shown));
    table.right(noun, |&place| name(place));
    if has_telling_labels(data, graph) {
        table.right("label", |&place| labels(place));
    }
    if !graph.elements().is_empty() {
        table.right("element", |&place| labels(place));
    }
    if !of_edges {
        table.right("degree", |&node| graph.neighbours(node).len().to_string());
    }
    for (pattern, mask) in &graph.masks {
        table.right(
            pattern,
            |&place| if ends(place).iter().all(|&end| mask[end]) { "yes" } else { "" },
        );
    }
    let heading = match (account.method, account.contrast.versus) {
        (Method::Cam, Some(_)) => "contrast".into(),
        (method, _) => method.to_string(),
    };
    table.right(&heading, |&place| number(scores[place]));
    if let Some(errors) = &all.contrast_errors {
        table.right("std. error", |&place| number(errors[place]).replacen('+', "±", 1));
    }
    table.left("", |&place| {
        let fraction = scale.fraction(scores[place]);
        if fraction < 0.0 { "░" } else { "█" }.repeat((fraction.abs() * BAR).round() as usize)
    });

    let mut lines = says.sums();
    lines.extend((of_edges || account.method != Method::Cam).then(|| says.heading()));
    lines.extend(table.lines().filter(|_| !shown.is_empty()));
    match rest {
        [] => {}
        [last] => lines.push(format!("1 more {noun} gives {}", number(scores[*last]))),
        [.., last] => lines.push(format!(
            "{} more {noun}s give {} together; the lowest is {noun} {} with {}",
            rest.len(),
            number(rest.iter().map(|&place| f64::from(scores[place])).sum::<f64>() as f32),
            name(*last),
            number(scores[*last]),
        )),
    }
    let unheard = scores.len() - order.len();
    lines.extend((unheard > 1).then(|| format!("the other {unheard} {noun}s give 0")));
    lines.extend(says.counterfactual());
    Vec::from_iter(lines.iter().map(|line| format!("  {line}"))).join("\n")
}
