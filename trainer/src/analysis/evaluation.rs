//! A model's figures, and the pattern that its explanations follow.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::attribution::best_auroc;
use super::fidelity::{self, Fidelity};
use super::methods::{Explainer, Game, Question};
use super::metrics::{Answer, ClassFigures, Metrics, groups_with_truth, measure};
use super::norms::WeightNorms;
use super::plausibility::{self, Plausibility, Score};
use super::selection::{labelled, truth_for};
use crate::data::targets::Truth;
use crate::data::{Dataset, Element, Level};
use crate::program::Task;
use crate::wording::find;
use crate::{Error, ModelFile, Result};

/// What [`evaluate`] measures.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct EvalOptions {
    /// The name of the class or label whose graphs are scored; by default the model's last.
    pub class: Option<String>,
    /// Measure [`Fidelity`] too, with this share of each graph's nodes as its top nodes.
    pub fidelity_top: Option<f64>,
    /// Its `method`, `samples` and `seed` give the scores that are judged; by default CAM.
    pub scores: Question,
}

/// The result of [`evaluate`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The number of graphs.
    pub graphs: usize,
    /// The share of the examples that the model puts in their own class, or of the known labels
    /// that it gets right. NaN in a regression.
    #[serde(default = "undefined", skip_serializing_if = "is_undefined")]
    pub accuracy: f64,
    /// The class or label that `plausibility` and `fidelity` are about. A regression and a
    /// node-level model have neither, and this is empty.
    pub class: String,
    /// By pattern, over the graphs of `class` with that class's CAM.
    pub plausibility: BTreeMap<String, Plausibility>,
    /// By pattern, over all graphs, each with the CAM of its own class. Only for classes.
    pub plausibility_all: BTreeMap<String, Plausibility>,
    /// The pattern with the highest `plausibility`, unless none is above chance. Of equals, the first.
    pub pattern: Option<String>,
    /// Over the graphs of `class`, if it was asked for.
    pub fidelity: Option<Fidelity>,
    /// The size of the model's weights.
    pub weight_norms: WeightNorms,
    /// Graphs on which a GESN did not reach its fixed point.
    pub unconverged: usize,
    /// Graphs on which an integer model clipped a value.
    pub saturated: usize,
    /// What the model predicts.
    #[serde(default)]
    pub task: Task,
    /// The number of nodes that were scored, under a node-level model.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub nodes: Option<usize>,
    /// The area under the ROC curve: of two classes, or the mean over the labels that have both a 0
    /// and a 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub auroc: Option<f64>,
    /// The root mean squared error of a regression; of several targets, the mean of theirs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rmse: Option<f64>,
    /// For each class, label or target.
    #[serde(default)]
    pub by_class: Vec<ClassFigures>,
    /// The mean recall of the classes that occur; of labels, that of their 0s and 1s. `None` unless
    /// at least two occur.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub balanced_accuracy: Option<f64>,
    /// The accuracy of always answering these examples' commonest class, or each label's commonest
    /// value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub majority_baseline: Option<f64>,
    /// The RMSE of always predicting these examples' mean.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mean_baseline: Option<f64>,
    /// Whether the accuracy is above its baseline, or the RMSE below.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub beats_baseline: Option<bool>,
    /// For molecules with [SMARTS patterns](crate::data::ReadOptions::smarts): over those of `class`
    /// that have them all, the best AUROC against any mask that joins some matches of each.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attribution: Option<Plausibility>,
    /// The examples as `[true class][predicted class]`, for up to 1000 classes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub confusion: Vec<Vec<usize>>,
}

fn undefined() -> f64 {
    f64::NAN
}

fn is_undefined(figure: &f64) -> bool {
    figure.is_nan()
}

