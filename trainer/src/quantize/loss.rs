//! What an integer model has lost against its float original.

use std::collections::BTreeMap;

use serde::Serialize;

use super::cause::{Cause, likely_cause};
use super::progress::{Progress, SILENT};
use super::readings::{Departure, Reading, read};
use crate::analysis::{EvalOptions, Evaluation, evaluate, labelled};
use crate::data::{Dataset, Level};
use crate::{Error, ModelFile, Result};

/// A figure of both models.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Both<T> {
    /// Of the original.
    pub float: T,
    /// Of the integer model.
    pub integer: T,
}

/// The result of [`compare`].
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
    /// `Some` if the integer model is not to be trusted: its class agreement is under 0.95, its CAM rank
    /// correlation under 0.9, or a regression's outputs move by more than 5% of their spread.
    pub likely_cause: Option<Cause>,
}

/// Runs both models on the listed `graphs` of `data`.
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
    compare_with_progress(float, integer, data, graphs, SILENT)
}

pub(crate) fn compare_with_progress(
    float: &ModelFile,
    integer: &ModelFile,
    data: &Dataset,
    graphs: &[usize],
    progress: Progress<'_>,
) -> Result<Loss> {
    if graphs.is_empty() {
        return Err(Error::new("there is no graph to compare the models on").at(data.origin()));
    }
    let originals = read(float, data, graphs, ("comparing: the float model", progress))?;
    let integers = read(integer, data, graphs, ("comparing: the integer model", progress))?;
    let pairs = || originals.iter().zip(&integers);
    let largest_change = |numbers: fn(&Reading) -> &[f32]| {
        let both = pairs().flat_map(|(old, new)| numbers(old).iter().zip(numbers(new)));
        both.map(|(old, new)| f64::from((new - old).abs())).fold(f64::NAN, f64::max)
    };
    let departure = Departure::between(float, &originals, &integers);

    let (known, mut scored) = (labelled(float, data).unwrap_or_default(), graphs.to_vec());
    let ranges = data.examples_by_graph();
    scored.retain(|&graph| match data.level {
        Level::Graph => known.binary_search(&graph).is_ok(),
        Level::Node => ranges[graph].clone().any(|node| known.binary_search(&node).is_ok()),
    });
    let score = |done, model| {
        progress("scoring both models", done, 2);
        evaluate(model, data, &scored, &EvalOptions::default())
    };
    let scores =
        if scored.is_empty() { None } else { Some((score(0, float)?, score(1, integer)?)) };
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
        class_agreement: departure.agreement(),
        probability_change: largest_change(|reading| &reading.probabilities),
        output_change: largest_change(|reading| &reading.logits),
        cam_rank_correlation: departure.cam_rank_correlation,
        accuracy: both(|found| Some(found.accuracy).filter(|accuracy| !accuracy.is_nan())),
        auroc: both(|found| found.auroc),
        rmse: both(|found| found.rmse),
        plausibility: scores.as_ref().map(plausibility).unwrap_or_default(),
        saturated: integers.iter().filter(|reading| reading.saturated).count(),
        model_bytes: Both { float: float.bytes().len(), integer: integer.bytes().len() },
        likely_cause: likely_cause(
            [float, integer],
            data,
            graphs,
            [&originals, &integers],
            departure,
        )?,
    })
}
