//! What to train, and how.

use std::fmt::Debug;
use std::ops::{Not, RangeInclusive};

use serde::{Deserialize, Serialize};

use super::choices::{Device, Features, StopOn};
use super::class_weights::ClassWeights;
use crate::architectures::{
    Aggregator, Architecture, Design, Fitting, Nonlinearity, Normalisation, Pooling, Readout,
    Scaler, Statistic,
};
use crate::program::Task;
use crate::{Error, Result};

/// All that decides a model beside its data. An architecture ignores the settings of the others.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// The kind of layer.
    #[serde(rename = "arch")]
    pub architecture: Architecture,
    /// The number of message-passing layers.
    pub layers: usize,
    /// The channels of each layer.
    pub hidden: usize,
    /// What the first layer reads.
    pub features: Features,
    /// Higher degrees share one column of a one-hot degree.
    pub max_degree: usize,
    /// How nodes are joined.
    pub pooling: Pooling,
    /// Which embeddings the head reads.
    pub readout: Readout,
    /// A batch norm before each layer's activation, and before those inside GIN's MLP.
    pub batch_norm: bool,
    /// The share of the pooled vector that each training step drops.
    pub dropout: f64,
    /// Subtract each batch's mean from its pooled vectors, which export folds into the bias. It
    /// takes far fewer epochs. Turn it off to train exactly as PyTorch Geometric would.
    pub centring: bool,

    /// GIN, GraphConv and SAGE. `None` is the maximum for SAGE, and otherwise the sum. SAGE
    /// projects its neighbours before a maximum.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub aggregator: Option<Aggregator>,
    /// GIN: the Linears in each layer's MLP.
    pub mlp_layers: usize,
    /// GIN: a node weighs `1 + ε` beside its neighbours.
    pub epsilon: f64,
    /// GIN: learn ε, starting from `epsilon`.
    pub learn_epsilon: bool,
    /// GCN: its form.
    pub normalisation: Normalisation,
    /// PNA: its aggregators, in order.
    pub statistics: Vec<Statistic>,
    /// PNA: its scalers, in order.
    pub scalers: Vec<Scaler>,
    /// PNA: the Linears in the message MLP.
    pub message_layers: usize,
    /// PNA: the Linears in the update MLP, which one more follows.
    pub update_layers: usize,
    /// GESN: ρ, the spectral radius of the recurrent matrix times that of the training graphs.
    pub spectral_radius: f64,
    /// GESN: input weights are uniform between minus this and this.
    pub input_scale: f64,
    /// GESN: the readout's penalty.
    pub ridge: f64,

    /// The most passes over the training graphs.
    pub epochs: usize,
    /// The most graphs in a step. An epoch's batches are made equal in size.
    pub batch_size: usize,
    /// Adam's step size.
    pub learning_rate: f64,
    /// An L2 penalty, added to the gradient as PyTorch's Adam does.
    pub weight_decay: f64,
    /// Multiply the learning rate by `decay_factor` after every so many epochs; 0 for never.
    pub decay_every: usize,
    /// See `decay_every`.
    pub decay_factor: f64,
    /// Stop after this many epochs without a better validation figure, and keep the best epoch. With
    /// 0, or without validation graphs, the last epoch is kept.
    pub patience: usize,
    /// Stop once an epoch's training loss is below this; 0 for never.
    pub stop_loss: f64,
    /// Decides the first weights, the order of the graphs and the dropout.
    pub seed: u64,
    /// Where gradients are computed.
    pub device: Device,

    // The id and the seeds of a stored study are a hash of its settings, which a field below must
    // leave as it was unless it is set.
    /// `None` lets the targets choose.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<Task>,
    /// `None` weighs all examples alike.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub class_weights: Option<ClassWeights>,
    /// The Linears in the head. With more than one, CAM is its linearisation at each graph.
    #[serde(skip_serializing_if = "is::<1>")]
    pub head_layers: usize,
    /// What follows each layer, and stands between the Linears of an MLP.
    #[serde(skip_serializing_if = "is_relu")]
    pub activation: Nonlinearity,
    /// A layer norm before each layer's activation.
    #[serde(skip_serializing_if = "Not::not")]
    pub layer_norm: bool,
    /// Add each layer's input to its output, where they are equally wide.
    #[serde(skip_serializing_if = "Not::not")]
    pub residual: bool,
    /// Between layers, add to each node a state that is learned from the mean of all.
    #[serde(skip_serializing_if = "Not::not")]
    pub virtual_node: bool,
    /// GCN and GraphConv: multiply each message by its edge's weight.
    #[serde(skip_serializing_if = "Not::not")]
    pub edge_weights: bool,
    /// GINE: update the edges' embeddings from both ends in each layer.
    #[serde(skip_serializing_if = "Not::not")]
    pub edge_states: bool,
    /// The attention heads of a layer, which share its channels.
    #[serde(skip_serializing_if = "is::<4>")]
    pub heads: usize,
    /// What `patience` waits to see improve.
    #[serde(skip_serializing_if = "is_loss")]
    pub stop_on: StopOn,
    /// Add this many rewirings of each training and validation graph outside `counter_class`. They
    /// keep each node's degree and break the marked [motif](crate::data::MOTIF), so a model cannot
    /// get by on degrees. With 0 none is added, but `train` and studies tell how many fool the model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counter_examples: Option<usize>,
    /// The class of a graph whose motif is broken. `None` takes that with the fewest marked edges.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counter_class: Option<String>,
}

