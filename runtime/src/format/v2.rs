//! The records that format version 2 adds: a plan, its stages, and their steps.
//!
//! A step is consulted for every row, so these have fixed sizes and are read in place.

use bytemuck::{CheckedBitPattern, NoUninit};

use super::frame::padded;

/// What the outputs mean.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    CheckedBitPattern,
    NoUninit,
    serde::Serialize,
    serde::Deserialize,
)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[serde(rename_all = "kebab-case")]
#[repr(u8)]
#[non_exhaustive]
pub enum Task {
    /// A logit for each class, of which one is right.
    #[default]
    Classify,
    /// A logit for each label, of which any may hold.
    MultiLabel,
    /// A number for each target, in the target's own units.
    Regress,
}

/// What follows the logits.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    CheckedBitPattern,
    NoUninit,
    serde::Serialize,
    serde::Deserialize,
)]
#[repr(u8)]
#[cfg_attr(feature = "batch", derive(strum::Display), strum(serialize_all = "lowercase"))]
pub enum Link {
    #[default]
    Softmax,
    LogSoftmax,
    Sigmoid,
    None,
}

/// The start of the plan section. The stages follow it, and then the steps.
#[derive(Clone, Copy, Debug, Default, CheckedBitPattern, NoUninit)]
#[repr(C)]
pub struct PlanRecord {
    pub task: Task,
    pub link: Link,
    /// Of [`plan`].
    pub flags: u16,
    pub edge_attributes: u16,
    pub edge_labels: u16,
    /// Where the codes of the edge labels lie, in words from the start of the weights.
    pub edge_codes: u32,
    /// The words of all tables, for each node and for each arc.
    pub node_words: u16,
    pub arc_words: u16,
    /// The words of the graph's own rows.
    pub graph_words: u16,
    /// The words of the registers.
    pub scratch_words: u16,
    pub stages: u32,
}

/// The bits of [`PlanRecord::flags`].
pub mod plan {
    /// There is a row of outputs for each node, and no CAM.
    pub const NODE_LEVEL: u16 = 1;
    /// The head is linear, so each offset is the bias.
    pub const EXACT: u16 = 2;
    /// A graph may have parallel arcs.
    pub const PARALLEL_ARCS: u16 = 4;
    pub const EDGE_WEIGHTS: u16 = 8;
    /// Colours tell arcs apart, as a loop over arcs needs.
    pub const ARCS: u16 = 16;
    /// Colours include each node's outgoing arcs.
    pub const OUTGOING: u16 = 32;
    /// Rows are floats, and dense steps may have 8-bit weights and a shift for each row.
    pub const SHIFTS: u16 = 64;
    pub const ALL: u16 = 127;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, CheckedBitPattern, NoUninit)]
#[repr(u8)]
pub enum StageKind {
    /// Writes the features to `output`.
    Encode,
    /// Runs the next layer record. `extra` takes its messages, and `spare` a GESN's state.
    Fused,
    /// Shows `input` to the observer. `value` is the bits of its unit.
    Observe,
    /// A linear readout of `input` through the table `output`, with the weights `extra`.
    Share,
    /// Runs its steps once.
    MapGraph,
    /// Runs its steps for each colour.
    MapColours,
    /// Refines the colours, and runs its steps for each.
    Convolve,
    /// Runs its steps for each node, to fill tables of arcs.
    MapArcs,
    /// Gives `input` a row for each colour of the newest round.
    Carry,
    /// Pools `input` into the graph's row `output`.
    PoolSum,
    PoolMax,
    /// Takes the logits from `input`.
    Output,
    /// The stages after this one run once for each output, and only if CAM is wanted.
    EachOutput,
    /// Adds `input`, of one channel, to the output's CAM.
    Attribute,
}

#[derive(Clone, Copy, Debug, CheckedBitPattern, NoUninit)]
#[repr(C)]
pub struct StageRecord {
    pub kind: StageKind,
    /// Of [`flag`].
    pub flags: u8,
    /// How many of the next steps are this stage's.
    pub steps: u16,
    pub value: u32,
    pub input: Operand,
    pub output: Operand,
    pub extra: Operand,
    pub spare: Operand,
}

/// The bits of a stage's or a step's flags.
pub mod flag {
    /// Dense, Share: a ReLU follows.
    pub const RELU: u8 = 1;
    /// Share: a mean, and not a sum.
    pub const MEAN: u8 = 2;
    /// Dense, Share: the weights are a `ShiftedAffine` tensor.
    pub const SHIFTED: u8 = 4;
    /// Copy: a value that is not finite is an error.
    pub const FINITE: u8 = 1;
    /// Loop: it takes the arcs between two nodes, the given self-loops, one more self-loop.
    pub const BETWEEN: u8 = 1;
    pub const GIVEN_LOOPS: u8 = 2;
    pub const ADDED_LOOP: u8 = 4;
    /// Loop: over the arcs that leave the node.
    pub const OUTGOING: u8 = 8;
}

