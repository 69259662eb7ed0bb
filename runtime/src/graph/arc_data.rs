//! What a graph's arcs carry.

use crate::Label;

/// Each list is in the order of the arcs, or empty.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct ArcData<'a> {
    pub labels: &'a [Label],
    /// Arc after arc.
    pub attributes: &'a [f32],
    pub weights: &'a [f32],
    /// 1 if some node has one sender twice. A `bool` would leave padding, which is slow to move.
    pub parallel: usize,
}
