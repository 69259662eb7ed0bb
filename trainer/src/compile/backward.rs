//! CAM under any head, as more steps for the runtime to execute:
//!
//! ```text
//! cam[c][v] = Σ_readouts Σ_k h[v,k] × d logit[c] / d h[v,k]
//! ```
//!
//! The derivative goes back through the graph's own values alone, so a pooling that reaches the
//! logits only by way of the nodes is no readout, and attention weights count as constants.

use std::collections::BTreeMap;
use std::f32::consts::FRAC_2_SQRT_PI;

use graphcam_runtime::format::{Activation, Op};

use super::flow::{Flow, Id, Item, Work};
use crate::program::Domain;

/// Adds the stages that run for each output, if the graph's logits come from an `Output`.
pub(super) fn explain(flow: &mut Flow) {
    let Some(Item { work: Work::Output, domain: Domain::Graph, inputs, .. }) = flow.items.last()
    else {
        return;
    };
    let logits = inputs[0];
    // Whether each value is a pooling, or a value of the graph that follows from one.
    let mut varies = Vec::new();
    for item in &flow.items {
        let follows =
            item.domain == Domain::Graph && item.inputs.iter().any(|&input| varies[input]);
        varies.push(follows || matches!(item.work, Work::Pool { .. }));
    }
    let mut in_head = vec![false; varies.len()];
    in_head[logits] = varies[logits];
    for id in (0..=logits).rev() {
        if in_head[id] {
            flow[id].inputs.iter().for_each(|&input| in_head[input] |= varies[input]);
        }
    }

    // A maximum's share goes to the nodes that attain it, in equal parts.
    let mut ties = BTreeMap::new();
    for id in (0..=logits).filter(|&id| in_head[id]) {
        if matches!(flow[id].work, Work::Pool { maximum: true }) {
            flow.enter(Domain::Node, "cam");
            let attains = flow.step(Op::Equal, &[flow[id].inputs[0], id]);
            ties.insert(id, flow.pool(attains, false));
        }
    }

    flow.enter(Domain::Graph, "cam");
    flow.push(Work::EachOutput, &[], 0);
    let mut slopes = BTreeMap::from([(logits, flow.sized(Op::Seed, &[], flow[logits].width))]);
    let mut readouts = Vec::new();
    while let Some((id, slope)) = slopes.pop_last().filter(|&(id, _)| varies[id]) {
        if matches!(flow[id].work, Work::Pool { .. }) {
            readouts.push((
                id,
                ties.get(&id).map_or(slope, |&ties| flow.step(Op::Div, &[slope, ties])),
            ));
            continue;
        }
        for (place, input) in
            flow[id].inputs.clone().into_iter().enumerate().filter(|&(_, input)| varies[input])
        {
            let Some(mut part) = slope_of_input(flow, id, place, slope) else { continue };
            if flow[part].width > flow[input].width {
                part = flow.sized(Op::FoldSum, &[part], flow[input].width);
            }
            let sum =
                slopes.get(&input).map_or(part, |&earlier| flow.step(Op::Add, &[earlier, part]));
            slopes.insert(input, sum);
        }
    }

    flow.switch(Domain::Node);
    let mut cam = None;
    for (pool, slope) in readouts.into_iter().rev() {
        let h = flow[pool].inputs[0];
        let mut terms = flow.step(Op::Mul, &[h, slope]);
        if ties.contains_key(&pool) {
            let attains = flow.step(Op::Equal, &[h, pool]);
            terms = flow.step(Op::Keep, &[terms, attains]);
        }
        let share = flow.sized(Op::FoldSum, &[terms], 1);
        cam = Some(cam.map_or(share, |earlier| flow.step(Op::Add, &[earlier, share])));
    }
    if let Some(cam) = cam {
        flow.push(Work::Attribute, &[cam], 1);
    }
}