/// Where an operand lies, and which row of it a step takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, CheckedBitPattern, NoUninit)]
#[repr(u8)]
pub enum Space {
    #[default]
    None,
    Register,
    /// In a loop: a register of the node whose arcs these are.
    Outer,
    /// A table of nodes, to be read at this node, or at an end of this arc.
    Node,
    Sender,
    Receiver,
    /// A table of nodes, to be written.
    Written,
    Arc,
    Graph,
    /// In the weights section.
    Constant,
}

impl Space {
    pub const COUNT: usize = Self::Constant as usize + 1;
}

/// What a row is made of. All but `Packed` are padded to a multiple of 8 channels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, CheckedBitPattern, NoUninit)]
#[repr(u8)]
pub enum Cells {
    #[default]
    Float,
    /// Floats without padding.
    Packed,
    /// An integer model's 16-bit activations.
    Short,
    /// 32-bit sums of those.
    Total,
}

impl Cells {
    /// The words in a row of `width` channels.
    #[inline(always)]
    pub const fn words(self, width: usize) -> usize {
        match self {
            Self::Float | Self::Total => padded(width),
            Self::Packed => width,
            Self::Short => padded(width) / 2,
        }
    }

    pub const fn is_float(self) -> bool {
        match self {
            Self::Float | Self::Packed => true,
            Self::Short | Self::Total => false,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, CheckedBitPattern, NoUninit)]
#[repr(C)]
pub struct Operand {
    /// In words for each row of its space.
    pub offset: u32,
    pub width: u16,
    pub space: Space,
    pub cells: Cells,
}

impl Operand {
    /// The words in one of its rows.
    #[inline(always)]
    pub const fn words(&self) -> usize {
        self.cells.words(self.width as usize)
    }
}

/// What a step does to one row. `docs/format.md` has each equation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, CheckedBitPattern, NoUninit)]
#[repr(u8)]
pub enum Op {
    /// The channels of `a` from `parameter` on. No other step writes a table.
    Copy,
    /// Puts `a` at channel `parameter`, as a part of a concatenation.
    Place,
    // In these, an operand that is narrower than `to` has each channel repeated.
    Repeat,
    Relu,
    Exp,
    Ln,
    Sqrt,
    Tanh,
    Sigmoid,
    Erf,
    Add,
    Sub,
    Mul,
    Div,
    Max,
    Min,
    /// 1 if `a > b`, else 0.
    Greater,
    Equal,
    /// `a` where `b` is not 0, else 0.
    Keep,
    /// `a` where it is positive, else `a b`.
    Leaky,
    /// Joins each run of `a`'s channels into one.
    FoldSum,
    FoldMax,
    Dense,
    /// The gradient of a dense step's input, from that of its output.
    Transposed,
    /// Row `a` of the table `b`, which has `parameter` rows.
    Lookup,
    /// The raw attributes from `parameter` on: the node's, or in a loop the arc's.
    Attributes,
    /// The place of the node's or the arc's label in its vocabulary.
    Label,
    Weight,
    /// 1 on an added self-loop, else 0.
    Added,
    /// The number of nodes.
    Nodes,
    /// 1 in the channel of the output that is being explained, else 0.
    Seed,
    /// Runs the next `count` steps for each of the node's arcs.
    Loop,
    ReduceSum,
    ReduceMean,
    ReduceMax,
    ReduceMin,
    /// `(m a + n b) / 2^count`, where `parameter` holds `m` and `n` as 16-bit integers.
    Blend,
    /// `a / 2^count`, from totals to shorts.
    Narrow,
    /// `a` times the float in `parameter`, from floats to shorts or back.
    ToShort,
    ToFloat,
}

impl Op {
    /// Whether it goes channel by channel, so that `to` may be `a` itself.
    pub const fn is_elementwise(self) -> bool {
        (Self::Repeat as u8 <= self as u8 && self as u8 <= Self::Leaky as u8)
            || matches!(self, Self::Blend)
    }

    /// The cargo feature that it needs beside `program`.
    pub const fn feature(self) -> Option<&'static str> {
        match self {
            Self::Exp | Self::Ln | Self::Sqrt | Self::Tanh | Self::Sigmoid | Self::Erf => {
                Some("functions")
            }
            Self::Loop => Some("edges"),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, CheckedBitPattern, NoUninit)]
#[repr(C)]
pub struct Step {
    pub op: Op,
    /// Of [`flag`].
    pub flags: u8,
    pub count: u16,
    pub parameter: u32,
    pub to: Operand,
    pub a: Operand,
    pub b: Operand,
}
