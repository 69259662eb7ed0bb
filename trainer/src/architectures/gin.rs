//! `h'_v = MLP( (1 + ε) h_v + AGG_{u ∈ N(v)} h_u )`

use super::choices::Aggregator;
use super::definition::{Definition, EdgeUse, Fitting};
use super::design::Design;
use super::draft::Draft;
use crate::Result;
use crate::program::Value;

pub(super) const DEFINITION: Definition = Definition {
    layer,
    settings: &["aggregator", "mlp_layers", "epsilon", "learn_epsilon"],
    edges: EdgeUse::Nothing,
    counts_neighbours: Design::sums,
    fitting: Fitting::Gradient,
};

fn layer(p: &mut Draft<'_>, h: Value) -> Result<Value> {
    let design = p.design;
    let neighbours = p.neighbours(design.reducer(Aggregator::Sum), h);
    let sum = p.plus_own(neighbours, h);
    Ok(p.mlp("mlp", sum, design.hidden, design.mlp_layers, design.batch_norm))
}
