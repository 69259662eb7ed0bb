//! A program as text, with a line for each operation.

use std::fmt;

use super::definition::{Instruction, Program};
use super::op::{Arcs, End, Loops, Op};
use crate::wording::joined;

fn arcs(Arcs { end, loops }: Arcs) -> String {
    let direction = match end {
        End::Receiver => "incoming",
        End::Sender => "outgoing",
    };
    match loops {
        Loops::Kept => direction.into(),
        Loops::Only => "self-loops only".into(),
        Loops::Dropped | Loops::Added | Loops::Replaced => {
            format!("{direction}, self-loops {loops}")
        }
    }
}

impl Program {
    /// What an operation has beside its operands.
    fn settings(&self, op: &Op) -> Option<String> {
        match op {
            Op::Attributes { first } | Op::Slice { first, .. } => Some(format!("from {first}")),
            Op::Degree(which)
            | Op::Reduce { arcs: which, .. }
            | Op::ArcSoftmax { arcs: which, .. } => Some(arcs(*which)),
            Op::Constant(tensor) => {
                (self[*tensor].len() == 1).then(|| self[*tensor][0].to_string())
            }
            Op::Lookup { table, .. } => Some(format!("{} rows", self[*table].ncols())),
            Op::Dropout { rate, .. } => Some(rate.to_string()),
            Op::LayerNorm { epsilon, .. } => Some(format!("ε {epsilon:e}")),
            Op::Moments { pna, .. } => Some(format!(
                "{} × {}, δ {}",
                format_args!("[{}]", joined(&pna.statistics, ", ")),
                format_args!("[{}]", joined(&pna.scalers, ", ")),
                pna.delta
            )),
            Op::Reservoir { max_iterations, tolerance, .. } => {
                Some(format!("at most {max_iterations} iterations, tolerance {tolerance:e}"))
            }
            _ => None,
        }
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for value in self.values() {
            let Instruction { op, domain, width } = &self[value];
            let operands = op.operands().into_iter().map(|operand| format!("v{}", operand.0));
            let arguments: Vec<_> = operands.chain(self.settings(op)).collect();
            let (name, shape) = (format!("v{}", value.0), format!("{domain}[{width}]"));
            writeln!(f, "{name:<5}{shape:<11}{}({})", op.name(), arguments.join(", "))?;
            for (number, layer) in
                self.layers.iter().enumerate().filter(|(_, layer)| layer.value == value)
            {
                writeln!(f, "layer {number}: {} = {name}", layer.kind)?;
            }
        }
        write!(f, "output: {}(v{})", self.output.link, self.output.value.0)
    }
}
