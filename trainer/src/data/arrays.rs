//! Graphs as PyTorch Geometric holds them: an `edge_index`, and a row for each node and each arc.

#![allow(missing_docs)]

use std::collections::BTreeSet;
use std::ops::Range;

use graphcam_runtime::{Label, MAX_NODES};
use rayon::prelude::*;

use super::arcs::{ArcData, Arcs};
use super::dataset::Dataset;
use super::graph::{Graph, NodeId, NodeIds};
use super::names::{check_codes, sorted};
use crate::wording::counted;
use crate::{Error, Result};

/// One graph, or a batch of them. A list of data is empty, or has a row for each node or arc.
#[derive(Clone, Copy, Debug, Default)]
pub struct Arrays<'a> {
    /// Where each graph's nodes end.
    pub ends: &'a [usize],
    pub senders: &'a [i64],
    pub receivers: &'a [i64],
    pub attributes: &'a [f32],
    pub labels: &'a [String],
    pub arc_attributes: &'a [f32],
    pub arc_labels: &'a [String],
    pub arc_weights: &'a [f32],
    /// What the user calls the nodes, if not by their numbers.
    pub ids: &'a [String],
}

impl Arrays<'_> {
    fn nodes(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    fn check(&self) -> Result<(), String> {
        let (nodes, arcs) = (self.nodes(), self.senders.len());
        if nodes > MAX_NODES || u32::try_from(arcs).is_err() {
            return Err(format!("it has more than {MAX_NODES} nodes or {} arcs", u32::MAX));
        }
        let one_each = |length: usize, rows| length == 0 || length == rows;
        let fits = self.ends.is_sorted()
            && self.receivers.len() == arcs
            && self.attributes.len().is_multiple_of(nodes)
            && self.arc_attributes.len().is_multiple_of(arcs)
            && [self.labels, self.ids].iter().all(|list| one_each(list.len(), nodes))
            && one_each(self.arc_labels.len(), arcs)
            && one_each(self.arc_weights.len(), arcs);
        if !fits {
            let (nodes, arcs) = (counted(nodes, "node"), counted(arcs, "arc"));
            return Err(format!("its lists do not have a row for each of {nodes} and {arcs}"));
        }
        match self.senders.iter().chain(self.receivers).find(|&&end| end as u64 >= nodes as u64) {
            Some(end) => Err(format!(
                "edge_index names node {end}, but there are {}, numbered from 0",
                counted(nodes, "node")
            )),
            None => Ok(()),
        }
    }

    fn graphs(&self) -> Result<Vec<Graph>, String> {
        self.check()?;
        // A counting sort: afterwards, the arcs into `v` are `order[starts[v]..starts[v + 1]]`.
        let mut starts = vec![0_u32; self.nodes() + 2];
        self.receivers.iter().for_each(|&receiver| starts[receiver as usize + 2] += 1);
        (2..starts.len()).for_each(|node| starts[node] += starts[node - 1]);
        let mut order = vec![[0; 2]; self.senders.len()];
        for ((&sender, &receiver), arc) in self.senders.iter().zip(self.receivers).zip(0..) {
            let next = &mut starts[receiver as usize + 1];
            order[*next as usize] = [sender as u32, arc];
            *next += 1;
        }
        let arc_labels = codes(self.arc_labels);
        let mut first = 0;
        let graphs = self.ends.iter().map(|&end| {
            let nodes = std::mem::replace(&mut first, end)..end;
            let arcs = self.arcs(nodes.clone(), &starts, &mut order, &arc_labels)?;
            Ok(self.graph(nodes, arcs))
        });
        graphs.collect()
    }

    /// The arcs of the graph that has `nodes`, and whether they have neither data nor repeats.
    /// `order` holds each arc's sender and its place.
    fn arcs(
        &self,
        nodes: Range<usize>,
        starts: &[u32],
        order: &mut [[u32; 2]],
        labels: &[Label],
    ) -> Result<(Arcs, bool), String> {
        let numbers = [self.arc_attributes, self.arc_weights];
        let has_data = labels.len() + numbers[0].len() + numbers[1].len() > 0;
        let data = |arc: u32| ArcData::row(labels, numbers, arc as usize, self.senders.len());
        let count = (starts[nodes.end] - starts[nodes.start]) as usize;
        let (mut arcs, mut is_plain) = (Arcs::with_capacity(nodes.len(), count), true);
        for node in nodes.clone() {
            let list = &mut order[starts[node] as usize..starts[node + 1] as usize];
            if !list.is_sorted_by(|a, b| a[0] < b[0]) {
                list.sort_unstable_by(|&[a, of_a], &[b, of_b]| {
                    a.cmp(&b).then_with(|| data(of_a).bits().cmp(&data(of_b).bits()))
                });
            }
            let mut last = u32::MAX;
            for &[sender, arc] in &*list {
                is_plain &= !has_data & (std::mem::replace(&mut last, sender) != sender);
                if !nodes.contains(&(sender as usize)) {
                    return Err(format!(
                        "the edge from node {sender} to node {node} joins two graphs of the batch"
                    ));
                }
                let sender = sender - nodes.start as u32;
                if has_data { arcs.push(sender, data(arc)) } else { arcs.senders.push(sender) }
            }
            arcs.end_node();
        }
        Ok((arcs, is_plain))
    }

    fn graph(&self, nodes: Range<usize>, (arcs, is_plain): (Arcs, bool)) -> Graph {
        let (offsets, neighbours, unmerged) = if is_plain {
            (arcs.offsets, arcs.senders, None)
        } else {
            let merged = arcs.merged();
            (merged.offsets, merged.senders, Some(Box::new(arcs)))
        };
        let width = self.attributes.len() / self.nodes().max(1);
        Graph {
            name: None,
            ids: match self.ids.get(nodes.clone()) {
                Some(ids) => NodeIds::Listed(ids.iter().cloned().map(NodeId::Text).collect()),
                None => NodeIds::CountedFrom(0),
            },
            directed: true,
            unmerged,
            offsets,
            neighbours,
            labels: codes(self.labels.get(nodes.clone()).unwrap_or_default()),
            attributes: self.attributes[nodes.start * width..nodes.end * width].to_vec(),
            class: None,
            masks: Default::default(),
            written: None,
            kept: None,
        }
    }
}

