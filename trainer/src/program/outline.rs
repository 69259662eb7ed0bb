//! A program in a few lines.

use std::fmt;

use graphcam_runtime::Task;
use graphcam_runtime::format::{Activation, LayerKind};

use super::definition::Program;
use super::fuse::{DenseStep, FusedLayer, fused_layers};
use super::op::{Domain, Op, Value};
use super::passes::LinearHead;
use crate::wording::{counted, joined};

/// A line for the inputs, each layer, the readout and the outputs.
pub struct Outline<'p>(&'p Program);

impl Program {
    pub fn outline(&self) -> Outline<'_> {
        Outline(self)
    }

    /// The kind of each layer after the input.
    pub fn layer_kinds(&self) -> Vec<&str> {
        self.layers.iter().skip(1).map(|layer| layer.kind.as_str()).collect()
    }

    /// What is read from each node, in words.
    pub fn node_inputs(&self) -> String {
        let nodes = &self.inputs.nodes;
        if self.instructions.iter().any(|instruction| instruction.op == Op::Features) {
            return nodes.to_string();
        }
        let label =
            (!nodes.labels.is_empty()).then(|| format!("label ({} values)", nodes.labels.len()));
        let attributes = (!nodes.attributes.is_empty())
            .then(|| counted(nodes.attributes.len(), "raw attribute"));
        let parts: Vec<_> = attributes.into_iter().chain(label).collect();
        if parts.is_empty() { "none".into() } else { parts.join(" + ") }
    }
}

impl Outline<'_> {
    fn chain(&self, steps: &[DenseStep]) -> String {
        let shape = |step: &DenseStep| self.0[step.affine.weight].shape();
        let first = steps.first().map(|step| shape(step).1.to_string());
        let rest = steps.iter().map(|step| match step.activation {
            Activation::Identity => shape(step).0.to_string(),
            Activation::Relu => format!("{} ReLU", shape(step).0),
        });
        first.into_iter().chain(rest).collect::<Vec<_>>().join(" → ")
    }

    fn fused(&self, FusedLayer { kind, message, update, .. }: &FusedLayer) -> String {
        let kind = match kind {
            LayerKind::Gin { aggregator, epsilon } => {
                format!("GIN ({aggregator}, ε = {epsilon})")
            }
            LayerKind::GraphConv { aggregator } => format!("GraphConv ({aggregator})"),
            LayerKind::Sage { aggregator } if message.is_empty() => {
                format!("SAGE ({aggregator})")
            }
            LayerKind::Sage { aggregator } => {
                format!("SAGE ({aggregator}, projection {})", self.chain(message))
            }
            LayerKind::Gcn { normalisation } => format!("GCN ({normalisation})"),
            LayerKind::Pna(pna) => format!(
                "PNA ({} × {}, δ = {:.4}, message 2 × {})",
                format_args!("[{}]", joined(&pna.statistics, ", ")),
                format_args!("[{}]", joined(&pna.scalers, ", ")),
                pna.delta,
                self.chain(&message[1..])
            ),
            LayerKind::Gesn { max_iterations, tolerance } => format!(
                "GESN (tanh, at most {max_iterations} iterations, tolerance {tolerance:e}, input {})",
                self.chain(message)
            ),
        };
        format!("{kind}: {}", self.chain(update))
    }

    /// The operations among `values` that tell one model from another, each once.
    fn notable(&self, values: impl Iterator<Item = Value>) -> String {
        let mut names = Vec::new();
        for op in values.map(|value| &self.0[value].op) {
            let plumbing = matches!(
                op,
                Op::Constant(_)
                    | Op::Gather { .. }
                    | Op::Concat(_)
                    | Op::Slice { .. }
                    | Op::Repeat(_)
                    | Op::Label
                    | Op::Attributes { .. }
                    | Op::Added
                    | Op::Select { .. }
                    | Op::Fold { .. }
            );
            if !plumbing && !names.contains(&op.name()) {
                names.push(op.name());
            }
        }
        names.join(", ")
    }

    fn readout(&self) -> String {
        let program = self.0;
        if program[program.output.value].domain == Domain::Node {
            return "none: each node has its own outputs, and there is no CAM".into();
        }
        let in_head = |value: Value| program[value].domain == Domain::Graph;
        let head = program.needed([program.output.value], |value| {
            program[value].op.operands().into_iter().filter(|&operand| in_head(operand)).collect()
        });
        let head: Vec<_> = program.values().filter(|value| head[value.0]).collect();
        let (mut reducers, mut pooled) = (Vec::new(), Vec::new());
        for &value in &head {
            if let Op::Pool { reducer, input } = program[value].op {
                let name = reducer.to_string();
                reducers.extend((!reducers.contains(&name)).then_some(name));
                pooled.push(input);
            }
        }
        let is_layer = |value| program.layers.iter().any(|layer| layer.value == value);
        let read = program.needed(pooled, |value| {
            if is_layer(value) { vec![] } else { program[value].op.operands() }
        });
        if program
            .values()
            .any(|value| read[value.0] && matches!(program[value].op, Op::NodeSoftmax(_)))
        {
            reducers = vec!["attention".into()];
        }
        let layers: Vec<_> = program.layers.iter().map(|layer| read[layer.value.0]).collect();
        let source = match layers[..] {
            [ref earlier @ .., true] if !earlier.contains(&true) => " of the last layer",
            [true, ref rest @ ..] if !rest.contains(&false) => " of the input and all layers",
            [false, ref rest @ ..] if !rest.contains(&false) => " of all layers",
            _ => "",
        };
        let pooling = format!("{} over the nodes{source}", reducers.join(" and "));
        if LinearHead::of(program).is_some() {
            return pooling;
        }
        let steps = head.into_iter().filter(|&value| !matches!(program[value].op, Op::Pool { .. }));
        format!(
            "{pooling}\nhead       {}; CAM is its linearisation at each graph",
            self.notable(steps)
        )
    }
}

impl fmt::Display for Outline<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (program, fused) = (self.0, fused_layers(self.0));
        writeln!(f, "features   {}", program.node_inputs())?;
        if !program.inputs.edges.is_empty() {
            writeln!(f, "edges      {}", program.inputs.edges)?;
        }
        for ((number, pair), span) in
            (1..).zip(program.layers.windows(2)).zip(program.layer_spans())
        {
            let [before, width] = [0, 1].map(|end| program[pair[end].value].width);
            let text = match fused.get(&pair[1].value).filter(|layer| layer.input == pair[0].value)
            {
                Some(layer) => self.fused(layer),
                None => format!(
                    "{}: {before} → {width} ({})",
                    pair[1].kind.to_uppercase(),
                    self.notable(span)
                ),
            };
            writeln!(f, "layer {number:<4} {text}")?;
        }
        writeln!(f, "readout    {}", self.readout())?;
        let noun = match program.output.task {
            Task::MultiLabel => "outputs",
            Task::Regress => "targets",
            _ => "classes",
        };
        write!(f, "{noun:<10} {}", program.output.names.join(", "))
    }
}
