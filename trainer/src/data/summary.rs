//! A data set in numbers.

use std::collections::{BTreeMap, HashMap};

use graphcam_runtime::Label;

use super::{Dataset, Graph};

#[derive(Debug, serde::Serialize)]
pub(crate) struct Summary {
    pub graphs: usize,
    pub nodes: usize,
    /// An undirected edge counts once.
    pub edges: usize,
    pub classes: usize,
    pub directed_graphs: usize,
    /// Of any one graph.
    pub max_nodes: usize,
    pub max_edges: usize,
    pub max_degree: usize,
    /// The number of different ones.
    pub node_labels: usize,
    pub node_attributes: usize,
    /// The number of different ones.
    pub edge_labels: usize,
    pub edge_attributes: usize,
    pub edge_weights: bool,
    /// An undirected edge is two arcs, and parallel ones count.
    pub arcs_by_label: BTreeMap<String, usize>,
    /// The arcs that a model without edge data sees merged into others.
    pub parallel_arcs: usize,
    /// How many graphs have a node of each pattern.
    pub patterns: BTreeMap<String, usize>,
    pub by_class: Vec<ClassSummary>,
    /// Whether no two classes' ranges of average degree meet.
    pub degree_separates_classes: bool,
}

#[derive(Debug, serde::Serialize)]
pub(crate) struct ClassSummary {
    pub class: String,
    pub graphs: usize,
    /// The least and the greatest, as in Table 1 of Fontanesi et al.
    pub average_degree: [f64; 2],
}

impl Summary {
    pub fn of(data: &Dataset) -> Self {
        let graphs = &data.graphs;
        let edges: Vec<_> = graphs.iter().map(|graph| graph.edges().count()).collect();
        let degrees = graphs.iter().flat_map(|g| (0..g.nodes()).map(|v| g.neighbours(v).len()));
        let mut patterns = BTreeMap::new();
        for (pattern, mask) in graphs.iter().flat_map(|graph| &graph.masks) {
            *patterns.entry(pattern.clone()).or_default() += usize::from(mask.contains(&true));
        }
        let by_class = by_class(data);
        let mut ranges: Vec<_> = by_class.iter().map(|class| class.average_degree).collect();
        ranges.sort_by(|a, b| a[0].total_cmp(&b[0]));
        Self {
            graphs: graphs.len(),
            nodes: graphs.iter().map(Graph::nodes).sum(),
            edges: edges.iter().sum(),
            classes: data.classes.len(),
            directed_graphs: graphs.iter().filter(|graph| graph.directed).count(),
            max_nodes: graphs.iter().map(Graph::nodes).max().unwrap_or(0),
            max_edges: edges.into_iter().max().unwrap_or(0),
            max_degree: degrees.max().unwrap_or(0),
            node_labels: data.labels.len(),
            node_attributes: data.attributes,
            edge_labels: data.edge_labels.len(),
            edge_attributes: data.edge_attributes,
            edge_weights: data.edge_weights,
            arcs_by_label: arcs_by_label(data),
            parallel_arcs: graphs.iter().map(|g| g.all_arcs().senders.len() - g.arcs()).sum(),
            patterns,
            by_class,
            degree_separates_classes: ranges.len() > 1
                && ranges.windows(2).all(|pair| pair[0][1] < pair[1][0]),
        }
    }
}

fn arcs_by_label(data: &Dataset) -> BTreeMap<String, usize> {
    let mut counts = HashMap::new();
    for &label in data.graphs.iter().flat_map(|graph| graph.all_arcs().labels) {
        *counts.entry(label).or_default() += 1;
    }
    let count = |name| counts.get(&Label::named(name)).copied().unwrap_or(0);
    data.edge_labels.iter().map(|name| (name.clone(), count(name))).collect()
}

/// Without the classes that have no graph, as in a subset.
fn by_class(data: &Dataset) -> Vec<ClassSummary> {
    let mut classes = BTreeMap::new();
    for graph in &data.graphs {
        let (Some(class), degree) = (graph.class, graph.average_degree()) else { continue };
        let summary = classes.entry(class).or_insert_with(|| ClassSummary {
            class: data.classes[class].clone(),
            graphs: 0,
            average_degree: [degree; 2],
        });
        let [least, most] = summary.average_degree;
        summary.average_degree = [least.min(degree), most.max(degree)];
        summary.graphs += 1;
    }
    classes.into_values().collect()
}