/// What the item `y`, whose slope is `g`, adds to that of its input number `place`. Where that input
/// was repeated, the slope is still as wide as `y`.
fn slope_of_input(flow: &mut Flow, y: Id, place: usize, g: Id) -> Option<Id> {
    let inputs = flow[y].inputs.clone();
    let (a, b, width) = (inputs[0], inputs[inputs.len() - 1], flow[inputs[place]].width);
    let (op, first) = match &flow[y].work {
        &Work::Step { op, parameter, .. } => (op, parameter as usize),
        Work::Concat => {
            return Some(flow.slice(
                g,
                inputs[..place].iter().map(|&part| flow[part].width).sum(),
                width,
            ));
        }
        Work::Dense(numbers) => {
            let g = match numbers.activation() {
                Activation::Identity => g,
                Activation::Relu => flow.step(Op::Keep, &[g, y]),
            };
            return Some(flow.push(Work::Transposed(y), &[g], width));
        }
        // An index has no slope, and the rest are not the graph's.
        _ => return None,
    };
    Some(match (op, place) {
        (Op::Repeat | Op::Add, _) | (Op::Sub, 0) => g,
        (Op::Sub, _) => flow.with(Op::Mul, g, -1.0),
        (Op::Mul, _) => flow.step(Op::Mul, &[g, inputs[1 - place]]),
        (Op::Div, 0) => flow.step(Op::Div, &[g, b]),
        (Op::Div, _) => {
            let (negated, ratio) = (flow.with(Op::Mul, g, -1.0), flow.step(Op::Div, &[y, b]));
            flow.step(Op::Mul, &[negated, ratio])
        }
        (Op::Copy, _) => {
            let gaps = [first, width - first - flow[y].width];
            let [before, after] = gaps.map(|gap| (gap > 0).then(|| flow.constant(&vec![0.0; gap])));
            flow.concat(&Vec::from_iter([before, Some(g), after].into_iter().flatten()))
        }
        (Op::Relu, _) => flow.step(Op::Keep, &[g, y]),
        (Op::Exp, _) => flow.step(Op::Mul, &[g, y]),
        (Op::Ln, _) => flow.step(Op::Div, &[g, a]),
        // At 0 it is taken as 0, as PyTorch does for a norm.
        (Op::Sqrt, _) => {
            let half = flow.with(Op::Mul, g, 0.5);
            let slope = flow.step(Op::Div, &[half, y]);
            flow.step(Op::Keep, &[slope, y])
        }
        (Op::Tanh, _) => {
            let square = flow.step(Op::Mul, &[y, y]);
            let slope = flow.complement(square);
            flow.step(Op::Mul, &[slope, g])
        }
        (Op::Sigmoid, _) => {
            let rest = flow.complement(y);
            let slope = flow.step(Op::Mul, &[rest, y]);
            flow.step(Op::Mul, &[slope, g])
        }
        (Op::Erf, _) => {
            let square = flow.step(Op::Mul, &[a, a]);
            let negated = flow.with(Op::Mul, square, -1.0);
            let bell = flow.step(Op::Exp, &[negated]);
            let slope = flow.with(Op::Mul, bell, FRAC_2_SQRT_PI);
            flow.step(Op::Mul, &[slope, g])
        }
        // A tie goes to the first operand.
        (Op::Max | Op::Min, _) => {
            let second = flow.step(Op::Greater, &if op == Op::Max { [b, a] } else { [a, b] });
            let chosen = if place == 0 { flow.complement(second) } else { second };
            flow.step(Op::Keep, &[g, chosen])
        }
        (Op::Keep, 0) => flow.step(Op::Keep, &[g, b]),
        (Op::Leaky, _) => {
            let positive = flow.with(Op::Greater, a, 0.0);
            let through = flow.step(Op::Keep, &[g, positive]);
            let rest = flow.step(Op::Sub, &[g, through]);
            let leaked = flow.step(Op::Mul, &[rest, inputs[1 - place]]);
            if place == 0 { flow.step(Op::Add, &[leaked, through]) } else { leaked }
        }
        (Op::FoldSum, _) => flow.sized(Op::Repeat, &[g], width),
        (Op::FoldMax, _) => {
            let attains = flow.step(Op::Equal, &[a, y]);
            let ties = flow.sized(Op::FoldSum, &[attains], flow[y].width);
            let each = flow.step(Op::Div, &[g, ties]);
            flow.step(Op::Keep, &[each, attains])
        }
        (Op::Greater | Op::Equal | Op::Keep, _) => return None,
        (
            Op::Place
            | Op::Dense
            | Op::Transposed
            | Op::Lookup
            | Op::Attributes
            | Op::Label
            | Op::Weight
            | Op::Added
            | Op::Nodes
            | Op::Seed
            | Op::Loop
            | Op::ReduceSum
            | Op::ReduceMean
            | Op::ReduceMax
            | Op::ReduceMin
            | Op::Blend
            | Op::Narrow
            | Op::ToShort
            | Op::ToFloat,
            _,
        ) => unreachable!("{op:?} is no step between two values of the graph"),
    })
}
