//! Each node's share of each logit. It is written here, as making one in Python would take a tenth
//! of a small graph's time.

use std::sync::Arc;

use graphcam::analysis::{Account, Contrast, explain};
use graphcam::data::Dataset;
use graphcam::report::picture_of;
use graphcam::runtime::Task;
use numpy::ndarray::ArrayView2;
use numpy::{PyArray1, PyArray2, PyArrayMethods, ToPyArray};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyTuple};

use crate::errors::{bad_value, exception};
use crate::graphs::{Part, with_graphs};
use crate::reasons::{Asked, Reasons, parsed, to_json};
use crate::running::{Loaded, explained};
use crate::threads::on_all_cores;

/// What a model gave for one graph: `cam.sum(1) + offset == logits`, up to rounding.
///
/// In a notebook it draws itself.
#[pyclass(frozen, module = "graphcam")]
pub struct Explanation {
    model: Arc<Loaded>,
    /// The logits, the offsets, and the CAM output after output.
    values: Vec<f32>,
    part: Py<Part>,
    /// The graph's place in `part`.
    index: usize,
    cam: PyOnceLock<Py<PyArray2<f32>>>,
    /// Unless plain CAM was asked for.
    answer: Option<Box<(Arc<Asked>, Reasons)>>,
}

#[derive(FromPyObject)]
enum Output {
    Number(i64),
    Name(String),
}

type Rows<'py> = Bound<'py, PyArray2<f32>>;

fn pairs<'py>(py: Python<'py>, edges: &[[u32; 2]]) -> PyResult<Bound<'py, PyArray2<i64>>> {
    let ends = edges.as_flattened().iter().map(|&end| i64::from(end));
    PyArray1::from_iter(py, ends).reshape([edges.len(), 2])
}

impl Explanation {
    pub fn of(model: &Arc<Loaded>, values: Vec<f32>, part: Py<Part>, index: usize) -> Self {
        Self { model: model.clone(), values, part, index, cam: PyOnceLock::new(), answer: None }
    }

    pub fn with(self, asked: &Arc<Asked>, reasons: Reasons) -> Self {
        Self { answer: Some(Box::new((asked.clone(), reasons))), ..self }
    }

    fn account(&self) -> Option<&Account> {
        self.answer.as_ref().map(|answer| &answer.1.account)
    }

    fn own_logits(&self) -> &[f32] {
        self.account().map_or_else(|| &self.values[..self.outputs()], |account| &account.logits)
    }

    /// The offsets, and the CAM output after output.
    fn shares(&self) -> PyResult<(&[f32], &[f32])> {
        if self.account().is_some_and(|account| account.node.is_some()) {
            return Err(bad_value(
                "a node-level model pools nothing, so it has no CAM; see scores",
            ));
        }
        Ok(self.values[self.outputs()..].split_at(self.outputs()))
    }

    fn decision(&self) -> Contrast {
        let plain = || Contrast::of(self.model.facts().task, self.own_logits(), None, None);
        self.account().map_or_else(plain, |account| account.contrast)
    }

    fn place(&self, output: Option<Output>) -> PyResult<Option<usize>> {
        let classes = &self.model.facts().classes;
        let missing = |name: String| {
            bad_value(format!("there is no output {name}; the model has {}", classes.join(", ")))
        };
        let place = output.map(|output| match output {
            Output::Number(number) => usize::try_from(number)
                .ok()
                .filter(|&place| place < classes.len())
                .ok_or_else(|| missing(number.to_string())),
            Output::Name(name) => {
                classes.iter().position(|class| *class == name).ok_or_else(|| missing(name))
            }
        });
        place.transpose()
    }

    /// Some rows of the answer, if it has them.
    fn rows<'py>(
        &self,
        py: Python<'py>,
        of: fn(&Account) -> Option<&Vec<Vec<f32>>>,
    ) -> PyResult<Option<Rows<'py>>> {
        Ok(self.account().and_then(of).map(|rows| PyArray2::from_vec2(py, rows)).transpose()?)
    }

    fn outputs(&self) -> usize {
        self.model.facts().classes.len()
    }
}

