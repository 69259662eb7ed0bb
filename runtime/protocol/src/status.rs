//! The runtime's errors as numbers, for the wire and for the C API. A number never changes.

use core::ffi::CStr;

use graphcam_runtime::Error;

/// What a call came to. Later releases may add values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
pub enum Status {
    /// Success.
    Ok = 0,
    /// An error that has no number of its own.
    Other = 1,
    /// A pointer is null, a handle is not filled, or a count is out of range.
    BadArgument = 2,
    /// A pointer is not aligned for its type. A model must start at a multiple of 4.
    Misaligned = 3,
    /// The bytes do not start as a model file does.
    NotAModel = 4,
    /// The model is shorter or longer than its header says.
    WrongLength = 5,
    /// The model's checksum does not match its contents.
    Damaged = 6,
    /// A newer release wrote the model.
    NewerFormat = 7,
    /// The model has a section or layer that this release does not know.
    UnknownContent = 8,
    /// The model needs a cargo feature that this build lacks.
    Unsupported = 9,
    /// The model's contents contradict each other.
    Malformed = 10,
    /// The graph has no room for another node.
    TooManyNodes = 11,
    /// The graph has no room for another arc.
    TooManyArcs = 12,
    /// An edge names a node that the graph does not have.
    NoSuchNode = 13,
    /// The offsets do not rise from 0 to the number of arcs.
    BadOffsets = 14,
    /// A node's neighbours are not in strictly ascending order.
    UnsortedNeighbours = 15,
    /// The model needs one label for each node.
    WrongLabelCount = 16,
    /// The model needs another number of attributes for each node.
    WrongAttributeCount = 17,
    /// A node has a label that training never saw.
    UnknownLabel = 18,
    /// An attribute or a weight is infinite or NaN.
    NonFiniteInput = 19,
    /// A value overflowed.
    NonFiniteResult = 20,
    /// The graph is beyond the capacity of the workspace.
    WorkspaceTooSmall = 21,
    /// The processor flushes subnormal numbers to zero.
    FlushToZero = 22,
    /// The model carries no self-test.
    NoSelfTest = 23,
    /// A graph of the self-test gave another result than on the host.
    SelfTestFailed = 24,
    /// The model needs one label for each edge.
    WrongEdgeLabelCount = 25,
    /// The model needs another number of attributes for each edge.
    WrongEdgeAttributeCount = 26,
    /// The model needs one weight for each edge.
    WrongEdgeWeightCount = 27,
    /// An edge has a label that training never saw.
    UnknownEdgeLabel = 28,
    /// A value that picks a row of an embedding table is not the number of one.
    NotInTable = 29,
    /// The graph has an edge twice, and the model was trained with repeats merged.
    ParallelArcs = 30,
}

impl Status {
    /// The status with this number in a few words. Any number will do.
    pub fn describe(number: i32) -> &'static CStr {
        const TEXTS: [&CStr; Status::ParallelArcs as usize + 1] = [
            c"success",
            c"an error without a number",
            c"a null pointer, an empty handle or a count out of range",
            c"the model or an array is misaligned",
            c"not a graphcam model",
            c"the model is truncated or overlong",
            c"the model is damaged",
            c"the model has a newer format",
            c"the model has an unknown section or layer",
            c"the model needs a cargo feature that this build lacks",
            c"the model is malformed",
            c"too many nodes",
            c"too many arcs",
            c"an edge names a node that does not exist",
            c"the offsets do not rise from 0 to the number of arcs",
            c"neighbours are not strictly ascending",
            c"the model needs a label for each node",
            c"the model needs another number of attributes",
            c"a node has a label that training never saw",
            c"an attribute is not finite",
            c"a value overflowed",
            c"the workspace is too small for the graph",
            c"the processor flushes subnormal numbers to zero",
            c"the model carries no self-test",
            c"the self-test gave another result than on the host",
            c"the model needs a label for each edge",
            c"the model needs another number of edge attributes",
            c"the model needs a weight for each edge",
            c"an edge has a label that training never saw",
            c"a value is no row of its embedding table",
            c"an edge is given twice",
        ];
        TEXTS.get(number as usize).copied().unwrap_or(c"an error of a newer release")
    }
}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        match error {
            Error::Misaligned => Self::Misaligned,
            Error::NotAModel => Self::NotAModel,
            Error::WrongLength { .. } => Self::WrongLength,
            Error::Damaged => Self::Damaged,
            Error::NewerFormat { .. } => Self::NewerFormat,
            Error::UnknownContent => Self::UnknownContent,
            Error::Unsupported { .. } => Self::Unsupported,
            Error::Malformed => Self::Malformed,
            Error::TooManyNodes { .. } => Self::TooManyNodes,
            Error::TooManyArcs { .. } => Self::TooManyArcs,
            Error::NoSuchNode { .. } => Self::NoSuchNode,
            Error::BadOffsets => Self::BadOffsets,
            Error::UnsortedNeighbours { .. } => Self::UnsortedNeighbours,
            Error::WrongLabelCount { .. } => Self::WrongLabelCount,
            Error::WrongAttributeCount { .. } => Self::WrongAttributeCount,
            Error::UnknownLabel { .. } => Self::UnknownLabel,
            Error::NonFiniteInput { .. } | Error::NonFiniteEdgeInput { .. } => Self::NonFiniteInput,
            Error::NonFiniteResult { .. } => Self::NonFiniteResult,
            Error::WorkspaceTooSmall { .. } => Self::WorkspaceTooSmall,
            Error::FlushToZero => Self::FlushToZero,
            Error::NoSelfTest => Self::NoSelfTest,
            Error::SelfTestFailed { .. } => Self::SelfTestFailed,
            Error::WrongEdgeLabelCount { .. } => Self::WrongEdgeLabelCount,
            Error::WrongEdgeAttributeCount { .. } => Self::WrongEdgeAttributeCount,
            Error::WrongEdgeWeightCount { .. } => Self::WrongEdgeWeightCount,
            Error::UnknownEdgeLabel { .. } => Self::UnknownEdgeLabel,
            Error::NotInTable { .. } | Error::EdgeNotInTable { .. } => Self::NotInTable,
            Error::ParallelArcs => Self::ParallelArcs,
            _ => Self::Other,
        }
    }
}
