//! What a drawing shows on top of its graph.

use super::scale::Scale;

#[derive(Clone, Copy, Default)]
pub(super) struct Shading<'a> {
    /// A score for each node.
    pub nodes: &'a [f32],
    /// One for each edge, as the graph lists them. They are then coloured in place of the nodes.
    pub edges: Option<&'a [f32]>,
    /// Ringed.
    pub truth: Option<&'a [bool]>,
    /// Crossed out.
    pub removed: &'a [[u32; 2]],
    /// Outlined, and in the middle of what is drawn of a large graph.
    pub centre: Option<usize>,
    /// All other nodes are faded.
    pub focus: Option<&'a [usize]>,
}

impl Shading<'_> {
    pub fn scale(&self) -> Scale {
        Scale::of(self.edges.unwrap_or(self.nodes))
    }

    /// From −1 to 1, on the `scale` of this.
    pub fn of_node(&self, scale: Scale, node: usize) -> f64 {
        if self.edges.is_none() { scale.fraction(self.nodes[node]) } else { 0.0 }
    }

    pub fn is_in_focus(&self, node: usize) -> bool {
        self.focus.is_none_or(|nodes| nodes.contains(&node))
    }
}