fn codes(labels: &[String]) -> Vec<Label> {
    labels.iter().map(|name| Label::named(name)).collect()
}

impl Dataset {
    /// The directed graphs of all `parts`, which must have the same columns.
    ///
    /// # Errors
    ///
    /// When an arc names a node that its graph does not have, or a list has the wrong length.
    #[doc(hidden)]
    pub fn from_arrays(name: &str, parts: &[Arrays<'_>]) -> Result<Self> {
        let mut data = Self { name: name.into(), origin: name.into(), ..Self::empty() };
        if let [only] = parts {
            data.graphs = only.graphs().map_err(Error::new)?;
        } else {
            let each: Vec<_> = parts.par_iter().map(Arrays::graphs).collect();
            for (index, graphs) in each.into_iter().enumerate() {
                let placed = |fault| Error::new(fault).at(format_args!("graph {index}"));
                data.graphs.extend(graphs.map_err(placed)?);
            }
        }
        let (mut labels, mut edge_labels) = (BTreeSet::new(), BTreeSet::new());
        for part in parts {
            labels.extend(part.labels);
            edge_labels.extend(part.arc_labels);
            let arc_width = part.arc_attributes.len() / part.senders.len().max(1);
            data.attributes = data.attributes.max(part.attributes.len() / part.nodes().max(1));
            data.edge_attributes = data.edge_attributes.max(arc_width);
            data.edge_weights |= !part.arc_weights.is_empty();
        }
        for (names, noun, list) in
            [(labels, "node", &mut data.labels), (edge_labels, "edge", &mut data.edge_labels)]
                .into_iter()
                .filter(|(names, ..)| !names.is_empty())
        {
            check_codes(names.iter().copied(), noun, "other labels").map_err(Error::new)?;
            *list = sorted(names.into_iter().cloned().collect());
        }
        Ok(data)
    }

    /// Marks the graphs in which every arc has a reverse as undirected, so that they are drawn so.
    #[doc(hidden)]
    pub fn find_undirected(&mut self) {
        for graph in &mut self.graphs {
            let has_reverse =
                |[from, to]: [u32; 2]| graph.neighbours(from as usize).binary_search(&to).is_ok();
            graph.directed = graph.directed && !graph.edges().all(has_reverse);
        }
    }
}
