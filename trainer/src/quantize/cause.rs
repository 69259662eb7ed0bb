//! Whether an integer model has lost too much, and why.

use serde::Serialize;

use super::readings::{Departure, Reading, median};
use crate::data::Dataset;
use crate::{ModelFile, Result};

pub(crate) const LEAST_AGREEMENT: f64 = 0.95;
pub(crate) const LEAST_CAM_CORRELATION: f64 = 0.9;

/// The most that a regression's outputs may move, as a share of their spread.
const MOST_DRIFT: f64 = 0.05;

/// Decisions that turn on less than this drift were as good as tied.
const TIED: f64 = 0.01;

/// A row of fewer steps than this has less precision than its 8-bit weights.
const FEW_STEPS: f32 = 128.0;

/// The likely reason for which an integer model is far from its float original.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Cause {
    /// Values grew beyond the headroom on most of the graphs that went wrong.
    Clipping,
    /// In some layer, the largest values of calibration leave a typical node under 7 bits.
    Hubs,
    /// The probabilities have hardly moved: the float model is all but undecided.
    Ties,
    /// None of those, which leaves the rounding of the weights.
    Weights,
}

/// `None` if the integer model is close enough.
pub(super) fn likely_cause(
    [float, integer]: [&ModelFile; 2],
    data: &Dataset,
    graphs: &[usize],
    [originals, integers]: [&[Reading]; 2],
    departure: Departure,
) -> Result<Option<Cause>> {
    let disagrees = departure.agreement() < LEAST_AGREEMENT;
    let drifts = departure.agreement().is_nan() && departure.drift > MOST_DRIFT;
    let misleads = departure.cam_rank_correlation.is_some_and(|rho| rho < LEAST_CAM_CORRELATION);
    if !(disagrees || drifts || misleads) {
        return Ok(None);
    }
    let pairs = originals.iter().zip(integers);
    let wrong = pairs.filter(|(old, new)| !disagrees || old.decisions != new.decisions);
    let clipped = wrong.clone().filter(|(_, new)| new.saturated).count();
    Ok(Some(if clipped > 0 && (!disagrees || 2 * clipped >= wrong.count()) {
        Cause::Clipping
    } else if lacks_bits(float, integer, data, graphs)? {
        Cause::Hubs
    } else if disagrees && departure.drift < TIED {
        Cause::Ties
    } else {
        Cause::Weights
    }))
}

/// Whether, in some layer, the median node of the median graph is only a few integer steps large.
fn lacks_bits(
    float: &ModelFile,
    integer: &ModelFile,
    data: &Dataset,
    graphs: &[usize],
) -> Result<bool> {
    let mut units = Vec::new();
    integer.runner().explain_observed(data, graphs[0], &mut |rows| units.push(rows.unit()))?;
    let sizes = float.map_graphs(graphs, |runner, graph| {
        let mut by_layer = Vec::new();
        runner.explain_observed(data, graph, &mut |rows| {
            let size = |node| rows.of_node(node).fold(0.0, |size, value| value.abs().max(size));
            by_layer.push(median((0..rows.nodes()).map(size).filter(|&size| size > 0.0).collect()));
        })?;
        Ok(by_layer)
    })?;
    // The features are left out: each attribute has a scaling of its own.
    Ok(units.iter().enumerate().skip(1).any(|(layer, unit)| {
        let size = median(sizes.iter().filter_map(|by_layer| *by_layer.get(layer)?).collect());
        size.zip(*unit).is_some_and(|(size, unit)| size < FEW_STEPS * unit)
    }))
}
