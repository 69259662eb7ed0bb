//! Running a model: on one graph with the least delay, or on many with all cores.

use std::sync::Mutex;

use graphcam::data::Dataset;
use graphcam::runtime::Prediction;
use graphcam::{ModelFile, Runner};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::errors::exception;
use crate::graphs::{Part, with_graphs};

/// Up to this many nodes and arcs, a graph's workspace is kept for the next call.
const SMALL: usize = 2000;

/// Loading checks every weight, so it is done once.
pub struct Runners<'m> {
    /// Without a workspace, to be cloned.
    bare: Runner<'m>,
    kept: Mutex<Runner<'m>>,
}

self_cell::self_cell! {
    pub struct Loaded {
        owner: ModelFile,
        #[not_covariant]
        dependent: Runners,
    }
}

/// Whether an integer model clipped a value, and whether a GESN found no fixed point.
pub type Cautions = (bool, bool);

fn cautions(result: &Prediction<'_>) -> Cautions {
    (result.saturated(), !result.converged())
}

type Work = fn(&mut Runner<'_>, &Dataset, usize) -> graphcam::Result<(Vec<f32>, Cautions)>;

pub fn predicted(
    runner: &mut Runner<'_>,
    data: &Dataset,
    index: usize,
) -> graphcam::Result<(Vec<f32>, Cautions)> {
    runner.predict(data, index).map(|result| (result.outputs().collect(), cautions(&result)))
}

pub fn explained(
    runner: &mut Runner<'_>,
    data: &Dataset,
    index: usize,
) -> graphcam::Result<(Vec<f32>, Cautions)> {
    let result = runner.explain(data, index)?;
    Ok(([result.logits(), result.offsets(), result.all_cam()].concat(), cautions(&result)))
}

impl Loaded {
    pub fn of(file: ModelFile) -> Self {
        Self::new(file, |file| {
            let bare = file.runner();
            Runners { kept: Mutex::new(bare.clone()), bare }
        })
    }

    /// Does `work` on the one graph of `data`.
    pub fn run_alone(&self, data: &Dataset, work: Work) -> graphcam::Result<(Vec<f32>, Cautions)> {
        let is_small = data.graphs().iter().all(|graph| graph.nodes() + graph.arcs() <= SMALL);
        self.with_dependent(|_, runners| match runners.kept.try_lock() {
            Ok(mut kept) if is_small => work(&mut kept, data, 0),
            _ => work(&mut runners.bare.clone(), data, 0),
        })
    }

    pub fn file(&self) -> &ModelFile {
        self.borrow_owner()
    }

    /// What `work` gives for each graph, in order, and whether any of them calls for caution.
    pub fn each(
        &self,
        py: Python<'_>,
        parts: &[Py<Part>],
        work: Work,
    ) -> PyResult<(Vec<Vec<f32>>, Cautions)> {
        with_graphs(py, parts, false, |data| {
            let results: Vec<_> = match data.graphs().len() {
                1 => vec![self.run_alone(&data, work)],
                count => self.with_dependent(|_, Runners { bare, .. }| {
                    let graphs = (0..count).into_par_iter();
                    graphs
                        .map_init(|| bare.clone(), |runner, index| work(runner, &data, index))
                        .collect()
                }),
            };
            let (mut each, mut any) = (Vec::with_capacity(results.len()), (false, false));
            for result in results {
                let (values, (clipped, unsettled)) = result.map_err(exception)?;
                each.push(values);
                any = (any.0 || clipped, any.1 || unsettled);
            }
            Ok((each, any))
        })
    }
}
