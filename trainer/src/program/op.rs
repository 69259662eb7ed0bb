//! The operations. A model file may store them, and postcard numbers variants by position, so new
//! ones go at the end.

use graphcam_runtime::format::{Pna, flag};
use serde::{Deserialize, Serialize};
use strum::{Display, IntoStaticStr};

/// The result of the instruction at this place in a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Value(pub usize);

/// A place among a program's tensors. A tensor is a matrix with a row for each channel that it gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TensorId(pub usize);

/// What a value has a row for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display)]
#[strum(serialize_all = "lowercase")]
pub enum Domain {
    Node,
    /// The graph's arcs, and one added self-loop for each node, which only some [`Loops`] take.
    Arc,
    Graph,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display)]
#[strum(serialize_all = "lowercase")]
pub enum End {
    Receiver,
    Sender,
}

/// Which self-loops count among a node's arcs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display)]
#[strum(serialize_all = "lowercase")]
pub enum Loops {
    /// The graph's own.
    Kept,
    Dropped,
    /// The graph's own, and the added one.
    Added,
    /// The added one alone, as in GCN and GAT.
    Replaced,
    /// The graph's own, and no other arc at all.
    Only,
}

impl Loops {
    /// The arcs that it takes, as the flags of the runtime's loop.
    pub fn flags(self) -> u8 {
        match self {
            Self::Kept => flag::BETWEEN | flag::GIVEN_LOOPS,
            Self::Dropped => flag::BETWEEN,
            Self::Added => flag::BETWEEN | flag::GIVEN_LOOPS | flag::ADDED_LOOP,
            Self::Replaced => flag::BETWEEN | flag::ADDED_LOOP,
            Self::Only => flag::GIVEN_LOOPS,
        }
    }
}

/// The arcs of a node: those of which it is this `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Arcs {
    pub end: End,
    pub loops: Loops,
}

impl Arcs {
    /// The arcs into a node, as the graph has them.
    pub const INCOMING: Self = Self { end: End::Receiver, loops: Loops::Kept };
    /// The arcs from the other nodes, and exactly one from the node itself.
    pub const CLOSED: Self = Self { end: End::Receiver, loops: Loops::Replaced };
}

/// How rows are joined. Each gives 0 for no rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display)]
#[strum(serialize_all = "lowercase")]
pub enum Reducer {
    Sum,
    Mean,
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display)]
#[strum(serialize_all = "lowercase")]
pub enum Function {
    Relu,
    /// `x` if positive, else `exp(x) − 1`.
    Elu,
    /// `x Φ(x)`, by erf.
    Gelu,
    /// `x sigmoid(x)`.
    Silu,
    Softplus,
    Tanh,
    Sigmoid,
    Exp,
    Ln,
    Sqrt,
    Erf,
}

/// The narrower operand has each channel repeated, so one value for each head, or one in all, will do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display)]
#[strum(serialize_all = "lowercase")]
pub enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Max,
    Min,
    /// 1 if `a > b`, else 0.
    Greater,
    Equal,
    /// `a` if positive, else `a b`: a leaky or a parametric ReLU.
    #[strum(serialize = "leaky_relu")]
    Leaky,
}

