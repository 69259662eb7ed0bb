//! How well a model's outputs match the targets.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::decisions::{Decisions, highest};
use super::plausibility::Plausibility;
use super::selection::truth_for;
use super::statistics::{mean, standard_deviation};
use crate::data::Dataset;
use crate::data::examples::Group;
use crate::data::targets::Truth;
use crate::{Error, ModelFile, Result};

/// The figures of one class, label or target. Each is there only where it applies and is defined.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ClassFigures {
    /// Its name.
    pub class: String,
    /// The examples of this class; or those that have a value for this label or target.
    pub examples: usize,
    /// The share of a class's examples that the model puts in it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recall: Option<f64>,
    /// A label's area under the ROC curve.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub auroc: Option<f64>,
    /// A target's root mean squared error, in its own units.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rmse: Option<f64>,
    /// A label's examples, as `[true value][predicted value]`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub confusion: Option<[[usize; 2]; 2]>,
    /// By pattern, over the graphs of this class or with this label.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub plausibility: BTreeMap<String, Plausibility>,
}

/// A confusion matrix of more classes would be too large to keep.
const MOST_CONFUSED: usize = 1000;

/// See the fields of the same names in [`Evaluation`](super::Evaluation).
#[derive(Debug, Default)]
pub(crate) struct Metrics {
    pub graphs: usize,
    pub accuracy: Option<f64>,
    pub balanced_accuracy: Option<f64>,
    pub majority_baseline: Option<f64>,
    pub auroc: Option<f64>,
    pub rmse: Option<f64>,
    pub mean_baseline: Option<f64>,
    pub by_class: Vec<ClassFigures>,
    pub confusion: Vec<Vec<usize>>,
    pub unconverged: usize,
    pub saturated: usize,
}

/// What the runtime gave for some examples of one graph.
pub(super) struct Answer {
    /// For each example, the class with the highest logit.
    chosen: Vec<usize>,
    /// Example after example. Those of more than two classes are not needed, and may be thousands.
    logits: Vec<f32>,
    pub converged: bool,
    pub saturated: bool,
}

impl Answer {
    pub fn of(
        result: &graphcam_runtime::Prediction<'_>,
        group: &Group,
        truth: &Truth,
        width: usize,
    ) -> Self {
        let rows = group.places.iter().map(|place| &result.logits()[place * width..][..width]);
        Self {
            chosen: rows.clone().map(highest).collect(),
            logits: match truth {
                Truth::Classes(_) if width > 2 => Vec::new(),
                Truth::Classes(_) | Truth::Marks(_) | Truth::Numbers(_) => {
                    rows.flatten().copied().collect()
                }
            },
            converged: result.converged(),
            saturated: result.saturated(),
        }
    }
}

/// Runs `model` on `examples`: graphs, or at node level nodes.
pub(crate) fn measure(model: &ModelFile, data: &Dataset, examples: &[usize]) -> Result<Metrics> {
    let (names, truth) = truth_for(model, data)?;
    let groups = groups_with_truth(data, &truth, names.len(), examples)?;
    let graphs = Vec::from_iter(groups.iter().map(|group| group.graph));
    let answers = model.explain_graphs(data, &graphs, |_, group, result| {
        Ok(Answer::of(&*result?, &groups[group], &truth, names.len()))
    })?;
    Ok(Metrics::of(&names, &truth, &groups, &Vec::from_iter(&answers)))
}

/// `examples` by graph, or an error unless there are some and each has a value to compare with.
pub(super) fn groups_with_truth(
    data: &Dataset,
    truth: &Truth,
    width: usize,
    examples: &[usize],
) -> Result<Vec<Group>> {
    let groups = data.groups(data.level, examples)?;
    let Some(&example) = examples.iter().find(|&&example| !truth.knows(example, width)) else {
        return Ok(groups);
    };
    let message = "it has no class to compare with; give it one (graph.label in JSON), or use \
                   `graphcam explain`";
    Err(Error::new(message).at(data.place_of_example(example)))
}

/// Of raw scores, with ties counting half. `None` unless both 0 and 1 occur.
fn auroc(pairs: impl Iterator<Item = (f32, f32)>) -> Option<f64> {
    let (scores, marks): (Vec<_>, Vec<_>) =
        pairs.map(|(score, value)| (score, value == 1.0)).unzip();
    graphcam_runtime::auroc(&scores, &marks, &mut vec![0; scores.len()]).ok()?
}

/// [`Metrics::auroc`] of `rows`, each of which is an example with its logits.
pub(crate) fn mean_auroc(truth: &Truth, rows: &[(usize, &[f32])]) -> Option<f64> {
    let width = rows.first()?.1.len();
    let of = |output: usize, score: &dyn Fn(&[f32]) -> f32| {
        let pairs =
            rows.iter().map(|&(example, z)| (score(z), truth.value(example, output, width)));
        auroc(pairs.filter(|(_, value)| !value.is_nan()))
    };
    match truth {
        Truth::Classes(_) if width == 2 => of(1, &|z| z[1] - z[0]),
        Truth::Marks(_) => mean(&Vec::from_iter((0..width).filter_map(|k| of(k, &|z| z[k])))),
        Truth::Classes(_) | Truth::Numbers(_) => None,
    }
}

