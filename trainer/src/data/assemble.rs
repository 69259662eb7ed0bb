//! From annotated graphs to a data set. Every reader ends here.

use std::collections::{BTreeSet, HashMap};

use super::annotated::Annotated;
use super::dataset::Dataset;
use super::edge_list::EdgeList;
use super::graph::Graph;
use super::names::{check_codes, sorted};
use crate::wording::counted;
use crate::{Error, Result};

impl Dataset {
    /// A data set of graphs in memory: see [`Annotated`]. A mask that only some graphs have marks
    /// no node of the others.
    ///
    /// # Errors
    ///
    /// When there is no graph, a list has not one entry for each node or edge, the graphs differ
    /// in the features they have, or a number is not finite.
    pub fn from_graphs(name: &str, graphs: impl IntoIterator<Item = Annotated>) -> Result<Self> {
        Self::assemble(name, name, graphs)
    }

    pub(super) fn assemble(
        name: &str,
        origin: &str,
        annotated: impl IntoIterator<Item = Annotated>,
    ) -> Result<Self> {
        let (mut graphs, mut labels, mut class_of) = (Vec::new(), BTreeSet::new(), Vec::new());
        let (mut lists, mut edge_labels) = (Vec::new(), BTreeSet::new());
        for Annotated { graph, label_names, class, mut edges } in annotated {
            edge_labels.extend(edges.iter_mut().flat_map(|e| std::mem::take(&mut e.label_names)));
            lists.push(edges);
            graphs.push(graph);
            labels.extend(label_names);
            class_of.push(class);
        }
        if graphs.is_empty() {
            return Err(Error::new("it holds no graph").at(origin));
        }
        let classes = sorted(class_of.iter().flatten().cloned().collect());
        let ranks: HashMap<_, _> = classes.iter().zip(0..).collect();
        let patterns: BTreeSet<_> = graphs.iter().flat_map(|g| g.masks.keys().cloned()).collect();
        for (graph, class) in graphs.iter_mut().zip(&class_of) {
            graph.class = class.as_ref().map(|class| ranks[class]);
            let nodes = graph.nodes();
            for pattern in &patterns {
                graph.masks.entry(pattern.clone()).or_insert_with(|| vec![false; nodes]);
            }
        }
        let first = graphs.iter().find(|graph| graph.nodes() > 0);
        let attributes = first.map_or(0, |graph| graph.attributes.len() / graph.nodes());
        let listed = || lists.iter().flatten().filter(|edges| !edges.ends.is_empty());
        let mut widths = listed().map(|edges| edges.attributes.len() / edges.ends.len());
        let mut data = Self {
            name: name.into(),
            origin: origin.into(),
            graphs,
            classes,
            labels: sorted(labels),
            attributes,
            edge_labels: sorted(edge_labels),
            edge_attributes: widths.find(|&width| width > 0).unwrap_or(0),
            edge_weights: listed().any(|edges| !edges.weights.is_empty()),
            ..Self::empty()
        };
        check_codes(&data.labels, "node", "--no-node-labels")
            .and_then(|()| check_codes(&data.edge_labels, "edge", "--no-edge-data"))
            .map_err(|fault| Error::new(fault).at(origin))?;
        for (index, edges) in lists.into_iter().enumerate() {
            let graph = &data.graphs[index];
            let checked =
                data.check(graph).and_then(|()| data.check_edges(graph, edges.as_deref()));
            checked.map_err(|fault| Error::new(fault).at(data.place(index)))?;
            if let Some(edges) = edges.filter(|_| graph.unmerged.is_none()) {
                let arcs = edges.arcs(graph.nodes(), graph.directed);
                data.graphs[index].unmerged = arcs.unless_plain(graph.arcs());
            }
        }
        Ok(data)
    }

    fn check_edges(&self, graph: &Graph, list: Option<&EdgeList>) -> Result<(), String> {
        let widths = [
            ("edge label", usize::from(!self.edge_labels.is_empty())),
            ("edge attribute", self.edge_attributes),
            ("edge weight", usize::from(self.edge_weights)),
        ];
        let (edges, found) = match list {
            Some(list) => {
                (list.ends.len(), [list.labels.len(), list.attributes.len(), list.weights.len()])
            }
            None if widths.iter().all(|&(_, width)| width == 0) => return Ok(()),
            None => (graph.edges().count(), [0; 3]),
        };
        for ((noun, width), found) in widths.into_iter().zip(found) {
            if found != edges * width {
                let (found, edges) = (counted(found, noun), counted(edges, "edge"));
                return Err(format!(
                    "it has {found} for {edges}; give each edge of each graph {}",
                    width.max(1)
                ));
            }
        }
        let Some(list) = list else { return Ok(()) };
        for (numbers, width) in [(&list.attributes, self.edge_attributes), (&list.weights, 1)] {
            if let Some(place) = numbers.iter().position(|value| !value.is_finite()) {
                let [from, to] = list.ends[place / width].map(|end| graph.id(end as usize));
                return Err(format!("edge {from}-{to} has a number that is infinite or NaN"));
            }
        }
        Ok(())
    }

    fn check(&self, graph: &Graph) -> Result<(), String> {
        let nodes = graph.nodes();
        let has =
            |count, noun| format!("it has {} for {}", counted(count, noun), counted(nodes, "node"));
        if graph.labels.len() != nodes && !self.labels.is_empty() {
            let has = has(graph.labels.len(), "label");
            return Err(format!("{has}; label all nodes of all graphs, or pass --no-node-labels"));
        }
        if graph.attributes.len() != nodes * self.attributes {
            return Err(format!(
                "{}, where the first graph has {} for each node; give all nodes as many, or pass \
                 --no-node-attributes",
                has(graph.attributes.len(), "attribute"),
                self.attributes
            ));
        }
        if let Some(place) = graph.attributes.iter().position(|value| !value.is_finite()) {
            let node = graph.id(place / self.attributes);
            return Err(format!("node {node} has an attribute that is infinite or NaN"));
        }
        match graph.masks.iter().find(|(_, mask)| mask.len() != nodes) {
            Some((name, mask)) => Err(format!("{} in the mask {name}", has(mask.len(), "value"))),
            None => Ok(()),
        }
    }
}
