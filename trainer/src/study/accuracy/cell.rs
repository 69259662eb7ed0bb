//! The two accuracies of one variant on one data set.

use super::published;
use crate::analysis::{mean, standard_deviation};
use crate::study::record::Step;
use crate::study::results::{Results, Trial};
use crate::study::standing::Standing;

pub(super) struct Cell<'r> {
    pub data: &'r str,
    pub variant: &'r str,
    pub trials: Vec<&'r Trial<'r>>,
    pub best: Option<Best<'r>>,
    /// Each fold's test accuracy at the step that [`choose`] picks among all trials.
    pub honest: Option<[f64; 2]>,
    pub published: Option<[f64; 2]>,
    pub standing: Standing,
}

/// The paper's figure: the step with the highest test accuracy, averaged over the folds. The test
/// folds choose it, so it is optimistic.
pub(super) struct Best<'r> {
    pub trial: &'r Trial<'r>,
    /// From 0.
    pub step: usize,
    pub accuracy: [f64; 2],
}

impl<'r> Cell<'r> {
    pub fn all(results: &'r Results<'r>) -> Vec<Self> {
        let groups = results.grouped(|c| (c.data.as_str(), c.variant.as_str()));
        let cell = |((data, variant), trials): (_, Vec<_>)| Self {
            data,
            variant,
            best: best(&trials),
            honest: honest(&trials),
            published: published::accuracy(data, results.facts(data).graphs, variant),
            standing: standing(data, variant, &trials, &results.facts(data).majority),
            trials,
        };
        groups.into_iter().map(cell).collect()
    }

    /// `[epoch, accuracy on the training graphs]` of the best trial, averaged over the folds.
    pub fn training_curve(&self) -> Vec<[f64; 2]> {
        let Some(Best { trial, .. }) = self.best else { return Vec::new() };
        let point =
            |at: usize| Some([at as f64 + 1.0, over_folds(trial, at, |step| step.train)?[0]]);
        (0..trial.records[0].steps.len()).filter_map(point).collect()
    }
}

/// The mean and the standard deviation, in percent.
pub(super) fn percent(shares: impl Iterator<Item = Option<f64>>) -> Option<[f64; 2]> {
    let all = shares.map(|share| Some(100.0 * share?)).collect::<Option<Vec<_>>>()?;
    Some([mean(&all)?, standard_deviation(&all)?])
}

/// `None` if a fold diverged before this step.
pub(super) fn over_folds(
    trial: &Trial<'_>,
    step: usize,
    figure: fn(&Step) -> Option<f64>,
) -> Option<[f64; 2]> {
    percent(trial.records.iter().map(|record| figure(record.steps.get(step)?)))
}

fn best<'r>(trials: &[&'r Trial<'r>]) -> Option<Best<'r>> {
    let all = trials.iter().flat_map(|&trial| {
        (0..).map_while(move |step| {
            Some(Best { trial, step, accuracy: over_folds(trial, step, |step| Some(step.test))? })
        })
    });
    all.reduce(|best, next| if next.accuracy[0] > best.accuracy[0] { next } else { best })
}

/// For each fold, the step that [`choose`] picks among all trials.
fn honest_steps<'t>(trials: &[&'t Trial<'_>]) -> Vec<Option<&'t Step>> {
    let fold = |fold: usize| {
        choose(trials.iter().flat_map(|trial| &trial.records[fold].steps)).map(|(_, step)| step)
    };
    (0..trials.first().map_or(0, |trial| trial.records.len())).map(fold).collect()
}

fn honest(trials: &[&Trial<'_>]) -> Option<[f64; 2]> {
    percent(honest_steps(trials).into_iter().map(|step| Some(step?.test)))
}

/// `majority` has each fold's baseline.
fn standing(data: &str, variant: &str, trials: &[&Trial<'_>], majority: &[f64]) -> Standing {
    let steps: Vec<_> = honest_steps(trials).into_iter().collect::<Option<_>>().unwrap_or_default();
    let over_folds = |figure: fn(&Step) -> Option<f64>| {
        mean(&Vec::from_iter(steps.iter().filter_map(|step| figure(step))))
    };
    let (accuracy, majority_baseline) = (over_folds(|step| Some(step.test)), mean(majority));
    Standing {
        dataset: data.into(),
        variant: variant.into(),
        layers: None,
        accuracy,
        balanced_accuracy: over_folds(|step| step.balanced),
        majority_baseline,
        // Gains and losses that cancel over the folds must not pass by their rounding.
        beats_baseline: accuracy.zip(majority_baseline).map(|(own, base)| own > base + 1e-12),
    }
}

/// The step of the highest validation accuracy, and among those of the lowest validation loss; the
/// last of equals, and so the last of all without validation graphs. It never looks at the test.
pub(super) fn choose<'s>(steps: impl Iterator<Item = &'s Step>) -> Option<(usize, &'s Step)> {
    let merit = |step: &Step| (step.validation, step.validation_loss.map(|loss| -loss));
    steps.enumerate().reduce(|best, next| if merit(next.1) >= merit(best.1) { next } else { best })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::study::plan::{Configuration, Learner};
    use crate::study::record::Record;

    /// Of `[validation, its loss, test]`.
    fn record(steps: &[[f64; 3]]) -> Record {
        let step = |&[validation, loss, test]: &[f64; 3]| Step {
            train: None,
            validation: Some(validation),
            validation_loss: Some(loss),
            test,
            balanced: None,
        };
        Record { steps: steps.iter().map(step).collect(), ..Record::default() }
    }

    #[test]
    fn the_paper_s_epoch_is_common_to_the_folds_and_the_honest_one_ignores_the_test() {
        let records = vec![
            record(&[[0.5, 0.1, 1.0], [0.5, 0.1, 0.75], [0.9, 0.9, 0.25], [0.0, 9.0, 1.0]]),
            // This fold diverged in its fourth epoch.
            record(&[[0.8, 0.2, 0.5], [0.8, 0.3, 1.0], [0.1, 0.1, 0.75]]),
        ];
        let configuration = Configuration::new("data", "variant", Learner::Subtree(1));
        let trial = Trial { configuration: &configuration, records };
        let best = best(&[&trial]).unwrap();
        assert_eq!((best.step, best.accuracy), (1, [87.5, 12.5]));
        assert_eq!(honest(&[&trial]), Some([37.5, 12.5]));
    }

    #[test]
    fn without_validation_graphs_the_last_epoch_is_the_honest_one() {
        let step = |test| Step {
            train: None,
            validation: None,
            validation_loss: None,
            test,
            balanced: None,
        };
        assert_eq!(choose([step(0.9), step(0.6)].iter()).unwrap().0, 1);
    }
}