#[pymethods]
impl Explanation {
    /// Only for pickle: it explains the graph again, which gives the same bits.
    #[new]
    #[pyo3(signature = (model, part, index, asked=None))]
    fn new(
        py: Python<'_>,
        model: &[u8],
        part: Py<Part>,
        index: usize,
        asked: Option<&str>,
    ) -> PyResult<Self> {
        let (model, parts) = (Arc::new(Loaded::from_bytes(model)?), [part.clone_ref(py)]);
        if model.file().runtime().is_node_level() && asked.is_none() {
            return Err(bad_value("a node-level model has no explanation"));
        }
        let values = with_graphs(py, &parts, |data| {
            explained(&mut model.runner(), &data, &[index]).swap_remove(0).map_err(exception)
        })?;
        let plain = Self::of(&model, values.0, part, index);
        let Some(asked) = asked.map(parsed::<Asked>).transpose()? else { return Ok(plain) };
        let reasons = asked.answers(py, &model, &parts, &[index])?.swap_remove(0);
        Ok(plain.with(&Arc::new(asked), reasons))
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let asked = self.answer.as_ref().map(|answer| to_json(&*answer.0)).transpose()?;
        (self.model.file().bytes(), &self.part, self.index, asked).into_pyobject(py)
    }

    /// The outputs before a final softmax, log-softmax or sigmoid.
    #[getter]
    fn logits<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f32>> {
        self.own_logits().to_pyarray(py)
    }

    /// The part of each logit that belongs to no node.
    #[getter]
    fn offset<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<f32>>> {
        Ok(self.shares()?.0.to_pyarray(py))
    }

    /// Each node's signed share of each logit, as `[output][node]`.
    #[getter]
    fn cam(&self, py: Python<'_>) -> PyResult<&Py<PyArray2<f32>>> {
        self.cam.get_or_try_init(py, || {
            let (outputs, shares) = (self.outputs(), self.shares()?.1);
            let rows = ArrayView2::from_shape((outputs, shares.len() / outputs), shares);
            Ok(rows.map_err(bad_value)?.to_pyarray(py).unbind())
        })
    }

    /// The number of the output that is explained; by default that of the highest logit.
    #[getter]
    fn output(&self) -> usize {
        self.decision().class
    }

    /// The number of its rival; by default the highest other class. A label or a target has None.
    #[getter]
    fn versus(&self) -> Option<usize> {
        self.decision().versus
    }

    /// The output's logit less its rival's.
    #[getter]
    fn margin(&self) -> f32 {
        self.decision().of_row(self.own_logits())
    }

    /// Each node's share of the margin: the output's CAM less its rival's.
    #[getter]
    fn contrast<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<f32>>> {
        let shares = self.shares()?.1;
        let nodes = shares.len() / self.outputs();
        Ok(self.decision().of_lists(|output| &shares[output * nodes..][..nodes]).to_pyarray(py))
    }

