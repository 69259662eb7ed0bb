//! Each operation of a program by its definition, in plain f64, on every node and arc. It shares no
//! code with the passes or the runtime. CAM comes from finite differences.

use graphcam::program::{
    Affine, Arcs, Binary, Domain, End, Function, Loops, Op, Program, Reducer, Scaler, Statistic,
    TensorId, Value,
};

use crate::random::{Carried, LABELS, Sample};

type Row = Vec<f64>;

/// A program's values on one graph.
pub struct Interpreter<'i> {
    program: &'i Program,
    graph: &'i Sample,
    /// `[sender, receiver]`; after the graph's own, an added self-loop for each node, which carries nothing.
    arcs: Vec<([usize; 2], Option<Carried>)>,
    values: Vec<Vec<Row>>,
}

/// One node's CAM for one output.
#[derive(Clone, Copy, Debug)]
pub struct Share {
    /// By central differences.
    pub value: f64,
    /// How far it is open: at a kink of the head, or where rounding decides who attains a maximum.
    pub doubt: f64,
}

fn join(reducer: Reducer, values: impl Iterator<Item = f64> + Clone) -> f64 {
    match (reducer, values.clone().count()) {
        (_, 0) => 0.0,
        (Reducer::Sum, _) => values.sum(),
        (Reducer::Mean, count) => values.sum::<f64>() / count as f64,
        (Reducer::Min, _) => values.fold(f64::MAX, f64::min),
        (Reducer::Max, _) => values.fold(f64::MIN, f64::max),
    }
}

fn columns(reducer: Reducer, rows: &[&Row], width: usize) -> Row {
    (0..width).map(|channel| join(reducer, rows.iter().map(|row| row[channel]))).collect()
}

fn softmax(row: &Row, among: &[&Row]) -> Row {
    let weight = |(channel, own): (usize, &f64)| {
        among.iter().map(|other| (other[channel] - own).exp()).sum::<f64>().recip()
    };
    row.iter().enumerate().map(weight).collect()
}

fn unary(function: Function, x: f64) -> f64 {
    let sigmoid = 1.0 / (1.0 + (-x).exp());
    match function {
        Function::Relu => x.max(0.0),
        Function::Elu => {
            if x > 0.0 {
                x
            } else {
                x.exp_m1()
            }
        }
        Function::Gelu => x * (1.0 + libm::erf(x / 2_f64.sqrt())) / 2.0,
        Function::Silu => x * sigmoid,
        Function::Softplus => {
            if x > 30.0 {
                x
            } else {
                x.exp().ln_1p()
            }
        }
        Function::Tanh => x.tanh(),
        Function::Sigmoid => sigmoid,
        Function::Exp => x.exp(),
        Function::Ln => x.ln(),
        Function::Sqrt => x.sqrt(),
        Function::Erf => libm::erf(x),
    }
}

fn binary(kind: Binary, a: f64, b: f64) -> f64 {
    match kind {
        Binary::Add => a + b,
        Binary::Sub => a - b,
        Binary::Mul => a * b,
        Binary::Div => a / b,
        Binary::Max => a.max(b),
        Binary::Min => a.min(b),
        Binary::Greater => f64::from(a > b),
        Binary::Equal => f64::from(a == b),
        Binary::Leaky => {
            if a > 0.0 {
                a
            } else {
                a * b
            }
        }
    }
}

impl<'i> Interpreter<'i> {
    /// Runs `program`. With `rounded`, each value is rounded to a float, which shows how much that
    /// can matter.
    pub fn run(program: &'i Program, graph: &'i Sample, rounded: bool) -> Self {
        let mut arcs: Vec<_> = graph
            .arcs()
            .into_iter()
            .map(|(ends, data)| (ends.map(|end| end as usize), Some(data)))
            .collect();
        if !program.inputs.parallel_arcs {
            arcs.sort_by_key(|arc| arc.0);
            arcs.dedup_by_key(|arc| arc.0);
        }
        arcs.extend((0..graph.labels.len()).map(|node| ([node; 2], None)));
        let mut run = Self { program, graph, arcs, values: Vec::new() };
        for value in program.values() {
            let mut rows = run.rows(value);
            rows.iter_mut()
                .flatten()
                .filter(|_| rounded)
                .for_each(|number| *number = f64::from(*number as f32));
            run.values.push(rows);
        }
        run
    }

