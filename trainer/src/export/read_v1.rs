//! The program that a version 1 file stands for.

use graphcam_runtime::Model;
use graphcam_runtime::format::{
    Aggregator, DenseRecord, LayerKind, LayerRecord, Pooling, ReadoutRecord, Tensor, padded,
    records, tag, take,
};
use nalgebra::{DMatrix, DMatrixView};

use crate::Result;
use crate::program::{
    Builder, Domain, End, Function, Inputs, Linear, Op, Output, Program, Reducer, Value,
};

const CHECKED: &str = "loading has checked the model";

/// The record that fills a section which every model has.
pub(super) fn record<'m, T: serde::Deserialize<'m>>(model: &Model<'m>, tag: u32) -> T {
    take(&mut model.section(tag).expect(CHECKED)).expect(CHECKED)
}

/// The weights from the start of `tensor` on.
pub(super) fn floats<'m>(model: &Model<'m>, tensor: Tensor) -> &'m [f32] {
    bytemuck::cast_slice(&model.section(tag::WEIGHTS).expect(CHECKED)[tensor.offset as usize..])
}

fn steps(model: &Model<'_>, bytes: &[u8]) -> Vec<Linear> {
    let linear = |record: DenseRecord| {
        let (inputs, outputs) = (usize::from(record.inputs), usize::from(record.outputs));
        let all = if model.is_integer() {
            DMatrix::zeros(outputs, 1 + inputs)
        } else {
            let padded =
                DMatrixView::from_slice(floats(model, record.tensor), padded(outputs), 1 + inputs);
            padded.rows(0, outputs).into()
        };
        Linear {
            weight: all.columns(1, inputs).into(),
            bias: all.column(0).into(),
            activation: record.activation,
        }
    };
    records(bytes).map(linear).collect()
}

pub(super) fn lift(model: &Model<'_>, inputs: Inputs) -> Result<Program> {
    let (p, readout): (_, ReadoutRecord<'_>) =
        (&mut Builder::new(inputs), record(model, tag::READOUT));
    let mut h = p.features();
    let mut heads = vec![(p.layer("input", h), steps(model, readout.input_head))];
    for record in records::<LayerRecord<'_>>(model.section(tag::LAYERS).expect(CHECKED)) {
        h = layer(p, h, record.kind, &steps(model, record.message), &steps(model, record.update));
        heads.push((h, steps(model, record.head)));
    }
    let reducer = match readout.pooling {
        Pooling::Sum => Reducer::Sum,
        Pooling::Mean => Reducer::Mean,
    };
    let bias = p.vector(model.bias());
    let mut logits = p.push(Op::Constant(bias), Domain::Graph, model.classes());
    for (h, head) in heads.into_iter().filter(|(_, head)| !head.is_empty()) {
        let shares = p.chain(h, &head);
        let pooled = p.pool(reducer, shares);
        logits = p.add(logits, pooled);
    }
    p.clone().finish(Output::classes(logits, model.class_names().map(String::from).collect()))
}

fn layer(
    p: &mut Builder,
    h: Value,
    kind: LayerKind,
    message: &[Linear],
    update: &[Linear],
) -> Value {
    let reducer = |aggregator| match aggregator {
        Aggregator::Sum => Reducer::Sum,
        Aggregator::Mean => Reducer::Mean,
        Aggregator::Max => Reducer::Max,
    };
    let (name, gathered) = match kind {
        LayerKind::Gin { aggregator, epsilon } => ("gin", p.gin(reducer(aggregator), epsilon, h)),
        LayerKind::GraphConv { aggregator } => {
            ("graphconv", p.beside_neighbours(reducer(aggregator), h, h))
        }
        LayerKind::Sage { aggregator } => {
            let messages = p.chain(h, message);
            ("sage", p.beside_neighbours(reducer(aggregator), h, messages))
        }
        LayerKind::Gcn { normalisation } => ("gcn", p.gcn(normalisation, h)),
        LayerKind::Pna(pna) => {
            let [source, target] = [(0, End::Sender), (1, End::Receiver)].map(|(step, end)| {
                let product = p.linear(h, &message[step]);
                p.gather(end, product)
            });
            let mut messages = p.add(source, target);
            if message.len() > 2 {
                let hidden = p.unary(Function::Relu, messages);
                messages = p.chain(hidden, &message[2..]);
            }
            let moments = p.moments(messages, pna);
            ("pna", p.concat(&[h, moments]))
        }
        LayerKind::Gesn { max_iterations, tolerance } => {
            let state = p.reservoir(h, [&message[0], &update[0]], max_iterations, tolerance);
            return p.layer("gesn", state);
        }
    };
    let h = p.chain(gathered, update);
    p.layer(name, h)
}