impl Evaluation {
    /// Without any figure of an explanation.
    fn of(model: &ModelFile, metrics: Metrics) -> Result<Self> {
        let beats_baseline = metrics.beats_baseline();
        let Metrics { graphs, accuracy, auroc, rmse, by_class, unconverged, saturated, .. } =
            metrics;
        let (class, plausibility, plausibility_all, pattern, fidelity, nodes) = Default::default();
        Ok(Self {
            graphs,
            accuracy: accuracy.unwrap_or(f64::NAN),
            class,
            plausibility,
            plausibility_all,
            pattern,
            fidelity,
            weight_norms: WeightNorms::of(model)?,
            unconverged,
            saturated,
            task: model.runtime().task(),
            nodes,
            auroc,
            rmse,
            by_class,
            balanced_accuracy: metrics.balanced_accuracy,
            majority_baseline: metrics.majority_baseline,
            mean_baseline: metrics.mean_baseline,
            beats_baseline,
            attribution: None,
            confusion: metrics.confusion,
        })
    }

    /// Its figures of all classes together.
    pub(crate) fn metrics(&self) -> Metrics {
        let Self { balanced_accuracy, majority_baseline, auroc, rmse, mean_baseline, .. } = *self;
        let accuracy = Some(self.accuracy).filter(|accuracy| !accuracy.is_nan());
        let rest = Metrics::default();
        Metrics {
            accuracy,
            balanced_accuracy,
            majority_baseline,
            auroc,
            rmse,
            mean_baseline,
            ..rest
        }
    }
}

struct Outcome {
    answer: Answer,
    /// For the graph's own class, or each of its labels: by pattern, what that one's scores get.
    scores: BTreeMap<usize, Vec<Option<Score>>>,
    attribution: Option<Score>,
    drops: Option<(f64, f64)>,
}

/// Scores a node-level `model` on the listed `nodes` of `data`, which count on through all graphs.
///
/// # Errors
///
/// As [`evaluate`], and when `data` was not read at node level.
pub fn evaluate_nodes(model: &ModelFile, data: &Dataset, nodes: &[usize]) -> Result<Evaluation> {
    if !model.runtime().is_node_level() {
        return Err(Error::new("the model predicts something of each graph, and nothing of nodes"));
    }
    Ok(Evaluation {
        nodes: Some(nodes.len()),
        ..Evaluation::of(model, measure(model, data, nodes)?)?
    })
}

