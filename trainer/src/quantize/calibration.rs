//! The calibration graphs as one graph, and the operations on its rows.

use std::ops::Range;

use graphcam_runtime::Label;
use graphcam_runtime::format::{Activation, Aggregator, LayerKind, Normalisation};
use nalgebra::{DMatrix, DVector};

use crate::compile::IntegerLinear;
use crate::data::Dataset;
use crate::program::{Domain, End, Inputs, Linear};

/// A column for each node or arc. The integers of a 16-bit activation are exact in it.
pub(super) type Rows = DMatrix<f32>;

pub(super) struct Calibration<'c> {
    pub data: &'c Dataset,
    pub graphs: &'c [usize],
    pub inputs: &'c Inputs,
    /// Each graph's columns: of nodes, and of arcs.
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

    /// What `read` gives of each graph, `width` values to a column.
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
        DMatrix::from_vec(width, values.len() / width, values)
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
        rows.select_columns(&nodes)
    }

    /// Joins, for each node, the columns that `column` names for its arcs.
    fn join(&self, rows: &Rows, aggregator: Aggregator, column: impl Fn(usize) -> usize) -> Rows {
        let mut joined = DMatrix::zeros(rows.nrows(), self.nodes());
        for (node, mut result) in joined.column_iter_mut().enumerate() {
            let arcs = self.arcs_into(node);
            for arc in arcs.clone() {
                let row = rows.column(column(arc));
                match aggregator {
                    Aggregator::Max if arc > arcs.start => {
                        result.zip_apply(&row, |a: &mut f32, b| *a = a.max(b))
                    }
                    Aggregator::Sum | Aggregator::Max => result += row,
                    Aggregator::Mean => result.axpy((arcs.len() as f32).recip(), &row, 1.0),
                }
            }
        }
        joined
    }

    pub fn reduce(&self, arcs: &Rows, aggregator: Aggregator) -> Rows {
        self.join(arcs, aggregator, |arc| arc)
    }

    /// What a fused layer of this `kind` makes of its senders' `rows`, before a node's own are put
    /// beside it.
    pub fn aggregate(&self, kind: &LayerKind, rows: &Rows) -> Rows {
        let neighbours =
            |rows, aggregator| self.join(rows, aggregator, |arc| self.senders[arc] as usize);
        match *kind {
            LayerKind::Gin { aggregator, epsilon } => {
                neighbours(rows, aggregator) + rows * (1.0 + epsilon)
            }
            LayerKind::GraphConv { aggregator } | LayerKind::Sage { aggregator } => {
                neighbours(rows, aggregator)
            }
            LayerKind::Gcn { normalisation } => {
                let lacks_loop =
                    |node: usize| !self.senders[self.arcs_into(node)].contains(&(node as u32));
                let count =
                    |node| (self.arcs_into(node).len() + usize::from(lacks_loop(node))) as f32;
                let [before, after] = match normalisation {
                    Normalisation::Mean => [0.0, 1.0],
                    Normalisation::Symmetric => [0.5, 0.5],
                };
                let mut scaled = rows.clone();
                scaled
                    .column_iter_mut()
                    .enumerate()
                    .for_each(|(node, mut row)| row /= count(node).powf(before));
                let mut sums =
                    self.join(&scaled, Aggregator::Sum, |arc| self.senders[arc] as usize);
                for (node, mut sum) in sums.column_iter_mut().enumerate() {
                    sum.axpy(lacks_loop(node).into(), &scaled.column(node), 1.0);
                    sum /= count(node).powf(after);
                }
                sums
            }
            LayerKind::Pna(_) | LayerKind::Gesn { .. } => unreachable!("the rules refuse it"),
        }
    }
}

/// The largest magnitude in each channel.
pub(super) fn reach(rows: &Rows) -> DVector<f64> {
    let mut reach = DVector::<f32>::zeros(rows.nrows());
    rows.column_iter()
        .for_each(|row| reach.zip_apply(&row, |reach, value| *reach = reach.max(value.abs())));
    reach.cast()
}

/// One above the other.
pub(super) fn stacked(parts: &[&Rows]) -> Rows {
    let (mut all, mut first) =
        (DMatrix::zeros(parts.iter().map(|part| part.nrows()).sum(), parts[0].ncols()), 0);
    for part in parts {
        all.rows_mut(first, part.nrows()).copy_from(part);
        first += part.nrows();
    }
    all
}

/// The nearest 16-bit integers.
pub(super) fn shorts(mut rows: Rows) -> Rows {
    rows.apply(|value| *value = value.round().clamp(i16::MIN.into(), i16::MAX.into()));
    rows
}

/// Multiplies each channel by its factor.
pub(super) fn scaled(mut rows: Rows, factors: &DVector<f64>) -> Rows {
    let factors = factors.clone().cast::<f32>();
    rows.column_iter_mut().for_each(|mut row| row.component_mul_assign(&factors));
    rows
}

pub(super) fn dense(linear: &Linear, rows: &Rows) -> Rows {
    let mut sums = &linear.weight * rows;
    sums.column_iter_mut().for_each(|mut row| row += &linear.bias);
    match linear.activation {
        Activation::Identity => {}
        Activation::Relu => sums.apply(|sum| *sum = sum.max(0.0)),
    }
    sums
}

pub(super) fn integer_dense(step: &IntegerLinear, rows: &Rows) -> Rows {
    let bias = DVector::from_iterator(step.bias.len(), step.bias.iter().map(|&bias| bias as f32));
    let sums = dense(
        &Linear { weight: step.weight.map(f32::from), bias, activation: step.activation },
        rows,
    );
    let factors = step
        .rescale
        .iter()
        .map(|rescale| f64::from(rescale.multiplier) / 2_f64.powi(16 + i32::from(rescale.shift)));
    shorts(scaled(sums, &DVector::from_iterator(step.bias.len(), factors)))
}