/// The `W` and `b` of `W x + b`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Affine {
    pub weight: TensorId,
    pub bias: Option<TensorId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Op {
    /// A node's row under the program's [`Features`](super::Features).
    Features,
    /// A node's or an arc's raw attributes, from `first` on. This and the next two are 0 on an
    /// added self-loop.
    Attributes {
        first: usize,
    },
    /// The place of a node's or an arc's label in its vocabulary.
    Label,
    /// An arc's weight.
    Weight,
    /// 1 on an added self-loop, and 0 on the graph's own arcs.
    Added,
    NodeCount,
    /// The number of a node's arcs.
    Degree(Arcs),
    /// The same row everywhere.
    Constant(TensorId),
    /// An embedding: the column of `table` that `index` numbers.
    Lookup {
        index: Value,
        table: TensorId,
    },

    Dense {
        input: Value,
        affine: Affine,
    },
    /// `(x − mean) / √(variance + epsilon) × weight + bias`. Training takes the batch's own mean and
    /// variance, and keeps their running averages.
    BatchNorm {
        input: Value,
        weight: TensorId,
        bias: TensorId,
        mean: TensorId,
        variance: TensorId,
        epsilon: f64,
    },
    /// `x − mean`, where training takes the batch's own mean.
    Centre {
        input: Value,
        mean: TensorId,
    },
    /// Outside of training it does nothing.
    Dropout {
        input: Value,
        rate: f64,
    },
    /// Gives a row's channels mean 0 and variance 1.
    LayerNorm {
        input: Value,
        epsilon: f32,
    },
    Unary {
        function: Function,
        input: Value,
    },

    Binary {
        kind: Binary,
        a: Value,
        b: Value,
    },
    /// `yes` where `condition` is not 0. Narrower operands are repeated, as for [`Binary`].
    Select {
        condition: Value,
        yes: Value,
        no: Value,
    },
    Concat(Vec<Value>),
    Slice {
        input: Value,
        first: usize,
    },
    /// Repeats each channel.
    Repeat(Value),
    /// Joins each run of channels into one. Of a product, its sum is a dot product for each head.
    Fold {
        reducer: Reducer,
        input: Value,
    },

    /// From nodes to arcs.
    Gather {
        input: Value,
        end: End,
    },
    /// From arcs to nodes.
    Reduce {
        reducer: Reducer,
        input: Value,
        arcs: Arcs,
    },
    /// The softmax of each channel over a node's arcs. It has no value on other arcs.
    ArcSoftmax {
        input: Value,
        arcs: Arcs,
    },
    /// From arcs to nodes: for each scaler, each statistic of the incoming arcs, scaled.
    Moments {
        input: Value,
        pna: Pna,
    },
    /// The fixed point of `h_v = tanh(drive(x_v) + echo(Σ h_u))`, iterated from 0.
    Reservoir {
        input: Value,
        drive: Affine,
        echo: Affine,
        max_iterations: u16,
        tolerance: f32,
    },

    /// From nodes to the graph.
    Pool {
        reducer: Reducer,
        input: Value,
    },
    /// The softmax of each channel over the nodes of a graph.
    NodeSoftmax(Value),
    /// From the graph to its nodes or arcs.
    Broadcast(Value),
}

impl Op {
    /// The values that it reads, and its tensors.
    pub fn parts_mut(&mut self) -> (Vec<&mut Value>, Vec<&mut TensorId>) {
        fn tensors(Affine { weight, bias }: &mut Affine) -> impl Iterator<Item = &mut TensorId> {
            [weight].into_iter().chain(bias)
        }
        match self {
            Self::Features
            | Self::Attributes { .. }
            | Self::Label
            | Self::Weight
            | Self::Added
            | Self::NodeCount
            | Self::Degree(_) => (vec![], vec![]),
            Self::Constant(tensor) => (vec![], vec![tensor]),
            Self::Lookup { index: input, table: tensor } | Self::Centre { input, mean: tensor } => {
                (vec![input], vec![tensor])
            }
            Self::Dense { input, affine } => (vec![input], tensors(affine).collect()),
            Self::BatchNorm { input, weight, bias, mean, variance, .. } => {
                (vec![input], vec![weight, bias, mean, variance])
            }
            Self::Reservoir { input, drive, echo, .. } => {
                (vec![input], tensors(drive).chain(tensors(echo)).collect())
            }
            Self::Binary { a, b, .. } => (vec![a, b], vec![]),
            Self::Select { condition, yes, no } => (vec![condition, yes, no], vec![]),
            Self::Concat(parts) => (parts.iter_mut().collect(), vec![]),
            Self::Dropout { input, .. }
            | Self::LayerNorm { input, .. }
            | Self::Unary { input, .. }
            | Self::Slice { input, .. }
            | Self::Repeat(input)
            | Self::Fold { input, .. }
            | Self::Gather { input, .. }
            | Self::Reduce { input, .. }
            | Self::ArcSoftmax { input, .. }
            | Self::Moments { input, .. }
            | Self::Pool { input, .. }
            | Self::NodeSoftmax(input)
            | Self::Broadcast(input) => (vec![input], vec![]),
        }
    }

    pub fn operands(&self) -> Vec<Value> {
        self.clone().parts_mut().0.into_iter().map(|value| *value).collect()
    }

    pub fn tensors(&self) -> Vec<TensorId> {
        self.clone().parts_mut().1.into_iter().map(|tensor| *tensor).collect()
    }

    /// As a printed program and an error spell it.
    pub fn name(&self) -> String {
        let variant: &str = self.into();
        match self {
            Self::Unary { function, .. } => function.to_string(),
            Self::Binary { kind, .. } => kind.to_string(),
            Self::Fold { reducer, .. }
            | Self::Reduce { reducer, .. }
            | Self::Pool { reducer, .. } => format!("{variant}_{reducer}"),
            Self::Gather { end, .. } => format!("{variant}_{end}"),
            _ => variant.into(),
        }
    }
}
