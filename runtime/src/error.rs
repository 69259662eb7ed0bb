//! Everything that can go wrong.

use core::fmt;

use crate::Label;

/// Why a model could not be loaded, a graph not be built, or a result not be computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Error {
    /// The bytes do not start as a model file does.
    NotAModel,
    /// The file is shorter or longer than its header says.
    WrongLength {
        /// Bytes according to the header.
        expected: usize,
        /// Bytes given.
        found: usize,
    },
    /// The checksum does not match the contents.
    Damaged,
    /// A newer release wrote the file.
    NewerFormat {
        /// The file's format version.
        version: u16,
    },
    /// The file needs a section, layer kind or number type that this release does not know.
    UnknownContent,
    /// The model needs a cargo feature of this crate that is turned off.
    Unsupported {
        /// The feature's name.
        feature: &'static str,
    },
    /// The checksum is right, but the contents contradict each other.
    Malformed,
    /// The model's bytes do not start at a multiple of 4.
    Misaligned,
    /// The graph has no room for another node.
    TooManyNodes {
        /// The most nodes that fit.
        capacity: usize,
    },
    /// The graph has no room for another arc. An undirected edge is two arcs.
    TooManyArcs {
        /// The most arcs that fit.
        capacity: usize,
    },
    /// An edge names a node that the graph does not have.
    NoSuchNode {
        /// The index that was named.
        node: u32,
        /// The number of nodes.
        nodes: usize,
    },
    /// The offsets do not rise from 0 to the number of arcs.
    BadOffsets,
    /// A node's neighbours are not in strictly ascending order.
    UnsortedNeighbours {
        /// The node whose list is out of order.
        node: u32,
    },
    /// The model needs one label for each node.
    WrongLabelCount {
        /// The number of nodes.
        expected: usize,
        /// Labels given.
        found: usize,
    },
    /// The model needs a fixed number of attributes for each node.
    WrongAttributeCount {
        /// Attributes that each node needs.
        per_node: usize,
        /// Values given for the whole graph.
        found: usize,
    },
    /// A node has a label that training never saw.
    UnknownLabel {
        /// The first such node.
        node: u32,
        /// Its label.
        label: Label,
    },
    /// An attribute is infinite or NaN, as given or once scaled.
    NonFiniteInput {
        /// The first node that has one.
        node: u32,
    },
    /// A value overflowed to infinity or NaN.
    NonFiniteResult {
        /// The layer in which it arose, from 1; the readout counts with the layer that it reads.
        layer: usize,
    },
    /// The graph is beyond the capacity of the workspace.
    WorkspaceTooSmall {
        /// Bytes that this graph needs.
        needed: usize,
        /// Bytes lent.
        given: usize,
    },
    /// The processor flushes subnormal numbers to zero, which would change the result's bits.
    FlushToZero,
    /// The model carries no self-test.
    NoSelfTest,
    /// A graph of the model's self-test gave another result than on the host.
    SelfTestFailed {
        /// The first such graph, from 0.
        graph: usize,
    },
    /// The model needs one label for each arc, or a list of edges has not one for each.
    WrongEdgeLabelCount {
        /// The number of arcs, or of edges in the list.
        expected: usize,
        /// Labels given.
        found: usize,
    },
    /// The model needs a fixed number of attributes for each arc, or a list of edges has not as
    /// many for each.
    WrongEdgeAttributeCount {
        /// Attributes that each needs.
        per_edge: usize,
        /// Values given for the whole graph.
        found: usize,
    },
    /// The model needs one weight for each arc, or a list of edges has not one for each.
    WrongEdgeWeightCount {
        /// The number of arcs, or of edges in the list.
        expected: usize,
        /// Weights given.
        found: usize,
    },
    /// An arc has a label that training never saw.
    UnknownEdgeLabel {
        /// Such an arc, counted through the nodes' lists of neighbours.
        arc: u32,
        /// Its label.
        label: Label,
    },
    /// An arc's attribute or weight is infinite or NaN.
    NonFiniteEdgeInput {
        /// Such an arc, counted through the nodes' lists of neighbours.
        arc: u32,
    },
    /// A node's value picks a row of an embedding table, and is not the number of one.
    NotInTable {
        /// Such a node.
        node: u32,
        /// The rows of the table.
        rows: u32,
    },
    /// An arc's value picks a row of an embedding table, and is not the number of one.
    EdgeNotInTable {
        /// Such an arc, counted through the nodes' lists of neighbours.
        arc: u32,
        /// The rows of the table.
        rows: u32,
    },
    /// The graph has an arc twice, and the model was trained with repeats merged.
    ParallelArcs,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::NotAModel => f.write_str(
                "not a graphcam model (it does not start with \"GCAM\"); \
                 make one with `graphcam train` or `graphcam import`",
            ),
            Self::WrongLength { expected, found } => write!(
                f,
                "the model is {}: {found} bytes where {expected} are expected; copy it again",
                if found < expected { "truncated" } else { "damaged" }
            ),
            Self::Damaged => {
                f.write_str("the model is damaged: its checksum does not match; copy it again")
            }
            Self::NewerFormat { version } => write!(
                f,
                "the model has format version {version}, and this release reads up to {}; \
                 upgrade graphcam",
                crate::FORMAT_VERSION
            ),
            Self::UnknownContent => f.write_str(
                "the model has a section or layer that this release does not know; \
                 upgrade graphcam",
            ),
            Self::Unsupported { feature } => write!(
                f,
                "the model needs the cargo feature `{feature}` of graphcam-runtime; \
                 rebuild with it"
            ),
            Self::Malformed => {
                f.write_str("the model's contents contradict each other; export it again")
            }
            Self::Misaligned => f.write_str(
                "the model does not start at a multiple of 4 bytes; \
                 embed it with include_model! or align its buffer",
            ),
            Self::TooManyNodes { capacity } => {
                write!(f, "the graph has more than the {capacity} nodes that fit")
            }
            Self::TooManyArcs { capacity } => write!(
                f,
                "the graph has more than the {capacity} arcs that fit \
                 (an undirected edge is two arcs)"
            ),
            Self::NoSuchNode { node, nodes } => write!(
                f,
                "an edge names node {node}, but the graph has {nodes} nodes, counted from 0"
            ),
            Self::BadOffsets => f.write_str(
                "the graph's offsets must rise from 0 to its number of arcs, \
                 with one more offset than nodes",
            ),
            Self::UnsortedNeighbours { node } => {
                write!(f, "the neighbours of node {node} must be ascending, with no repeats")
            }
            Self::WrongLabelCount { expected, found } => {
                write!(f, "the model needs a label for each node: got {found} for {expected} nodes")
            }
            Self::WrongAttributeCount { per_node, found } => write!(
                f,
                "the model needs {per_node} attributes for each node: got {found} values in all"
            ),
            Self::UnknownLabel { node, label } => write!(
                f,
                "node {node} has the label {}, which the model never saw in training",
                label.code()
            ),
            Self::NonFiniteInput { node } => {
                write!(f, "node {node} has an attribute that is infinite, NaN or too large")
            }
            Self::NonFiniteResult { layer } => write!(
                f,
                "a value overflowed in layer {layer}; \
                 the graph's attributes or degrees are far beyond those of training"
            ),
            Self::WorkspaceTooSmall { needed, given } => write!(
                f,
                "the graph is past capacity: it needs {needed} bytes of workspace \
                 and {given} were lent; size the workspace for more nodes and arcs"
            ),
            Self::FlushToZero => f.write_str(
                "the processor flushes subnormal numbers to zero, which changes results; \
                 turn that mode off",
            ),
            Self::NoSelfTest => {
                f.write_str("the model carries no self-test; add one with `graphcam self-test`")
            }
            Self::SelfTestFailed { graph } => write!(
                f,
                "self-test graph {graph} gave another result than on the host; \
                 `graphcam verify` finds the layer"
            ),
            Self::WrongEdgeLabelCount { expected, found } => {
                write!(f, "each edge needs a label: got {found} where {expected} are needed")
            }
            Self::WrongEdgeAttributeCount { per_edge, found } => {
                write!(f, "each edge needs {per_edge} attributes: got {found} values in all")
            }
            Self::WrongEdgeWeightCount { expected, found } => {
                write!(f, "each edge needs a weight: got {found} where {expected} are needed")
            }
            Self::UnknownEdgeLabel { arc, label } => write!(
                f,
                "arc {arc} has the label {}, which the model never saw in training",
                label.code()
            ),
            Self::NonFiniteEdgeInput { arc } => {
                write!(f, "arc {arc} has an attribute or a weight that is infinite or NaN")
            }
            Self::NotInTable { node, rows } => write!(
                f,
                "node {node} has a value for an embedding table that is not a whole number from 0 \
                 to below {rows}"
            ),
            Self::EdgeNotInTable { arc, rows } => write!(
                f,
                "arc {arc} has a value for an embedding table that is not a whole number from 0 \
                 to below {rows}"
            ),
            Self::ParallelArcs => f.write_str(
                "the graph has an edge twice, and the model was trained with repeats merged; \
                 give each edge once",
            ),
        }
    }
}

