//! The graphs of a call, as `graphcam/_graphs.py` prepares them.

use graphcam::data::{Arrays, Dataset};
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::errors::exception;
use crate::threads::on_all_cores;

/// One graph or one batch: the fields of Python's `Arrays`, in order.
#[derive(FromPyObject)]
pub struct Part<'py>(
    Vec<usize>,
    PyReadonlyArray2<'py, i64>,
    Option<PyReadonlyArray2<'py, f32>>,
    Option<PyReadonlyArray2<'py, f32>>,
    Option<PyReadonlyArray1<'py, f32>>,
    Option<Vec<String>>,
    Option<Vec<String>>,
    Option<Vec<String>>,
);

impl Part<'_> {
    fn arrays(&self) -> PyResult<Arrays<'_>> {
        let Self(ends, edge_index, attributes, arc_attributes, weights, labels, arc_labels, ids) =
            self;
        let edge_index = edge_index.as_slice()?;
        let (senders, receivers) = edge_index.split_at(edge_index.len() / 2);
        Ok(Arrays {
            ends: ends.clone(),
            senders,
            receivers,
            attributes: attributes.as_ref().map_or(Ok(&[][..]), |rows| rows.as_slice())?,
            labels: labels.clone().unwrap_or_default(),
            arc_attributes: arc_attributes.as_ref().map_or(Ok(&[][..]), |rows| rows.as_slice())?,
            arc_labels: arc_labels.clone().unwrap_or_default(),
            arc_weights: weights.as_ref().map_or(Ok(&[][..]), |rows| rows.as_slice())?,
            ids: ids.clone().unwrap_or_default(),
        })
    }
}

/// Does `work` on the graphs of `parts`, without the GIL. It may use rayon if there are several, or
/// if `parallel` says so; for one small graph, waking a thread would take longer than the work.
pub fn with_graphs<T: Send>(
    py: Python<'_>,
    parts: &[Part<'_>],
    parallel: bool,
    work: impl FnOnce(Dataset) -> PyResult<T> + Send,
) -> PyResult<T> {
    let arrays = parts.iter().map(Part::arrays).collect::<PyResult<Vec<_>>>()?;
    let work = || work(Dataset::from_arrays("the input", &arrays).map_err(exception)?);
    match &arrays[..] {
        [only] if only.ends.len() == 1 && !parallel => py.detach(work),
        _ => on_all_cores(py, work),
    }
}
