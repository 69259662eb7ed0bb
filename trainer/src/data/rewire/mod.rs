//! Counter-examples for any data with ground truth: a graph's edges are swapped until its motif is
//! gone, and every node keeps its degree.

mod shape;
mod swaps;
#[cfg(test)]
mod tests;

pub(super) use shape::Shape;
pub(crate) use swaps::Rewirer;
