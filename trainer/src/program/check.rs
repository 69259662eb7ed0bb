//! The verifier: each operation's rule for its operands, its tensors and its result.

use super::definition::{Instruction, Program};
use super::op::{Affine, Domain, Loops, Op, TensorId, Value};
use crate::{Error, Result};

/// A model file counts channels in 16 bits.
const MOST_CHANNELS: usize = u16::MAX as usize;

fn require(condition: bool, otherwise: impl FnOnce() -> String) -> Result<(), String> {
    if condition { Ok(()) } else { Err(otherwise()) }
}

impl Program {
    /// # Errors
    ///
    /// When an operation reads what it cannot, or its shapes do not fit.
    pub fn check(&self) -> Result<()> {
        // For each value, the arcs that it is defined on.
        let mut defined = Vec::with_capacity(self.instructions.len());
        for value in self.values() {
            let arcs =
                self.check_instruction(value).and_then(|()| self.defined_on(value, &defined));
            let place =
                || format!("operation {} of the model ({})", value.0, self[value].op.name());
            defined.push(arcs.map_err(|cause| Error::new(cause).at(place()))?);
        }
        self.check_roots().map_err(Error::new)
    }

    fn check_roots(&self) -> Result<(), String> {
        require(self.roots().all(|root| root.0 < self.instructions.len()), || {
            "the model's output or one of its layers is no operation's result".into()
        })?;
        require(self.layers.iter().all(|layer| self[layer.value].domain == Domain::Node), || {
            "a layer of the model does not end in a row for each node".into()
        })?;
        require(self.inputs.parallel_arcs || self.inputs.edges.is_empty(), || {
            "a model that reads edge data must keep parallel arcs".into()
        })?;
        let (&Instruction { domain, width, .. }, names) =
            (&self[self.output.value], self.output.names.len());
        require(domain != Domain::Arc, || {
            "a model's outputs are for graphs or nodes, not arcs".into()
        })?;
        require(width == names, || format!("the model has {width} outputs, and names for {names}"))
    }

    fn defined_on(&self, value: Value, defined: &[u8]) -> Result<u8, String> {
        let op = &self[value].op;
        let given = op
            .operands()
            .iter()
            .fold(Loops::Added.flags(), |arcs, operand| arcs & defined[operand.0]);
        let (wanted, result) = match op {
            Op::ArcSoftmax { arcs, .. } => (arcs.loops.flags(), arcs.loops.flags()),
            Op::Reduce { arcs, .. } => (arcs.loops.flags(), Loops::Added.flags()),
            Op::Moments { .. } => (Loops::Kept.flags(), Loops::Added.flags()),
            _ => (0, given),
        };
        require(given & wanted == wanted, || {
            "it takes arcs that an earlier softmax left out".into()
        })?;
        Ok(result)
    }

    fn check_instruction(&self, value: Value) -> Result<(), String> {
        use Domain::{Arc, Graph, Node};
        let &Instruction { ref op, domain, width } = &self[value];
        let operands = op.operands();
        require((1..=MOST_CHANNELS).contains(&width), || {
            format!("a row has 1 to 65,535 channels, not {width}")
        })?;
        require(operands.iter().all(|operand| *operand < value), || {
            "it reads a later operation".into()
        })?;
        for tensor in op.tensors() {
            let tensor =
                self.tensors.get(tensor.0).ok_or("it names a tensor that does not exist")?;
            require(tensor.iter().all(|number| number.is_finite()), || {
                "a weight is infinite or NaN; train again with a lower learning rate".into()
            })?;
        }
        let widths: Vec<_> = operands.iter().map(|&operand| self[operand].width).collect();
        let input = widths.first().copied().unwrap_or(0);
        let column = |tensor: &TensorId| self[*tensor].shape() == (width, 1);
        let affine = |Affine { weight, bias }: &Affine, inputs| {
            self[*weight].shape() == (width, inputs) && bias.iter().all(column)
        };
        let repeats = widths.iter().all(|part| width % part == 0) && widths.contains(&width);
        let (nodes, edges) = (&self.inputs.nodes, &self.inputs.edges);
        let (attributes, labels) = match domain {
            Node => (nodes.attributes.len(), nodes.labels.len()),
            Arc => (edges.attributes, edges.labels.len()),
            Graph => (0, 0),
        };
        // The domain of the operands, that of the result, and whether all else fits.
        let (from, to, fits) = match op {
            Op::Features => (domain, Node, width == nodes.width()),
            Op::Attributes { first } => (domain, domain, first.saturating_add(width) <= attributes),
            Op::Label => (domain, domain, width == 1 && labels > 0),
            Op::Weight => (domain, Arc, width == 1 && edges.weights),
            Op::Added => (domain, Arc, width == 1),
            Op::NodeCount => (domain, Graph, width == 1),
            Op::Degree(_) => (domain, Node, width == 1),
            Op::Constant(tensor) => (domain, domain, column(tensor)),
            Op::Lookup { table, .. } => (
                domain,
                domain,
                input == 1 && self[*table].nrows() == width && !self[*table].is_empty(),
            ),
            Op::Dense { affine: tensors, .. } => (domain, domain, affine(tensors, input)),
            Op::BatchNorm { weight, bias, mean, variance, epsilon, .. } => {
                let positive =
                    self[*variance].iter().all(|&variance| f64::from(variance) + epsilon > 0.0);
                (
                    domain,
                    domain,
                    input == width
                        && positive
                        && [weight, bias, mean, variance].into_iter().all(column),
                )
            }
            Op::Centre { mean, .. } => (domain, domain, input == width && column(mean)),
            Op::Dropout { rate, .. } => {
                (domain, domain, input == width && (0.0..1.0).contains(rate))
            }
            Op::LayerNorm { epsilon, .. } => {
                (domain, domain, input == width && epsilon.is_normal() && *epsilon > 0.0)
            }
            Op::Unary { .. } => (domain, domain, input == width),
            Op::Binary { .. } | Op::Select { .. } => (domain, domain, repeats),
            Op::Concat(_) => (domain, domain, widths.iter().sum::<usize>() == width),
            Op::Slice { first, .. } => (domain, domain, first.saturating_add(width) <= input),
            Op::Repeat(_) => (domain, domain, width % input == 0),
            Op::Fold { .. } => (domain, domain, input % width == 0),
            Op::Gather { .. } => (Node, Arc, input == width),
            Op::Reduce { .. } => (Arc, Node, input == width),
            Op::ArcSoftmax { .. } => (Arc, Arc, input == width),
            Op::Moments { pna, .. } => {
                let parts = pna.scalers.len() * pna.statistics.len();
                (Arc, Node, parts * input == width && pna.delta.is_normal() && pna.delta > 0.0)
            }
            Op::Reservoir { drive, echo, tolerance, .. } => {
                let settles = tolerance.is_finite() && tolerance.is_sign_positive();
                (Node, Node, affine(drive, input) && affine(echo, width) && settles)
            }
            Op::Pool { .. } => (Node, Graph, input == width),
            Op::NodeSoftmax(_) => (Node, Node, input == width),
            Op::Broadcast(_) => (Graph, domain, input == width && domain != Graph),
        };
        require(
            domain == to && operands.iter().all(|&operand| self[operand].domain == from),
            || format!("it takes a row for each {from} to one for each {to}"),
        )?;
        require(fits, || {
            let tensors: Vec<_> =
                op.tensors().into_iter().map(|tensor| self[tensor].shape()).collect();
            format!(
                "its {width} channels do not fit its settings, its operands' {widths:?} or its \
                 tensors' shapes {tensors:?}"
            )
        })
    }
}
