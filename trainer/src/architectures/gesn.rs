//! `h_v = tanh( W_in x_v + W Σ_{u ∈ N(v)} h_u )`, at its fixed point.
//!
//! Both matrices are random and never trained. `W` has the spectral radius `ρ / α`, where α is the
//! largest among the training graphs.

use rand::RngExt;

use super::definition::{Definition, EdgeUse, Fitting};
use super::draft::Draft;
use super::spectrum;
use crate::Result;
use crate::program::{Linear, Value};

pub(super) const DEFINITION: Definition = Definition {
    layer,
    settings: &["spectral_radius", "input_scale", "ridge"],
    edges: EdgeUse::Nothing,
    counts_neighbours: |_| true,
    fitting: Fitting::Ridge,
};

const MAX_ITERATIONS: u16 = 50;
/// A state that moves by no more than this has reached its fixed point.
const TOLERANCE: f32 = 1e-4;

fn layer(p: &mut Draft<'_>, x: Value) -> Result<Value> {
    let design = p.design;
    // Without a cycle the radius is 0, and any reservoir settles.
    let alpha = spectrum::largest_radius(p.graphs.iter().copied()).max(1.0);
    let input = uniform(p, p[x].width, design.input_scale as f32);
    let mut recurrent = uniform(p, design.hidden, 1.0);
    let radius = spectrum::matrix_radius(&recurrent.weight)?;
    recurrent.weight *= (design.spectral_radius / alpha / radius) as f32;
    let state = p.reservoir(x, [&input, &recurrent], MAX_ITERATIONS, TOLERANCE);
    // A bias follows each matrix.
    let matrices = p[state].op.tensors().into_iter().step_by(2);
    p.matrices.extend(["input", "recurrent"].map(String::from).into_iter().zip(matrices));
    Ok(state)
}

fn uniform(p: &mut Draft<'_>, inputs: usize, reach: f32) -> Linear {
    let outputs = p.design.hidden;
    let weights = (0..outputs * inputs).map(|_| p.random.random_range(-reach..reach));
    Linear::new(outputs, inputs, &weights.collect::<Vec<_>>(), None)
}
