//! The runtime's errors in the user's own words.

use graphcam_runtime::{Error as RuntimeError, Label, Model};

use crate::data::{Dataset, Graph};
use crate::wording::{counted, listed};

/// The runtime knows nodes by index and labels by code; the user knows them by name.
pub(super) fn reworded(
    error: RuntimeError,
    model: &Model<'_>,
    data: &Dataset,
    index: usize,
) -> String {
    let (graph, known) = (&data.graphs()[index], listed(model.label_names()));
    match error {
        RuntimeError::UnknownLabel { node, label } => format!(
            "node {} has the label {:?}, which the model never saw in training (it knows {known}); \
             correct the label, or train on data that has it",
            graph.id(node as usize),
            data.label_name(label).unwrap_or_default(),
        ),
        RuntimeError::WrongLabelCount { .. } => format!(
            "the model reads a label from each node (one of {known}), but these nodes have none; \
             add labels, or name their key with --node-label"
        ),
        RuntimeError::WrongAttributeCount { per_node, found } => format!(
            "the model reads {} from each node, but these nodes have {}; \
             name their key with --node-attributes, or import the model with --like this data",
            counted(per_node, "attribute"),
            found / graph.nodes().max(1)
        ),
        RuntimeError::NonFiniteInput { node } => format!(
            "node {} has an attribute that is infinite, NaN or too large; correct it",
            graph.id(node as usize)
        ),
        RuntimeError::NotInTable { node, rows } => {
            format!("node {} {}", graph.id(node as usize), not_in_table(rows))
        }
        RuntimeError::EdgeNotInTable { arc, rows } => {
            format!("{} {}", edge(graph, arc), not_in_table(rows))
        }
        RuntimeError::NonFiniteEdgeInput { arc } => {
            format!(
                "{} has an attribute or a weight that is infinite or NaN; correct it",
                edge(graph, arc)
            )
        }
        RuntimeError::UnknownEdgeLabel { arc, label } => format!(
            "{} has the label {:?}, which the model never saw in training (it knows {}); correct \
             the label, or train on data that has it",
            edge(graph, arc),
            data.edge_labels
                .iter()
                .find(|name| Label::named(name) == label)
                .map_or("", String::as_str),
            listed(model.edge_label_names()),
        ),
        RuntimeError::WrongEdgeLabelCount { .. } => {
            let what = format!("a label (one of {})", listed(model.edge_label_names()));
            lacking(data, &what, "none", "--edge-label")
        }
        RuntimeError::WrongEdgeAttributeCount { per_edge, .. } => lacking(
            data,
            &counted(per_edge, "attribute"),
            &data.edge_attributes.to_string(),
            "--edge-attributes",
        ),
        RuntimeError::WrongEdgeWeightCount { .. } => {
            lacking(data, "a weight", "none", "--edge-weight")
        }
        other => other.to_string(),
    }
}

fn edge(graph: &Graph, arc: u32) -> String {
    let arcs = graph.all_arcs();
    let receiver = arcs.offsets.partition_point(|&offset| offset <= arc) - 1;
    match arcs.senders.get(arc as usize) {
        Some(&sender) => format!(
            "the edge from node {} to node {}",
            graph.id(sender as usize),
            graph.id(receiver)
        ),
        None => format!(
            "the self-loop that the model adds to node {}",
            graph.id(arc as usize - arcs.senders.len())
        ),
    }
}

fn not_in_table(rows: u32) -> String {
    format!(
        "has an attribute that picks a row of an embedding table, and is not a whole number from 0 \
         to {}; correct it, or train on data that has it",
        rows.saturating_sub(1)
    )
}

fn lacking(data: &Dataset, what: &str, found: &str, flag: &str) -> String {
    let reads = format!("the model reads {what} from each edge, but these edges have {found}");
    match &data.edge_problem {
        Some(problem) => format!("{reads}: {problem}"),
        None => format!("{reads}; add that, or name its key with {flag}"),
    }
}
