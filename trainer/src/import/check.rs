//! `--check`: a batch of graphs, and the logits that PyTorch Geometric gives for it.

use std::path::Path;

use graphcam_runtime::Direction;
use nalgebra::DVector;

use super::assembly::Assembly;
use super::encoding::Encoding;
use super::tensors::{Tensor, Tensors, misshapen};
use crate::data::{Dataset, Graph};
use crate::{Error, ModelFile, Result};

/// The difference allowed in a logit, relative to the terms that were added up in it.
pub(super) const TOLERANCE: f64 = 1e-4;

pub(super) struct Check {
    /// Their attributes are the encoded features.
    pub data: Dataset,
    logits: Vec<DVector<f64>>,
    /// The model ends in `log_softmax`.
    normalised: bool,
}

/// One graph's logits on both sides.
pub(super) struct Comparison {
    pub graph: usize,
    pub error: f64,
    pub ours: Vec<f64>,
    pub theirs: Vec<f64>,
}

impl Check {
    /// Reads a check file for a model of these widths.
    pub fn open(path: &Path, inputs: usize, outputs: usize) -> Result<Self> {
        let tensors = Tensors::open(path)?;
        Self::read(tensors, path.display().to_string(), inputs, outputs)
            .map_err(|error| error.at(path.display()))
    }

    fn read(mut tensors: Tensors, name: String, inputs: usize, outputs: usize) -> Result<Self> {
        let mut take = |name| {
            tensors.take(name).ok_or_else(|| {
                Error::new(format!(
                    "the tensor {name} is missing; a check file holds x, edge_index, batch and \
                     logits (see `graphcam import --help`)"
                ))
            })
        };
        let (x, edges, batch, logits) =
            (take("x")?, take("edge_index")?, take("batch")?, take("logits")?);
        let nodes = batch.values.len();
        if x.shape != [nodes, inputs] {
            return Err(misshapen(
                "x",
                &x,
                format_args!("[{nodes}, {inputs}], for this batch and model,"),
            ));
        }
        let starts = starts(&batch, logits.values.len())?;
        let (graphs, count) = (split(&x, &edges, &batch, &starts)?, starts.len() - 1);
        if logits.shape != [count, outputs] && (outputs, &logits.shape[..]) != (1, &[count]) {
            return Err(misshapen(
                "logits",
                &logits,
                format_args!("[{count}, {outputs}], for this batch and model,"),
            ));
        }
        let logits: Vec<_> =
            logits.values.chunks(outputs).map(DVector::from_column_slice).collect();
        let adds_up_to_one =
            |row: &DVector<f64>| outputs > 1 && row.min() >= 0.0 && (row.sum() - 1.0).abs() < 1e-6;
        if logits.iter().all(adds_up_to_one) {
            return Err(Error::new(
                "the tensor logits holds probabilities; save what goes into the softmax",
            ));
        }
        let normalised = logits.iter().all(|row| adds_up_to_one(&row.map(f64::exp)));
        let data =
            Dataset { origin: name.clone(), name, graphs, attributes: inputs, ..Dataset::empty() };
        Ok(Self { data, logits, normalised })
    }

    pub fn graphs(&self) -> usize {
        self.logits.len()
    }

    /// Whether all its values lie between 0 and 1.
    pub fn are_fractions(&self) -> bool {
        self.logits.iter().flatten().all(|value| (0.0..=1.0).contains(value))
    }

    /// Whether it may hold the sigmoid of one logit, and not so near to 0 or 1 that any would fit.
    pub fn may_be_sigmoid(&self) -> bool {
        let tells = |row: &DVector<f64>| row.len() == 1 && (1e-3..1.0 - 1e-3).contains(&row[0]);
        self.are_fractions() && self.logits.iter().any(tells)
    }

    /// The first graph that differs, or else the one that comes nearest to it.
    pub fn compare(&self, assembly: &Assembly) -> Result<Comparison> {
        let trunk = assembly.trunk()?;
        let mut runner = trunk.runner();
        let mut worst = Comparison { graph: 0, error: -1.0, ours: vec![], theirs: vec![] };
        for (graph, theirs) in self.logits.iter().enumerate() {
            let result = runner.explain(&self.data, graph)?;
            let terms = |(class, bias)| {
                result.cam(class).iter().chain([bias]).map(|term| f64::from(term.abs())).sum()
            };
            let scale =
                result.offsets().iter().enumerate().map(terms).fold(f64::MIN_POSITIVE, f64::max);
            let (mut ours, scale) = assembly.finish(result.logits(), scale);
            if self.normalised {
                ours.add_scalar_mut(-ours.max());
                ours.add_scalar_mut(-ours.map(f64::exp).sum().ln());
            }
            let error = match assembly.layout.sigmoid {
                true => beyond_sigmoid(ours[0], theirs[0]) / scale,
                false => (&ours - theirs).amax() / scale.max(theirs.amax()),
            };
            if error > worst.error {
                worst = Comparison {
                    graph,
                    error,
                    ours: ours.as_slice().to_vec(),
                    theirs: theirs.as_slice().to_vec(),
                };
            }
            if error > TOLERANCE {
                break;
            }
        }
        Ok(worst)
    }