    /// The graph's, or each node's after the other.
    pub fn logits(&self) -> Row {
        self.values[self.program.output.value.0].concat()
    }

    /// `[node][output]`: how the logits change as one node's part in every pooling is scaled, while
    /// all rows of nodes stay as they are.
    pub fn cam(&mut self) -> Vec<Vec<Share>> {
        const STEP: f64 = 1e-6;
        let (program, logits) = (self.program, self.logits());
        let head: Vec<_> =
            program.values().filter(|&value| program[value].domain == Domain::Graph).collect();
        let moved = |run: &mut Self, part: &dyn Fn(&Self, Value) -> Row, step: f64| {
            for &value in &head {
                let mut rows = run.rows(value);
                if matches!(program[value].op, Op::Pool { .. }) {
                    rows[0]
                        .iter_mut()
                        .zip(part(run, value))
                        .for_each(|(pooled, part)| *pooled += step * part);
                }
                run.values[value.0] = rows;
            }
            Row::from_iter(run.logits().iter().zip(&logits).map(|(new, old)| (new - old) / step))
        };
        let mut shares = Vec::new();
        for node in 0..self.graph.labels.len() {
            let [up, down] =
                [STEP, -STEP].map(|step| moved(self, &|run, pool| run.part(pool, node).0, step));
            let mut doubts =
                Row::from_iter(up.iter().zip(&down).map(|(up, down)| (up - down).abs()));
            for &pool in &head {
                let Op::Pool { .. } = program[pool].op else { continue };
                for (channel, open) in
                    self.part(pool, node).1.into_iter().enumerate().filter(|(_, open)| *open != 0.0)
                {
                    let alone = |_: &Self, value: Value| {
                        Row::from_iter(
                            (0..program[value].width)
                                .map(|k| open * f64::from((value, k) == (pool, channel))),
                        )
                    };
                    doubts
                        .iter_mut()
                        .zip(moved(self, &alone, STEP))
                        .for_each(|(doubt, slope)| *doubt += slope.abs());
                }
            }
            let each = up.iter().zip(&down).zip(doubts);
            shares.push(
                each.map(|((up, down), doubt)| Share { value: (up + down) / 2.0, doubt }).collect(),
            );
        }
        moved(self, &|run, pool| vec![0.0; run.program[pool].width], STEP);
        shares
    }

    /// A node's part in a pooling, and the extremes that it attains with others, up to rounding.
    fn part(&self, pool: Value, node: usize) -> (Row, Row) {
        let Op::Pool { reducer, input } = self.program[pool].op else { panic!("no pooling") };
        let rows = &self.values[input.0];
        let of_channel = |(channel, &own): (usize, &f64)| {
            let extreme = join(reducer, rows.iter().map(|row| row[channel]));
            let attains = |value: f64| (value - extreme).abs() <= 1e-5 * (1.0 + extreme.abs());
            let ties = rows.iter().filter(|row| attains(row[channel])).count();
            match reducer {
                Reducer::Sum => (own, 0.0),
                Reducer::Mean => (own / rows.len() as f64, 0.0),
                Reducer::Min | Reducer::Max if attains(own) => {
                    (own / ties as f64, own * f64::from(ties > 1))
                }
                Reducer::Min | Reducer::Max => (0.0, 0.0),
            }
        };
        rows[node].iter().enumerate().map(of_channel).unzip()
    }

    fn vector(&self, tensor: TensorId, column: usize) -> Row {
        self.program[tensor].column(column).iter().map(|&number| number.into()).collect()
    }

