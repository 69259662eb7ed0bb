//! Running a model: on one graph with the least delay, or on many with all cores.

use std::collections::BTreeSet;
use std::ffi::CString;
use std::sync::Mutex;

use graphcam::data::Dataset;
use graphcam::runtime::{Prediction, Task};
use graphcam::{ModelFile, Runner};
use pyo3::exceptions::PyRuntimeWarning;
use pyo3::prelude::*;

use crate::errors::{bad_value, exception};
use crate::graphs::{Part, with_graphs};

/// Up to this many nodes and arcs, a graph's workspace is kept for the next call.
const SMALL: usize = 2000;

/// What every result needs of its model.
pub struct Facts {
    pub classes: Vec<String>,
    pub task: Task,
    pub exact: bool,
    /// Those that it was trained on, if they are known.
    elements: Vec<String>,
}

/// Loading checks every weight, so it is done once.
pub struct Runners<'m> {
    /// Without a workspace, to be cloned.
    bare: Runner<'m>,
    kept: Mutex<Runner<'m>>,
}

self_cell::self_cell! {
    pub struct Loaded {
        owner: (ModelFile, Facts),
        #[not_covariant]
        dependent: Runners,
    }
}

#[derive(Clone, Copy, Default)]
pub struct Cautions {
    clipped: bool,
    unsettled: bool,
    out_of_range: bool,
}

impl Cautions {
    fn of(result: &Prediction<'_>) -> Self {
        Self {
            clipped: result.saturated(),
            unsettled: !result.converged(),
            out_of_range: result.out_of_range(),
        }
    }

    fn warn(self, py: Python<'_>) -> PyResult<()> {
        let all = [
            (self.clipped, c"the integer model clipped values; calibrate it on graphs like these"),
            (self.unsettled, c"the GESN reached no fixed point; train it with a smaller radius"),
            (
                self.out_of_range,
                c"inputs lie outside the trained range; Model.out_of_range names the columns",
            ),
        ];
        let mut messages = all.into_iter().filter(|(happened, _)| *happened);
        messages
            .try_for_each(|(_, text)| PyErr::warn(py, &py.get_type::<PyRuntimeWarning>(), text, 2))
    }
}

type Outcome = graphcam::Result<(Vec<f32>, Cautions)>;
type Work = fn(&mut Runner<'_>, &Dataset, &[usize]) -> Vec<Outcome>;

/// The outputs of each graph, or of each of its nodes.
pub fn predicted(runner: &mut Runner<'_>, data: &Dataset, graphs: &[usize]) -> Vec<Outcome> {
    runner.predict_batch(data, graphs, |_, result| {
        result.map(|result| (result.outputs().collect(), Cautions::of(&result)))
    })
}

/// For each graph the logits, the offsets, and the CAM output after output.
pub fn explained(runner: &mut Runner<'_>, data: &Dataset, graphs: &[usize]) -> Vec<Outcome> {
    runner.explain_batch(data, graphs, |_, result| {
        let result = result?;
        Ok(([result.logits(), result.offsets(), result.all_cam()].concat(), Cautions::of(&result)))
    })
}

impl Loaded {
    pub fn of(file: ModelFile) -> Self {
        let model = file.runtime();
        let classes = model.class_names().map(String::from).collect();
        let elements = file.provenance().unwrap_or_default().elements;
        let facts = Facts { classes, task: model.task(), exact: model.is_exact(), elements };
        Self::new((file, facts), |(file, _)| {
            let bare = file.runner();
            Runners { kept: Mutex::new(bare.clone()), bare }
        })
    }

    pub fn from_bytes(contents: &[u8]) -> PyResult<Self> {
        ModelFile::from_bytes(contents).map(Self::of).map_err(bad_value)
    }

    pub fn file(&self) -> &ModelFile {
        &self.borrow_owner().0
    }

    pub fn facts(&self) -> &Facts {
        &self.borrow_owner().1
    }

    /// One without a workspace.
    pub fn runner(&self) -> Runner<'_> {
        self.with_dependent(|_, runners| runners.bare.clone())
    }

    fn run_alone(&self, data: &Dataset, work: Work) -> Outcome {
        let is_small = data.graphs().iter().all(|graph| graph.nodes() + graph.arcs() <= SMALL);
        let mut outcomes = self.with_dependent(|_, runners| match runners.kept.try_lock() {
            Ok(mut kept) if is_small => work(&mut kept, data, &[0]),
            _ => work(&mut runners.bare.clone(), data, &[0]),
        });
        outcomes.swap_remove(0)
    }

    /// What `work` gives for the one graph of `part`.
    pub fn one(&self, py: Python<'_>, part: &Part, work: Work) -> PyResult<Vec<f32>> {
        let outcome = py.detach(|| self.run_alone(&part.dataset()?, work));
        let (values, cautions) = outcome.map_err(exception)?;
        cautions.warn(py).map(|()| values)
    }

    /// What `work` gives for each graph, in order.
    pub fn each(&self, py: Python<'_>, parts: &[Py<Part>], work: Work) -> PyResult<Vec<Vec<f32>>> {
        let (outcomes, new_elements) = with_graphs(py, parts, |data| {
            let new =
                data.graphs().iter().flat_map(|graph| graph.new_elements(&self.facts().elements));
            let outcomes = match data.graphs().len() {
                1 => vec![self.run_alone(&data, work)],
                count => self.with_dependent(|_, Runners { bare, .. }| {
                    let all = Vec::from_iter(0..count);
                    bare.on_all_cores(&all, |runner, _, graphs| work(runner, &data, graphs))
                }),
            };
            Ok((outcomes, BTreeSet::from_iter(new)))
        })?;
        if !new_elements.is_empty() {
            let symbols = Vec::from_iter(new_elements).join(", ");
            let text = format!("training never saw the element {symbols}; trust such results less");
            PyErr::warn(py, &py.get_type::<PyRuntimeWarning>(), &CString::new(text)?, 2)?;
        }
        let (mut each, mut any) = (Vec::with_capacity(outcomes.len()), Cautions::default());
        for outcome in outcomes {
            let (values, cautions) = outcome.map_err(exception)?;
            each.push(values);
            any.clipped |= cautions.clipped;
            any.unsettled |= cautions.unsettled;
            any.out_of_range |= cautions.out_of_range;
        }
        any.warn(py).map(|()| each)
    }
}
