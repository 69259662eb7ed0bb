//! The answer to a [`Question`].

use graphcam_runtime::{Explanation, Prediction};

use super::counterfactual::{self, Counterfactual};
use super::game::{Game, Scene};
use super::question::{Method, Question};
use super::scores::Scores;
use super::{occlusion, shapley};
use crate::analysis::contrast::Contrast;
use crate::data::{Dataset, Element, Graph};
use crate::{Error, ModelFile, Result, Runner};

/// Why a model made one prediction.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Account {
    /// What gave the scores.
    pub method: Method,
    /// What their `contrast` is of.
    pub contrast: Contrast,
    /// Whose prediction it is, under a node-level model. That node is never removed, and scores 0.
    pub node: Option<usize>,
    /// The prediction.
    pub logits: Vec<f32>,
    /// What is left of the margin beside the nodes' CAM. A node-level model has none.
    pub offset: Option<f32>,
    /// The nodes' scores.
    pub nodes: Scores,
    /// The edges', if they were asked for.
    pub edges: Option<Scores>,
    /// If one was asked for, and found.
    pub counterfactual: Option<Counterfactual>,
    pub(crate) is_counterfactual_sought: bool,
}

impl Account {
    /// The class's logit less its rival's.
    pub fn margin(&self) -> f32 {
        self.contrast.of_row(&self.logits)
    }

    /// Whether it can be that of `graph`, for which the model gave `result`.
    pub(crate) fn suits(&self, graph: &Graph, result: &Prediction<'_>) -> bool {
        let own = self.node.map_or(Some(*result), |node| result.of_node(node));
        own.is_some_and(|own| own.logits() == self.logits)
            && self.nodes.contrast.len() == graph.nodes()
            && self.edges.iter().all(|edges| edges.contrast.len() == graph.edges().count())
    }
}

/// Explains the prediction for graph `index` of `data`.
///
/// ```
/// use graphcam::analysis::{Method, Question, explain};
///
/// let model = graphcam::ModelFile::open("../models/ba2grid-gin3.gcam")?;
/// let data = graphcam::data::load("ba2grid", &Default::default())?;
/// let mut question = Question::default();
/// (question.method, question.counterfactual) = (Some(Method::Shapley), true);
/// let account = explain(&model, &data, 1, &question)?;
/// assert_eq!((account.contrast.class, account.contrast.versus), (1, Some(0)));
/// assert_eq!(account.counterfactual.map(|found| found.class), Some(0));
/// # Ok::<(), graphcam::Error>(())
/// ```
///
/// # Errors
///
/// When the question does not suit the model, the model cannot run on the graph, or the graph is
/// too large for the method.
pub fn explain(
    model: &ModelFile,
    data: &Dataset,
    index: usize,
    question: &Question,
) -> Result<Account> {
    let mut runner = model.runner();
    let (explainer, mut spare) = (Explainer::new(model, question)?, runner.clone());
    explainer.account(&mut spare, data, index, question.node, &runner.explain(data, index)?)
}

/// Answers one question of many graphs.
#[doc(hidden)]
pub struct Explainer {
    question: Question,
    method: Method,
    radius: Option<usize>,
}

impl Explainer {
    /// Fails for a question that does not suit the model.
    pub fn new(model: &ModelFile, question: &Question) -> Result<Self> {
        let runtime = &model.runtime();
        let radius = if runtime.is_node_level() { model.program()?.radius() } else { None };
        Ok(Self { question: question.clone(), method: question.method_for(runtime)?, radius })
    }

    /// Of the `result` of graph `index`. `node` stands in for the question's.
    pub fn account(
        &self,
        runner: &mut Runner<'_>,
        data: &Dataset,
        index: usize,
        node: Option<usize>,
        result: &Explanation<'_>,
    ) -> Result<Account> {
        let account = self
            .scene(&data.graphs()[index], node)
            .and_then(|scene| self.account_of(runner, &scene, result));
        account.map_err(|error| error.at(data.place(index)))
    }

    pub(in crate::analysis) fn scene<'g>(
        &self,
        graph: &'g Graph,
        node: Option<usize>,
    ) -> Result<Scene<'g>> {
        let count = graph.nodes();
        match node {
            Some(node) if node >= count => Err(Error::new(format!(
                "there is no node {node} among its {count}, counted from 0"
            ))),
            _ => Ok(Scene::new(graph, node, self.radius)),
        }
    }

    /// The same for a `scene` that the caller needs too.
    pub(in crate::analysis) fn account_of(
        &self,
        runner: &mut Runner<'_>,
        scene: &Scene<'_>,
        result: &Explanation<'_>,
    ) -> Result<Account> {
        let Self { question, method, .. } = self;
        let logits = scene.node.and_then(|node| result.of_node(node)).unwrap_or(**result).logits();
        let contrast = Contrast::of(runner.model().task(), logits, question.class, question.versus);
        let contrast = if question.logit { contrast.alone() } else { contrast };
        let mut by_running = |element| {
            let game = |runner: &Runner<'_>| Game::new(scene, runner, element);
            match method {
                Method::Cam => Ok(None),
                Method::Occlusion => occlusion::scores(runner, &game(runner), contrast).map(Some),
                Method::Shapley => {
                    shapley::scores(runner, &game(runner), contrast, question).map(Some)
                }
            }
        };
        let cam = || (0..logits.len()).map(|output| result.cam(output).to_vec()).collect();
        let nodes = by_running(Element::Node)?.unwrap_or_else(|| Scores::new(cam(), contrast));
        let ends = || Vec::from_iter(scene.graph.edges());
        let edges = match question.edges {
            true => by_running(Element::Edge)?.or_else(|| Some(nodes.by_ends(&ends(), contrast))),
            false => None,
        };
        let counterfactual = match question.counterfactual {
            true => {
                let game = Game::new(scene, runner, Element::Edge);
                counterfactual::search(runner, &game, &ends(), logits, contrast, question)?
            }
            false => None,
        };
        Ok(Account {
            method: *method,
            contrast,
            node: scene.node,
            logits: logits.to_vec(),
            offset: scene.node.is_none().then(|| contrast.of_row(result.offsets())),
            nodes,
            edges,
            counterfactual,
            is_counterfactual_sought: question.counterfactual,
        })
    }
}
