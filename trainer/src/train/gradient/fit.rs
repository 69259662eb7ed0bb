//! The loop over epochs.

use std::cell::{OnceCell, RefCell};
use std::ops::ControlFlow;
use std::time::Instant;

use rand::seq::SliceRandom;

use super::batch::Batcher;
use super::colours::Colourings;
use super::learner::{Learner, failure};
use super::parameters::Checkpoint;
use super::sharing::Sharing;
use crate::data::examples::Group;
use crate::train::loss::Tally;
use crate::train::outcome::{Expected, Fit, Outcome, Stop};
use crate::train::problem::{Problem, Stream};
use crate::train::progress::{Epoch, Part, Work};
use crate::{ModelFile, Result};

/// The most logits that are kept to hold the runtime against.
const MOST_COMPARED: usize = 1 << 22;

/// The epoch with the best validation figure so far.
struct Best {
    epoch: usize,
    /// The lower the better: the AUROC negated, if it is measured, and then the loss.
    figures: (Option<f64>, f64),
    weights: Checkpoint,
}

pub(in crate::train) fn fit<'d>(
    problem: &Problem<'d, '_>,
    colourings: &Colourings,
    observer: &mut dyn FnMut(&Epoch<'_>) -> ControlFlow<()>,
) -> Result<Outcome<'d>> {
    let Problem { data, settings, split, .. } = *problem;
    let (program, ledger) = problem.untrained()?;
    // A shape that no file can hold is refused now, and not after training.
    ModelFile::from_program(&program, None)?;
    let sharing = Sharing::new(&program, data, colourings);
    let mut learner = Learner::new(problem, &program, &ledger.learned, &sharing)?;
    let batcher = RefCell::new(Batcher::new(&program, &sharing)?);
    let parts = [&split.train, &split.validation, &split.test]
        .map(|examples| (Group::all(data, examples), OnceCell::new()));
    let batches = |part: Part| {
        let (groups, batches) = &parts[part as usize];
        &batches.get_or_init(|| batcher.borrow_mut().cover(groups))[..]
    };

    let (mut order, mut random) =
        (parts[Part::Train as usize].0.clone(), problem.random(Stream::Order));
    let (mut number, mut seconds, mut rate) = (0_usize, 0.0, settings.learning_rate);
    let mut best = None::<Best>;
    let stop = loop {
        number += 1;
        let (began, mut tally) = (Instant::now(), Tally::default());
        order.shuffle(&mut random);
        // Of equal size, since a last batch of a few graphs would unsettle weights and statistics.
        let steps = order.len().div_ceil(settings.batch_size);
        for step in 0..steps {
            if number == 1 {
                (problem.watcher)(Work::Batches([step, steps]));
            }
            let graphs = &order[step * order.len() / steps..(step + 1) * order.len() / steps];
            learner.step(&batcher.borrow_mut().batch(graphs), rate, &mut tally)?;
        }
        if settings.centring {
            learner.recentre(batches(Part::Train))?;
        }
        seconds += began.elapsed().as_secs_f64();
        if number.is_multiple_of(settings.decay_every) {
            rate *= settings.decay_factor;
        }

        let scorer = |part| learner.score(batches(part));
        let (training, validation) = (tally.score(), scorer(Part::Validation)?);
        let weights = &learner.parameters.now;
        let finite = weights
            .learned
            .iter()
            .chain(weights.averages.values().flatten())
            .all(|value| value.is_finite());
        if !finite || validation.iter().chain([&training]).any(|score| !score.loss.is_finite()) {
            return Ok(Outcome::Diverged { epoch: number });
        }
        if let Some(score) = validation.filter(|_| settings.patience > 0)
            && let figures = (score.auroc.map(|auroc| -auroc), score.loss)
            && best.as_ref().is_none_or(|best| figures < best.figures)
        {
            best = Some(Best { epoch: number, figures, weights: weights.clone() });
        }
        if observer(&Epoch { number, training, validation, scorer: &scorer }).is_break() {
            break Stop::Interrupted;
        } else if training.loss < settings.stop_loss {
            break Stop::Loss;
        } else if best.as_ref().is_some_and(|best| number - best.epoch >= settings.patience) {
            break Stop::Patience;
        } else if number == settings.epochs {
            break Stop::Epochs;
        }
    };

    let kept_epoch = best.as_ref().map_or(number, |best| best.epoch);
    if let Some(best) = best {
        learner.parameters.now = best.weights;
        learner.parameters.upload().map_err(failure)?;
    }
    let held_out =
        [Part::Test, Part::Validation].into_iter().find(|&part| !batches(part).is_empty());
    let compared = held_out.unwrap_or(Part::Train);
    let units = problem.goal.units();
    let mut room = MOST_COMPARED;
    let within_room = |group: &&Group| {
        let left = room;
        room = room.saturating_sub(group.places.len() * units.len());
        left > 0
    };
    let groups = Vec::from_iter(parts[compared as usize].0.iter().take_while(within_room).cloned());
    let expected = learner.expected(&batcher.borrow_mut().cover(&groups))?;
    let expected = Expected { groups, units, ..expected };
    if expected.logits.iter().any(|logit| !logit.is_finite()) {
        return Ok(Outcome::Diverged { epoch: kept_epoch });
    }
    let program = learner.parameters.written_into(program.clone());
    Ok(Outcome::Fitted(Box::new(Fit {
        epochs: number,
        kept_epoch,
        stop,
        seconds,
        data,
        graphs: problem.graphs.clone(),
        provenance: problem.provenance(ledger.norms(&program)),
        program,
        expected,
        counter_examples: None,
    })))
}
