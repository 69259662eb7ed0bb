//! Spelling each operation of a program in the runtime's steps.

use std::collections::{BTreeMap, HashMap};
use std::f32::consts::FRAC_1_SQRT_2;

use graphcam_runtime::format::{FixedPoint, Op as Step, Pooling, flag};

use super::flow::{Flow, Fused, Id, Work};
use super::numbers::{DenseNumbers, TableNumbers};
use crate::program::{
    Activation, Arcs, Binary, DenseStep, Domain, End, Function, FusedLayer, Instruction, Linear,
    LinearHead, Op, Pna, Program, Reducer, Scaler, Statistic, Value, fused_layers,
};

/// A variance up to this gives a standard deviation of 0, as in the fused PNA.
const LEAST_VARIANCE: f32 = 1e-5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fusing {
    On,
    /// Only a reservoir, which has no other form, is a fused loop. Tests hold one against the other.
    Off,
}

/// `program` has no batch norm, centring or dropout.
pub(crate) fn lower(program: &Program, fusing: Fusing) -> Flow {
    let mut fused = fused_layers(program);
    fused.retain(|&value, _| {
        fusing == Fusing::On || matches!(program[value].op, Op::Reservoir { .. })
    });
    let head = LinearHead::of(program);
    let shares =
        head.as_ref().filter(|_| fusing == Fusing::On).and_then(|head| shares(program, head));
    let mut roots: Vec<_> = program.layers.iter().map(|layer| layer.value).collect();
    match &shares {
        Some(shares) => roots.extend(shares.iter().map(|share| share.0)),
        None => roots.push(program.output.value),
    }
    // A ReLU takes in the dense step before it, unless that is wanted by itself.
    let uses = program.uses();
    let relu_of = |value: Value| match program[value].op {
        Op::Unary { function: Function::Relu, input } if uses[input.0] == 1 => {
            match program[input].op {
                Op::Dense { input, affine } => {
                    Some((input, DenseStep { affine, activation: Activation::Relu }))
                }
                _ => None,
            }
        }
        _ => None,
    };
    let needed = program.needed(roots, |value| {
        let input =
            fused.get(&value).map(|layer| layer.input).or(relu_of(value).map(|(input, _)| input));
        input.map_or_else(|| program[value].op.operands(), |input| vec![input])
    });

    let bias = head.map(|head| head.bias.iter().map(|&bias| bias as f32).collect());
    let flow = Flow { features: program.inputs.nodes.clone(), bias, ..Flow::default() };
    let mut to = Lowering { program, flow, ids: BTreeMap::new(), degrees: HashMap::new() };
    let mut layers = program.layers.iter().peekable();
    for value in program.values().filter(|value| needed[value.0]) {
        to.flow.enter(program[value].domain, &program[value].op.name());
        let id = match (fused.get(&value), relu_of(value)) {
            (Some(layer), _) => to.fused(layer, program[value].width),
            (None, Some((input, step))) => to.dense(to.ids[&input], step),
            (None, None) => to.instruction(&program[value]),
        };
        to.ids.insert(value, id);
        while let Some(layer) = layers.next_if(|layer| layer.value <= value) {
            to.sink(Work::Observe { unit: 1.0 }, layer.value);
        }
        for &(input, step, pooling) in shares.iter().flatten().filter(|share| share.0 == value) {
            to.sink(Work::Share { head: to.numbers(step), pooling }, input);
        }
    }
    if shares.is_none() {
        to.sink(Work::Output, program.output.value);
    }
    to.flow
}

/// The readouts of a head that is a bias plus pooled dense steps: each one's input, step and pooling.
fn shares(program: &Program, head: &LinearHead) -> Option<Vec<(Value, DenseStep, Pooling)>> {
    let share = |(pool, slope): &(Value, Option<nalgebra::DMatrix<f64>>)| {
        let Op::Pool { reducer, input } = program[*pool].op else { return None };
        let Op::Dense { input, affine } = program[input].op else { return None };
        let pooling = match reducer {
            Reducer::Sum => Pooling::Sum,
            Reducer::Mean => Pooling::Mean,
            Reducer::Min | Reducer::Max => return None,
        };
        let step = DenseStep { affine, activation: Activation::Identity };
        slope
            .as_ref()
            .is_none_or(|slope| slope.is_square() && slope.is_identity(0.0))
            .then_some((input, step, pooling))
    };
    head.readouts.iter().map(share).collect()
}

