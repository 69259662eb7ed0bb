//! Whether the nodes that CAM ranks first are the ones that the prediction depends on.

use serde::{Deserialize, Serialize};

use super::mean;
use crate::data::Graph;
use crate::{Result, Runner};

/// How the probability `p` of a class falls when nodes are removed with their edges.
///
/// A graph's top nodes are the `top` share of its nodes, rounded up, with the highest CAM for that
/// class, and any that tie with the last of them.
///
/// ```
/// # let model = graphcam::ModelFile::open("../models/ba2grid-gin3.gcam")?;
/// # let data = graphcam::data::load("ba2grid", &Default::default())?;
/// let mut options = graphcam::analysis::EvalOptions::default();
/// options.fidelity_top = Some(0.25);
/// let fidelity = graphcam::analysis::evaluate(&model, &data, &[1, 3], &options)?.fidelity.unwrap();
/// assert!(fidelity.plus > Some(0.5), "without its top nodes, the grid is gone");
/// # Ok::<(), graphcam::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fidelity {
    /// The mean of `p(graph) - p(graph without its top nodes)`. High means that they are needed.
    pub plus: Option<f64>,
    /// The mean of `p(graph) - p(top nodes alone)`. Low means that they are enough.
    pub minus: Option<f64>,
    /// The share of nodes that count as top nodes.
    pub top: f64,
    /// Graphs in the means.
    pub graphs: usize,
}

impl Fidelity {
    pub(super) fn of(top: f64, drops: impl Iterator<Item = (f64, f64)>) -> Self {
        let (plus, minus): (Vec<_>, Vec<_>) = drops.unzip();
        Self { plus: mean(&plus), minus: mean(&minus), top, graphs: plus.len() }
    }
}

/// One graph's fidelity+ and fidelity− for `class`, whose CAM is `cam`.
pub(super) fn drops(
    runner: &mut Runner<'_>,
    graph: &Graph,
    class: usize,
    cam: &[f32],
    top: f64,
) -> Result<(f64, f64)> {
    let mut sorted = cam.to_vec();
    sorted.sort_by(|a, b| b.total_cmp(a));
    // Less a little, so that a share such as 0.1 × 30 is not rounded up past 3.
    let count = (top * cam.len() as f64 - 1e-9).ceil().max(1.0) as usize;
    let least = sorted.get(count - 1).copied().unwrap_or(f32::MAX);
    let mut probability =
        |keep: &dyn Fn(usize) -> bool| probability_within(runner, graph, class, keep);
    let whole = probability(&|_| true)?;
    Ok((
        whole - probability(&|node| cam[node] < least)?,
        whole - probability(&|node| cam[node] >= least)?,
    ))
}

/// The probability of `class` for the subgraph of the nodes that `keep` keeps.
fn probability_within(
    runner: &mut Runner<'_>,
    graph: &Graph,
    class: usize,
    keep: &dyn Fn(usize) -> bool,
) -> Result<f64> {
    let part = graph.induced(keep);
    let prediction = runner.predict_part(&part)?;
    Ok(prediction.probabilities().nth(class).unwrap_or_default().into())
}
