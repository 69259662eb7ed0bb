//! What takes more than one run of a graph: other methods than CAM, and patterns.

use graphcam::ModelFile;
use graphcam::analysis::{
    Account, Explainer, Method, PatternOptions, Question, compare_methods, find_patterns,
};
use graphcam::data::{Dataset, MOTIF};
use pyo3::prelude::*;
use serde::de::DeserializeOwned;

use crate::errors::{bad_value, exception};
use crate::graphs::{Part, with_examples};
use crate::running::Loaded;

/// An account, with the edges of its graph.
pub struct Reasons {
    pub account: Account,
    pub edges: Vec<[u32; 2]>,
}

pub fn parsed<T: DeserializeOwned>(json: &str) -> PyResult<T> {
    serde_json::from_str(json).map_err(bad_value)
}

pub fn to_json(report: &impl serde::Serialize) -> PyResult<String> {
    serde_json::to_string(report).map_err(bad_value)
}

/// A question, and the id that stands in for its node.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Asked {
    pub question: Question,
    pub node: Option<String>,
}

impl Asked {
    /// For each of these `graphs` of `parts`.
    pub fn answers(
        &self,
        py: Python<'_>,
        model: &Loaded,
        parts: &[Py<Part>],
        graphs: &[usize],
    ) -> PyResult<Vec<Reasons>> {
        with_examples(py, parts, |mut data| {
            data.find_undirected();
            let bare = model.runner();
            let explainer = Explainer::new(model.file(), &self.question).map_err(exception)?;
            let each = bare.on_all_cores(graphs, |runner, _, graphs| {
                let spare = &mut bare.clone();
                runner.explain_batch(&data, graphs, |place, result| {
                    let (index, result) = (graphs[place], result?);
                    let node =
                        self.node.as_ref().map(|id| data.node_named(index, id)).transpose()?;
                    let account = explainer.account(spare, &data, index, node, &result)?;
                    Ok(Reasons { account, edges: data.graphs()[index].edges().collect() })
                })
            });
            each.into_iter().collect::<graphcam::Result<_>>().map_err(exception)
        })
    }
}

/// As JSON, as a table and as a page; and a warning, if there is one.
pub fn patterns(
    model: &ModelFile,
    mut data: Dataset,
    options: &PatternOptions,
) -> PyResult<([String; 3], Option<String>)> {
    data.find_undirected();
    let found = find_patterns(model, &data, options).map_err(exception)?;
    Ok(([to_json(&found)?, found.table(), found.page(&data)], found.warning()))
}

/// All that [`compared`] is asked. `truth` and `nodes` count on through all graphs.
#[derive(serde::Deserialize)]
pub struct Comparison {
    methods: Vec<Method>,
    question: Question,
    top: f64,
    truth: Option<Vec<bool>>,
    nodes: Option<Vec<usize>>,
}

pub fn compared(model: &ModelFile, mut data: Dataset, asked: Comparison) -> PyResult<String> {
    let Comparison { methods, question, top, truth, nodes } = asked;
    data.find_undirected();
    truth.map(|mask| data.mark(MOTIF, &mask)).transpose().map_err(exception)?;
    let examples = nodes.unwrap_or_else(|| (0..data.graphs().len()).collect());
    to_json(&compare_methods(model, &data, &examples, &methods, &question, top).map_err(exception)?)
}
