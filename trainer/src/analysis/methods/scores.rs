//! A number for each node or edge.

use crate::analysis::contrast::Contrast;

/// What a [`Method`](super::Method) gives the nodes of a graph, or its edges as
/// [`Graph::edges`](crate::data::Graph::edges) lists them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Scores {
    /// As `[output][node or edge]`.
    pub by_output: Vec<Vec<f32>>,
    /// The class's scores less its rival's.
    pub contrast: Vec<f32>,
    /// The standard errors of `by_output`, if those were sampled.
    pub errors: Option<Vec<Vec<f32>>>,
    /// Those of `contrast`.
    pub contrast_errors: Option<Vec<f32>>,
}

impl Scores {
    pub(super) fn new(by_output: Vec<Vec<f32>>, contrast: Contrast) -> Self {
        let contrast = contrast.of_lists(|output| &by_output[output]);
        Self { by_output, contrast, errors: None, contrast_errors: None }
    }

    /// For each of `edges`, the mean of its ends.
    pub(super) fn by_ends(&self, edges: &[[u32; 2]], contrast: Contrast) -> Self {
        let means = |nodes: &Vec<f32>| {
            edges.iter().map(|&[a, b]| nodes[a as usize] / 2.0 + nodes[b as usize] / 2.0).collect()
        };
        Self::new(self.by_output.iter().map(means).collect(), contrast)
    }
}
