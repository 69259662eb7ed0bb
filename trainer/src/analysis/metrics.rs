//! How well a model's outputs match the targets.

use serde::{Deserialize, Serialize};

use super::selection::truth_for;
use super::statistics::mean;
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
}

/// See the fields of the same names in [`Evaluation`](super::Evaluation).
#[derive(Debug, Default)]
pub(crate) struct Metrics {
    pub graphs: usize,
    pub accuracy: Option<f64>,
    pub auroc: Option<f64>,
    pub rmse: Option<f64>,
    pub by_class: Vec<ClassFigures>,
    pub unconverged: usize,
    pub saturated: usize,
}

/// What the runtime gave for some examples of one graph.
pub(super) struct Answer {
    pub logits: Vec<f32>,
    pub converged: bool,
    pub saturated: bool,
}

impl Answer {
    pub fn of(result: &graphcam_runtime::Prediction<'_>, group: &Group, width: usize) -> Self {
        let rows = group.places.iter().flat_map(|place| &result.logits()[place * width..][..width]);
        Self {
            logits: rows.copied().collect(),
            converged: result.converged(),
            saturated: result.saturated(),
        }
    }
}

/// Runs `model` on `examples`: graphs, or at node level nodes.
pub(crate) fn measure(model: &ModelFile, data: &Dataset, examples: &[usize]) -> Result<Metrics> {
    let (names, truth) = truth_for(model, data)?;
    let groups = groups_with_truth(data, &truth, names.len(), examples)?;
    let answers = model.map_graphs(&Vec::from_iter(0..groups.len()), |runner, group| {
        let group = &groups[group];
        Ok(Answer::of(&*runner.explain(data, group.graph)?, group, names.len()))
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
    let (noun, count) = (data.level.noun(), data.examples());
    if examples.is_empty() {
        return Err(Error::new(format!("there is no {noun} to evaluate")).at(data.origin()));
    }
    for &example in examples {
        if example >= count {
            let message = format!("there is no {noun} {example} among its {count}, counted from 0");
            return Err(Error::new(message).at(data.origin()));
        } else if !truth.knows(example, width) {
            let message = "it has no class to compare with; give it one (graph.label in JSON), \
                           or use `graphcam explain`";
            return Err(Error::new(message).at(data.place_of_example(example)));
        }
    }
    Ok(Group::all(data, examples))
}

/// Of raw scores, with ties counting half. `None` unless both 0 and 1 occur.
fn auroc(pairs: impl Iterator<Item = (f32, f32)>) -> Option<f64> {
    let (scores, marks): (Vec<_>, Vec<_>) =
        pairs.map(|(score, value)| (score, value == 1.0)).unzip();
    graphcam_runtime::auroc(&scores, &marks, &mut vec![0; scores.len()]).ok()?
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
        let (mut by_class, mut correct, mut decisions) = (Vec::new(), 0, 0);
        for (k, name) in names.iter().enumerate() {
            let (class, examples) = (name.clone(), known(k).count());
            let mut figures =
                ClassFigures { class, examples, recall: None, auroc: None, rmse: None };
            match truth {
                Truth::Classes(_) => {
                    let own = || known(k).filter(|(_, value)| *value == 1.0);
                    // Of equal logits the first wins, as in the runtime.
                    let wins = |z: &[f32]| {
                        z[..k].iter().all(|x| *x < z[k]) && z[k..].iter().all(|x| *x <= z[k])
                    };
                    let (examples, found) = (own().count(), own().filter(|(z, _)| wins(z)).count());
                    (figures.examples, figures.recall) =
                        (examples, (examples > 0).then(|| found as f64 / examples as f64));
                    (correct, decisions) = (correct + found, decisions + examples);
                }
                Truth::Marks(_) => {
                    figures.auroc = auroc(known(k).map(|(z, value)| (z[k], value)));
                    correct +=
                        known(k).filter(|(z, value)| (z[k] > 0.0) == (*value == 1.0)).count();
                    decisions += examples;
                }
                Truth::Numbers(_) => {
                    let squares =
                        known(k).map(|(z, value)| (f64::from(z[k]) - f64::from(value)).powi(2));
                    figures.rmse = mean(&Vec::from_iter(squares)).map(f64::sqrt);
                }
            }
            by_class.push(figures);
        }
        let mean_of = |figure: fn(&ClassFigures) -> Option<f64>| {
            mean(&Vec::from_iter(by_class.iter().filter_map(figure)))
        };
        Self {
            graphs: groups.len(),
            accuracy: (decisions > 0).then(|| correct as f64 / decisions as f64),
            auroc: match truth {
                Truth::Classes(_) if width == 2 => {
                    auroc(known(1).map(|(z, value)| (z[1] - z[0], value)))
                }
                Truth::Classes(_) | Truth::Marks(_) | Truth::Numbers(_) => {
                    mean_of(|figures| figures.auroc)
                }
            },
            rmse: mean_of(|figures| figures.rmse),
            by_class,
            unconverged: answers.iter().filter(|answer| !answer.converged).count(),
            saturated: answers.iter().filter(|answer| answer.saturated).count(),
        }
    }
}
