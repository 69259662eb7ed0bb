//! What an integer model has lost against its float original.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::analysis::{EvalOptions, Evaluation, evaluate, labelled, mean, rank_correlation};
use crate::data::{Dataset, Level};
use crate::program::Task;
use crate::{Error, ModelFile, Result};

/// A figure of both models.
///
/// ```
/// # let model = graphcam::ModelFile::open("../models/ba2grid-gin3.gcam")?;
/// # let data = graphcam::data::load("ba2grid", &Default::default())?;
/// # let graphs = Vec::from_iter(0..100);
/// # let integer = graphcam::quantize::quantize(&model, &data, &graphs, &Default::default())?;
/// # let loss = graphcam::quantize::compare(&model, &integer, &data, &graphs)?;
/// assert!(loss.model_bytes.integer < loss.model_bytes.float / 2);
/// # Ok::<(), graphcam::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Both<T> {
    /// Of the original.
    pub float: T,
    /// Of the integer model.
    pub integer: T,
}

/// The result of [`compare`].
///
/// ```
/// # let model = graphcam::ModelFile::open("../models/ba2grid-gin3.gcam")?;
/// # let data = graphcam::data::load("ba2grid", &Default::default())?;
/// # let graphs = Vec::from_iter(0..100);
/// # let integer = graphcam::quantize::quantize(&model, &data, &graphs, &Default::default())?;
/// # let loss = graphcam::quantize::compare(&model, &integer, &data, &graphs)?;
/// assert!(loss.class_agreement > 0.98 && loss.saturated == 0);
/// # Ok::<(), graphcam::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Loss {
    /// The number of graphs compared.
    pub graphs: usize,
    /// The share of them on which both models name the same class; or of their nodes, or of their
    /// labels. NaN in a regression.
    pub class_agreement: f64,
    /// The largest difference in any class's or label's probability. NaN in a regression.
    pub probability_change: f64,
    /// The mean of Spearman's ρ between both models' CAM for the float model's class, or for each
    /// label or target. A graph whose float CAM is the same on all nodes has none; one whose integer
    /// CAM alone is counts as 0.
    pub cam_rank_correlation: Option<f64>,
    /// Over the examples that have the model's classes or labels, if any do.
    pub accuracy: Option<Both<f64>>,
    /// By pattern, as [`evaluate`] measures it; empty when `accuracy` is `None`.
    pub plausibility: BTreeMap<String, Both<f64>>,
    /// The graphs on which the integer model clipped a value.
    pub saturated: usize,
    /// The sizes of the files.
    pub model_bytes: Both<usize>,
    /// The largest difference in any logit; in a regression, in the target's own units.
    pub output_change: f64,
    /// As [`evaluate`] measures it, where it applies.
    pub auroc: Option<Both<f64>>,
    /// As [`evaluate`] measures it, where it applies.
    pub rmse: Option<Both<f64>>,
}

/// What one model makes of one graph.
struct Reading {
    logits: Vec<f32>,
    probabilities: Vec<f32>,
    /// The class of the graph or of each node, or whether each label holds.
    decisions: Vec<usize>,
    /// Output after output.
    cam: Vec<Vec<f64>>,
    saturated: bool,
}

fn read(model: &ModelFile, data: &Dataset, graphs: &[usize]) -> Result<Vec<Reading>> {
    let runtime = model.runtime();
    let (task, node_level, outputs) = (runtime.task(), runtime.is_node_level(), runtime.classes());
    model.map_graphs(graphs, |runner, graph| {
        let result = runner.explain(data, graph)?;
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

/// Runs both models on the listed `graphs` of `data`.
///
/// ```
/// # let model = graphcam::ModelFile::open("../models/ba2grid-gin3.gcam")?;
/// # let data = graphcam::data::load("ba2grid", &Default::default())?;
/// # let graphs = Vec::from_iter(0..100);
/// # let integer = graphcam::quantize::quantize(&model, &data, &graphs, &Default::default())?;
/// assert_eq!(graphcam::quantize::compare(&model, &integer, &data, &[100, 101])?.graphs, 2);
/// # Ok::<(), graphcam::Error>(())
/// ```
///
/// # Errors
///
/// When there are no graphs, or a model cannot run on one.
pub fn compare(
    float: &ModelFile,
    integer: &ModelFile,
    data: &Dataset,
    graphs: &[usize],
) -> Result<Loss> {
    if graphs.is_empty() {
        return Err(Error::new("there is no graph to compare the models on").at(data.origin()));
    }
    let (originals, integers) = (read(float, data, graphs)?, read(integer, data, graphs)?);
    let pairs = || originals.iter().zip(&integers);
    let largest_change = |numbers: fn(&Reading) -> &[f32]| {
        let both = pairs().flat_map(|(old, new)| numbers(old).iter().zip(numbers(new)));
        both.map(|(old, new)| f64::from((new - old).abs())).fold(f64::NAN, f64::max)
    };
    let decisions = pairs().flat_map(|(old, new)| old.decisions.iter().zip(&new.decisions));
    let agreements: Vec<_> = decisions.map(|(old, new)| f64::from(old == new)).collect();
    let classifies = float.runtime().task() == Task::Classify;
    let correlations = pairs().flat_map(|(old, new)| {
        let each = old.cam.iter().zip(&new.cam).enumerate();
        let chosen =
            each.filter(|(output, _)| !classifies || old.decisions.first() == Some(output));
        let varied = chosen.filter(|(_, (cam, _))| cam.iter().any(|share| *share != cam[0]));
        varied.map(|(_, (old, new))| rank_correlation(old, new).unwrap_or(0.0))
    });

    let (known, mut scored) = (labelled(float, data).unwrap_or_default(), graphs.to_vec());
    let ranges = data.examples_by_graph();
    scored.retain(|&graph| match data.level {
        Level::Graph => known.binary_search(&graph).is_ok(),
        Level::Node => ranges[graph].clone().any(|node| known.binary_search(&node).is_ok()),
    });
    let score = |model| evaluate(model, data, &scored, &EvalOptions::default());
    let scores = if scored.is_empty() { None } else { Some((score(float)?, score(integer)?)) };
    let both = |figure: fn(&Evaluation) -> Option<f64>| {
        let (float, integer) = scores.as_ref()?;
        Some(Both { float: figure(float)?, integer: figure(integer)? })
    };
    let plausibility = |(float, integer): &(Evaluation, Evaluation)| {
        let both = float.plausibility.iter().filter_map(|(pattern, float)| {
            Some((
                pattern.clone(),
                Both { float: float.mean?, integer: integer.plausibility[pattern].mean? },
            ))
        });
        both.collect()
    };
    Ok(Loss {
        graphs: graphs.len(),
        class_agreement: mean(&agreements).unwrap_or(f64::NAN),
        probability_change: largest_change(|reading| &reading.probabilities),
        output_change: largest_change(|reading| &reading.logits),
        cam_rank_correlation: mean(&Vec::from_iter(correlations)),
        accuracy: both(|found| Some(found.accuracy).filter(|accuracy| !accuracy.is_nan())),
        auroc: both(|found| found.auroc),
        rmse: both(|found| found.rmse),
        plausibility: scores.as_ref().map(plausibility).unwrap_or_default(),
        saturated: integers.iter().filter(|reading| reading.saturated).count(),
        model_bytes: Both { float: float.bytes().len(), integer: integer.bytes().len() },
    })
}
