//! The fewest edges found whose removal changes a decision.
//!
//! Sets of edges grow one edge at a time. All sets of a size are tried while they are few, and after
//! that those that extend the most promising. The first that succeeds then gives back each edge
//! that it can spare.

use std::collections::BTreeSet;

use graphcam_runtime::Task;

use super::game::Game;
use super::question::Question;
use crate::analysis::contrast::Contrast;
use crate::analysis::decisions::highest;
use crate::{Result, Runner};

/// The most sets of one size that are tried, unless one set has more ways to grow.
const SETS: usize = 2048;
/// From this size on, only the best set is followed, and it grows by a quarter at a step.
const LARGE: usize = 8;

/// The result of a search.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Counterfactual {
    /// The edges, each as two nodes. The decision stands if any one of them is put back.
    pub removed: Vec<[u32; 2]>,
    /// The class without them. Of a label it is 1 or 0, and of a regression 1 above the threshold.
    pub class: usize,
    /// The logits without them.
    pub logits: Vec<f32>,
    /// Whether every smaller set was tried, so that none will do.
    pub is_smallest: bool,
}

/// What counts as a change.
enum Goal {
    /// Any other class wins; or if one is named, that one.
    Class {
        now: usize,
        wanted: Option<usize>,
    },
    Crossing {
        output: usize,
        threshold: f32,
        is_above: bool,
    },
}

impl Goal {
    fn of(task: Task, logits: &[f32], contrast: Contrast, question: &Question) -> Self {
        if task == Task::Classify && logits.len() > 1 {
            let now = highest(logits);
            let wanted = question.versus.into_iter().chain(question.class).find(|&it| it != now);
            return Self::Class { now, wanted };
        }
        let (output, threshold) = (contrast.class, question.threshold.unwrap_or(0.0));
        Self::Crossing { output, threshold, is_above: logits[output] > threshold }
    }

    fn class(&self, logits: &[f32]) -> usize {
        match *self {
            Self::Class { .. } => highest(logits),
            Self::Crossing { output, threshold, .. } => usize::from(logits[output] > threshold),
        }
    }

    fn is_met(&self, logits: &[f32]) -> bool {
        let class = self.class(logits);
        match *self {
            Self::Class { now, wanted } => wanted.map_or(class != now, |wanted| class == wanted),
            Self::Crossing { is_above, .. } => class != usize::from(is_above),
        }
    }

    /// How far `logits` fall short of it.
    fn distance(&self, logits: &[f32]) -> f32 {
        let lead = |class| Contrast::of(Task::Classify, logits, Some(class), None).of_row(logits);
        match *self {
            Self::Class { now, wanted } => wanted.map_or_else(|| lead(now), |wanted| -lead(wanted)),
            Self::Crossing { output, is_above: true, .. } => logits[output],
            Self::Crossing { output, is_above: false, .. } => -logits[output],
        }
    }
}

/// Players, ascending; and the logits without them.
type Trial = (Vec<usize>, Vec<f32>);

/// `edges` are those of the whole graph, and `logits` its own.
pub(super) fn search(
    runner: &mut Runner<'_>,
    game: &Game<'_>,
    edges: &[[u32; 2]],
    logits: &[f32],
    contrast: Contrast,
    question: &Question,
) -> Result<Option<Counterfactual>> {
    let (goal, players) =
        (Goal::of(runner.model().task(), logits, contrast, question), game.players());
    game.admit(players * (LARGE + 4 * players.max(1).ilog2() as usize), "take a smaller graph")?;
    // The sets with their logits: those that succeed first, then the nearest to it.
    let mut ranked = |sets: Vec<Vec<usize>>| -> Result<Vec<Trial>> {
        let keeps = |trial: usize, who| sets[trial].binary_search(&who).is_err();
        let logits = game.play(runner, sets.len(), keeps, |p| p.logits().to_vec())?;
        let key = |logits: &[f32]| (!goal.is_met(logits), goal.distance(logits));
        let mut trials = Vec::from_iter(sets.into_iter().zip(logits).map(|it| (key(&it.1), it)));
        trials.sort_by(|(a, _), (b, _)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        Ok(trials.into_iter().map(|(_, trial)| trial).collect())
    };
    // Every set of up to `ruled_out` edges has been tried in vain.
    let (mut parents, mut ruled_out, mut is_complete) = (vec![Vec::new()], 0, true);
    let mut best = loop {
        let size = parents[0].len() + 1;
        let mut trials = ranked(grown(&parents, players))?;
        if trials.first().is_some_and(|(_, logits)| goal.is_met(logits)) {
            break trials.swap_remove(0);
        } else if size >= players {
            return Ok(None);
        }
        ruled_out += usize::from(is_complete);
        is_complete &= trials.len() * (players - size) <= SETS * (size + 1);
        parents = trials.into_iter().map(|(set, _)| set).collect();
        if !is_complete && size >= LARGE {
            let joined = BTreeSet::from_iter(parents.iter().take(size / 4).flatten().copied());
            // One is left for the next step to add.
            parents = vec![joined.into_iter().take(players - 1).collect()];
        } else if !is_complete {
            parents.truncate((SETS / (players * size)).max(1));
        }
    };
    let without =
        |set: &[usize], back| Vec::from_iter(set.iter().copied().filter(|&who| who != back));
    // An edge that was needed may be spared once another is back, so this goes on until none is.
    let mut before = usize::MAX;
    while std::mem::replace(&mut before, best.0.len()) > best.0.len() {
        for back in best.0.clone() {
            if best.0.len() > ruled_out + 1 {
                let smaller = ranked(vec![without(&best.0, back)])?.swap_remove(0);
                best = if goal.is_met(&smaller.1) { smaller } else { best };
            }
        }
    }
    let (set, logits) = best;
    Ok(Some(Counterfactual {
        removed: set.iter().map(|&who| edges[game.places[who]]).collect(),
        class: goal.class(&logits),
        is_smallest: set.len() == ruled_out + 1,
        logits,
    }))
}

/// Each set that is one of `parents` and one more player.
fn grown(parents: &[Vec<usize>], players: usize) -> Vec<Vec<usize>> {
    let children = parents.iter().flat_map(|set| {
        (0..players).filter_map(move |who| {
            let place = set.binary_search(&who).err()?;
            Some([&set[..place], &[who], &set[place..]].concat())
        })
    });
    BTreeSet::from_iter(children).into_iter().collect()
}
