//! The graph echo state network: random layers that are never trained, and a ridge readout.
//!
//! ```text
//! h_v = tanh( W_in x_v + W Σ_{u ∈ N(v)} h_u )        at its fixed point
//! ```
//!
//! `W` has the spectral radius `ρ / α`, where α is the largest among the training graphs.

mod ridge;
mod spectrum;

use std::time::Instant;

use nalgebra::DMatrix;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::{Fit, Settings, Stop, Stream, Task};
use crate::train::network::{Layer, Linear, MatrixNorm};
use crate::{Error, Result};

const MAX_ITERATIONS: u16 = 50;
/// A state that moves by no more than this has reached its fixed point.
const TOLERANCE: f32 = 1e-4;
/// The readout's solve is cubic in its channels: this many take minutes.
const MOST_CHANNELS: usize = 4096;

pub(super) fn fit<'d>(task: &Task<'d, '_>) -> Result<Fit<'d>> {
    let began = Instant::now();
    let Settings { layers: depth, hidden, spectral_radius, input_scale, ridge, .. } =
        *task.settings;
    if task.pooled_width().max(depth * hidden) > MOST_CHANNELS {
        return Err(Error::new(format!(
            "a GESN holds at most {MOST_CHANNELS} channels in all; lower --hidden or --layers"
        )));
    }
    let graphs = task.split.train.iter().map(|&graph| &task.data.graphs()[graph]);
    // Without a cycle the radius is 0, and any reservoir settles.
    let alpha = spectrum::largest_radius(graphs).max(1.0);

    let mut random = task.random(Stream::Weights);
    let (mut layers, mut norms) = (Vec::new(), Vec::new());
    for layer in 0..depth {
        let inputs = if layer == 0 { task.features.width() } else { hidden };
        let input = uniform(&mut random, hidden, inputs, input_scale as f32);
        let mut recurrent = uniform(&mut random, hidden, hidden, 1.0);
        let radius = spectrum::matrix_radius(&recurrent.weight)?;
        recurrent.weight *= (spectral_radius / alpha / radius) as f32;
        norms.push(vec![
            MatrixNorm::of("input", &input.weight),
            MatrixNorm::of("recurrent", &recurrent.weight),
        ]);
        layers.push(Layer::gesn(input, recurrent, MAX_ITERATIONS, TOLERANCE));
    }

    let classes: Vec<_> = task.split.train.iter().map(|&graph| task.class(graph)).collect();
    let targets = DMatrix::from_fn(classes.len(), task.data.classes().len(), |row, class| {
        if classes[row] == class { 1.0 } else { -1.0 }
    });
    let classifier = ridge::solve(pooled(task, layers.clone())?, targets, ridge);
    Ok(Fit {
        epochs: 0,
        kept_epoch: 0,
        stop: Stop::Solved,
        seconds: began.elapsed().as_secs_f64(),
        data: task.data,
        network: task.network(layers, &classifier)?,
        provenance: task.provenance(norms),
        // The embeddings were the runtime's own, so there is nothing to compare.
        expected: Vec::new(),
    })
}

fn uniform(random: &mut ChaCha8Rng, outputs: usize, inputs: usize, reach: f32) -> Linear {
    let weights: Vec<_> =
        (0..outputs * inputs).map(|_| random.random_range(-reach..reach)).collect();
    Linear::new(outputs, inputs, &weights, None)
}

/// What the classifier reads: a row for each training graph.
fn pooled(task: &Task<'_, '_>, layers: Vec<Layer>) -> Result<DMatrix<f64>> {
    let Settings { layers: depth, readout, pooling, .. } = *task.settings;
    let rows = task.probe(layers)?.map_graphs(&task.split.train, |runner, graph| {
        let reads = |layer| readout.reads(layer, depth);
        Ok(runner.pooled(task.data, graph, pooling.stored(), reads)?.0)
    })?;
    Ok(DMatrix::from_row_iterator(rows.len(), task.pooled_width(), rows.into_iter().flatten()))
}