fn is_loss(figure: &StopOn) -> bool {
    *figure == StopOn::Loss
}

fn is<const DEFAULT: usize>(value: &usize) -> bool {
    *value == DEFAULT
}

fn is_relu(activation: &Nonlinearity) -> bool {
    *activation == Nonlinearity::Relu
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            architecture: Architecture::Gin,
            layers: 3,
            hidden: 32,
            features: Features::Auto,
            max_degree: 64,
            pooling: Pooling::Sum,
            readout: Readout::Last,
            batch_norm: false,
            dropout: 0.0,
            centring: true,
            aggregator: None,
            mlp_layers: 2,
            epsilon: 0.0,
            learn_epsilon: false,
            normalisation: Normalisation::Symmetric,
            statistics: vec![Statistic::Mean, Statistic::Std, Statistic::Min, Statistic::Max],
            scalers: vec![Scaler::Identity, Scaler::Amplification, Scaler::Attenuation],
            message_layers: 1,
            update_layers: 1,
            spectral_radius: 0.9,
            input_scale: 1.0,
            ridge: 1e-3,
            epochs: 300,
            batch_size: 64,
            learning_rate: 3e-3,
            weight_decay: 1e-4,
            decay_every: 0,
            decay_factor: 0.5,
            patience: 100,
            stop_loss: 1e-3,
            seed: 0,
            device: Device::Cpu,
            task: None,
            class_weights: None,
            head_layers: 1,
            activation: Nonlinearity::Relu,
            layer_norm: false,
            residual: false,
            virtual_node: false,
            edge_weights: false,
            edge_states: false,
            heads: 4,
            stop_on: StopOn::Loss,
            counter_examples: None,
            counter_class: None,
        }
    }
}

impl Settings {
    /// What `graphcam train` starts from on molecules. Two layers with residuals keep an atom's CAM
    /// near its cause, and scored as well as three on the validation parts of public sets.
    pub fn for_molecules(task: Task) -> Self {
        Self {
            architecture: Architecture::Gine,
            layers: 2,
            hidden: 64,
            pooling: if task == Task::Regress { Pooling::Mean } else { Pooling::Sum },
            residual: true,
            batch_norm: true,
            epochs: 60,
            batch_size: 32,
            learning_rate: 1e-3,
            weight_decay: 1e-3,
            patience: 20,
            stop_on: StopOn::Metric,
            ..Self::default()
        }
    }