struct Lowering<'p> {
    program: &'p Program,
    flow: Flow,
    ids: BTreeMap<Value, Id>,
    degrees: HashMap<Arcs, Id>,
}

impl Lowering<'_> {
    fn numbers(&self, DenseStep { affine, activation }: DenseStep) -> DenseNumbers {
        DenseNumbers::Float(Linear { activation, ..self.program.linear(affine) }, affine)
    }

    fn sink(&mut self, work: Work, value: Value) {
        let Instruction { domain, width, ref op } = self.program[value];
        self.flow.enter(domain, &op.name());
        let input = self.flow.within(domain, self.ids[&value]);
        self.flow.push(work, &[input], width);
    }

    fn dense(&mut self, input: Id, step: DenseStep) -> Id {
        let numbers = self.numbers(step);
        let width = numbers.shape().0;
        self.flow.push(Work::Dense(numbers), &[input], width)
    }

    fn fused(&mut self, layer: &FusedLayer, width: usize) -> Id {
        let [message, update] = [&layer.message, &layer.update]
            .map(|steps| steps.iter().map(|&step| self.numbers(step)).collect());
        let fused =
            Fused { kind: layer.kind.clone(), fixed_point: FixedPoint::default(), message, update };
        let input = self.flow.within(Domain::Node, self.ids[&layer.input]);
        self.flow.push(Work::Fused(fused), &[input], width)
    }

    fn instruction(&mut self, &Instruction { ref op, width, .. }: &Instruction) -> Id {
        let inputs: Vec<_> = op.operands().iter().map(|operand| self.ids[operand]).collect();
        let (x, flow) = (inputs.first().copied().unwrap_or_default(), &mut self.flow);
        match *op {
            Op::Features => flow.push(Work::Features, &[], width),
            Op::Attributes { first } => flow.push(
                Work::Step { op: Step::Attributes, parameter: first as u32, count: 0 },
                &[],
                width,
            ),
            Op::Label => flow.step(Step::Label, &[]),
            Op::Weight => flow.step(Step::Weight, &[]),
            Op::Added => flow.step(Step::Added, &[]),
            Op::NodeCount => flow.step(Step::Nodes, &[]),
            Op::Degree(arcs) => self.degree(arcs),
            Op::Constant(id) => {
                flow.push(Work::Constant(self.program[id].as_slice().into(), Some(id)), &[], width)
            }
            Op::Lookup { table, .. } => flow.push(
                Work::Lookup(TableNumbers::Float(self.program[table].clone(), table)),
                &[x],
                width,
            ),
            Op::Dense { affine, .. } => {
                self.dense(x, DenseStep { affine, activation: Activation::Identity })
            }
            Op::BatchNorm { .. }
            | Op::Centre { .. }
            | Op::Dropout { .. }
            | Op::Reservoir { .. } => {
                unreachable!("{} is folded or fused before this", op.name())
            }
            Op::LayerNorm { epsilon, .. } => {
                let mean = self.fold(Reducer::Mean, x, 1);
                let centred = self.flow.step(Step::Sub, &[x, mean]);
                let squares = self.flow.step(Step::Mul, &[centred, centred]);
                let variance = self.fold(Reducer::Mean, squares, 1);
                let variance = self.flow.with(Step::Add, variance, epsilon);
                let deviation = self.flow.step(Step::Sqrt, &[variance]);
                self.flow.step(Step::Div, &[centred, deviation])
            }
            Op::Unary { function, .. } => unary(flow, function, x),
            Op::Binary { kind, .. } => flow.step(binary(kind), &inputs),
            Op::Select { .. } => {
                let otherwise = flow.with(Step::Equal, x, 0.0);
                let yes = flow.sized(Step::Keep, &[inputs[1], x], width);
                let no = flow.sized(Step::Keep, &[inputs[2], otherwise], width);
                flow.step(Step::Add, &[yes, no])
            }
            Op::Concat(_) => flow.concat(&inputs),
            Op::Slice { first, .. } => flow.slice(x, first, width),
            Op::Repeat(_) => flow.sized(Step::Repeat, &[x], width),
            Op::Fold { reducer, .. } => self.fold(reducer, x, width),
            Op::Gather { end, .. } => self.gather(end, x),
            Op::Reduce { reducer, arcs, .. } => self.reduce(reducer, x, arcs),
            Op::ArcSoftmax { arcs, .. } => self.softmax(x, |to, reducer, x| {
                let reduced = to.reduce(reducer, x, arcs);
                to.gather(arcs.end, reduced)
            }),
            Op::Moments { ref pna, .. } => self.moments(x, pna),
            Op::Pool { reducer, .. } => self.pool(reducer, x),
            Op::NodeSoftmax(_) => self.softmax(x, |to, reducer, x| {
                let pooled = to.pool(reducer, x);
                to.flow.switch(Domain::Node);
                pooled
            }),
            Op::Broadcast(_) => x,
        }
    }

    /// Leaves the arcs as the domain.
    fn gather(&mut self, end: End, x: Id) -> Id {
        self.flow.switch(Domain::Arc);
        match self.flow[x].domain {
            Domain::Graph => x,
            Domain::Node | Domain::Arc => {
                self.flow.push(Work::Gather(end), &[x], self.flow[x].width)
            }
        }
    }

    /// Leaves the nodes as the domain.
    fn reduce(&mut self, reducer: Reducer, x: Id, arcs: Arcs) -> Id {
        let op = match reducer {
            Reducer::Sum => Step::ReduceSum,
            Reducer::Mean => Step::ReduceMean,
            Reducer::Min => Step::ReduceMin,
            Reducer::Max => Step::ReduceMax,
        };
        let direction = match arcs.end {
            End::Receiver => 0,
            End::Sender => flag::OUTGOING,
        };
        self.flow.switch(Domain::Node);
        self.flow.push(
            Work::Reduce { op, flags: arcs.loops.flags() | direction },
            &[x],
            self.flow[x].width,
        )
    }

    fn degree(&mut self, arcs: Arcs) -> Id {
        if !self.degrees.contains_key(&arcs) {
            let one = self.flow.constant(&[1.0]);
            let degree = self.reduce(Reducer::Sum, one, arcs);
            self.degrees.insert(arcs, degree);
        }
        self.degrees[&arcs]
    }

    fn fold(&mut self, reducer: Reducer, x: Id, width: usize) -> Id {
        let flow = &mut self.flow;
        match reducer {
            Reducer::Sum => flow.sized(Step::FoldSum, &[x], width),
            Reducer::Max => flow.sized(Step::FoldMax, &[x], width),
            Reducer::Mean => {
                let sum = flow.sized(Step::FoldSum, &[x], width);
                flow.with(Step::Div, sum, (flow[x].width / width) as f32)
            }
            Reducer::Min => {
                let negated = flow.with(Step::Mul, x, -1.0);
                let greatest = flow.sized(Step::FoldMax, &[negated], width);
                flow.with(Step::Mul, greatest, -1.0)
            }
        }
    }

    fn pool(&mut self, reducer: Reducer, x: Id) -> Id {
        let flow = &mut self.flow;
        match reducer {
            Reducer::Sum => flow.pool(x, false),
            Reducer::Max => flow.pool(x, true),
            Reducer::Mean => {
                let (sum, nodes) = (flow.pool(x, false), flow.step(Step::Nodes, &[]));
                let nodes = flow.with(Step::Max, nodes, 1.0);
                flow.step(Step::Div, &[sum, nodes])
            }
            Reducer::Min => {
                flow.switch(Domain::Node);
                let negated = flow.with(Step::Mul, x, -1.0);
                let greatest = flow.pool(negated, true);
                flow.with(Step::Mul, greatest, -1.0)
            }
        }
    }

    /// `exp(x − max x) / Σ exp(x − max x)`, where `across` reduces rows and gives each the result.
    fn softmax(&mut self, x: Id, across: impl Fn(&mut Self, Reducer, Id) -> Id) -> Id {
        let greatest = across(self, Reducer::Max, x);
        let shifted = self.flow.step(Step::Sub, &[x, greatest]);
        let weights = self.flow.step(Step::Exp, &[shifted]);
        let total = across(self, Reducer::Sum, weights);
        self.flow.step(Step::Div, &[weights, total])
    }

    fn moments(&mut self, x: Id, pna: &Pna) -> Id {
        let arcs = Arcs::INCOMING;
        let statistics = pna.statistics.iter().map(|statistic| match statistic {
            Statistic::Sum => self.reduce(Reducer::Sum, x, arcs),
            Statistic::Mean => self.reduce(Reducer::Mean, x, arcs),
            Statistic::Min => self.reduce(Reducer::Min, x, arcs),
            Statistic::Max => self.reduce(Reducer::Max, x, arcs),
            Statistic::Std => {
                // Centred first: E[m²] − E[m]² cancels to noise when messages are large and alike.
                let mean = self.reduce(Reducer::Mean, x, arcs);
                let mean = self.gather(End::Receiver, mean);
                let centred = self.flow.step(Step::Sub, &[x, mean]);
                let squares = self.flow.step(Step::Mul, &[centred, centred]);
                let variance = self.reduce(Reducer::Mean, squares, arcs);
                let counts = self.flow.with(Step::Greater, variance, LEAST_VARIANCE);
                let deviation = self.flow.step(Step::Sqrt, &[variance]);
                // A product, and not a choice, so that NaN is not lost.
                self.flow.step(Step::Mul, &[deviation, counts])
            }
        });
        let statistics: Vec<_> = statistics.collect();
        let all = self.flow.concat(&statistics);
        let parts = pna.scalers.iter().map(|scaler| {
            let op = match scaler {
                Scaler::Identity => return all,
                Scaler::Amplification => Step::Mul,
                Scaler::Attenuation => Step::Div,
            };
            // A node without neighbours has statistics of 0, whatever its factor.
            let (degree, flow) = (self.degree(arcs), &mut self.flow);
            let degree = flow.with(Step::Max, degree, 1.0);
            let closed = flow.with(Step::Add, degree, 1.0);
            let logarithm = flow.step(Step::Ln, &[closed]);
            let factor = flow.with(Step::Div, logarithm, pna.delta);
            flow.step(op, &[all, factor])
        });
        let parts: Vec<_> = parts.collect();
        self.flow.concat(&parts)
    }
}

