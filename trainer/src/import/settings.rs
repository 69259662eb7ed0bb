//! What a `state_dict` does not show, as the user states it.

use std::fmt;

use graphcam_runtime::format::Pooling;

use crate::program::{Reducer, Scaler, Statistic};
use crate::wording::joined;
use crate::{Error, Result};

/// What the `forward` of a PyTorch Geometric model does. Names are spelt as they are there, and the
/// defaults are those of `graphcam import`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// `sum` (the default) or `mean`.
    pub pool: Option<String>,
    /// `last` (the default) or `concat`.
    pub readout: Option<String>,
    /// No ReLU follows the last convolution.
    pub no_last_relu: bool,
    /// No ReLU follows any convolution.
    pub no_relu: bool,
    /// The model has no head: its pooled embeddings are the logits.
    pub no_head: bool,
    /// Batch norms come after the ReLU, not before it.
    pub norm_after_relu: bool,
    /// The `eps` of all batch norms; 1e-5 by default.
    pub norm_eps: Option<f64>,
    /// `sum`, `mean` or `max`, for GraphConv and SAGE, or for GIN in a model without those.
    pub aggr: Option<String>,
    /// PNA's aggregators, in their order.
    pub aggregators: Vec<String>,
    /// PNA's scalers, in their order; by default identity, amplification and attenuation.
    pub scalers: Vec<String>,
    /// The names of modules in the order in which they run, where that is ambiguous.
    pub order: Vec<String>,
    /// Node attributes come before the one-hot labels, as with TUDataset's `use_node_attr`.
    pub use_node_attr: bool,
    /// The `max_degree` of a `OneHotDegree` transform.
    pub one_hot_degree: Option<u16>,
    /// The value of a `Constant` transform.
    pub constant: Option<f32>,
    /// The names of the classes, in the order of the logits.
    pub classes: Vec<String>,
}

/// Which convolutions a ReLU follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Relus {
    All,
    NotLast,
    None,
}

/// The [`Options`] that decide what the layers compute, checked.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Settings {
    pub pooling: Pooling,
    pub concat: bool,
    pub relus: Relus,
    pub norm_after_relu: bool,
    pub norm_epsilon: f64,
    pub aggregator: Option<Reducer>,
    pub statistics: Vec<Statistic>,
    pub scalers: Vec<Scaler>,
    pub layout: Layout,
}

/// What neither the tensors nor a flag can say. Only a check chooses other than the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Layout {
    /// Where a GIN's MLP has a ReLU that it is not expected to have, or lacks one.
    pub changed: Places,
    /// The head's first Linear comes before the pooling, and no ReLU after it.
    pub on_nodes: bool,
    /// It then reads each channel's maximum over the layers, as under `jk="max"`.
    pub maximum: bool,
    /// The model's one output has gone through a sigmoid.
    pub sigmoid: bool,
}

/// Places in an MLP: its end, and those before its first few Linears and norms.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Places(u8);

impl Places {
    pub const NONE: Self = Self(0);
    pub const END: Self = Self(1);

    pub fn before(member: usize) -> Self {
        Self(2_u8.unbounded_shl(member as u32))
    }

    pub fn holds(self, place: Self) -> bool {
        self.0 & place.0 != 0
    }

    /// The smallest first.
    pub fn subsets(self) -> Vec<Self> {
        let mut all: Vec<_> = (0..=self.0).filter(|bits| bits & !self.0 == 0).map(Self).collect();
        all.sort_by_key(|places| places.0.count_ones());
        all
    }
}

impl FromIterator<Self> for Places {
    fn from_iter<I: IntoIterator<Item = Self>>(places: I) -> Self {
        Self(places.into_iter().fold(0, |all, place| all | place.0))
    }
}

