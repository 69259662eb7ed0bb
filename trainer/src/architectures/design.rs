//! The shape of a model.

use super::choices::{
    Aggregator, Nonlinearity, Normalisation, Pooling, Readout, Scaler, Statistic,
};
use crate::program::Reducer;

/// Those of training's settings that decide a model's operations, under the same names.
pub(crate) struct Design {
    pub layers: usize,
    pub hidden: usize,
    pub pooling: Pooling,
    pub readout: Readout,
    pub head_layers: usize,
    pub activation: Nonlinearity,
    pub batch_norm: bool,
    pub layer_norm: bool,
    pub residual: bool,
    pub virtual_node: bool,
    pub dropout: f64,
    pub centring: bool,
    pub aggregator: Option<Aggregator>,
    pub mlp_layers: usize,
    pub epsilon: f64,
    pub learn_epsilon: bool,
    pub edge_states: bool,
    pub heads: usize,
    pub normalisation: Normalisation,
    pub statistics: Vec<Statistic>,
    pub scalers: Vec<Scaler>,
    pub message_layers: usize,
    pub update_layers: usize,
    pub spectral_radius: f64,
    pub input_scale: f64,
}

impl Design {
    /// The aggregator that was asked for, or else the architecture's `usual` one.
    pub(super) fn reducer(&self, usual: Aggregator) -> Reducer {
        match self.aggregator.unwrap_or(usual) {
            Aggregator::Sum => Reducer::Sum,
            Aggregator::Mean => Reducer::Mean,
            Aggregator::Max => Reducer::Max,
        }
    }

    /// Whether neighbours are added up, by an architecture that usually does.
    pub(super) fn sums(&self) -> bool {
        self.reducer(Aggregator::Sum) == Reducer::Sum
    }
}
