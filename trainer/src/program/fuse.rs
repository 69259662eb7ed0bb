//! Finding the runtime's fused loops in a program. `layers.rs` spells the forms that are found.

use std::collections::BTreeMap;

use graphcam_runtime::format::{Activation, Aggregator, LayerKind, Normalisation};

use super::definition::Program;
use super::op::{Affine, Arcs, Binary, Domain, End, Function, Op, Reducer, Value};

#[derive(Clone, Copy, Debug)]
pub(crate) struct DenseStep {
    pub affine: Affine,
    pub activation: Activation,
}

/// All that lies between `input` and one later value, as a layer of the model file.
#[derive(Clone, Debug)]
pub(crate) struct FusedLayer {
    pub input: Value,
    pub kind: LayerKind,
    pub message: Vec<DenseStep>,
    pub update: Vec<DenseStep>,
}

/// By the value that each ends in.
pub(crate) fn fused_layers(program: &Program) -> BTreeMap<Value, FusedLayer> {
    let matcher = Matcher { program, uses: program.uses() };
    let mut layers = BTreeMap::new();
    // A value within a longer chain ends no layer of its own.
    let mut inside = vec![false; program.instructions.len()];
    for value in program.values().rev().filter(|&value| program[value].domain == Domain::Node) {
        if let Op::Reservoir { input, drive, echo, max_iterations, tolerance } = program[value].op {
            let [message, update] = [drive, echo]
                .map(|affine| vec![DenseStep { affine, activation: Activation::Identity }]);
            let kind = LayerKind::Gesn { max_iterations, tolerance };
            layers.insert(value, FusedLayer { input, kind, message, update });
        } else if !inside[value.0] {
            let (start, update) = matcher.chain(value, &mut |value| inside[value.0] = true);
            if let Some((input, kind, message)) =
                matcher.gathering(start, value).filter(|_| !update.is_empty())
            {
                layers.insert(value, FusedLayer { input, kind, message, update });
            }
        }
    }
    layers
}

struct Matcher<'p> {
    program: &'p Program,
    uses: Vec<usize>,
}