    /// Holds the features that `model` makes of `like` against `x`. Returns whether they are
    /// confirmed, which they cannot be unless the batch was drawn from `like`.
    pub fn compare_features(
        &self,
        model: &ModelFile,
        encoding: &Encoding,
        like: &Dataset,
    ) -> Result<bool> {
        let (mut runner, mut difference) = (model.runner(), None);
        for (number, graph) in self.data.graphs.iter().enumerate() {
            let mut twins: Vec<_> = (0..like.graphs().len()).collect();
            twins.retain(|&index| same_arcs(&like.graphs()[index], graph));
            let Some(&first) = twins.first() else { return Ok(false) };
            let mut agrees = false;
            while let (false, Some(twin)) = (agrees, twins.pop()) {
                runner.explain_observed(like, twin, &mut |features| {
                    if features.layer() == 0 {
                        let ours = (0..graph.nodes()).flat_map(|node| features.of_node(node));
                        agrees = ours
                            .zip(&graph.attributes)
                            .all(|(ours, theirs)| (ours - theirs).abs() <= 1e-5 * theirs.abs());
                    }
                })?;
            }
            difference = difference.or((!agrees).then_some((number, first)));
        }
        let Some((number, twin)) = difference else { return Ok(true) };
        Err(Error::difference(format!(
            "it has the edges of graph {twin} of {}, but its x is not that graph's {encoding}; nothing was \
             written. Draw the batch from that data, and name the data's transforms with \
             --one-hot-degree or --constant; or leave out --like, and give graphcam the finished \
             features as node attributes",
            like.origin()
        ))
        .at(self.data.place(number)))
    }
}

pub(super) fn same_arcs(first: &Graph, second: &Graph) -> bool {
    first.offsets == second.offsets && first.neighbours == second.neighbours
}

/// How far `logit` is from those whose sigmoid rounds to `probability` in float32.
fn beyond_sigmoid(logit: f64, probability: f64) -> f64 {
    let slack = 2.0 * f64::from(f32::EPSILON) * probability + f64::from(f32::MIN_POSITIVE);
    let [lowest, highest] = [-slack, slack].map(|slack| {
        let probability = (probability + slack).clamp(0.0, 1.0);
        (probability / (1.0 - probability)).ln()
    });
    (lowest - logit).max(logit - highest).max(0.0)
}

/// The first node of each graph, and the end of the last. A skipped number is an empty graph, of
/// which there are no more than `logits`.
fn starts(batch: &Tensor, logits: usize) -> Result<Vec<usize>> {
    let numbers = &batch.values;
    let is_number = |&number: &f64| {
        number.fract() == 0.0 && (0.0..(numbers.len() + logits) as f64).contains(&number)
    };
    match numbers.last().filter(|_| numbers.is_sorted() && numbers.iter().all(is_number)) {
        Some(&last) => Ok((0..=last as usize + 1)
            .map(|graph| numbers.partition_point(|&number| number < graph as f64))
            .collect()),
        None => Err(Error::new(
            "the tensor batch must number the nodes' graphs in order, from 0; save a Batch's own",
        )),
    }
}

/// The graphs of a batch.
fn split(x: &Tensor, edges: &Tensor, batch: &Tensor, starts: &[usize]) -> Result<Vec<Graph>> {
    let ([2, count], true) = (&edges.shape[..], edges.whole) else {
        return Err(misshapen("edge_index", edges, "[2, edges] of integers"));
    };
    let mut arcs = vec![Vec::new(); starts.len() - 1];
    for (&from, &to) in edges.values.iter().zip(&edges.values[*count..]) {
        let owner = |node: f64| batch.values.get(node as usize).filter(|_| node >= 0.0);
        let Some(&graph) = owner(from).filter(|&graph| Some(graph) == owner(to)) else {
            return Err(Error::new(format!(
                "the tensor edge_index joins {from} and {to}, which are not nodes of one graph; save a Batch's own"
            )));
        };
        arcs[graph as usize]
            .push([from, to].map(|node| (node as usize - starts[graph as usize]) as u32));
    }
    let (features, width) = (x.floats(), x.shape[1]);
    let graphs = arcs.iter().zip(starts.windows(2)).enumerate().map(|(index, (arcs, ends))| {
        let mut graph = Graph::from_edges(ends[1] - ends[0], arcs, Direction::Directed)?;
        if graph.arcs() != arcs.len() {
            return Err(Error::new(format!(
                "graph {index} repeats an edge, which PyTorch Geometric counts twice and graphcam \
                 once; coalesce edge_index before running the model"
            )));
        }
        graph.attributes = features[ends[0] * width..ends[1] * width].to_vec();
        Ok(graph)
    });
    graphs.collect()
}
