//! `h'_v = W_root h_v + W_neighbours AGG_{u ∈ N(v)} m_u + b`
//!
//! Under a maximum `m_u = relu(W_p h_u + b_p)`, and otherwise `m_u = h_u`.

use super::choices::Aggregator;
use super::definition::{Definition, EdgeUse, Fitting};
use super::draft::Draft;
use crate::Result;
use crate::program::{Function, Reducer, Value};

pub(super) const DEFINITION: Definition = Definition {
    layer,
    settings: &["aggregator"],
    edges: EdgeUse::Nothing,
    counts_neighbours: |design| design.reducer(Aggregator::Max) == Reducer::Sum,
    fitting: Fitting::Gradient,
};

fn layer(p: &mut Draft<'_>, h: Value) -> Result<Value> {
    let (reducer, hidden) = (p.design.reducer(Aggregator::Max), p.design.hidden);
    let mut messages = h;
    if reducer == Reducer::Max {
        let projected = p.linear("projection", h, p[h].width);
        messages = p.unary(Function::Relu, projected);
    }
    let aggregate = p.neighbours(reducer, messages);
    let root = p.linear("root", h, hidden);
    let neighbours = p.project("neighbours", aggregate, hidden);
    Ok(p.add(root, neighbours))
}
