//! What becomes of one row.

use std::collections::BTreeSet;

use graphcam_runtime::{Model, Prediction, Task};

use crate::data::{Dataset, Graph, NodeId, Recipe, Row};
use crate::{ModelFile, OutOfRange, Result, Runner, out_of_range};

pub(super) struct Entry {
    pub graph: usize,
    pub name: Option<String>,
    /// The user's columns.
    pub cells: Vec<String>,
    /// An error names its place.
    pub outcome: Result<Scores, String>,
}

/// Lists have a row for the graph, or under a node-level model for each node.
pub(super) struct Scores {
    /// Empty unless the model is a node-level one.
    pub nodes: Vec<NodeId>,
    /// What the model returns.
    pub outputs: Vec<f32>,
    /// Probabilities, or in a regression the values.
    pub scores: Vec<f32>,
    /// Empty unless the model is a classifier.
    pub classes: Vec<usize>,
    pub new_elements: BTreeSet<&'static str>,
    pub out_of_range: OutOfRange,
    pub caution: Option<&'static str>,
}

pub(super) struct Scorer<'m> {
    model: Model<'m>,
    elements: Vec<String>,
}

/// The columns that stand for graphs which came from no table.
pub(super) fn header(data: &Dataset) -> Vec<String> {
    let second = if data.featurizer().is_some() { "smiles" } else { "name" };
    vec!["graph".into(), second.into()]
}

impl<'m> Scorer<'m> {
    pub fn new(model: &'m ModelFile) -> Result<Self> {
        Ok(Self { model: model.runtime(), elements: model.provenance()?.elements })
    }

    pub fn runner(&self) -> Runner<'m> {
        Runner::new(self.model)
    }

    pub fn of_rows(
        &self,
        runner: &mut Runner<'_>,
        recipe: &Recipe,
        origin: &str,
        rows: &[Row],
    ) -> Vec<Entry> {
        let mut graphs = Vec::new();
        let faults = Vec::from_iter(rows.iter().map(|row| {
            let kept = row.graph(recipe).map(|graph| graphs.push(graph));
            kept.err().map(|fault| format!("{origin}:{}: {fault}", row.line))
        }));
        let data = Dataset { origin: origin.into(), ..recipe.dataset(graphs) };
        let all = Vec::from_iter(0..data.graphs().len());
        let mut outcomes = self.scores(runner, &data, &all).into_iter();
        let entries = rows.iter().zip(faults).filter_map(|(row, fault)| {
            let outcome = fault.map(Err).or_else(|| outcomes.next())?;
            Some(Entry {
                graph: row.number,
                name: row.name.clone(),
                cells: row.cells.clone(),
                outcome,
            })
        });
        entries.collect()
    }

    pub fn of_graphs(
        &self,
        runner: &mut Runner<'_>,
        data: &Dataset,
        graphs: &[usize],
    ) -> Vec<Entry> {
        let entries =
            graphs.iter().zip(self.scores(runner, data, graphs)).map(|(&index, outcome)| {
                let (graph, number) = (&data.graphs()[index], data.number(index));
                let cells = vec![
                    number.to_string(),
                    graph.smiles().or(graph.name()).unwrap_or_default().into(),
                ];
                Entry { graph: number, name: graph.name.clone(), cells, outcome }
            });
        entries.collect()
    }

    fn scores(
        &self,
        runner: &mut Runner<'_>,
        data: &Dataset,
        graphs: &[usize],
    ) -> Vec<Result<Scores, String>> {
        runner.predict_batch(data, graphs, |place, result| {
            let result = result.map_err(|error| error.to_string())?;
            Ok(self.of_result(&data.graphs()[graphs[place]], &result))
        })
    }

    fn of_result(&self, graph: &Graph, result: &Prediction<'_>) -> Scores {
        let nodes = 0..if self.model.is_node_level() { graph.nodes() } else { 0 };
        let classes = match (self.model.task(), self.model.is_node_level()) {
            (Task::Classify, true) => {
                nodes.clone().filter_map(|v| Some(result.of_node(v)?.class())).collect()
            }
            (Task::Classify, false) => vec![result.class()],
            _ => Vec::new(),
        };
        let cautions = [
            (!result.converged(), "the GESN reached no fixed point"),
            (result.saturated(), "the integer model clipped values"),
        ];
        Scores {
            nodes: nodes.map(|node| graph.id(node)).collect(),
            outputs: result.outputs().collect(),
            scores: match self.model.task() {
                Task::Regress => result.outputs().collect(),
                _ => result.probabilities().collect(),
            },
            classes,
            new_elements: graph.new_elements(&self.elements),
            out_of_range: match result.out_of_range() {
                true => out_of_range(&self.model, graph),
                false => OutOfRange::default(),
            },
            caution: cautions.into_iter().find_map(|(applies, words)| applies.then_some(words)),
        }
    }
}
