//! The options of `graphcam train` that are [`Settings`].

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::parser::ValueSource;
use serde_json::Value;

use crate::architectures::Fitting;
use crate::train::{
    Aggregator, Architecture, ClassWeights, Device, Features, Nonlinearity, Normalisation, Pooling,
    Readout, Scaler, Settings, Statistic, StopOn, Task,
};

/// The parser of one of the library's choices.
macro_rules! words {
    ($choice:ident) => {
        PossibleValuesParser::new(<$choice as strum::VariantNames>::VARIANTS)
            .try_map(|word| word.parse::<$choice>())
    };
}

const LAYERS: &str = "Options of one architecture";
const TRAINING: &str = "Gradient training";
const CURE: &str = "Counter-examples";

fn tasks() -> impl TypedValueParser<Value = Task> {
    PossibleValuesParser::new(["classify", "multi-label", "regress"])
        .try_map(|name| serde_json::from_value::<Task>(name.into()))
}

fn default() -> Settings {
    Settings::default()
}

#[derive(clap::Args)]
#[command(next_help_heading = "Model")]
pub(super) struct SettingsArgs {
    // First, as clap takes each option out of the matches when it reads it.
    #[command(flatten)]
    given: Given,
    /// What is predicted [default: chosen from the targets]
    #[arg(long, value_parser = tasks())]
    task: Option<Task>,
    /// The kind of layer
    #[arg(long = "arch", value_name = "ARCH", value_parser = words!(Architecture), default_value_t = default().architecture)]
    architecture: Architecture,
    /// Message-passing layers
    #[arg(long, value_name = "N", default_value_t = default().layers)]
    layers: usize,
    /// Channels in each layer
    #[arg(long, value_name = "N", default_value_t = default().hidden)]
    hidden: usize,
    /// What is read from each node. auto takes the labels and attributes that vary; without any,
    /// a constant, or the degree for layers that cannot count. embedded learns a table for the label
    /// and for each whole-number attribute, of edges too
    #[arg(long, value_parser = words!(Features), default_value_t = default().features)]
    features: Features,
    /// The last column of a one-hot degree
    #[arg(long, value_name = "N", default_value_t = default().max_degree)]
    max_degree: usize,
    /// How nodes are joined
    #[arg(long, value_parser = words!(Pooling), default_value_t = default().pooling)]
    pooling: Pooling,
    /// What the head reads: the last layer, the input and all layers, or the layers' maximum
    #[arg(long, value_parser = words!(Readout), default_value_t = default().readout)]
    readout: Readout,
    /// Linears in the head; with more than one, CAM is its linearisation at each graph
    #[arg(long, value_name = "N", default_value_t = default().head_layers)]
    head_layers: usize,
    /// What follows each layer, and stands between the Linears of an MLP
    #[arg(long, value_parser = words!(Nonlinearity), default_value_t = default().activation)]
    activation: Nonlinearity,
    /// Add a layer norm to each layer
    #[arg(long)]
    layer_norm: bool,
    /// Add each layer's input to its output, where they are equally wide
    #[arg(long)]
    residual: bool,
    /// Do not, on molecules either
    #[arg(long, conflicts_with = "residual")]
    no_residual: bool,
    /// Between layers, let all nodes of a graph share a state
    #[arg(long)]
    virtual_node: bool,
    /// Decides the split, the first weights, the order of the graphs and the dropout
    #[arg(long, default_value_t = default().seed)]
    seed: u64,

