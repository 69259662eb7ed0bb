//! Each node's share of each logit. It is written here, as making one in Python would take a tenth
//! of a small graph's time.

use std::sync::Arc;

use graphcam::report;
use graphcam::runtime::Task;
use numpy::ndarray::ArrayView2;
use numpy::{PyArray1, PyArray2, ToPyArray};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyTuple;

use crate::errors::{bad_value, exception};
use crate::graphs::{Part, with_graphs};
use crate::running::{Loaded, explained};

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
}

#[derive(FromPyObject)]
enum Output {
    Number(i64),
    Name(String),
}

impl Explanation {
    pub fn of(model: &Arc<Loaded>, values: Vec<f32>, part: Py<Part>, index: usize) -> Self {
        Self { model: model.clone(), values, part, index, cam: PyOnceLock::new() }
    }

    fn outputs(&self) -> usize {
        self.model.facts().classes.len()
    }
}

#[pymethods]
impl Explanation {
    /// Only for pickle: it explains the graph again, which gives the same bits.
    #[new]
    fn new(py: Python<'_>, model: &[u8], part: Py<Part>, index: usize) -> PyResult<Self> {
        let model = Arc::new(Loaded::from_bytes(model)?);
        if model.file().runtime().is_node_level() {
            return Err(bad_value("a node-level model has no explanation"));
        }
        let values = with_graphs(py, &[part.clone_ref(py)], |data| {
            explained(&mut model.file().runner(), &data, &[index]).swap_remove(0).map_err(exception)
        })?;
        Ok(Self::of(&model, values.0, part, index))
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        (self.model.file().bytes(), &self.part, self.index).into_pyobject(py)
    }

    /// The outputs before a final softmax, log-softmax or sigmoid.
    #[getter]
    fn logits<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f32>> {
        self.values[..self.outputs()].to_pyarray(py)
    }

    /// The part of each logit that belongs to no node.
    #[getter]
    fn offset<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f32>> {
        self.values[self.outputs()..2 * self.outputs()].to_pyarray(py)
    }

    /// Each node's signed share of each logit, as `[output][node]`.
    #[getter]
    fn cam(&self, py: Python<'_>) -> PyResult<&Py<PyArray2<f32>>> {
        self.cam.get_or_try_init(py, || {
            let (outputs, shares) = (self.outputs(), &self.values[2 * self.outputs()..]);
            let rows = ArrayView2::from_shape((outputs, shares.len() / outputs), shares);
            Ok(rows.map_err(bad_value)?.to_pyarray(py).unbind())
        })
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
        let higher =
            |best: usize, next| if self.values[next] > self.values[best] { next } else { best };
        (facts.task == Task::Classify).then(|| &*facts.classes[(0..self.outputs()).fold(0, higher)])
    }

    /// The graph coloured by the CAM of `output`, a number or a name; by default the highest. A
    /// molecule that was given as SMILES is drawn as its structural formula.
    #[pyo3(signature = (output=None))]
    fn svg(&self, py: Python<'_>, output: Option<Output>) -> PyResult<String> {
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
        let place = place.transpose()?;
        if let Some(molecule) = self.part.get().molecule(self.index) {
            let picture = || report::picture(self.model.file(), &molecule?, 0, place);
            return py.detach(picture).map_err(exception);
        }
        with_graphs(py, &[self.part.clone_ref(py)], |mut data| {
            data.find_undirected();
            report::picture(self.model.file(), &data, self.index, place).map_err(exception)
        })
    }

    fn _repr_svg_(&self, py: Python<'_>) -> PyResult<String> {
        self.svg(py, None)
    }

    fn __repr__(&self) -> String {
        let (logits, nodes) =
            (&self.values[..self.outputs()], self.values.len() / self.outputs() - 2);
        let exact = if self.exact() { "True" } else { "False" };
        format!("Explanation(logits={logits:?}, nodes={nodes}, exact={exact})")
    }
}
