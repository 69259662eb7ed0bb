//! How long an explanation takes on this machine.

use std::hint::black_box;
use std::time::{Duration, Instant};

use graphcam_runtime::{Explanation, Model};
use serde::Serialize;

use crate::data::Dataset;
use crate::{Error, Result, Runner};

/// Passes are repeated until there are this many, however long they take.
const LEAST_PASSES: usize = 3;

#[derive(Serialize)]
pub(crate) struct Speed {
    /// In the fastest pass over the data.
    pub microseconds_per_graph: f64,
    /// In the median pass.
    pub median_microseconds_per_graph: f64,
    pub graphs: usize,
    /// The graphs of a call.
    pub batch: usize,
    pub passes: usize,
    pub kernels: &'static str,
}

/// Times passes over `data` on this thread, `batch` graphs a call. Each call computes logits and CAM;
/// nothing is kept from one call to the next.
pub(crate) fn measure_speed(
    model: Model<'_>,
    data: &Dataset,
    batch: usize,
    budget: Duration,
) -> Result<Speed> {
    let graphs = data.graphs().len();
    if graphs == 0 {
        return Err(Error::new("there is no graph to time").at(data.origin()));
    }
    let (mut runner, all) = (Runner::new(model), Vec::from_iter(0..graphs));
    let (began, mut passes) = (Instant::now(), Vec::new());
    while passes.len() < LEAST_PASSES || began.elapsed() < budget {
        let pass = Instant::now();
        for call in all.chunks(batch) {
            if let &[index] = black_box(call) {
                black_box(&runner.explain(data, index)?);
            } else {
                let seen = |_, result: Result<Explanation<'_>>| black_box(result).err();
                runner.explain_batch(data, call, seen).into_iter().flatten().try_for_each(Err)?;
            }
        }
        passes.push(pass.elapsed().as_secs_f64() * 1e6 / graphs as f64);
    }
    passes.sort_by(f64::total_cmp);
    Ok(Speed {
        microseconds_per_graph: passes[0],
        median_microseconds_per_graph: passes[passes.len() / 2],
        graphs,
        batch: batch.min(graphs),
        passes: passes.len(),
        kernels: model.kernels(),
    })
}
