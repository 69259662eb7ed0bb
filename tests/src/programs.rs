//! Seeded random programs: any operations in any order, and no known architecture.

use graphcam::program::{
    Arcs, Binary, Builder, Domain, EdgeFeatures, End, Function, Inputs, Link, Loops, Normalisation,
    Op, Output, Pna, Program, Reducer, Scaler, Statistic, Task, Value,
};
use rand::RngExt;

use crate::random::{ATTRIBUTES, EDGE_LABELS, Random};

const REDUCERS: [Reducer; 4] = [Reducer::Sum, Reducer::Mean, Reducer::Min, Reducer::Max];
const ENDS: [End; 2] = [End::Receiver, End::Sender];

impl Random {
    /// A program whose values stay of a moderate size. One in five is a node-level one.
    pub fn program(&mut self) -> Program {
        let edges = match self.pick(&[0, 0, 1, 2]) {
            0 => EdgeFeatures::default(),
            1 => EdgeFeatures {
                labels: EDGE_LABELS.map(String::from).into(),
                ..EdgeFeatures::default()
            },
            _ => EdgeFeatures {
                attributes: ATTRIBUTES,
                labels: EDGE_LABELS.map(String::from).into(),
                weights: true,
            },
        };
        let parallel_arcs = !edges.is_empty() || self.0.random_bool(0.3);
        let mut p = Builder::new(Inputs { nodes: self.features(), edges, parallel_arcs });
        let features = p.features();
        p.layer("input", features);
        let mut writer = Writer { random: self, p, values: [vec![features], vec![], vec![]] };
        writer.inputs();
        for _ in 0..writer.random.pick(&[1, 2, 3]) {
            for _ in 0..writer.random.0.random_range(1..6) {
                writer.grow();
            }
            let h = writer.recent(Domain::Node);
            writer.p.layer("random", h);
        }
        let logits = writer.head();
        let (task, link) = writer.random.pick(&[
            (Task::Classify, Link::Softmax),
            (Task::Classify, Link::LogSoftmax),
            (Task::MultiLabel, Link::Sigmoid),
            (Task::Regress, Link::None),
        ]);
        let names = (0..writer.p[logits].width).map(|output| output.to_string()).collect();
        writer.p.finish(Output { value: logits, task, link, names }).expect("a sound program")
    }
}

struct Writer<'w> {
    random: &'w mut Random,
    p: Builder,
    /// By domain, what later operations may read.
    values: [Vec<Value>; 3],
}