fn binary(kind: Binary) -> Step {
    match kind {
        Binary::Add => Step::Add,
        Binary::Sub => Step::Sub,
        Binary::Mul => Step::Mul,
        Binary::Div => Step::Div,
        Binary::Max => Step::Max,
        Binary::Min => Step::Min,
        Binary::Greater => Step::Greater,
        Binary::Equal => Step::Equal,
        Binary::Leaky => Step::Leaky,
    }
}

fn unary(flow: &mut Flow, function: Function, x: Id) -> Id {
    match function {
        Function::Relu => flow.step(Step::Relu, &[x]),
        Function::Tanh => flow.step(Step::Tanh, &[x]),
        Function::Sigmoid => flow.step(Step::Sigmoid, &[x]),
        Function::Exp => flow.step(Step::Exp, &[x]),
        Function::Ln => flow.step(Step::Ln, &[x]),
        Function::Sqrt => flow.step(Step::Sqrt, &[x]),
        Function::Erf => flow.step(Step::Erf, &[x]),
        // relu(x) + exp(min(x, 0)) − 1
        Function::Elu => {
            let negative = flow.with(Step::Min, x, 0.0);
            let curve = flow.step(Step::Exp, &[negative]);
            let (curve, positive) = (flow.with(Step::Sub, curve, 1.0), flow.step(Step::Relu, &[x]));
            flow.step(Step::Add, &[curve, positive])
        }
        // x (1 + erf(x / √2)) / 2
        Function::Gelu => {
            let scaled = flow.with(Step::Mul, x, FRAC_1_SQRT_2);
            let erf = flow.step(Step::Erf, &[scaled]);
            let twice = flow.with(Step::Add, erf, 1.0);
            let share = flow.with(Step::Mul, twice, 0.5);
            flow.step(Step::Mul, &[share, x])
        }
        Function::Silu => {
            let gate = flow.step(Step::Sigmoid, &[x]);
            flow.step(Step::Mul, &[gate, x])
        }
        // max(x, 0) + ln(1 + exp(−|x|)). A tie gives its slope to the first operand, which makes
        // the slope at 0 a half.
        Function::Softplus => {
            let negated = flow.with(Step::Mul, x, -1.0);
            let size = flow.step(Step::Min, &[negated, x]);
            let small = flow.step(Step::Exp, &[size]);
            let sum = flow.with(Step::Add, small, 1.0);
            let (curve, positive) = (flow.step(Step::Ln, &[sum]), flow.with(Step::Max, x, 0.0));
            flow.step(Step::Add, &[curve, positive])
        }
    }
}
