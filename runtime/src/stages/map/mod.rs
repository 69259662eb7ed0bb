//! The general loop: a chain of steps over a block of rows, which are colours, arcs or the graph.
//!
//! A step reads registers, tables and constants, and writes a register. A loop among the steps runs
//! a chain of its own over the arcs of the block's nodes, and reduces them into the nodes'
//! registers. So a message, its reduction and an update are one stage, and no arc's row is stored
//! unless a later stage reads it.

#[cfg(all(native_simd, feature = "edges"))]
mod bonds;
mod chain;
mod frame;
mod inputs;
mod step;
#[cfg(native_simd)]
mod wide;

pub(crate) use chain::{Domain, run};
pub(crate) use frame::Sources;