    /// What the method gives each node, as `[output][node]`.
    #[getter]
    fn scores<'py>(&self, py: Python<'py>) -> PyResult<Rows<'py>> {
        let own = self.rows(py, |account| Some(&account.nodes.by_output))?;
        own.map_or_else(|| Ok(self.cam(py)?.bind(py).clone()), Ok)
    }

    /// Those of `scores`, if they are Shapley values.
    #[getter]
    fn standard_errors<'py>(&self, py: Python<'py>) -> PyResult<Option<Rows<'py>>> {
        self.rows(py, |account| account.nodes.errors.as_ref())
    }

    /// With `edges=True`, the two nodes of each edge. If every arc has its reverse, the two are one.
    #[getter]
    fn edges<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyArray2<i64>>>> {
        let answer = self.answer.as_ref().filter(|answer| answer.0.question.edges);
        answer.map(|answer| pairs(py, &answer.1.edges)).transpose()
    }

    /// What the method gives those, as `[output][edge]`. CAM gives each the mean of its ends.
    #[getter]
    fn edge_scores<'py>(&self, py: Python<'py>) -> PyResult<Option<Rows<'py>>> {
        self.rows(py, |account| Some(&account.edges.as_ref()?.by_output))
    }

    /// Those of `edge_scores`, if they are Shapley values.
    #[getter]
    fn edge_standard_errors<'py>(&self, py: Python<'py>) -> PyResult<Option<Rows<'py>>> {
        self.rows(py, |account| account.edges.as_ref()?.errors.as_ref())
    }

    /// With `counterfactual=True`, if one was found: the edges that are `removed`, the `class` and
    /// the `logits` without them, and whether they are known to be the `smallest` such set.
    #[getter]
    fn counterfactual<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyDict>>> {
        let found = self.account().and_then(|account| account.counterfactual.as_ref());
        let Some(found) = found else { return Ok(None) };
        let facts = PyDict::new(py);
        facts.set_item("removed", pairs(py, &found.removed)?)?;
        facts.set_item("class", found.class)?;
        facts.set_item("logits", found.logits.to_pyarray(py))?;
        facts.set_item("smallest", found.is_smallest)?;
        Ok(Some(facts))
    }

    /// Whether the head is linear. If not, `cam` is that of its linearisation at this graph.
    #[getter]
    fn exact(&self) -> bool {
        self.model.facts().exact
    }

    /// The columns in which the graph is unlike those of training, as `Model.out_of_range` gives them.
    #[getter]
    fn out_of_range<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let found = with_graphs(py, &[self.part.clone_ref(py)], |data| {
            let found =
                graphcam::out_of_range(&self.model.file().runtime(), &data.graphs()[self.index]);
            serde_json::to_string(&found).map_err(bad_value)
        })?;
        py.import("json")?.call_method1("loads", (found,))
    }

    /// The predicted class; None if the model predicts labels or numbers.
    #[getter]
    fn class_name(&self) -> Option<&str> {
        let facts = self.model.facts();
        let winner = Contrast::of(facts.task, self.own_logits(), None, None).class;
        (facts.task == Task::Classify).then(|| &*facts.classes[winner])
    }

    /// The graph coloured by the scores of the margin, or of that of another `output`, a number or a
    /// name. A molecule that was given as SMILES is drawn as its structural formula.
    #[pyo3(signature = (output=None))]
    fn svg(&self, py: Python<'_>, output: Option<Output>) -> PyResult<String> {
        let (file, place) = (self.model.file(), self.place(output)?);
        let known =
            self.account().filter(|it| place.is_none_or(|place| place == it.contrast.class));
        let mut question = self.answer.as_ref().map(|it| it.0.question.clone()).unwrap_or_default();
        (question.class, question.node) = (place, self.account().and_then(|account| account.node));
        question.versus.take_if(|versus| place == Some(*versus));
        let draw = |data: &Dataset, index| match known {
            Some(account) => picture_of(file, data, index, account),
            None => picture_of(file, data, index, &explain(file, data, index, &question)?),
        };
        if let Some(molecule) = self.part.get().molecule(self.index) {
            return on_all_cores(py, || {
                molecule.and_then(|data| draw(&data, 0)).map_err(exception)
            });
        }
        on_all_cores(py, || {
            let mut data = self.part.get().dataset().map_err(exception)?;
            data.find_undirected();
            draw(&data, self.index).map_err(exception)
        })
    }

    fn _repr_svg_(&self, py: Python<'_>) -> PyResult<String> {
        self.svg(py, None)
    }

    fn __repr__(&self) -> String {
        let plain = || self.values.len() / self.outputs() - 2;
        let nodes = self.account().map_or_else(plain, |account| account.nodes.contrast.len());
        let logits = self.own_logits();
        let exact = if self.exact() { "True" } else { "False" };
        format!("Explanation(logits={logits:?}, nodes={nodes}, exact={exact})")
    }
}
