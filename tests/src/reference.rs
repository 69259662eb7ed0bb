//! The equations in plain f64, node by node. It shares no code with the runtime.

use std::collections::BTreeSet;

use crate::network::{
    Activation, Aggregator, Features, Layer, LayerKind, Linear, Network, Normalisation, Pna,
    Pooling, Scaler, Statistic,
};

use crate::random::{LABELS, Sample};

type Row = Vec<f64>;

/// Logits, and CAM as `[class][node]`.
pub fn explain(network: &Network, graph: &Sample) -> (Row, Vec<Row>) {
    let nodes = graph.labels.len();
    let mut senders = vec![BTreeSet::new(); nodes];
    for &[from, to] in &graph.edges {
        senders[to as usize].insert(from as usize);
        if !graph.directed {
            senders[from as usize].insert(to as usize);
        }
    }
    let mut h: Vec<_> =
        (0..nodes).map(|v| features(&network.features, graph, v, senders[v].len())).collect();
    let mut cam = vec![vec![0.0; nodes]; network.classes.len()];
    let divisor = if network.pooling == Pooling::Mean { nodes as f64 } else { 1.0 };
    let mut read = |head: &Option<Linear>, h: &[Row]| {
        let Some(head) = head else { return };
        for (v, row) in h.iter().enumerate() {
            cam.iter_mut().zip(dense(head, row)).for_each(|(cam, share)| cam[v] += share / divisor);
        }
    };
    read(&network.input_head, &h);
    for layer in &network.layers {
        h = apply(layer, &senders, &h);
        read(&layer.head, &h);
    }
    let logits =
        cam.iter().zip(&network.bias).map(|(cam, &bias)| cam.iter().sum::<f64>() + f64::from(bias));
    (logits.collect(), cam)
}

pub(crate) fn features(features: &Features, graph: &Sample, v: usize, degree: usize) -> Row {
    let attributes = features.attributes.iter().zip(graph.attributes[v]);
    let attributes = attributes
        .map(|(&[offset, factor], x)| (f64::from(x) - f64::from(offset)) * f64::from(factor));
    let label = features.labels.iter().map(|name| f64::from(name == LABELS[graph.labels[v]]));
    let degree =
        (0..features.degrees).map(|column| f64::from(column == degree.min(features.degrees - 1)));
    attributes
        .chain(label)
        .chain(degree)
        .chain(vec![features.constant.into(); features.constants])
        .collect()
}

fn dense(linear: &Linear, x: &[f64]) -> Row {
    assert_eq!(x.len(), linear.inputs());
    let sums = linear.weight.row_iter().zip(&linear.bias).map(|(weights, &bias)| {
        weights.iter().zip(x).map(|(&weight, x)| f64::from(weight) * x).sum::<f64>()
            + f64::from(bias)
    });
    sums.map(|sum| if linear.activation == Activation::Relu { sum.max(0.0) } else { sum }).collect()
}

fn chain(steps: &[Linear], x: Row) -> Row {
    steps.iter().fold(x, |x, step| dense(step, &x))
}

fn plus(a: &[f64], weight: f64, b: &[f64]) -> Row {
    a.iter().zip(b).map(|(a, b)| a + weight * b).collect()
}

pub(crate) fn statistic(statistic: Statistic, rows: &[Row], width: usize) -> Row {
    let of_channel = |channel: usize| {
        let values = rows.iter().map(|row| row[channel]);
        let mean = values.clone().sum::<f64>() / rows.len() as f64;
        match statistic {
            _ if rows.is_empty() => 0.0,
            Statistic::Sum => values.sum(),
            Statistic::Mean => mean,
            Statistic::Min => values.fold(f64::MAX, f64::min),
            Statistic::Max => values.fold(f64::MIN, f64::max),
            Statistic::Std => {
                let variance =
                    values.map(|value| (value - mean).powi(2)).sum::<f64>() / rows.len() as f64;
                if variance <= 1e-5 { 0.0 } else { variance.sqrt() }
            }
        }
    };
    (0..width).map(of_channel).collect()
}

fn aggregate(aggregator: Aggregator, senders: &BTreeSet<usize>, rows: &[Row]) -> Row {
    let kind = match aggregator {
        Aggregator::Sum => Statistic::Sum,
        Aggregator::Mean => Statistic::Mean,
        Aggregator::Max => Statistic::Max,
    };
    statistic(kind, &senders.iter().map(|&u| rows[u].clone()).collect::<Vec<_>>(), rows[0].len())
}

fn apply(layer: &Layer, senders: &[BTreeSet<usize>], h: &[Row]) -> Vec<Row> {
    let messages = || h.iter().map(|row| chain(&layer.message, row.clone())).collect::<Vec<_>>();
    let update = |gather: &dyn Fn(usize) -> Row| {
        (0..h.len()).map(|v| chain(&layer.update, gather(v))).collect()
    };
    match &layer.kind {
        &LayerKind::Gin { aggregator, epsilon } => update(&|v| {
            plus(&aggregate(aggregator, &senders[v], h), 1.0 + f64::from(epsilon), &h[v])
        }),
        &LayerKind::GraphConv { aggregator } | &LayerKind::Sage { aggregator } => {
            let messages = messages();
            update(&|v| [h[v].clone(), aggregate(aggregator, &senders[v], &messages)].concat())
        }
        &LayerKind::Gcn { normalisation } => {
            let closed = |v: usize| &senders[v] | &BTreeSet::from([v]);
            let weight = |u, v| match normalisation {
                Normalisation::Mean => 1.0 / closed(v).len() as f64,
                Normalisation::Symmetric => ((closed(u).len() * closed(v).len()) as f64).powf(-0.5),
            };
            update(&|v| {
                closed(v)
                    .iter()
                    .fold(vec![0.0; h[v].len()], |sum, &u| plus(&sum, weight(u, v), &h[u]))
            })
        }
        LayerKind::Pna(pna) => update(&|v| pna_input(layer, pna, &senders[v], h, v)),
        &LayerKind::Gesn { max_iterations, .. } => {
            let drive = messages();
            let mut state = vec![vec![0.0; drive[0].len()]; h.len()];
            for _ in 0..max_iterations {
                let echo: Vec<Row> = update(&|v| aggregate(Aggregator::Sum, &senders[v], &state));
                let sums = echo.iter().zip(&drive).map(|(echo, drive)| plus(echo, 1.0, drive));
                state = sums.map(|sum| sum.into_iter().map(f64::tanh).collect()).collect();
            }
            state
        }
    }
}

fn pna_input(layer: &Layer, pna: &Pna, senders: &BTreeSet<usize>, h: &[Row], v: usize) -> Row {
    let [source, target, rest @ ..] = &layer.message[..] else { panic!("PNA has two first steps") };
    let message = |&u: &usize| {
        let sum = plus(&dense(source, &h[u]), 1.0, &dense(target, &h[v]));
        if rest.is_empty() { sum } else { chain(rest, sum.iter().map(|x| x.max(0.0)).collect()) }
    };
    let messages: Vec<_> = senders.iter().map(message).collect();
    let (degree, delta) = (senders.len() as f64, f64::from(pna.delta));
    let mut row = h[v].clone();
    for scaler in &pna.scalers {
        let factor = match scaler {
            Scaler::Identity => 1.0,
            Scaler::Amplification => (degree + 1.0).ln() / delta,
            Scaler::Attenuation => delta / (degree.max(1.0) + 1.0).ln(),
        };
        for &kind in &pna.statistics {
            let values = statistic(kind, &messages, rest.last().unwrap_or(target).outputs());
            row.extend(values.iter().map(|value| factor * value));
        }
    }
    row
}
