//! Trained layers as plain matrices.

#![allow(dead_code, unused_imports)]

use crate::ModelFile;
pub use crate::program::{
    Activation, BatchNorm, Features, Linear, Normalisation, Pna, Readout, Scaler, Statistic,
};
use crate::program::{Builder, Output, Program, Reducer, Value};
pub use crate::{MatrixNorm, Provenance, TestSplit};
pub use graphcam_runtime::format::{Aggregator, LayerKind, Pooling};

#[derive(Clone, Debug, PartialEq)]
pub struct Network {
    pub features: Features,
    /// The columns of the classifier that read the input features.
    pub input_head: Option<Linear>,
    pub layers: Vec<Layer>,
    pub pooling: Pooling,
    pub classes: Vec<String>,
    pub bias: Vec<f32>,
}

impl Network {
    /// Shares the columns of `classifier` out among the layers that `readout` names.
    pub fn new(
        features: Features,
        mut layers: Vec<Layer>,
        readout: Readout,
        pooling: Pooling,
        classifier: &Linear,
        classes: Vec<String>,
    ) -> Self {
        let mut input_head = None;
        let mut heads = vec![(features.width(), &mut input_head)];
        heads.extend(layers.iter_mut().map(|layer| (layer.outputs(), &mut layer.head)));
        heads.drain(
            ..match readout {
                Readout::Last => heads.len() - 1,
                Readout::Concat { input } => usize::from(!input),
            },
        );
        let columns: usize = heads.iter().map(|(width, _)| width).sum();
        assert_eq!((classifier.inputs(), classifier.outputs()), (columns, classes.len()));
        let mut first = 0;
        for (width, head) in heads {
            *head = Some(classifier.columns(first, width));
            first += width;
        }
        let bias = classifier.bias.as_slice().to_vec();
        Self { features, input_head, layers, pooling, classes, bias }
    }

    /// Spelt as an import spells it.
    pub fn program(&self) -> Program {
        let p = &mut Builder::new(self.features.clone().into());
        let mut h = p.features();
        let mut read = vec![(p.layer("input", h), &self.input_head)];
        for layer in &self.layers {
            h = layer.add_to(p, h);
            read.push((h, &layer.head));
        }
        let reducer = if self.pooling == Pooling::Mean { Reducer::Mean } else { Reducer::Sum };
        let (read, heads): (Vec<_>, Vec<_>) = read
            .into_iter()
            .filter_map(|(h, head)| Some((p.pool(reducer, h), head.clone()?)))
            .unzip();
        let classifier =
            heads.into_iter().reduce(|left, right| left.beside(&right)).expect("a head");
        let pooled = p.concat(&read);
        let logits = p.linear(pooled, &Linear { bias: self.bias.clone().into(), ..classifier });
        p.clone().finish(Output::classes(logits, self.classes.clone())).expect("fitting shapes")
    }

    /// Its model file.
    pub fn export(&self) -> ModelFile {
        ModelFile::from_program(&self.program(), None).expect("a model that a file can hold")
    }
}

/// One layer.
#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    pub kind: LayerKind,
    pub message: Vec<Linear>,
    pub update: Vec<Linear>,
    /// The columns of the classifier that read this layer.
    pub head: Option<Linear>,
}

/// No constructor adds an activation after the layer: [`Layer::relu`] does.
impl Layer {
    fn of(kind: LayerKind, message: Vec<Linear>, update: Vec<Linear>) -> Self {
        Self { kind, message, update, head: None }
    }

    /// ReLUs go between the Linears of `mlp`.
    pub fn gin(aggregator: Aggregator, epsilon: f32, mlp: Vec<Linear>) -> Self {
        Self::of(LayerKind::Gin { aggregator, epsilon: epsilon + 0.0 }, vec![], with_relus(mlp))
    }

    pub fn graphconv(aggregator: Aggregator, root: Linear, neighbours: &Linear) -> Self {
        Self::of(LayerKind::GraphConv { aggregator }, vec![], vec![root.beside(neighbours)])
    }

