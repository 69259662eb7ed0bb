//! `h'_v = MLP( (1 + ε) h_v + AGG_{u ∈ N(v)} relu(h_u + e_uv) )`
//!
//! Each layer embeds the edges anew, as wide as its input. With edge states, `e_uv` is a Linear of
//! a state that each layer first updates: `s'_uv = s_uv + act( W [h_v ‖ h_u ‖ s_uv] + b )`.

use super::choices::Aggregator;
use super::definition::{Definition, EdgeUse, Fitting};
use super::design::Design;
use super::draft::Draft;
use crate::Result;
use crate::program::{Arcs, End, Function, Value};

pub(super) const DEFINITION: Definition = Definition {
    layer,
    settings: &["aggregator", "mlp_layers", "epsilon", "learn_epsilon", "edge_states"],
    edges: EdgeUse::Features { required: true },
    counts_neighbours: Design::sums,
    fitting: Fitting::Gradient,
};

fn layer(p: &mut Draft<'_>, h: Value) -> Result<Value> {
    let (design, width) = (p.design, p[h].width);
    let edges = if design.edge_states { updated_state(p, h) } else { p.embedded_edges(width) };
    let senders = p.gather(End::Sender, h);
    let sums = edges.map_or(senders, |edges| p.add(senders, edges));
    let messages = p.unary(Function::Relu, sums);
    let neighbours = p.reduce(design.reducer(Aggregator::Sum), messages, Arcs::INCOMING);
    let sum = p.plus_own(neighbours, h);
    Ok(p.mlp("mlp", sum, design.hidden, design.mlp_layers, design.batch_norm))
}

fn updated_state(p: &mut Draft<'_>, h: Value) -> Option<Value> {
    let (hidden, width) = (p.design.hidden, p[h].width);
    let state = p.edge_state.or_else(|| p.embedded_edges(hidden))?;
    let [receivers, senders] = [End::Receiver, End::Sender].map(|end| p.gather(end, h));
    let all = p.concat(&[receivers, senders, state]);
    let sum = p.linear("state", all, hidden);
    let change = p.activation(sum);
    let state = p.add(state, change);
    p.edge_state = Some(state);
    Some(p.linear("message", state, width))
}