impl Writer<'_> {
    fn keep(&mut self, value: Value) {
        self.values[self.p[value].domain as usize].push(value);
    }

    fn numbers(&mut self, count: usize, range: std::ops::Range<f32>) -> Vec<f32> {
        (0..count).map(|_| self.random.0.random_range(range.clone())).collect()
    }

    fn width(&mut self) -> usize {
        self.random.pick(&[1, 2, 4, 6, 8, 12, 16])
    }

    fn dense(&mut self, x: Value, width: usize) -> Value {
        let linear = self.random.linear(self.p[x].width, width);
        self.p.linear(x, &linear)
    }

    /// `x`, or a dense step of it if it has another width.
    fn as_wide(&mut self, x: Value, width: usize) -> Value {
        if self.p[x].width == width { x } else { self.dense(x, width) }
    }

    fn embed(&mut self, index: Value, rows: usize) -> Value {
        let width = self.width();
        let table = self.p.tensor(self.random.linear(rows, width).weight);
        self.p.lookup(index, table)
    }

    fn inputs(&mut self) {
        let Inputs { nodes, edges, .. } = self.p.inputs.clone();
        for (domain, labels, attributes) in [
            (Domain::Node, nodes.labels.len(), nodes.attributes.len()),
            (Domain::Arc, edges.labels.len(), edges.attributes),
        ] {
            if labels > 0 {
                let label = self.p.label(domain);
                let embedded = self.embed(label, labels);
                self.keep(embedded);
            }
            if attributes > 0 {
                let raw = self.p.attributes(domain, self.random.pick(&[0, 1])..attributes);
                self.keep(raw);
            }
        }
        if edges.weights {
            let weight = self.p.weight();
            self.keep(weight);
        }
    }

    /// Mostly the newest value of a domain, so that little is dead.
    fn recent(&mut self, domain: Domain) -> Value {
        let values = &self.values[domain as usize];
        match values.last() {
            Some(&last) if self.random.0.random_bool(0.7) => last,
            _ => self.any(domain),
        }
    }

    /// An earlier value of `domain`, or one that is brought there.
    fn any(&mut self, domain: Domain) -> Value {
        let values = self.values[domain as usize].clone();
        if !values.is_empty() && self.random.0.random_bool(0.75) {
            return self.random.pick(&values);
        }
        let h = self.random.pick(&self.values[Domain::Node as usize].clone());
        match domain {
            _ if domain != Domain::Graph && self.random.0.random_bool(0.25) => {
                let whole = self.any(Domain::Graph);
                self.p.broadcast(domain, whole)
            }
            Domain::Node => h,
            Domain::Arc => self.p.gather(self.random.pick(&ENDS), h),
            Domain::Graph => self.pool(h),
        }
    }

    fn pool(&mut self, mut h: Value) -> Value {
        if self.random.0.random_bool(0.2) {
            let scores = self.dense(h, 1);
            let weights = self.p.node_softmax(scores);
            h = self.p.mul(h, weights);
        }
        let pooled = self.p.pool(self.random.pick(&REDUCERS), h);
        self.p.with_constant(Binary::Mul, pooled, &[0.3])
    }

    fn arcs(&mut self) -> Arcs {
        use Loops::{Added, Dropped, Kept, Only, Replaced};
        let end = self.random.pick(&[End::Receiver, End::Receiver, End::Sender]);
        Arcs {
            end,
            loops: self.random.pick(&[Kept, Kept, Kept, Dropped, Added, Replaced, Replaced, Only]),
        }
    }

    fn grow(&mut self) {
        let h = self.recent(Domain::Node);
        let value = match self.random.0.random_range(0..12) {
            0..=1 => self.fused(h),
            2..=5 => self.messages(h),
            6 => {
                let x = self.recent(Domain::Arc);
                self.row(x)
            }
            7 => {
                let whole = self.pool(h);
                self.row(whole)
            }
            8 => {
                let arcs = self.arcs();
                let degree = self.p.degree(arcs);
                let capped = self.p.with_constant(Binary::Min, degree, &[3.0]);
                let embedded = self.embed(capped, 4);
                self.p.concat(&[embedded, h])
            }
            _ => self.row(h),
        };
        self.keep(value);
    }

    /// One of the forms that the runtime has a fused loop for.
    fn fused(&mut self, h: Value) -> Value {
        let (reducer, width) = (self.random.pick(&REDUCERS), self.width());
        let gathered = match self.random.0.random_range(0..5) {
            0 => self.p.gin(reducer, self.random.pick(&[0.0, 0.3]), h),
            1 => self.p.beside_neighbours(reducer, h, h),
            2 => {
                let messages = self.dense(h, width);
                self.p.beside_neighbours(reducer, h, messages)
            }
            3 => self.p.gcn(self.random.pick(&[Normalisation::Mean, Normalisation::Symmetric]), h),
            _ => {
                let ends = if self.random.0.random_bool(0.5) {
                    self.p.both_ends(h)
                } else {
                    self.recent(Domain::Arc)
                };
                let messages = self.dense(ends, width);
                let statistics = [
                    Statistic::Std,
                    Statistic::Mean,
                    Statistic::Min,
                    Statistic::Max,
                    Statistic::Sum,
                ];
                let scalers = [Scaler::Attenuation, Scaler::Identity, Scaler::Amplification];
                let moments = self.p.moments(
                    messages,
                    Pna { statistics: statistics.into(), scalers: scalers.into(), delta: 1.1 },
                );
                self.p.concat(&[h, moments])
            }
        };
        let sum = self.dense(gathered, width);
        self.p.unary(self.random.pick(&[Function::Relu, Function::Tanh]), sum)
    }

    fn messages(&mut self, h: Value) -> Value {
        let arcs = self.arcs();
        let mut x =
            self.p.gather(if arcs.end == End::Sender { End::Receiver } else { End::Sender }, h);
        for _ in 0..self.random.0.random_range(0..4) {
            x = self.row(x);
        }
        if self.random.0.random_bool(0.5) {
            self.keep(x);
        }
        if self.random.0.random_bool(0.25) {
            let fill =
                self.p.reduce(Reducer::Mean, x, Arcs { end: End::Receiver, loops: Loops::Dropped });
            x = self.p.fill_added_loops(x, fill);
        }
        if self.random.0.random_bool(0.35) {
            let (other, heads) = (self.any(Domain::Arc), self.divisor(self.p[x].width));
            let other = self.as_wide(other, self.p[x].width);
            let scores = self.p.head_dot(x, other, heads);
            let weights = self.p.arc_softmax(scores, arcs);
            x = self.p.mul(weights, x);
        }
        let reduced = self.p.reduce(self.random.pick(&REDUCERS), x, arcs);
        self.p.with_constant(Binary::Mul, reduced, &[0.5])
    }

    fn divisor(&mut self, width: usize) -> usize {
        self.random.pick(&Vec::from_iter((1..=width).filter(|part| width.is_multiple_of(*part))))
    }

    /// An operation from the row `x`, and perhaps others, to another.
    fn row(&mut self, x: Value) -> Value {
        use Function::{Elu, Erf, Exp, Gelu, Ln, Relu, Sigmoid, Silu, Softplus, Sqrt, Tanh};
        let (domain, width) = (self.p[x].domain, self.p[x].width);
        let (part, other) = (self.divisor(width), self.any(domain));
        match self.random.0.random_range(0..18) {
            0..=2 => {
                let width = self.width();
                self.dense(x, width)
            }
            3..=4 => self.p.unary(
                self.random.pick(&[Relu, Relu, Elu, Gelu, Silu, Softplus, Tanh, Sigmoid, Erf]),
                x,
            ),
            5 => {
                let positive = self.positive(x);
                self.p.unary(self.random.pick(&[Exp, Ln, Sqrt]), positive)
            }
            6..=8 => {
                let wide = self.random.pick(&[width, part]);
                let mut operands = [x, self.as_wide(other, wide)];
                let kind = self.random.pick(&[
                    Binary::Add,
                    Binary::Add,
                    Binary::Sub,
                    Binary::Mul,
                    Binary::Div,
                    Binary::Max,
                    Binary::Min,
                    Binary::Leaky,
                ]);
                operands.rotate_left(self.random.pick(&[0, 1]));
                if matches!(kind, Binary::Mul | Binary::Div | Binary::Leaky) {
                    operands[1] = self.positive(operands[1]);
                }
                self.p.binary(kind, operands[0], operands[1])
            }
            9 => {
                let (kind, values) = (
                    self.random.pick(&[Binary::Add, Binary::Mul, Binary::Leaky]),
                    self.numbers(part, -1.0..1.0),
                );
                self.p.with_constant(kind, x, &values)
            }
            10 => {
                let (test, other) = (self.dense(other, part), self.as_wide(other, width));
                let condition = self.p.with_constant(Binary::Greater, test, &[0.1]);
                let condition = self.p.with_constant(Binary::Equal, condition, &[0.0]);
                self.p.select(condition, x, other)
            }
            11..=12 => {
                let both = self.p.concat(&[other, x]);
                if width > 16 || self.random.0.random_bool(0.5) {
                    self.dense(both, 8)
                } else {
                    both
                }
            }
            13 => {
                let first = self.random.0.random_range(0..width);
                let slice = self.p.slice(x, first..self.random.0.random_range(first..width) + 1);
                self.p.push(
                    Op::Repeat(slice),
                    domain,
                    self.p[slice].width * self.random.pick(&[1, 2]),
                )
            }
            14 => self.p.fold(self.random.pick(&REDUCERS), x, part),
            15 => self.p.layer_norm(x, 0.01),
            16 => {
                let x = if self.random.0.random_bool(0.6) { self.dense(x, width) } else { x };
                let [weight, bias, mean, variance] = [-1.0..1.0, -1.0..1.0, -1.0..1.0, 0.5..2.0]
                    .map(|range| {
                        let values = self.numbers(width, range);
                        self.p.vector(&values)
                    });
                self.p.push_like(
                    Op::BatchNorm { input: x, weight, bias, mean, variance, epsilon: 1e-5 },
                    x,
                )
            }
            _ => {
                let values = self.numbers(width, -1.0..1.0);
                let mean = self.p.vector(&values);
                let centred = self.p.push_like(Op::Centre { input: x, mean }, x);
                self.p.push_like(Op::Dropout { input: centred, rate: 0.5 }, x)
            }
        }
    }

    /// Between 0.5 and 1.5.
    fn positive(&mut self, x: Value) -> Value {
        let bounded = self.p.unary(Function::Sigmoid, x);
        self.p.with_constant(Binary::Add, bounded, &[0.5])
    }

    fn head(&mut self) -> Value {
        let (h, outputs) = (self.recent(Domain::Node), self.random.pick(&[1, 2, 3, 9]));
        if self.random.0.random_bool(0.2) {
            return self.dense(h, outputs);
        }
        let mut x = self.pool(h);
        if self.random.0.random_bool(0.4) {
            let (earlier, count) =
                (self.any(Domain::Node), self.p.push(Op::NodeCount, Domain::Graph, 1));
            let second = self.pool(earlier);
            let size = self.p.unary(Function::Tanh, count);
            x = self.p.concat(&[x, second, size][..self.random.pick(&[2, 2, 3])]);
        }
        for _ in 0..self.random.pick(&[0, 0, 2, 3, 6]) {
            self.keep(x);
            x = self.row(x);
        }
        self.dense(x, outputs)
    }
}
