//! What one model makes of one document.

use std::collections::BTreeMap;

use graphcam_runtime::{Explanation, Task};
use serde::Serialize;

use super::document::without_place;
use crate::analysis::{Account, Explainer, Question, aurocs};
use crate::data::{Cut, Cutter, Dataset};
use crate::report::Line;
use crate::wording::listed;
use crate::{ModelFile, Result, out_of_range};

/// A pattern's edges are removed in turn only while that is quick: this is their number times the
/// graph's nodes and arcs.
const MOST_PROBING: usize = 50_000;

/// The keys of `graphcam explain --json`, and the plausibility of the contrast by pattern.
#[derive(Serialize)]
pub(super) struct Figures<'a> {
    #[serde(flatten)]
    line: Line<'a>,
    plausibility: BTreeMap<String, Option<f64>>,
}

/// What the page shows.
#[derive(Serialize)]
struct Reading<'a> {
    #[serde(flatten)]
    figures: Figures<'a>,
    /// Each node's score for the class less that for its rival.
    shares: Option<&'a [f32]>,
    /// The edges of a counterfactual, by the places of their ends.
    removed: Option<&'a [[u32; 2]]>,
    /// By pattern: of how many of its edges the removal changes the class, and how many it has.
    needed: BTreeMap<&'a str, [usize; 2]>,
    doubts: Vec<String>,
}

/// A document as a model has read it.
pub(super) struct Subject<'m> {
    pub model: &'m ModelFile,
    pub data: &'m Dataset,
}

impl Subject<'_> {
    /// As JSON.
    pub fn reading(&self, question: &Question) -> Result<String> {
        self.explain(question, |figures, account, result| {
            let shares = account.map(|account| &account.nodes.contrast[..]);
            let removed = account.and_then(|it| Some(&it.counterfactual.as_ref()?.removed[..]));
            let reading = Reading {
                figures,
                shares,
                removed,
                needed: self.needed(result),
                doubts: self.doubts(result),
            };
            serde_json::to_string(&reading).map_err(crate::Error::new)
        })
    }

    /// A node-level model gives an account only if the `question` names a node.
    pub fn explain<T>(
        &self,
        question: &Question,
        answer: impl FnOnce(Figures<'_>, Option<&Account>, &Explanation<'_>) -> Result<T>,
    ) -> Result<T> {
        let (mut runner, data) = (self.model.runner(), self.data);
        let (model, mut spare) = (*runner.model(), runner.clone());
        let result = runner.explain(data, 0).map_err(without_place)?;
        let account = match model.is_node_level() && question.node.is_none() {
            true => None,
            false => {
                let explainer = Explainer::new(self.model, question)?;
                let account = explainer.account(&mut spare, data, 0, question.node, &result);
                Some(account.map_err(without_place)?)
            }
        };
        let of_graph = account.as_ref().filter(|account| account.node.is_none());
        let figures = Figures {
            line: Line::of(&model, data, 0, &result, account.as_ref()),
            plausibility: of_graph
                .map(|it| aurocs(&data.graphs[0], &it.nodes.contrast))
                .unwrap_or_default(),
        };
        answer(figures, account.as_ref(), &result)
    }

    fn needed(&self, result: &Explanation<'_>) -> BTreeMap<&str, [usize; 2]> {
        let (graph, model) = (&self.data.graphs[0], self.model.runtime());
        if model.task() != Task::Classify || model.is_node_level() || graph.masks.is_empty() {
            return BTreeMap::new();
        }
        let mut runner = self.model.runner();
        let cutter = Cutter::new(graph, model.keeps_parallel_arcs());
        let mut count = |mask: &[bool]| {
            let is_inside =
                |(_, ends): &(usize, [u32; 2])| ends.iter().all(|&end| mask[end as usize]);
            let edges = Vec::from_iter(graph.edges().enumerate().filter(is_inside));
            (1..=MOST_PROBING)
                .contains(&(edges.len() * (graph.nodes() + graph.arcs())))
                .then_some(())?;
            let cuts = Vec::from_iter(edges.iter().map(|&(removed, _)| {
                let mut cut = Cut::new();
                cutter.cut(|_| true, |edge| edge != removed, &mut cut);
                cut
            }));
            let views = Vec::from_iter(cuts.iter().map(Cut::view));
            let classes = runner.predict_views(&views, |_, without| without.class()).ok()?;
            Some([classes.iter().filter(|&&class| class != result.class()).count(), edges.len()])
        };
        graph.masks.iter().filter_map(|(name, mask)| Some((&**name, count(mask)?))).collect()
    }

    /// Why the result deserves less trust.
    fn doubts(&self, result: &Explanation<'_>) -> Vec<String> {
        let graph = &self.data.graphs[0];
        let seen = graph.smiles().and_then(|_| self.model.provenance().ok());
        let new = graph.new_elements(&seen.unwrap_or_default().elements);
        let doubts = [
            (!new.is_empty()).then(|| format!("training never saw {}", listed(new))),
            result.out_of_range().then(|| out_of_range(&self.model.runtime(), graph).to_string()),
            result.saturated().then(|| "this integer model clipped a value".into()),
            (!result.converged()).then(|| "this GESN reached no fixed point".into()),
        ];
        doubts.into_iter().flatten().collect()
    }
}