    /// GIN, GINE, GraphConv, SAGE: how neighbours are joined [default: max for SAGE, else sum]
    #[arg(long, help_heading = LAYERS, value_parser = words!(Aggregator))]
    aggregator: Option<Aggregator>,
    /// GIN, GINE: Linears in each layer
    #[arg(long, help_heading = LAYERS, value_name = "N", default_value_t = default().mlp_layers)]
    mlp_layers: usize,
    /// GIN, GINE: a node weighs 1 + ε beside its neighbours
    #[arg(long, help_heading = LAYERS, value_name = "X", default_value_t = default().epsilon)]
    epsilon: f64,
    /// GIN, GINE: learn ε, starting from --epsilon
    #[arg(long, help_heading = LAYERS)]
    learn_epsilon: bool,
    /// GINE: update the edges' embeddings from both ends in each layer
    #[arg(long, help_heading = LAYERS)]
    edge_states: bool,
    /// GCN, GraphConv: multiply each message by its edge's weight
    #[arg(long, help_heading = LAYERS)]
    edge_weights: bool,
    /// Attention heads, which share a layer's channels
    #[arg(long, help_heading = LAYERS, value_name = "N", default_value_t = default().heads)]
    heads: usize,
    /// GCN: how a node and its neighbours are weighed
    #[arg(long, help_heading = LAYERS, value_parser = words!(Normalisation))]
    #[arg(default_value_t = default().normalisation)]
    normalisation: Normalisation,
    /// PNA: its aggregators, in order, with commas
    #[arg(long, help_heading = LAYERS, value_name = "LIST", value_parser = words!(Statistic))]
    #[arg(value_delimiter = ',', default_values_t = default().statistics)]
    statistics: Vec<Statistic>,
    /// PNA: its degree scalers, in order, with commas
    #[arg(long, help_heading = LAYERS, value_name = "LIST", value_parser = words!(Scaler))]
    #[arg(value_delimiter = ',', default_values_t = default().scalers)]
    scalers: Vec<Scaler>,
    /// PNA: Linears in the message MLP
    #[arg(long, help_heading = LAYERS, value_name = "N", default_value_t = default().message_layers)]
    message_layers: usize,
    /// PNA: Linears in the update MLP
    #[arg(long, help_heading = LAYERS, value_name = "N", default_value_t = default().update_layers)]
    update_layers: usize,
    /// GESN: ρ; below 1 the reservoir settles
    #[arg(long, help_heading = LAYERS, value_name = "X", default_value_t = default().spectral_radius)]
    spectral_radius: f64,
    /// GESN: the largest input weight
    #[arg(long, help_heading = LAYERS, value_name = "X", default_value_t = default().input_scale)]
    input_scale: f64,
    /// GESN: the readout's penalty
    #[arg(long, help_heading = LAYERS, value_name = "X", default_value_t = default().ridge)]
    ridge: f64,

    /// The most passes over the training graphs
    #[arg(long, help_heading = TRAINING, value_name = "N", default_value_t = default().epochs)]
    epochs: usize,
    /// The most graphs in a step
    #[arg(long, help_heading = TRAINING, value_name = "N", default_value_t = default().batch_size)]
    batch_size: usize,
    /// Adam's step size
    #[arg(long, help_heading = TRAINING, value_name = "X", default_value_t = default().learning_rate)]
    #[arg(alias = "lr")]
    learning_rate: f64,
    /// An L2 penalty on all weights
    #[arg(long, help_heading = TRAINING, value_name = "X", default_value_t = default().weight_decay)]
    weight_decay: f64,
    /// Lower the learning rate after every N epochs; 0 for never
    #[arg(long, help_heading = TRAINING, value_name = "N", default_value_t = default().decay_every)]
    decay_every: usize,
    /// What the learning rate is then multiplied by
    #[arg(long, help_heading = TRAINING, value_name = "X", default_value_t = default().decay_factor)]
    decay_factor: f64,
    /// Stop after N epochs without a better validation figure, and keep the best; 0 keeps the last
    #[arg(long, help_heading = TRAINING, value_name = "N", default_value_t = default().patience)]
    patience: usize,
    /// That figure; metric is AUROC, or in a regression RMSE
    #[arg(long, help_heading = TRAINING, value_parser = words!(StopOn), default_value_t = default().stop_on)]
    stop_on: StopOn,
    /// Stop at this training loss; 0 for never
    #[arg(long, help_heading = TRAINING, value_name = "X", default_value_t = default().stop_loss)]
    stop_loss: f64,
    /// How much each class counts, or the 1s of each label: balanced, or numbers with commas
    #[arg(long, help_heading = TRAINING, value_name = "balanced|LIST")]
    class_weights: Option<ClassWeights>,
    /// Add batch norms, which export folds away
    #[arg(long, help_heading = TRAINING)]
    batch_norm: bool,
    /// Add none, on molecules either
    #[arg(long, help_heading = TRAINING, conflicts_with = "batch_norm")]
    no_batch_norm: bool,
    /// The share of the pooled vector that each step drops
    #[arg(long, help_heading = TRAINING, value_name = "SHARE", default_value_t = default().dropout)]
    dropout: f64,
    /// Do not centre the pooled vectors: slower to learn, but just as in PyTorch Geometric
    #[arg(long = "no-centring", help_heading = TRAINING, action = clap::ArgAction::SetFalse)]
    centring: bool,
    /// Where gradients are computed
    #[arg(long, help_heading = TRAINING, value_parser = words!(Device))]
    #[arg(default_value_t = default().device)]
    device: Device,

