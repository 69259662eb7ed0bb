//! Which nodes count as alike.

use std::collections::HashSet;
use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use graphcam_runtime::{Label, Model};
use serde::Serialize;

use crate::analysis::wl::hashed::{mix, of_numbers, refined};
use crate::data::{Dataset, Graph, Skeleton};

/// A column with more different values is a measurement: of whole numbers, and of others.
const MOST_VALUES: [usize; 2] = [128, 16];

/// What makes two nodes alike, beside their neighbourhoods. Of what the model reads, only
/// measurements are left out, since no two are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Grouping {
    /// All that the model reads of them.
    Features,
    /// Their labels, and any columns of categories.
    Label,
    /// Their ids, which all graphs share, as sensors do.
    Identity,
    /// Nothing: they have only measurements.
    Structure,
}

pub(super) struct Kinds {
    pub grouping: Grouping,
    /// Whether measurements on the edges were left out.
    pub has_measured_edges: bool,
    keeps_parallel_arcs: bool,
    /// Of nodes, and of arcs.
    labels: [bool; 2],
    /// Whether each column counts: of the nodes' attributes, of the arcs', and the arcs' weight.
    columns: [Vec<bool>; 3],
}

impl Kinds {
    pub fn of(model: &Model<'_>, data: &Dataset) -> Self {
        let graphs = data.graphs();
        let columns = [
            categories(model.attributes(), graphs.iter().map(|graph| &graph.attributes[..])),
            categories(model.edge_attributes(), graphs.iter().map(|g| g.all_arcs().attributes)),
            categories(
                model.reads_edge_weights().into(),
                graphs.iter().map(|g| g.all_arcs().weights),
            ),
        ];
        let labels = [model.label_names().next().is_some(), model.edge_labels() > 0];
        let grouping = if !columns[0].contains(&false) {
            Grouping::Features
        } else if model.schema().labels_are_ids || !labels[0] && Skeleton::of(graphs).is_some() {
            Grouping::Identity
        } else if labels[0] || columns[0].contains(&true) {
            Grouping::Label
        } else {
            Grouping::Structure
        };
        let has_measured_edges = columns[1..].concat().contains(&false);
        let keeps_parallel_arcs = model.keeps_parallel_arcs();
        Self { grouping, has_measured_edges, keeps_parallel_arcs, labels, columns }
    }

    /// Each node's colour, at each radius up to `radius`.
    pub fn colours(&self, graph: &Graph, radius: usize) -> Vec<Vec<u64>> {
        let arcs = if self.keeps_parallel_arcs { graph.all_arcs() } else { graph.merged_arcs() };
        let row = |list: usize, numbers: &[f32], item: usize| {
            let counts = &self.columns[list];
            let all = counts.iter().zip(numbers.get(item * counts.len()..).unwrap_or_default());
            of_numbers(all.filter(|(counts, _)| **counts).map(|(_, x)| *x))
        };
        let code = |list: usize, labels: &[Label], item: usize| {
            labels.get(item).filter(|_| self.labels[list]).map_or(0, |label| label.code() as u64)
        };
        let of_node = |node| match self.grouping {
            Grouping::Identity => FixedState::default().hash_one(graph.id(node)),
            Grouping::Features | Grouping::Label | Grouping::Structure => {
                mix(row(0, &graph.attributes, node), code(0, &graph.labels, node))
            }
        };
        let of_arc = |arc| {
            mix(
                mix(row(1, arcs.attributes, arc), row(2, arcs.weights, arc)),
                code(1, arcs.labels, arc),
            )
        };
        let carried = Vec::from_iter((0..arcs.senders.len()).map(of_arc));
        let next = |colours: &Vec<u64>| {
            let mut next = refined(arcs, &carried, colours);
            // A ball reaches both ways, so its colour has to.
            for [from, to] in graph.edges().filter(|_| graph.is_directed()) {
                next[from as usize] =
                    next[from as usize].wrapping_add(mix(1, colours[to as usize]));
            }
            next
        };
        let mut all = vec![Vec::from_iter((0..graph.nodes()).map(of_node))];
        (0..radius).for_each(|round| all.push(next(&all[round])));
        all
    }
}

/// For each of so many columns, whether it holds categories.
fn categories<'a>(width: usize, lists: impl Iterator<Item = &'a [f32]> + Clone) -> Vec<bool> {
    let is_category = |column: usize| {
        let (mut seen, mut most) = (HashSet::with_hasher(FixedState::default()), MOST_VALUES[0]);
        lists.clone().flat_map(|list| list.iter().skip(column).step_by(width)).all(|x| {
            most = if x.fract() == 0.0 { most } else { MOST_VALUES[1] };
            seen.insert(x.to_bits());
            seen.len() <= most
        })
    };
    (0..width).map(is_category).collect()
}