impl core::error::Error for Error {}

/// What stops a kernel. One byte, so that it travels in a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    /// A buffer is shorter than a shape says. Loading rules this out; it stands in for a panic.
    Shape,
    NonFinite,
}

impl Fault {
    pub(crate) fn in_layer(self, layer: usize) -> Error {
        match self {
            Self::Shape => Error::Malformed,
            Self::NonFinite => Error::NonFiniteResult { layer },
        }
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        fault.in_layer(0)
    }
}

/// Indexing that cannot panic.
pub(crate) trait At<T> {
    fn at(&self, index: usize) -> Result<T, Fault>
    where
        T: Copy;
    fn put(&mut self, index: usize, value: T) -> Result<(), Fault>;
    fn span(&self, start: usize, length: usize) -> Result<&[T], Fault>;
    fn span_mut(&mut self, start: usize, length: usize) -> Result<&mut [T], Fault>;
}

impl<T> At<T> for [T] {
    #[inline(always)]
    fn at(&self, index: usize) -> Result<T, Fault>
    where
        T: Copy,
    {
        self.get(index).copied().ok_or(Fault::Shape)
    }

    #[inline(always)]
    fn put(&mut self, index: usize, value: T) -> Result<(), Fault> {
        *self.get_mut(index).ok_or(Fault::Shape)? = value;
        Ok(())
    }

    #[inline(always)]
    fn span(&self, start: usize, length: usize) -> Result<&[T], Fault> {
        self.get(start..start.wrapping_add(length)).ok_or(Fault::Shape)
    }

    #[inline(always)]
    fn span_mut(&mut self, start: usize, length: usize) -> Result<&mut [T], Fault> {
        self.get_mut(start..start.wrapping_add(length)).ok_or(Fault::Shape)
    }
}
