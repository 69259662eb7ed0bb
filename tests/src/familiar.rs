//! Models as people write them, with seeded random weights.

use graphcam::program::{
    Arcs, Binary, Builder, Domain, EdgeFeatures, End, Features, Function, Inputs, Link, Output,
    Program, Reducer, Task, Value,
};

use crate::random::{ATTRIBUTES, EDGE_LABELS, LABELS, Random};

const WIDTH: usize = 16;

/// The parts in which the models of [`Random::gine`] differ.
#[derive(Clone, Copy, Debug)]
pub struct Gine {
    /// Nodes and edges enter through embedding tables, and not through dense steps on attributes.
    pub tables: bool,
    /// Each layer is added to its input.
    pub residual: bool,
    /// After each layer.
    pub activation: Function,
    /// `None` for a node-level model.
    pub pooling: Option<Reducer>,
    /// Dense steps in the head, with a ReLU between each two.
    pub head_layers: usize,
    /// There are three outputs under each.
    pub task: Task,
}

impl Default for Gine {
    fn default() -> Self {
        Self {
            tables: true,
            residual: true,
            activation: Function::Relu,
            pooling: Some(Reducer::Sum),
            head_layers: 2,
            task: Task::Classify,
        }
    }
}

impl Random {
    /// Two GINE layers, for the graphs of [`small_graph`](Self::small_graph).
    pub fn gine(&mut self, parts: Gine) -> Program {
        let (nodes, edges) = if parts.tables {
            (
                Features { labels: LABELS.map(String::from).into(), ..Features::default() },
                EdgeFeatures {
                    labels: EDGE_LABELS.map(String::from).into(),
                    ..EdgeFeatures::default()
                },
            )
        } else {
            (
                Features { attributes: vec![[0.1, 2.0]; ATTRIBUTES], ..Features::default() },
                EdgeFeatures { attributes: ATTRIBUTES, ..EdgeFeatures::default() },
            )
        };
        let mut p = Builder::new(Inputs { nodes, edges, parallel_arcs: true });
        let mut h = self.entry(&mut p, Domain::Node, parts.tables);
        p.layer("input", h);
        for _ in 0..2 {
            let (sender, bond) =
                (p.gather(End::Sender, h), self.entry(&mut p, Domain::Arc, parts.tables));
            let sum = p.add(sender, bond);
            let messages = p.unary(Function::Relu, sum);
            let aggregate = p.reduce(Reducer::Sum, messages, Arcs::INCOMING);
            let own = p.with_constant(Binary::Mul, h, &[1.25]);
            let both = p.add(aggregate, own);
            let updated = self.perceptron(&mut p, both, 2, WIDTH);
            let updated = p.unary(parts.activation, updated);
            h = if parts.residual { p.add(updated, h) } else { updated };
            p.layer("gine", h);
        }
        let read = parts.pooling.map_or(h, |reducer| p.pool(reducer, h));
        let value = self.perceptron(&mut p, read, parts.head_layers, 3);
        let link = match parts.task {
            Task::Classify => Link::Softmax,
            Task::MultiLabel => Link::Sigmoid,
            _ => Link::None,
        };
        let names = ["a", "b", "c"].map(String::from).into();
        p.finish(Output { value, task: parts.task, link, names }).expect("a sound program")
    }

    fn entry(&mut self, p: &mut Builder, domain: Domain, table: bool) -> Value {
        if table {
            let (label, rows) = (p.label(domain), self.linear(LABELS.len(), WIDTH).weight);
            let table = p.tensor(rows);
            return p.lookup(label, table);
        }
        let raw =
            if domain == Domain::Node { p.features() } else { p.attributes(domain, 0..ATTRIBUTES) };
        p.linear(raw, &self.linear(ATTRIBUTES, WIDTH))
    }

    fn perceptron(&mut self, p: &mut Builder, mut x: Value, steps: usize, outputs: usize) -> Value {
        for _ in 1..steps {
            let hidden = p.linear(x, &self.linear(WIDTH, WIDTH));
            x = p.unary(Function::Relu, hidden);
        }
        p.linear(x, &self.linear(WIDTH, outputs))
    }
}