impl Matcher<'_> {
    /// The input of the dense step that gives `value`, and that step.
    fn dense(&self, value: Value) -> Option<(Value, DenseStep)> {
        let (sum, activation) = match self.program[value].op {
            Op::Unary { function: Function::Relu, input } if self.uses[input.0] == 1 => {
                (input, Activation::Relu)
            }
            _ => (value, Activation::Identity),
        };
        let Op::Dense { input, affine } = self.program[sum].op else { return None };
        Some((input, DenseStep { affine, activation }))
    }

    /// The longest run of dense steps that ends in `value` and that nothing else looks into, and
    /// its input. It calls `visit` with each value of the run.
    fn chain(&self, mut value: Value, visit: &mut dyn FnMut(Value)) -> (Value, Vec<DenseStep>) {
        let mut steps = Vec::new();
        while let Some((input, step)) =
            self.dense(value).filter(|_| steps.is_empty() || self.uses[value.0] == 1)
        {
            visit(value);
            if step.activation == Activation::Relu {
                self.program[value].op.operands().into_iter().for_each(&mut *visit);
            }
            steps.insert(0, step);
            value = input;
        }
        (value, steps)
    }

    fn binary(&self, wanted: Binary, value: Value) -> Option<[Value; 2]> {
        let Op::Binary { kind, a, b } = self.program[value].op else { return None };
        (kind == wanted).then_some([a, b])
    }

    /// What `find` makes of the operands of a sum or a product, in either order.
    fn either<T>(
        &self,
        kind: Binary,
        value: Value,
        find: impl Fn(Value, Value) -> Option<T>,
    ) -> Option<T> {
        let [a, b] = self.binary(kind, value)?;
        find(a, b).or_else(|| find(b, a))
    }

    fn gathered(&self, wanted: End, value: Value) -> Option<Value> {
        let Op::Gather { input, end } = self.program[value].op else { return None };
        (end == wanted).then_some(input)
    }

    /// The rows whose senders `value` reduces over the arcs `wanted`, and how.
    fn aggregate(&self, wanted: Arcs, value: Value) -> Option<(Value, Aggregator)> {
        let Op::Reduce { reducer, input, arcs } = self.program[value].op else { return None };
        let aggregator = match reducer {
            Reducer::Sum => Aggregator::Sum,
            Reducer::Mean => Aggregator::Mean,
            Reducer::Max => Aggregator::Max,
            Reducer::Min => return None,
        };
        Some((self.gathered(End::Sender, input).filter(|_| arcs == wanted)?, aggregator))
    }

    fn scalar(&self, value: Value) -> Option<f32> {
        let Op::Constant(tensor) = self.program[value].op else { return None };
        (self.program[tensor].len() == 1).then(|| self.program[tensor][0])
    }

    /// The ε for which `own` is `(1 + ε) h`.
    fn epsilon(&self, own: Value, h: Value) -> Option<f32> {
        let of_weight = |weight| {
            let spelt =
                |one, epsilon| self.scalar(epsilon).filter(|_| self.scalar(one) == Some(1.0));
            self.either(Binary::Add, weight, spelt).or_else(|| Some(self.scalar(weight)? - 1.0))
        };
        let scaled = || {
            self.either(Binary::Mul, own, |rows, weight| of_weight(weight).filter(|_| rows == h))
        };
        // Adding 0 turns −0, which no file holds, into 0.
        (own == h).then_some(0.0).or_else(scaled).map(|epsilon| epsilon + 0.0)
    }

    /// The input, the kind and the message steps of a layer whose update reads `start` and gives `end`.
    fn gathering(&self, start: Value, end: Value) -> Option<(Value, LayerKind, Vec<DenseStep>)> {
        if self.uses[start.0] != 1 {
            return None;
        }
        let gin = self.either(Binary::Add, start, |aggregate, own| {
            let (h, aggregator) = self.aggregate(Arcs::INCOMING, aggregate)?;
            Some((h, LayerKind::Gin { aggregator, epsilon: self.epsilon(own, h)? }, vec![]))
        });
        let gcn = || {
            self.gcn(start).map(|(h, normalisation)| (h, LayerKind::Gcn { normalisation }, vec![]))
        };
        let beside = || {
            let Op::Concat(parts) = &self.program[start].op else { return None };
            let &[h, rest] = &parts[..] else { return None };
            let (kind, message) = self.graphconv(h, rest, end).or_else(|| self.pna(h, rest))?;
            Some((h, kind, message))
        };
        gin.or_else(gcn).or_else(beside)
    }

    fn gcn(&self, value: Value) -> Option<(Value, Normalisation)> {
        if let Some((h, Aggregator::Mean)) = self.aggregate(Arcs::CLOSED, value) {
            return Some((h, Normalisation::Mean));
        }
        let over_root = |value| {
            let [rows, root] = self.binary(Binary::Div, value)?;
            let Op::Unary { function: Function::Sqrt, input } = self.program[root].op else {
                return None;
            };
            (self.program[input].op == Op::Degree(Arcs::CLOSED)).then_some(rows)
        };
        let (scaled, Aggregator::Sum) = self.aggregate(Arcs::CLOSED, over_root(value)?)? else {
            return None;
        };
        Some((over_root(scaled)?, Normalisation::Symmetric))
    }

    fn graphconv(
        &self,
        h: Value,
        aggregate: Value,
        end: Value,
    ) -> Option<(LayerKind, Vec<DenseStep>)> {
        let (messages, aggregator) = self.aggregate(Arcs::INCOMING, aggregate)?;
        if messages != h {
            let (_, projection) = self.dense(messages).filter(|(input, _)| *input == h)?;
            return Some((LayerKind::Sage { aggregator }, vec![projection]));
        }
        // Without a projection the two differ in name only.
        let sage =
            self.program.layers.iter().any(|layer| layer.value == end && layer.kind == "sage");
        Some((
            if sage { LayerKind::Sage { aggregator } } else { LayerKind::GraphConv { aggregator } },
            vec![],
        ))
    }

    fn pna(&self, h: Value, moments: Value) -> Option<(LayerKind, Vec<DenseStep>)> {
        let Op::Moments { input, pna } = &self.program[moments].op else { return None };
        let (mut sum, rest) = self.chain(*input, &mut |_| {});
        if !rest.is_empty() {
            let Op::Unary { function: Function::Relu, input } = self.program[sum].op else {
                return None;
            };
            sum = input;
        }
        let of_end = |end, value| {
            let (input, step) = self.dense(self.gathered(end, value)?)?;
            (input == h && self.program[value].width == self.program[sum].width).then_some(step)
        };
        let ends = self.either(Binary::Add, sum, |a, b| {
            Some([of_end(End::Sender, a)?, of_end(End::Receiver, b)?])
        })?;
        Some((LayerKind::Pna(pna.clone()), [&ends[..], &rest].concat()))
    }
}