/// Runs `model` on the listed `graphs` of `data`, on all cores. A node-level model is scored on all
/// their nodes that have a target.
///
/// ```
/// use graphcam::analysis::{EvalOptions, evaluate, test_graphs};
/// use graphcam::{ModelFile, data};
///
/// let model = ModelFile::open("../models/ba2grid-gin1.gcam")?;
/// let data = data::load("ba2grid", &data::ReadOptions::default())?;
/// let found = evaluate(&model, &data, &test_graphs(&model, &data)?, &EvalOptions::default())?;
/// assert_eq!(found.pattern.as_deref(), Some("degree"));
/// # Ok::<(), graphcam::Error>(())
/// ```
///
/// # Errors
///
/// When there are no graphs, a graph has no class or one that the model lacks, or the model
/// cannot run on a graph.
pub fn evaluate(
    model: &ModelFile,
    data: &Dataset,
    graphs: &[usize],
    options: &EvalOptions,
) -> Result<Evaluation> {
    options.fidelity_top.map(Fidelity::check).transpose()?;
    let (names, truth) = truth_for(model, data)?;
    if data.level == Level::Node {
        let (ranges, mut listed) = (data.examples_by_graph(), graphs.to_vec());
        listed.sort_unstable();
        let mut nodes = labelled(model, data)?;
        nodes.retain(|&node| {
            listed.binary_search(&ranges.partition_point(|range| range.end <= node)).is_ok()
        });
        return evaluate_nodes(model, data, &nodes);
    }
    let groups = groups_with_truth(data, &truth, names.len(), graphs)?;
    let chosen = match &options.class {
        None => names.len() - 1,
        Some(name) => find("class", name, names.iter().map(String::as_str))?,
    };
    let patterns = plausibility::patterns(data);
    let has_smarts =
        data.featurizer().is_some() && data.graphs().iter().any(|graph| !graph.masks.is_empty());
    let graphs = Vec::from_iter(groups.iter().map(|group| group.graph));
    let Question { method, samples, seed, .. } = options.scores;
    let explainer =
        Explainer::new(model, &Question { method, samples, seed, ..Question::default() })?;
    let outcomes = model.explain_graphs(data, &graphs, |runner, group, result| {
        let index = groups[group].graph;
        let (result, graph) = (result?, &data.graphs()[index]);
        let answer = Answer::of(&result, &groups[group], &truth, names.len());
        let mut outcome =
            Outcome { answer, scores: BTreeMap::new(), attribution: None, drops: None };
        let own = Vec::from_iter((0..names.len()).filter(|&class| {
            truth.task() != Task::Regress && truth.value(index, class, names.len()) == 1.0
        }));
        if own.is_empty() {
            return Ok(outcome);
        }
        let all = explainer.account(runner, data, index, None, &result)?.nodes.by_output;
        for &class in &own {
            let of = |pattern: &&str| plausibility::score(graph, pattern, &all[class]);
            outcome.scores.insert(class, patterns.iter().map(of).collect());
        }
        if has_smarts && own.contains(&chosen) {
            outcome.attribution =
                Score::by(graph, &all[chosen], |scores| best_auroc(graph, scores));
        }
        if let Some(top) = options.fidelity_top.filter(|_| own.contains(&chosen)) {
            let scene = explainer.scene(graph, None)?;
            let game = Game::new(&scene, runner, Element::Node);
            let drops = fidelity::drops(runner, &game, chosen, &all[chosen], top);
            outcome.drops = Some(drops.map_err(|error| error.at(data.place(index)))?);
        }
        Ok(outcome)
    })?;

    let answers: Vec<_> = outcomes.iter().map(|outcome| &outcome.answer).collect();
    let mut figures = Evaluation::of(model, Metrics::of(&names, &truth, &groups, &answers))?;
    let by_pattern = |scored: &[&Vec<Option<Score>>]| -> BTreeMap<_, _> {
        let of = |pattern: usize| Plausibility::of(scored.iter().map(|each| each[pattern]));
        patterns.iter().enumerate().map(|(index, &name)| (name.to_owned(), of(index))).collect()
    };
    let scored = outcomes.iter().flat_map(|outcome| &outcome.scores);
    let plausibility_all = match truth {
        Truth::Classes(_) => by_pattern(&Vec::from_iter(scored.clone().map(|(_, each)| each))),
        Truth::Marks(_) => BTreeMap::new(),
        Truth::Numbers(_) => return Ok(figures),
    };
    let mut by_class = vec![Vec::new(); names.len()];
    scored.for_each(|(&class, each)| by_class[class].push(each));
    for (row, scored) in figures.by_class.iter_mut().zip(by_class) {
        row.plausibility = by_pattern(&scored);
    }
    let plausibility = figures.by_class[chosen].plausibility.clone();
    let drops = outcomes.iter().filter_map(|outcome| outcome.drops);
    let of_class = outcomes.iter().filter(|outcome| outcome.scores.contains_key(&chosen));
    Ok(Evaluation {
        attribution: has_smarts
            .then(|| Plausibility::of(of_class.map(|outcome| outcome.attribution))),
        class: names[chosen].clone(),
        pattern: followed(&plausibility),
        plausibility,
        plausibility_all,
        fidelity: options.fidelity_top.map(|top| Fidelity::of(top, drops)),
        ..figures
    })
}

fn followed(plausibility: &BTreeMap<String, Plausibility>) -> Option<String> {
    const CHANCE: f64 = 0.5;
    let means = plausibility.iter().filter_map(|(name, pattern)| Some((name, pattern.mean?)));
    // Of equals, the first: `max_by` takes the last.
    let best = means.rev().filter(|&(_, mean)| mean > CHANCE).max_by(|a, b| a.1.total_cmp(&b.1));
    best.map(|(name, _)| name.clone())
}