    /// Checks that each setting is in its range.
    ///
    /// # Errors
    ///
    /// For the first that is not.
    pub fn check(&self) -> Result<()> {
        within("layers", self.layers, 1..=64)?;
        within("hidden", self.hidden, 1..=2048)?;
        within("max-degree", self.max_degree, 1..=8191)?;
        within("dropout", self.dropout, 0.0..=0.99)?;
        within("mlp-layers", self.mlp_layers, 1..=16)?;
        within("epsilon", self.epsilon, -1e3..=1e3)?;
        distinct("statistics", &self.statistics)?;
        distinct("scalers", &self.scalers)?;
        within("message-layers", self.message_layers, 1..=16)?;
        within("update-layers", self.update_layers, 1..=16)?;
        within("spectral-radius", self.spectral_radius, 0.0..=1e3)?;
        within("input-scale", self.input_scale, 1e-6..=1e3)?;
        within("ridge", self.ridge, 0.0..=1e9)?;
        within("epochs", self.epochs, 1..=10_000_000)?;
        within("batch-size", self.batch_size, 1..=1_000_000_000)?;
        within("learning-rate", self.learning_rate, 1e-12..=1e12)?;
        within("weight-decay", self.weight_decay, 0.0..=1e3)?;
        within("decay-factor", self.decay_factor, 1e-6..=1.0)?;
        within("stop-loss", self.stop_loss, 0.0..=1e3)?;
        within("head-layers", self.head_layers, 1..=16)?;
        within("heads", self.heads, 1..=2048)?;
        within("counter-examples", self.counter_examples.unwrap_or(0), 0..=100)?;
        if let Some(ClassWeights::Listed(weights)) = &self.class_weights {
            weights.iter().try_for_each(|&weight| within("class-weights", weight, 1e-6..=1e6))?;
        }
        if self.virtual_node && self.layers < 2 {
            return Err(Error::new("a virtual node acts between layers; give --layers 2 or more"));
        }
        match self.architecture.definition().fitting {
            Fitting::Gradient => Ok(()),
            Fitting::Ridge => self.check_for_ridge(),
        }
    }

    fn check_for_ridge(&self) -> Result<()> {
        let refused = [
            (
                !matches!(self.pooling, Pooling::Sum | Pooling::Mean),
                format!("--pooling {}", self.pooling),
            ),
            (
                !matches!(self.readout, Readout::Last | Readout::Concat),
                format!("--readout {}", self.readout),
            ),
            (self.features == Features::Embedded, "--features embedded".into()),
            (self.class_weights.is_some(), "--class-weights".into()),
            (self.head_layers > 1, "--head-layers".into()),
            (!is_relu(&self.activation), "--activation".into()),
            (self.layer_norm, "--layer-norm".into()),
            (self.residual, "--residual".into()),
            (self.virtual_node, "--virtual-node".into()),
        ];
        let Some((_, option)) = refused.into_iter().find(|(set, _)| *set) else { return Ok(()) };
        Err(Error::new(format!(
            "--arch {} has fixed layers and a linear head on their sum or mean, so it cannot take \
             {option}; leave that out, or choose another --arch",
            self.architecture
        )))
    }

    /// For a study, which compares classes whatever their names look like.
    pub(crate) fn classifying(&self) -> Self {
        Self { task: Some(Task::Classify), ..self.clone() }
    }

    pub(super) fn design(&self) -> Design {
        macro_rules! with {
            ($($field:ident)+) => { Design { $($field: self.$field.to_owned(),)+ } };
        }
        with!(
            layers hidden pooling readout head_layers activation batch_norm layer_norm residual
            virtual_node dropout centring aggregator mlp_layers epsilon learn_epsilon edge_states
            heads normalisation statistics scalers message_layers update_layers spectral_radius
            input_scale
        )
    }
}

fn within<T: PartialOrd + Debug>(name: &str, value: T, range: RangeInclusive<T>) -> Result<()> {
    if range.contains(&value) {
        return Ok(());
    }
    let (least, most) = range.into_inner();
    Err(Error::new(format!("--{name} must be from {least:?} to {most:?}, not {value:?}")))
}

fn distinct<T: PartialEq>(name: &str, list: &[T]) -> Result<()> {
    if list.is_empty() || list.iter().enumerate().any(|(at, item)| list[..at].contains(item)) {
        return Err(Error::new(format!("--{name} must name at least one, and none twice")));
    }
    Ok(())
}
