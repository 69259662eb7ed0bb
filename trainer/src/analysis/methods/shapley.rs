//! `score[c][v] = the mean, over orders, of logit[c](those before v, and v) − logit[c](those before v)`
//!
//! Each order is also taken backwards, which cancels much of the noise. The two are not independent,
//! so their mean is one sample of the standard error.

use super::game::Game;
use super::question::Question;
use super::scores::Scores;
use crate::analysis::contrast::Contrast;
use crate::data::seeded::Seeded;
use crate::{Result, Runner};

/// Trials in one call, so that a small graph's orders share their batches.
const TRIALS_AT_ONCE: usize = 1 << 12;

/// Welford's running mean and variance.
#[derive(Clone, Copy, Default)]
struct Tally {
    count: f64,
    mean: f64,
    squares: f64,
}

impl Tally {
    fn add(&mut self, sample: f64) {
        let step = sample - self.mean;
        self.count += 1.0;
        self.mean += step / self.count;
        self.squares += step * (sample - self.mean);
    }

    fn standard_error(&self) -> f64 {
        (self.squares / (self.count * (self.count - 1.0))).sqrt()
    }
}

pub(super) fn scores(
    runner: &mut Runner<'_>,
    game: &Game<'_>,
    contrast: Contrast,
    question: &Question,
) -> Result<Scores> {
    let (players, pairs) = (game.players(), question.samples.div_ceil(2));
    let (outputs, steps) = (runner.model().classes(), players + 1);
    game.admit(2 * pairs * steps, "take fewer samples, or choose another method")?;
    let (mut random, mut ranks) = (Seeded::new(question.seed), Vec::from_iter(0..players));
    // The margin is tallied after the outputs.
    let mut tallies = vec![vec![Tally::default(); players]; outputs + 1];
    let at_once = TRIALS_AT_ONCE.div_ceil(2 * steps);
    for first in (0..pairs).step_by(at_once) {
        let mut orders = Vec::new();
        for _ in first..pairs.min(first + at_once) {
            random.shuffle(&mut ranks);
            orders.extend([ranks.clone(), ranks.iter().map(|rank| players - 1 - rank).collect()]);
        }
        let keeps = |trial: usize, who: usize| orders[trial / steps][who] < trial % steps;
        let values = game.play(runner, orders.len() * steps, keeps, |prediction| {
            let logits = prediction.logits();
            Vec::from_iter(logits.iter().copied().chain([contrast.of_row(logits)]).map(f64::from))
        })?;
        for (pair, values) in orders.chunks(2).zip(values.chunks(2 * steps)) {
            for (output, tallies) in tallies.iter_mut().enumerate() {
                for (who, tally) in tallies.iter_mut().enumerate() {
                    let before = [pair[0][who], steps + pair[1][who]];
                    let [there, back] =
                        before.map(|at| values[at + 1][output] - values[at][output]);
                    tally.add((there + back) / 2.0);
                }
            }
        }
    }
    let placed = |figure: fn(&Tally) -> f64| {
        let each = tallies.iter().map(|tallies| {
            let mut all = vec![0.0; game.all];
            game.places.iter().zip(tallies).for_each(|(&at, tally)| all[at] = figure(tally) as f32);
            all
        });
        Vec::from_iter(each)
    };
    let (mut means, mut errors) = (placed(|tally| tally.mean), placed(Tally::standard_error));
    means.pop();
    Ok(Scores {
        contrast_errors: errors.pop(),
        errors: Some(errors),
        ..Scores::new(means, contrast)
    })
}
