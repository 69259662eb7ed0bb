//! Methods of explanation side by side, on the same predictions.

use std::collections::BTreeMap;

use graphcam_runtime::Explanation;
use rayon::prelude::*;
use serde::Serialize;

use super::fidelity::{self, Fidelity};
use super::methods::{Explainer, Game, Method, Question, Scores};
use super::plausibility::{self, Plausibility, Score};
use super::selection::truth_for;
use crate::data::examples::Group;
use crate::data::targets::Truth;
use crate::data::{Dataset, Element, Level};
use crate::{ModelFile, Result, Runner};

/// One row of [`compare_methods`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MethodFigures {
    /// What gave the scores.
    pub method: Method,
    /// Whether they are the class's less its rival's, or those of its own logit.
    pub contrast: bool,
    /// By pattern of the data's ground truth.
    pub plausibility: BTreeMap<String, Plausibility>,
    /// The same for edges. One belongs to a pattern if both its ends do.
    pub edge_plausibility: BTreeMap<String, Plausibility>,
    /// Of the nodes' scores.
    pub fidelity: Fidelity,
}

/// What one ranking of one prediction is worth.
struct Marks {
    /// By pattern, for the nodes and for the edges.
    scores: Vec<[Option<Score>; 2]>,
    drops: (f64, f64),
}

/// Explains each of `examples` by each of `methods`: graphs, or under a node-level model nodes, which
/// count on through all graphs. `question` gives the class, its rival and the sampling, and `top`
/// is that of [`Fidelity`]. A classifier has two rows for each method.
///
/// # Errors
///
/// As [`explain`](super::explain), and when there is no such example.
pub fn compare_methods(
    model: &ModelFile,
    data: &Dataset,
    examples: &[usize],
    methods: &[Method],
    question: &Question,
    top: f64,
) -> Result<Vec<MethodFigures>> {
    Fidelity::check(top)?;
    let of_nodes = model.runtime().is_node_level();
    let groups = data.groups(if of_nodes { Level::Node } else { Level::Graph }, examples)?;
    let graphs = Vec::from_iter(groups.iter().map(|group| group.graph));
    let patterns = plausibility::ground_truth(data);
    let mut rows = Vec::new();
    for &method in methods {
        let (node, edges) = (of_nodes.then_some(0), !patterns.is_empty());
        let asked = Question { method: Some(method), node, edges, ..question.clone() };
        let judge =
            Judge { explainer: Explainer::new(model, &asked)?, data, patterns: &patterns, top };
        let marks = model.explain_graphs(data, &graphs, |runner, place, result| {
            let (Group { graph, places, .. }, result) = (&groups[place], result?);
            let of = |runner: &mut _, node| judge.marks(runner, *graph, node, &result);
            let marks: Result<Vec<_>> = match of_nodes {
                true => places
                    .par_iter()
                    .map_init(|| runner.clone(), |own, &node| of(own, Some(node)))
                    .collect(),
                false => of(runner, None).map(|marks| vec![marks]),
            };
            marks.map_err(|error| error.at(data.place(*graph)))
        })?;
        let marks = Vec::from_iter(marks.iter().flatten());
        for row in 0..marks.first().map_or(0, |rankings| rankings.len()) {
            let by_pattern = |element: usize| {
                let of = |at: usize| marks.iter().map(move |all| all[row].scores[at][element]);
                let named = patterns.iter().enumerate();
                named.map(|(at, &name)| (name.to_owned(), Plausibility::of(of(at)))).collect()
            };
            rows.push(MethodFigures {
                method,
                contrast: row == 1,
                plausibility: by_pattern(0),
                edge_plausibility: by_pattern(1),
                fidelity: Fidelity::of(top, marks.iter().map(|all| all[row].drops)),
            });
        }
    }
    Ok(rows)
}

/// Those of `examples` that have `class` or that label; in a regression, all.
pub(crate) fn examples_of(
    model: &ModelFile,
    data: &Dataset,
    examples: &[usize],
    class: usize,
) -> Result<Vec<usize>> {
    let (names, truth) = truth_for(model, data)?;
    let has = |&example: &usize| {
        matches!(truth, Truth::Numbers(_)) || truth.value(example, class, names.len()) == 1.0
    };
    Ok(examples.iter().copied().filter(has).collect())
}

struct Judge<'a> {
    explainer: Explainer,
    data: &'a Dataset,
    patterns: &'a [&'a str],
    top: f64,
}

impl Judge<'_> {
    /// For the class's own scores, and then for their contrast if it has a rival.
    fn marks(
        &self,
        runner: &mut Runner<'_>,
        index: usize,
        node: Option<usize>,
        result: &Explanation<'_>,
    ) -> Result<Vec<Marks>> {
        let graph = &self.data.graphs()[index];
        let scene = self.explainer.scene(graph, node)?;
        let account = self.explainer.account_of(runner, &scene, result)?;
        let [nodes, edges] = [Element::Node, Element::Edge].map(|of| Game::new(&scene, runner, of));
        let (class, ends) = (account.contrast.class, Vec::from_iter(graph.edges()));
        let rankings = [false].into_iter().chain(account.contrast.versus.map(|_| true));
        let marks = rankings.map(|is_contrast| {
            fn chosen(scores: &Scores, class: usize, is_contrast: bool) -> &[f32] {
                if is_contrast { &scores.contrast } else { &scores.by_output[class] }
            }
            let of_nodes = chosen(&account.nodes, class, is_contrast);
            let of_edges = account.edges.as_ref().map(|scores| chosen(scores, class, is_contrast));
            let scores = self.patterns.iter().map(|pattern| {
                let each_node = nodes.places.iter().map(|&at| ([at as u32; 2], of_nodes[at]));
                let each_edge =
                    edges.places.iter().filter_map(|&at| Some((ends[at], of_edges?[at])));
                [
                    plausibility::score_of_pairs(graph, pattern, each_node),
                    plausibility::score_of_pairs(graph, pattern, each_edge),
                ]
            });
            let drops = fidelity::drops(runner, &nodes, class, of_nodes, self.top)?;
            Ok(Marks { scores: scores.collect(), drops })
        });
        marks.collect()
    }
}
