//! What two models make of the same graphs, and how far apart that is.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::progress::Progress;
use crate::analysis::{mean, rank_correlation};
use crate::data::Dataset;
use crate::program::Task;
use crate::{ModelFile, Result};

/// What one model makes of one graph.
pub(super) struct Reading {
    pub logits: Vec<f32>,
    pub probabilities: Vec<f32>,
    /// The class of the graph or of each node, or whether each label holds.
    pub decisions: Vec<usize>,
    /// Output after output.
    cam: Vec<Vec<f64>>,
    pub saturated: bool,
}

pub(super) fn read(
    model: &ModelFile,
    data: &Dataset,
    graphs: &[usize],
    (step, progress): (&'static str, Progress<'_>),
) -> Result<Vec<Reading>> {
    let done = AtomicUsize::new(0);
    progress(step, 0, graphs.len());
    let runtime = model.runtime();
    let (task, node_level, outputs) = (runtime.task(), runtime.is_node_level(), runtime.classes());
    model.explain_graphs(data, graphs, |_, _, result| {
        let result = result?;
        progress(step, done.fetch_add(1, Ordering::Relaxed) + 1, graphs.len());
        let decisions = match task {
            Task::Classify if node_level => {
                (0..).map_while(|node| result.of_node(node)).map(|node| node.class()).collect()
            }
            Task::Classify => vec![result.class()],
            Task::MultiLabel => {
                result.logits().iter().map(|&logit| usize::from(logit > 0.0)).collect()
            }
            _ => Vec::new(),
        };
        let widened = |output| result.cam(output).iter().copied().map(f64::from).collect();
        Ok(Reading {
            logits: result.logits().into(),
            probabilities: result.probabilities().collect(),
            decisions,
            cam: (0..outputs).map(widened).collect(),
            saturated: result.saturated(),
        })
    })
}

/// How far an integer model's readings lie from those of its float original.
#[derive(Clone, Copy, Debug)]
pub(super) struct Departure {
    /// How many decisions there are, and how many of them differ.
    decisions: usize,
    flips: usize,
    /// The mean share of probability that has moved. In a regression, the mean change of an output as a
    /// share of its spread, counting at most 1.
    pub drift: f64,
    pub cam_rank_correlation: Option<f64>,
}

impl Departure {
    pub fn between(float: &ModelFile, originals: &[Reading], integers: &[Reading]) -> Self {
        let (model, pairs) = (float.runtime(), || originals.iter().zip(integers));
        let (classifies, outputs) = (model.task() == Task::Classify, model.classes());
        let decisions = || pairs().flat_map(|(old, new)| old.decisions.iter().zip(&new.decisions));
        let correlations = pairs().flat_map(|(old, new)| {
            let each = old.cam.iter().zip(&new.cam).enumerate();
            let chosen =
                each.filter(|(output, _)| !classifies || old.decisions.first() == Some(output));
            let varied = chosen.filter(|(_, (cam, _))| cam.iter().any(|share| *share != cam[0]));
            varied.map(|(_, (old, new))| rank_correlation(old, new).unwrap_or(0.0))
        });
        let drifts: Vec<_> = if model.task() == Task::Regress {
            let spreads =
                Vec::from_iter((0..outputs).map(|output| spread(originals, output, outputs)));
            let both = pairs().flat_map(|(old, new)| old.logits.iter().zip(&new.logits));
            both.zip(spreads.iter().cycle())
                .map(|((old, new), spread)| f64::from(((new - old).abs() / spread).min(1.0)))
                .collect()
        } else {
            // What one class loses, others gain.
            let factor = if classifies { outputs as f64 / 2.0 } else { 1.0 };
            let both =
                pairs().flat_map(|(old, new)| old.probabilities.iter().zip(&new.probabilities));
            both.map(|(old, new)| factor * f64::from((new - old).abs())).collect()
        };
        Self {
            decisions: decisions().count(),
            flips: decisions().filter(|(old, new)| old != new).count(),
            drift: mean(&drifts).unwrap_or(0.0),
            cam_rank_correlation: mean(&Vec::from_iter(correlations)),
        }
    }

    /// NaN in a regression.
    pub fn agreement(&self) -> f64 {
        (self.decisions - self.flips) as f64 / self.decisions as f64
    }

    /// Its worst figure, as a multiple of what a faithful model may lose: 2% of its decisions and one
    /// more, a drift of 2%, or 0.05 of CAM's rank correlation.
    pub fn shortfall(&self) -> f64 {
        let flips = self.flips as f64 / (1.0 + 0.02 * self.decisions as f64);
        let cam = self.cam_rank_correlation.map_or(0.0, |rho| (1.0 - rho) / 0.05);
        flips.max(self.drift / 0.02).max(cam)
    }
}

/// The median, if there are any values.
pub(super) fn median(mut values: Vec<f32>) -> Option<f32> {
    let middle = values.len() / 2;
    (!values.is_empty()).then(|| *values.select_nth_unstable_by(middle, f32::total_cmp).1)
}

/// The median distance of an output from its median, which a few huge graphs do not set. Of an output
/// that never varies, its size.
fn spread(readings: &[Reading], output: usize, outputs: usize) -> f32 {
    let values =
        || readings.iter().flat_map(|reading| reading.logits.iter().skip(output).step_by(outputs));
    let centre = median(values().copied().collect()).unwrap_or(0.0);
    let distances = values().map(|value| (value - centre).abs()).filter(|&distance| distance > 0.0);
    median(distances.collect()).unwrap_or(centre.abs()).max(f32::MIN_POSITIVE)
}
