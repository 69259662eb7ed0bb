//! What this release reads, computes and holds.

/// The newest version of the file format that this release reads. A model is written in the oldest
/// version that can hold it.
pub const FORMAT_VERSION: u16 = 2;

/// Raised by a release that changes the bits of any result. Two runtimes with the same arithmetic
/// version give the same bits.
pub const ARITHMETIC_VERSION: u16 = 1;

/// The most nodes in a graph, whatever the workspace: 2²⁴.
pub const MAX_NODES: usize = 1 << 24;