    fn affine(&self, Affine { weight, bias }: Affine, x: &Row) -> Row {
        let sum = |output: usize| {
            let products = x
                .iter()
                .enumerate()
                .map(|(input, x)| x * f64::from(self.program[weight][(output, input)]));
            products.sum::<f64>() + bias.map_or(0.0, |bias| self.program[bias][output].into())
        };
        (0..self.program[weight].nrows()).map(sum).collect()
    }

    fn end(&self, arc: usize, end: End) -> usize {
        self.arcs[arc].0[usize::from(end == End::Receiver)]
    }

    fn arcs_of(&self, node: usize, Arcs { end, loops }: Arcs) -> Vec<usize> {
        let counts = |arc: &usize| match (self.arcs[*arc], loops) {
            ((_, None), _) => matches!(loops, Loops::Added | Loops::Replaced),
            (([from, to], _), _) if from == to => {
                matches!(loops, Loops::Kept | Loops::Added | Loops::Only)
            }
            _ => loops != Loops::Only,
        };
        (0..self.arcs.len()).filter(|&arc| self.end(arc, end) == node).filter(counts).collect()
    }

    fn rows(&self, value: Value) -> Vec<Row> {
        let instruction = &self.program[value];
        let nodes = self.graph.labels.len();
        if let Op::Reservoir { input, drive, echo, max_iterations, .. } = instruction.op {
            let drives: Vec<_> =
                self.values[input.0].iter().map(|x| self.affine(drive, x)).collect();
            let mut state: Vec<Row> =
                drives.iter().map(|row| row.iter().map(|x| x.tanh()).collect()).collect();
            for _ in 1..max_iterations {
                let next = |node: usize| {
                    let senders = self
                        .arcs_of(node, Arcs::INCOMING)
                        .into_iter()
                        .map(|arc| &state[self.end(arc, End::Sender)]);
                    let echo = self.affine(
                        echo,
                        &columns(Reducer::Sum, &Vec::from_iter(senders), instruction.width),
                    );
                    echo.iter()
                        .zip(&drives[node])
                        .map(|(echo, drive)| (echo + drive).tanh())
                        .collect()
                };
                state = (0..nodes).map(next).collect();
            }
            return state;
        }
        let count = match instruction.domain {
            Domain::Node => nodes,
            Domain::Arc => self.arcs.len(),
            Domain::Graph => 1,
        };
        (0..count).map(|row| self.row(value, row)).collect()
    }

