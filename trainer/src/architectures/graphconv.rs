//! `h'_v = W_root h_v + W_neighbours AGG_{u ∈ N(v)} w_uv h_u + b`, where `w` is 1 or the weight.

use super::choices::Aggregator;
use super::definition::{Definition, EdgeUse, Fitting};
use super::design::Design;
use super::draft::Draft;
use crate::Result;
use crate::program::{Arcs, End, Value};

pub(super) const DEFINITION: Definition = Definition {
    layer,
    settings: &["aggregator", "edge_weights"],
    edges: EdgeUse::Weights,
    counts_neighbours: Design::sums,
    fitting: Fitting::Gradient,
};

fn layer(p: &mut Draft<'_>, h: Value) -> Result<Value> {
    let design = p.design;
    let mut messages = p.gather(End::Sender, h);
    if p.inputs.edges.weights {
        let weights = p.weight();
        messages = p.mul(messages, weights);
    }
    let aggregate = p.reduce(design.reducer(Aggregator::Sum), messages, Arcs::INCOMING);
    let root = p.linear("root", h, design.hidden);
    let neighbours = p.project("neighbours", aggregate, design.hidden);
    Ok(p.add(root, neighbours))
}