impl Metrics {
    /// The figures under their names for people, with the one that `task` is judged by first.
    pub fn named(&self, task: graphcam_runtime::Task) -> [(&'static str, Option<f64>); 3] {
        let mut all = [("RMSE", self.rmse), ("accuracy", self.accuracy), ("AUROC", self.auroc)];
        if task == graphcam_runtime::Task::MultiLabel {
            all.reverse();
        }
        all
    }

    /// What stands beside the figure that [`named`](Self::named) calls `name`, if anything does.
    pub fn context(&self, name: &str) -> String {
        let balanced = self.balanced_accuracy.map_or("undefined".into(), |all| format!("{all:.3}"));
        match (name, self.majority_baseline, self.mean_baseline) {
            ("accuracy", Some(majority), _) => {
                format!(" (majority baseline {majority:.3}, balanced accuracy {balanced})")
            }
            ("RMSE", _, Some(mean)) => format!(" (baseline of the mean {mean:.3})"),
            _ => String::new(),
        }
    }

    /// Whether the model does better than the best answer that ignores the graph.
    pub fn beats_baseline(&self) -> Option<bool> {
        let right = self.accuracy.zip(self.majority_baseline).map(|(own, base)| own > base);
        right.or(self.rmse.zip(self.mean_baseline).map(|(own, base)| own < base))
    }

    /// The warning for a model that does not beat its baseline on `examples`, such as `40 test
    /// graphs`.
    pub fn shortfall(&self, task: graphcam_runtime::Task, examples: &str) -> Option<String> {
        self.beats_baseline().filter(|&beats| !beats)?;
        let Some((accuracy, majority)) = self.accuracy.zip(self.majority_baseline) else {
            let (rmse, mean) = self.rmse.zip(self.mean_baseline)?;
            return Some(format!(
                "on {examples} the model does no better than always predicting their mean: RMSE \
                 {rmse:.3} against a baseline of {mean:.3}"
            ));
        };
        let is_of_labels = task == graphcam_runtime::Task::MultiLabel;
        let answer = if is_of_labels { "each label's majority" } else { "the majority class" };
        let advice = match self.balanced_accuracy {
            // One answer to everything gets at most a half.
            Some(balanced) if balanced > 0.5 => format!(
                "if the rare classes matter most, judge it by its balanced accuracy, {balanced:.3}"
            ),
            Some(balanced) => format!(
                "its balanced accuracy is {balanced:.3}. For rare classes, train any --arch but \
                 gesn with --class-weights balanced"
            ),
            None => "their targets are all alike, so score it on others too".into(),
        };
        Some(format!(
            "on {examples} the model does no better than always answering {answer}: accuracy \
             {accuracy:.3} against a baseline of {majority:.3}; {advice}"
        ))
    }

    pub(super) fn of(
        names: &[String],
        truth: &Truth,
        groups: &[Group],
        answers: &[&Answer],
    ) -> Self {
        let width = names.len();
        let logits = answers.iter().flat_map(|answer| answer.logits.chunks(width));
        let rows: Vec<_> = groups.iter().flat_map(Group::examples).zip(logits).collect();
        // The rows that have a value for an output, with that value.
        let known = |output: usize| {
            let all = rows
                .iter()
                .map(move |&(example, logits)| (logits, truth.value(example, output, width)));
            all.filter(|(_, value)| !value.is_nan())
        };
        let (mut by_class, mut decisions, mut deviations) =
            (Vec::new(), Decisions::default(), Vec::new());
        let mut confusion = Vec::new();
        if let Truth::Classes(classes) = truth {
            confusion.resize(if width <= MOST_CONFUSED { width } else { 0 }, vec![0; width]);
            let chosen = answers.iter().flat_map(|answer| &answer.chosen);
            for (example, &chosen) in groups.iter().flat_map(Group::examples).zip(chosen) {
                let Some(class) = classes[example] else { continue };
                decisions.add_class(class, chosen);
                confusion.get_mut(class).into_iter().for_each(|row| row[chosen] += 1);
            }
        }
        for (k, name) in names.iter().enumerate() {
            let (class, examples) = (name.clone(), known(k).count());
            let (recall, area, rmse, confusion, plausibility) = Default::default();
            let mut figures = ClassFigures {
                class,
                examples,
                recall,
                auroc: area,
                rmse,
                confusion,
                plausibility,
            };
            match truth {
                Truth::Classes(_) => {
                    let count = decisions.of_class(k);
                    (figures.examples, figures.recall) = (count.all, count.recall());
                }
                Truth::Marks(_) => {
                    figures.auroc = auroc(known(k).map(|(z, value)| (z[k], value)));
                    known(k).for_each(|(z, value)| decisions.add_label(k, value, z[k]));
                    figures.confusion = Some(decisions.of_label(k));
                }
                Truth::Numbers(_) => {
                    let squares =
                        known(k).map(|(z, value)| (f64::from(z[k]) - f64::from(value)).powi(2));
                    figures.rmse = mean(&Vec::from_iter(squares)).map(f64::sqrt);
                    let values = Vec::from_iter(known(k).map(|(_, value)| f64::from(value)));
                    deviations.extend(standard_deviation(&values));
                }
            }
            by_class.push(figures);
        }
        let mean_of = |figure: fn(&ClassFigures) -> Option<f64>| {
            mean(&Vec::from_iter(by_class.iter().filter_map(figure)))
        };
        Self {
            graphs: groups.len(),
            accuracy: decisions.accuracy(),
            balanced_accuracy: decisions.balanced_accuracy(),
            majority_baseline: decisions.majority_baseline(),
            auroc: mean_auroc(truth, &rows),
            rmse: mean_of(|figures| figures.rmse),
            mean_baseline: mean(&deviations),
            by_class,
            confusion,
            unconverged: answers.iter().filter(|answer| !answer.converged).count(),
            saturated: answers.iter().filter(|answer| answer.saturated).count(),
        }
    }
}