    /// Also train on N rewirings of each graph that keep every degree and break the marked motif;
    /// 0 only tells how many would fool the model
    #[arg(long, help_heading = CURE, value_name = "N")]
    counter_examples: Option<usize>,
    /// The class of a graph whose motif is broken [default: that with the fewest marked edges]
    #[arg(long, help_heading = CURE, value_name = "NAME", requires = "counter_examples")]
    counter_class: Option<String>,
}

/// The ids of the options that the user typed.
struct Given(Vec<String>);

impl clap::FromArgMatches for Given {
    fn from_arg_matches(matches: &clap::ArgMatches) -> Result<Self, clap::Error> {
        let is_typed = |id: &String| matches.value_source(id) == Some(ValueSource::CommandLine);
        Ok(Self(matches.ids().map(clap::Id::to_string).filter(is_typed).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &clap::ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|given| *self = given)
    }
}

impl clap::Args for Given {
    fn augment_args(command: clap::Command) -> clap::Command {
        command
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        command
    }
}

impl SettingsArgs {
    /// What the user typed, and otherwise the `defaults`.
    pub fn over(&self, mut defaults: Settings) -> Settings {
        defaults.batch_norm &= !self.no_batch_norm;
        defaults.residual &= !self.no_residual;
        let is_given = |name: &str| self.given.0.iter().any(|id| id == name);
        macro_rules! with {
            ($($field:ident)+) => {
                Settings { $($field: if is_given(stringify!($field)) { self.$field.to_owned() } else { defaults.$field },)+ }
            };
        }
        with!(
            architecture layers hidden features max_degree pooling readout seed aggregator mlp_layers epsilon
            learn_epsilon normalisation statistics scalers message_layers update_layers
            spectral_radius input_scale ridge epochs batch_size learning_rate weight_decay
            decay_every decay_factor patience stop_loss batch_norm dropout centring device task
            class_weights head_layers activation layer_norm residual virtual_node edge_weights
            edge_states heads stop_on counter_examples counter_class
        )
    }
}

/// The options that turn `others` into `settings`.
pub(super) fn as_options(settings: &Settings, others: &Settings) -> String {
    let [own, others] = [settings, others].map(|settings| serde_json::json!(settings));
    let changed =
        own.as_object().into_iter().flatten().filter(|(key, value)| others[key] != **value);
    let options = changed.map(|(key, value)| match (key.replace('_', "-"), value) {
        (flag, Value::Bool(true)) => format!("--{flag}"),
        (flag, Value::String(word)) => format!("--{flag} {word}"),
        (flag, number) => format!("--{flag} {number}"),
    });
    Vec::from_iter(options).join(" ")
}

/// The options that are set, and that the architecture does not read.
pub(super) fn unused(settings: &Settings) -> Vec<String> {
    let (default, definition) = (default(), settings.architecture.definition());
    macro_rules! changed {
        ($($field:ident)+) => {
            [$((settings.$field != default.$field).then_some(stringify!($field)),)+].into_iter().flatten()
        };
    }
    let own = changed!(
        aggregator mlp_layers epsilon learn_epsilon edge_states edge_weights heads normalisation
        statistics scalers message_layers update_layers spectral_radius input_scale ridge
    );
    let mut unused: Vec<_> = own.filter(|name| !definition.settings.contains(name)).collect();
    match definition.fitting {
        Fitting::Gradient => {}
        Fitting::Ridge => unused.extend(changed!(
            epochs batch_size learning_rate weight_decay decay_every decay_factor patience stop_loss
            batch_norm dropout device stop_on
        )),
    }
    unused.into_iter().map(|name| format!("--{}", name.replace('_', "-"))).collect()
}
