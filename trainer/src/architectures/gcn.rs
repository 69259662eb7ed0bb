//! `h'_v = W Σ_{u ∈ N(v) ∪ {v}} (w_uv / √(d_u d_v)) h_u + b`, or with `w_uv / d_v` for a mean.
//!
//! `w` is 1 or the weight, and `d_v = Σ_u w_uv`. A node without a self-loop gets one of weight 1.

use super::choices::Normalisation;
use super::definition::{Definition, EdgeUse, Fitting};
use super::draft::Draft;
use crate::program::{self, Arcs, Binary, End, Function, Loops, Reducer, Value};
use crate::{Error, Result};

pub(super) const DEFINITION: Definition = Definition {
    layer,
    settings: &["normalisation", "edge_weights"],
    edges: EdgeUse::Weights,
    counts_neighbours: |_| false,
    fitting: Fitting::Gradient,
};

fn layer(p: &mut Draft<'_>, h: Value) -> Result<Value> {
    let sum = match (p.inputs.edges.weights, p.design.normalisation) {
        (true, _) => weighted(p, h)?,
        (false, Normalisation::Symmetric) => p.gcn(program::Normalisation::Symmetric, h),
        (false, Normalisation::Mean) => p.gcn(program::Normalisation::Mean, h),
    };
    Ok(p.linear("linear", sum, p.design.hidden))
}

fn weighted(p: &mut Draft<'_>, h: Value) -> Result<Value> {
    const OWN_LOOPS: Arcs = Arcs { end: End::Receiver, loops: Loops::Only };
    if p.graphs.iter().flat_map(|graph| graph.all_arcs().weights).any(|&weight| weight < 0.0) {
        return Err(Error::new(
            "a GCN divides by the sum of a node's edge weights, so none may be negative; use \
             --arch graphconv or gine, or leave out --edge-weights",
        ));
    }
    let (given, has_loop, one) = (p.weight(), p.degree(OWN_LOOPS), p.constant(h, &[1.0]));
    let own = p.reduce(Reducer::Sum, given, OWN_LOOPS);
    let own = p.select(has_loop, own, one);
    let weights = p.fill_added_loops(given, own);
    let degree = p.reduce(Reducer::Sum, weights, Arcs::CLOSED);
    // A node whose weights are all 0 sends and gets nothing.
    let infinite = p.constant(h, &[1e30]);
    let degree = p.select(degree, degree, infinite);
    let (sent, divisor) = match p.design.normalisation {
        Normalisation::Mean => (h, degree),
        Normalisation::Symmetric => {
            let root = p.unary(Function::Sqrt, degree);
            (p.binary(Binary::Div, h, root), root)
        }
    };
    let senders = p.gather(End::Sender, sent);
    let messages = p.mul(senders, weights);
    let sum = p.reduce(Reducer::Sum, messages, Arcs::CLOSED);
    Ok(p.binary(Binary::Div, sum, divisor))
}
