//! Which work has an integer form.

use graphcam_runtime::format::{FixedPoint, LayerKind, Op};

use crate::compile::{Flow, Fused, Item, Work};
use crate::program::{Domain, Loops};
use crate::{Error, Result};

/// How an item enters an integer model.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rule {
    /// As it is: a constant, or a part of the head, which runs once for a graph and in floats.
    Unchanged,
    /// As it is: an input of a node or an arc, or its scaling. A dense step then takes it to integers.
    Raw,
    /// Only the size of its integer step changes.
    Scale(f32),
    Integer,
}

pub(super) fn own_weight(epsilon: f32) -> Option<i16> {
    i16::try_from(((1.0 + epsilon) * FixedPoint::ONE as f32).round() as i32).ok()
}

/// Whether the layer puts a node's own channels beside its aggregate.
pub(super) fn concatenates(layer: &Fused) -> bool {
    matches!(layer.kind, LayerKind::GraphConv { .. } | LayerKind::Sage { .. })
}

/// A rule for each item, or an error that names the operations which have none.
pub(super) fn rules(flow: &Flow) -> Result<Vec<Rule>> {
    let (mut rules, mut refused, mut layer) = (Vec::new(), Vec::new(), 0);
    let mut first_layer = None;
    for item in &flow.items {
        let found =
            rule(flow, item, &rules).inspect_err(|_| first_layer = first_layer.or(Some(layer)));
        rules.push(found.unwrap_or_else(|name| {
            refused.extend((!refused.contains(&name)).then_some(name));
            Rule::Integer
        }));
        layer += usize::from(matches!(item.work, Work::Observe { .. }));
    }
    let Some(first) = first_layer else { return Ok(rules) };
    let place = if first < layer {
        format!("from layer {first} on")
    } else {
        "after its last layer".into()
    };
    Err(Error::new(format!(
        "{place}, the model has operations without an integer form: {}. Integer models cover GIN, \
         GINE, GraphConv, GCN and SAGE with ReLUs, residuals and embedding tables, under any head. \
         The float model runs on chips without an FPU too, only more slowly",
        refused.join(", ")
    )))
}

/// The error is what to call the operation.
fn rule(flow: &Flow, item: &Item, rules: &[Rule]) -> Result<Rule, String> {
    let constant = |place: usize| match &flow[*item.inputs.get(place)?].work {
        Work::Constant(values, _) => Some(&values[..]),
        _ => None,
    };
    let of_graph = |&input: &usize| flow[input].domain == Domain::Graph;
    let raw = |place: usize| item.inputs.get(place).is_none_or(|&input| rules[input] == Rule::Raw);
    // An operation such as a softmax pools and broadcasts by itself.
    let broadcast = |place: usize| {
        let input = item.inputs[place];
        of_graph(&input) && constant(place).is_none() && flow[input].origin != item.origin
    };
    let same_widths = item.inputs.iter().all(|&input| flow[input].width == item.width);
    let rule = match &item.work {
        _ if item.domain == Domain::Graph => return Ok(Rule::Unchanged),
        _ if (0..item.inputs.len()).any(broadcast) => return Err("broadcast".into()),
        Work::Step { op: Op::Add | Op::Sub | Op::Mul, .. }
            if raw(0) && constant(1).is_some() && flow[item.inputs[0]].width == item.width =>
        {
            return Ok(Rule::Raw);
        }
        Work::Step { op: Op::Mul, .. } => match (constant(0), constant(1)) {
            (None, Some(&[factor])) | (Some(&[factor]), None)
                if factor > 0.0 && !raw(0) && !raw(1) =>
            {
                return Ok(Rule::Scale(factor));
            }
            _ => None,
        },
        _ if item.inputs.iter().any(of_graph) => None,
        Work::Step { op: Op::Attributes | Op::Label | Op::Weight, .. } => Some(Rule::Raw),
        Work::Step { op: Op::Copy, .. } | Work::Gather(_) | Work::Concat
            if (0..item.inputs.len()).all(raw) =>
        {
            Some(Rule::Raw)
        }
        Work::Step { op: Op::Copy | Op::Relu, .. } => Some(Rule::Integer),
        Work::Step { op: Op::Add | Op::Sub, .. } => same_widths.then_some(Rule::Integer),
        Work::Lookup(_) => raw(0).then_some(Rule::Integer),
        Work::Reduce { op: Op::ReduceSum | Op::ReduceMean | Op::ReduceMax, flags } => {
            (*flags == Loops::Kept.flags()).then_some(Rule::Integer)
        }
        Work::Fused(layer) => match layer.kind {
            LayerKind::Pna(_) => return Err("moments (the deviations and scalers of a PNA)".into()),
            LayerKind::Gesn { .. } => {
                return Err("reservoir (the tanh and fixed point of a GESN)".into());
            }
            LayerKind::Gin { epsilon, .. } if own_weight(epsilon).is_none() => {
                return Err("mul (a GIN's 1 + ε that is not between -8 and 8)".into());
            }
            LayerKind::Gin { .. }
            | LayerKind::GraphConv { .. }
            | LayerKind::Sage { .. }
            | LayerKind::Gcn { .. } => Some(Rule::Integer),
        },
        Work::Features
        | Work::Concat
        | Work::Dense(_)
        | Work::Gather(_)
        | Work::Observe { .. }
        | Work::Share { .. }
        | Work::Output => Some(Rule::Integer),
        Work::Step { .. }
        | Work::Reduce { .. }
        | Work::Constant(..)
        | Work::Transposed(_)
        | Work::Pool { .. }
        | Work::EachOutput
        | Work::Attribute => None,
    };
    rule.ok_or_else(|| item.origin.clone())
}