    /// A ReLU follows `projection`.
    pub fn sage(
        aggregator: Aggregator,
        projection: Option<Linear>,
        root: Linear,
        neighbours: &Linear,
    ) -> Self {
        let message = projection.map(Linear::relu).into_iter().collect();
        Self::of(LayerKind::Sage { aggregator }, message, vec![root.beside(neighbours)])
    }

    pub fn gcn(normalisation: Normalisation, linear: Linear) -> Self {
        Self::of(LayerKind::Gcn { normalisation }, vec![], vec![linear])
    }

    /// From PyTorch Geometric's `pre_nns`, whose first Linear reads `[h_v ‖ h_u]`, and `post_nns`,
    /// with ReLUs between the Linears of each; and its `lin`, which is folded into the last of `post`.
    pub fn pna(pna: Pna, pre: Vec<Linear>, mut post: Vec<Linear>, lin: &Linear) -> Self {
        let mut message = with_relus(pre);
        let first = message.remove(0);
        let width = first.inputs() / 2;
        let target = Linear { bias: first.bias.clone(), ..first.columns(0, width) };
        message.splice(..0, [first.columns(width, width), target]);
        let last = post.pop().map_or_else(|| lin.clone(), |last| last.then(lin));
        post.push(last);
        Self::of(LayerKind::Pna(pna), message, with_relus(post))
    }

    pub fn gesn(input: Linear, recurrent: Linear, max_iterations: u16, tolerance: f32) -> Self {
        Self::of(LayerKind::Gesn { max_iterations, tolerance }, vec![input], vec![recurrent])
    }

    /// This layer followed by `norm`.
    #[must_use]
    pub fn normalised(self, norm: &BatchNorm) -> Self {
        self.with_last(|last| last.normalised(norm))
    }

    /// This layer followed by a ReLU.
    #[must_use]
    pub fn relu(self) -> Self {
        self.with_last(Linear::relu)
    }

    pub fn outputs(&self) -> usize {
        self.update.last().map_or(0, Linear::outputs)
    }

    fn with_last(mut self, change: impl FnOnce(Linear) -> Linear) -> Self {
        let last = self.update.pop().map(change);
        self.update.extend(last);
        self
    }
}

fn with_relus(mut mlp: Vec<Linear>) -> Vec<Linear> {
    let last = mlp.pop();
    mlp.into_iter().map(Linear::relu).chain(last).collect()
}

impl Layer {
    fn add_to(&self, p: &mut Builder, h: Value) -> Value {
        let reducer = |aggregator| match aggregator {
            Aggregator::Sum => Reducer::Sum,
            Aggregator::Mean => Reducer::Mean,
            Aggregator::Max => Reducer::Max,
        };
        let (name, gathered) = match self.kind.clone() {
            LayerKind::Gin { aggregator, epsilon } => {
                ("gin", p.gin(reducer(aggregator), epsilon, h))
            }
            LayerKind::GraphConv { aggregator } => {
                ("graphconv", p.beside_neighbours(reducer(aggregator), h, h))
            }
            LayerKind::Sage { aggregator } => {
                let messages = p.chain(h, &self.message);
                ("sage", p.beside_neighbours(reducer(aggregator), h, messages))
            }
            LayerKind::Gcn { normalisation } => ("gcn", p.gcn(normalisation, h)),
            LayerKind::Pna(pna) => {
                let first = self.message[1].clone().beside(&self.message[0]);
                let first = if self.message.len() > 2 { first.relu() } else { first };
                let ends = p.both_ends(h);
                let messages = p.chain(ends, &[&[first], &self.message[2..]].concat());
                let moments = p.moments(messages, pna);
                ("pna", p.concat(&[h, moments]))
            }
            LayerKind::Gesn { max_iterations, tolerance } => {
                let state =
                    p.reservoir(h, [&self.message[0], &self.update[0]], max_iterations, tolerance);
                return p.layer("gesn", state);
            }
        };
        let h = p.chain(gathered, &self.update);
        p.layer(name, h)
    }
}
