//! Whether the nodes that an explanation ranks first are the ones that the prediction depends on.

use serde::{Deserialize, Serialize};

use super::methods::Game;
use super::statistics::mean;
use crate::{Error, Result, Runner};

/// How the probability `p` of a class falls when nodes are removed with their edges. In a
/// regression, `p` is the predicted value.
///
/// A graph's top nodes are the `top` share of its nodes, rounded up, with the highest score for that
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
    pub(super) fn check(top: f64) -> Result<()> {
        let message = "the share of top nodes must be above 0 and below 1, such as 0.25";
        if top > 0.0 && top < 1.0 { Ok(()) } else { Err(Error::new(message)) }
    }

    pub(super) fn of(top: f64, drops: impl Iterator<Item = (f64, f64)>) -> Self {
        let (plus, minus): (Vec<_>, Vec<_>) = drops.unzip();
        Self { plus: mean(&plus), minus: mean(&minus), top, graphs: plus.len() }
    }
}

/// One prediction's fidelity+ and fidelity− for `class`, whose `scores` rank the players of `game`.
pub(super) fn drops(
    runner: &mut Runner<'_>,
    game: &Game<'_>,
    class: usize,
    scores: &[f32],
    top: f64,
) -> Result<(f64, f64)> {
    let score = |who: usize| scores[game.places[who]];
    let mut sorted = Vec::from_iter((0..game.players()).map(score));
    sorted.sort_by(|a, b| b.total_cmp(a));
    // Less a little, so that a share such as 0.1 × 30 is not rounded up past 3.
    let count = (top * sorted.len() as f64 - 1e-9).ceil().max(1.0) as usize;
    let least = sorted.get(count - 1).copied().unwrap_or(f32::MAX);
    let keeps = |trial: usize, who| [true, score(who) < least, score(who) >= least][trial];
    let p = game.play(runner, 3, keeps, |prediction| {
        f64::from(prediction.probabilities().nth(class).unwrap_or(prediction.logits()[class]))
    })?;
    Ok((p[0] - p[1], p[0] - p[2]))
}