const NORM_EPSILON: f64 = 1e-5;
pub(super) const POOLINGS: [Pooling; 2] = [Pooling::Sum, Pooling::Mean];
pub(super) const AGGREGATORS: [Reducer; 3] = [Reducer::Sum, Reducer::Mean, Reducer::Max];
pub(super) const SCALERS: [Scaler; 3] =
    [Scaler::Identity, Scaler::Amplification, Scaler::Attenuation];
pub(super) const STATISTICS: [Statistic; 5] =
    [Statistic::Sum, Statistic::Mean, Statistic::Min, Statistic::Max, Statistic::Std];

impl Settings {
    pub fn new(options: &Options) -> Result<Self> {
        if options.pool.as_deref() == Some("max") {
            return Err(Error::new(
                "--pool max is not supported: under it a logit is no sum over the nodes, so CAM \
                 would not be exact; train with sum or mean pooling",
            ));
        }
        let norm_epsilon = options.norm_eps.unwrap_or(NORM_EPSILON);
        if !(0.0..f64::INFINITY).contains(&norm_epsilon) {
            return Err(Error::new(format!("--norm-eps must be 0 or more, not {norm_epsilon}")));
        }
        #[derive(Clone, Copy, PartialEq, strum::Display)]
        #[strum(serialize_all = "lowercase")]
        enum Readout {
            Last,
            Concat,
        }
        let readout = parse("--readout", &options.readout, &[Readout::Last, Readout::Concat])?;
        let scalers = parse("--scalers", &options.scalers, &SCALERS)?;
        Ok(Self {
            pooling: parse("--pool", &options.pool, &POOLINGS)?.pop().unwrap_or(Pooling::Sum),
            concat: readout == [Readout::Concat],
            relus: match (options.no_relu, options.no_last_relu) {
                (true, _) => Relus::None,
                (_, true) => Relus::NotLast,
                _ => Relus::All,
            },
            norm_after_relu: options.norm_after_relu,
            norm_epsilon,
            aggregator: parse("--aggr", &options.aggr, &AGGREGATORS)?.pop(),
            statistics: parse("--aggregators", &options.aggregators, &STATISTICS)?,
            scalers: if scalers.is_empty() { SCALERS.to_vec() } else { scalers },
            layout: Layout::default(),
        })
    }

    /// The flags that give these settings, but for those that are defaults.
    pub fn flags(&self) -> Vec<String> {
        let flags = [
            (self.pooling == Pooling::Mean, "--pool mean".into()),
            (self.concat, "--readout concat".into()),
            (self.relus == Relus::NotLast, "--no-last-relu".into()),
            (self.relus == Relus::None, "--no-relu".into()),
            (self.norm_after_relu, "--norm-after-relu".into()),
            (self.norm_epsilon != NORM_EPSILON, format!("--norm-eps {}", self.norm_epsilon)),
            (self.aggregator.is_some(), format!("--aggr {}", joined(self.aggregator, ","))),
            (
                !self.statistics.is_empty(),
                format!("--aggregators {}", joined(&self.statistics, ",")),
            ),
            (self.scalers != SCALERS, format!("--scalers {}", joined(&self.scalers, ","))),
        ];
        flags.into_iter().filter_map(|(given, flag)| given.then_some(flag)).collect()
    }
}

fn parse<'w, T: Copy + PartialEq + fmt::Display>(
    flag: &str,
    words: impl IntoIterator<Item = &'w String>,
    known: &[T],
) -> Result<Vec<T>> {
    let mut chosen = Vec::new();
    for word in words {
        let word = if word.trim() == "add" { "sum" } else { word.trim() };
        let Some(&choice) = known.iter().find(|choice| choice.to_string() == word) else {
            let known = joined(known, ", ");
            return Err(Error::new(format!("{flag} {word} is not supported; it takes {known}")));
        };
        if chosen.contains(&choice) {
            return Err(Error::new(format!("{flag} names {word} twice, which is not supported")));
        }
        chosen.push(choice);
    }
    Ok(chosen)
}