    fn row(&self, value: Value, row: usize) -> Row {
        let (instruction, graph) = (&self.program[value], self.graph);
        let (width, on_arcs) = (instruction.width, instruction.domain == Domain::Arc);
        let of = |value: Value| &self.values[value.0][row];
        let repeated = |value: Value, channel: usize| of(value)[channel * of(value).len() / width];
        let each = |channel: &dyn Fn(usize) -> f64| Row::from_iter((0..width).map(channel));
        let over = |value: Value, node, arcs| {
            Vec::from_iter(
                self.arcs_of(node, arcs).into_iter().map(|arc| &self.values[value.0][arc]),
            )
        };
        let carried =
            |read: &dyn Fn(Carried) -> f32| self.arcs[row].1.map_or(0.0, |data| read(data).into());
        match instruction.op {
            Op::Features => crate::reference::features(
                &self.program.inputs.nodes,
                graph,
                row,
                self.arcs_of(row, Arcs::INCOMING).len(),
            ),
            Op::Attributes { first } if on_arcs => {
                each(&|k| carried(&|data| data.attributes[first + k]))
            }
            Op::Attributes { first } => each(&|k| graph.attributes[row][first + k].into()),
            Op::Label if on_arcs => vec![carried(&|data| data.label as f32)],
            Op::Label => {
                let known = &self.program.inputs.nodes.labels;
                vec![
                    known
                        .iter()
                        .position(|name| name == LABELS[graph.labels[row]])
                        .expect("a known label") as f64,
                ]
            }
            Op::Weight => vec![carried(&|data| data.weight)],
            Op::Added => vec![self.arcs[row].1.is_none().into()],
            Op::NodeCount => vec![graph.labels.len() as f64],
            Op::Degree(arcs) => vec![self.arcs_of(row, arcs).len() as f64],
            Op::Constant(tensor) => self.vector(tensor, 0),
            Op::Lookup { index, table } => self.vector(table, of(index)[0] as usize),
            Op::Dense { input, affine } => self.affine(affine, of(input)),
            Op::BatchNorm { input, weight, bias, mean, variance, epsilon } => {
                let [weight, bias, mean, variance] =
                    [weight, bias, mean, variance].map(|tensor| self.vector(tensor, 0));
                each(&|k| {
                    (of(input)[k] - mean[k]) / (variance[k] + epsilon).sqrt() * weight[k] + bias[k]
                })
            }
            Op::Centre { input, mean } => {
                each(&|k| of(input)[k] - f64::from(self.program[mean][k]))
            }
            Op::Dropout { input, .. } => of(input).clone(),
            Op::LayerNorm { input, epsilon } => {
                let mean = join(Reducer::Mean, of(input).iter().copied());
                let variance = join(Reducer::Mean, of(input).iter().map(|x| (x - mean).powi(2)));
                each(&|k| (of(input)[k] - mean) / (variance + f64::from(epsilon)).sqrt())
            }
            Op::Unary { function, input } => each(&|k| unary(function, of(input)[k])),
            Op::Binary { kind, a, b } => each(&|k| binary(kind, repeated(a, k), repeated(b, k))),
            Op::Select { condition, yes, no } => {
                each(&|k| repeated(if repeated(condition, k) == 0.0 { no } else { yes }, k))
            }
            Op::Concat(ref parts) => parts.iter().flat_map(|&part| of(part)).copied().collect(),
            Op::Slice { input, first } => of(input)[first..][..width].into(),
            Op::Repeat(input) => each(&|k| repeated(input, k)),
            Op::Fold { reducer, input } => of(input)
                .chunks(of(input).len() / width)
                .map(|run| join(reducer, run.iter().copied()))
                .collect(),
            Op::Gather { input, end } => self.values[input.0][self.end(row, end)].clone(),
            Op::Reduce { reducer, input, arcs } => columns(reducer, &over(input, row, arcs), width),
            Op::ArcSoftmax { input, arcs } => {
                softmax(of(input), &over(input, self.end(row, arcs.end), arcs))
            }
            Op::Moments { input, ref pna } => {
                let messages: Vec<_> =
                    over(input, row, Arcs::INCOMING).into_iter().cloned().collect();
                let (ratio, width) = (
                    (messages.len().max(1) as f64 + 1.0).ln() / f64::from(pna.delta),
                    self.program[input].width,
                );
                let part = |scaler: Scaler, statistic: Statistic| {
                    let factor = match scaler {
                        Scaler::Identity => 1.0,
                        Scaler::Amplification => ratio,
                        Scaler::Attenuation => ratio.recip(),
                    };
                    crate::reference::statistic(statistic, &messages, width)
                        .into_iter()
                        .map(move |value| factor * value)
                };
                let pairs = pna.scalers.iter().flat_map(|&scaler| {
                    pna.statistics.iter().map(move |&statistic| (scaler, statistic))
                });
                pairs.flat_map(|(scaler, statistic)| part(scaler, statistic)).collect()
            }
            Op::Pool { reducer, input } => {
                columns(reducer, &Vec::from_iter(&self.values[input.0]), width)
            }
            Op::NodeSoftmax(input) => softmax(of(input), &Vec::from_iter(&self.values[input.0])),
            Op::Broadcast(input) => self.values[input.0][0].clone(),
            Op::Reservoir { .. } => unreachable!("it is iterated for all nodes at once"),
        }
    }
}
