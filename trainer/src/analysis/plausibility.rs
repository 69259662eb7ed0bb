//! How well CAM matches a pattern: the mean over graphs of its AUROC against the pattern's nodes.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::statistics::{mean, standard_deviation};
use crate::data::{Dataset, Graph};

/// The pattern that every data set has: the nodes with at least [`HIGH_DEGREE`] neighbours.
pub(crate) const DEGREE: &str = "degree";
const HIGH_DEGREE: usize = 3;

/// One pattern's plausibility. The figures are `None` when no graph could be scored.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Plausibility {
    /// The mean AUROC: 1 when CAM ranks all of the pattern's nodes first, 0.5 by chance.
    pub mean: Option<f64>,
    /// The standard deviation of the AUROC over the graphs.
    pub spread: Option<f64>,
    /// Graphs in the mean.
    pub scored: usize,
    /// Graphs in which the pattern marks all nodes or none, so that AUROC is undefined.
    pub skipped: usize,
    /// What the nodes' raw degree would score in place of CAM.
    pub degree_alone: Option<f64>,
}

/// One graph's AUROC, of CAM and of raw degree.
#[derive(Clone, Copy)]
pub(super) struct Score {
    cam: f64,
    degree: f64,
}

impl Plausibility {
    pub(super) fn of(graphs: impl Iterator<Item = Option<Score>>) -> Self {
        let graphs: Vec<_> = graphs.collect();
        let (cam, degree): (Vec<_>, Vec<_>) =
            graphs.iter().flatten().map(|score| (score.cam, score.degree)).unzip();
        Self {
            mean: mean(&cam),
            spread: standard_deviation(&cam),
            scored: cam.len(),
            skipped: graphs.len() - cam.len(),
            degree_alone: mean(&degree),
        }
    }
}

/// The names of the patterns of `data`, sorted.
pub(super) fn patterns(data: &Dataset) -> Vec<&str> {
    BTreeSet::from_iter(ground_truth(data).into_iter().chain([DEGREE])).into_iter().collect()
}

/// Those that the data itself marks.
pub(crate) fn ground_truth(data: &Dataset) -> Vec<&str> {
    let named = data.graphs().iter().flat_map(|graph| graph.masks.keys().map(String::as_str));
    BTreeSet::from_iter(named).into_iter().collect()
}

/// The nodes of `graph` that belong to `pattern`.
pub(crate) fn mask<'g>(graph: &'g Graph, pattern: &str) -> Option<Cow<'g, [bool]>> {
    let busy = || (0..graph.nodes()).map(|node| graph.neighbours(node).len() >= HIGH_DEGREE);
    graph.mask(pattern).map(Cow::Borrowed).or_else(|| (pattern == DEGREE).then(|| busy().collect()))
}

/// The AUROC of `scores` against each pattern of `graph`, where it is defined.
pub(crate) fn aurocs(graph: &Graph, scores: &[f32]) -> BTreeMap<String, Option<f64>> {
    let patterns = graph.masks.keys().map(String::as_str).chain([DEGREE]);
    patterns.map(|name| (name.into(), score(graph, name, scores).map(|it| it.cam))).collect()
}

/// `None` where AUROC is undefined.
pub(super) fn score(graph: &Graph, pattern: &str, cam: &[f32]) -> Option<Score> {
    score_of_pairs(graph, pattern, (0..).map(|node| [node; 2]).zip(cam.iter().copied()))
}

/// The same for the scores of pairs of nodes: an edge's ends, or one node twice. A pair belongs to
/// `pattern` if both do.
pub(super) fn score_of_pairs(
    graph: &Graph,
    pattern: &str,
    pairs: impl Iterator<Item = ([u32; 2], f32)>,
) -> Option<Score> {
    let mask = mask(graph, pattern)?;
    let columns = pairs.map(|(ends, score)| {
        let [a, b] = ends.map(|end| end as usize);
        let degree = graph.neighbours(a).len() + graph.neighbours(b).len();
        (mask[a] && mask[b], score, degree as f32)
    });
    let (marks, scores, degrees): (Vec<_>, Vec<_>, Vec<_>) = columns.collect();
    let mut scratch = vec![0; marks.len()];
    let mut auroc = |scores| graphcam_runtime::auroc(scores, &marks, &mut scratch).ok()?;
    Some(Score { cam: auroc(&scores)?, degree: auroc(&degrees)? })
}

impl Score {
    /// What `measure` says of `cam`, and of the degrees in its place.
    pub(super) fn by(
        graph: &Graph,
        cam: &[f32],
        mut measure: impl FnMut(&[f32]) -> Option<f64>,
    ) -> Option<Self> {
        let degrees = (0..graph.nodes()).map(|node| graph.neighbours(node).len() as f32);
        Some(Self { cam: measure(cam)?, degree: measure(&Vec::from_iter(degrees))? })
    }
}
