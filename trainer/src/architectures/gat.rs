//! ```text
//! z_v  = W h_v
//! α_uv = softmax over u ∈ N(v) ∪ {v} of  leaky_relu( a_s · z_u + a_r · z_v + e_uv )
//! h'_v = Σ_u α_uv z_u + b
//! ```
//!
//! Each head has its own run of channels and its own α. `e_uv` is an embedding of the edge with one
//! channel for each head, if edges have data. As in PyTorch Geometric, every node gets exactly one
//! self-loop, whose `e` is the mean of its other arcs'.

use super::definition::{Definition, EdgeUse, Fitting};
use super::draft::Draft;
use crate::program::{Arcs, Binary, End, Loops, Reducer, Value};
use crate::{Error, Result};

pub(super) const DEFINITION: Definition = Definition {
    layer,
    settings: &["heads"],
    edges: EdgeUse::Features { required: false },
    counts_neighbours: |_| false,
    fitting: Fitting::Gradient,
};

fn layer(p: &mut Draft<'_>, h: Value) -> Result<Value> {
    let (hidden, heads) = (p.design.hidden, p.design.heads);
    if !hidden.is_multiple_of(heads) {
        return Err(Error::new(format!(
            "{heads} heads cannot share {hidden} channels; make --hidden a multiple of --heads"
        )));
    }
    let z = p.project("linear", h, hidden);
    let [sent, received] =
        [("sender", End::Sender), ("receiver", End::Receiver)].map(|(name, end)| {
            let direction = p.matrix(name, 1, hidden);
            let direction = p.constant_of(z, direction);
            let score = p.head_dot(z, direction, heads);
            p.gather(end, score)
        });
    let mut scores = p.add(sent, received);
    if let Some(given) = p.embedded_edges(heads) {
        let mean =
            p.reduce(Reducer::Mean, given, Arcs { end: End::Receiver, loops: Loops::Dropped });
        let edges = p.fill_added_loops(given, mean);
        scores = p.add(scores, edges);
    }
    let scores = p.with_constant(Binary::Leaky, scores, &[0.2]);
    let (shares, senders) = (p.arc_softmax(scores, Arcs::CLOSED), p.gather(End::Sender, z));
    let messages = p.mul(senders, shares);
    let (sum, bias) = (p.reduce(Reducer::Sum, messages, Arcs::CLOSED), p.parameter(z, hidden, 0.0));
    Ok(p.add(sum, bias))
}
