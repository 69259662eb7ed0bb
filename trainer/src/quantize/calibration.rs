//! The calibration graphs as one graph, and what passes along its arcs.

use std::ops::Range;

use graphcam_runtime::Label;
use graphcam_runtime::format::{Aggregator, LayerKind, Normalisation};
use nalgebra::DMatrix;

use super::rows::{Rows, WIDE};
use crate::Result;
use crate::data::Dataset;
use crate::model::{feature_rows, features_of};
use crate::program::{Domain, End, Inputs};

pub(super) struct Calibration<'c> {
    data: &'c Dataset,
    graphs: &'c [usize],
    inputs: &'c Inputs,
    /// Each graph's rows: of nodes, and of arcs.
    spans: [Vec<Range<usize>>; 2],
    /// The arcs into node `v` are `offsets[v]..offsets[v + 1]`.
    offsets: Vec<usize>,
    senders: Vec<u32>,
}

impl<'c> Calibration<'c> {
    pub fn new(data: &'c Dataset, graphs: &'c [usize], inputs: &'c Inputs) -> Self {
        let (mut spans, mut offsets, mut senders) = ([Vec::new(), Vec::new()], vec![0], Vec::new());
        for &graph in graphs {
            let (view, first_node, first_arc) = (
                data.graphs()[graph].view_for(inputs.parallel_arcs),
                offsets.len() - 1,
                senders.len(),
            );
            for node in 0..view.nodes() {
                senders
                    .extend(view.neighbours(node).iter().map(|sender| sender + first_node as u32));
                offsets.push(senders.len());
            }
            spans[0].push(first_node..offsets.len() - 1);
            spans[1].push(first_arc..senders.len());
        }
        Self { data, graphs, inputs, spans, offsets, senders }
    }

    pub fn spans(&self, domain: Domain) -> &[Range<usize>] {
        &self.spans[usize::from(domain == Domain::Arc)]
    }

    fn nodes(&self) -> usize {
        self.offsets.len() - 1
    }

    fn arcs_into(&self, node: usize) -> Range<usize> {
        self.offsets[node]..self.offsets[node + 1]
    }

    /// What `read` gives of each graph, `width` values to a row.
    fn collect(
        &self,
        width: usize,
        read: impl Fn(graphcam_runtime::Graph<'_>) -> Vec<f32>,
    ) -> Rows {
        let views = self
            .graphs
            .iter()
            .map(|&graph| self.data.graphs()[graph].view_for(self.inputs.parallel_arcs));
        let values: Vec<_> = views.flat_map(read).collect();
        Rows::Dense(DMatrix::from_vec(width, values.len() / width, values))
    }

    pub fn features(&self) -> Result<Rows> {
        let (Self { data, graphs, inputs, .. }, features) = (self, &self.inputs.nodes);
        let width = features.width();
        if width <= WIDE || 2 * (features.labels.len() + features.degrees) < width {
            return features_of(inputs, data, graphs).map(Rows::Dense);
        }
        let rows = feature_rows(inputs, data, graphs, |nodes, node, rows| {
            rows.push((0..).zip(nodes.of_node(node)).filter(|&(_, value)| value != 0.0).collect());
        })?;
        Ok(Rows::Sparse { width, rows })
    }

    pub fn attributes(&self, domain: Domain) -> Rows {
        match domain {
            Domain::Arc => {
                self.collect(self.inputs.edges.attributes, |view| view.arc_attributes().into())
            }
            Domain::Node | Domain::Graph => {
                self.collect(self.inputs.nodes.attributes.len(), |view| view.attributes().into())
            }
        }
    }

    pub fn weights(&self) -> Rows {
        self.collect(1, |view| view.arc_weights().into())
    }

    /// Each label's place in its vocabulary.
    pub fn labels(&self, domain: Domain) -> Rows {
        let on_arcs = domain == Domain::Arc;
        let names = if on_arcs { &self.inputs.edges.labels } else { &self.inputs.nodes.labels };
        let places: std::collections::HashMap<_, _> =
            names.iter().map(|name| Label::named(name)).zip(0_u16..).collect();
        self.collect(1, |view| {
            let labels = if on_arcs { view.arc_labels() } else { view.labels() };
            labels.iter().map(|label| places.get(label).copied().unwrap_or(0).into()).collect()
        })
    }

    pub fn gather(&self, rows: &Rows, end: End) -> Rows {
        let nodes: Vec<_> = match end {
            End::Sender => self.senders.iter().map(|&sender| sender as usize).collect(),
            End::Receiver => {
                (0..self.nodes()).flat_map(|node| self.arcs_into(node).map(move |_| node)).collect()
            }
        };
        rows.select(&nodes)
    }

    /// Joins, for each node, the rows that `row` names for its arcs.
    fn join(&self, rows: &Rows, aggregator: Aggregator, row: impl Fn(usize) -> usize) -> Rows {
        rows.join((0..self.nodes()).map(|node| self.arcs_into(node)), row, aggregator)
    }

    pub fn reduce(&self, arcs: &Rows, aggregator: Aggregator) -> Rows {
        self.join(arcs, aggregator, |arc| arc)
    }

    /// What a fused layer of this `kind` makes of its senders' `rows`, before a node's own are put
    /// beside it.
    pub fn aggregate(&self, kind: &LayerKind, rows: &Rows) -> Rows {
        let neighbours =
            |rows: &Rows, aggregator| self.join(rows, aggregator, |arc| self.senders[arc] as usize);
        match *kind {
            LayerKind::Gin { aggregator, epsilon } => {
                neighbours(rows, aggregator).plus(rows.clone().times(1.0 + epsilon))
            }
            LayerKind::GraphConv { aggregator } | LayerKind::Sage { aggregator } => {
                neighbours(rows, aggregator)
            }
            LayerKind::Gcn { normalisation } => {
                let added_loops = Vec::from_iter((0..self.nodes()).map(|node| {
                    // Less than 0 where it takes repeated ones away.
                    let senders = self.senders[self.arcs_into(node)].iter();
                    1.0 - senders.filter(|&&sender| sender as usize == node).count() as f32
                }));
                let divided = |rows: Rows, power: f32| {
                    let count = |node| self.arcs_into(node).len() as f32 + added_loops[node];
                    let divisors =
                        Vec::from_iter((0..self.nodes()).map(|node| count(node).powf(power)));
                    rows.map_at(|node, _, value| value / divisors[node])
                };
                let [before, after] = match normalisation {
                    Normalisation::Mean => [0.0, 1.0],
                    Normalisation::Symmetric => [0.5, 0.5],
                };
                let sent = divided(rows.clone(), before);
                let sums = neighbours(&sent, Aggregator::Sum);
                divided(sums.plus(sent.map_at(|node, _, value| value * added_loops[node])), after)
            }
            LayerKind::Pna(_) | LayerKind::Gesn { .. } => unreachable!("the rules refuse it"),
        }
    }
}
