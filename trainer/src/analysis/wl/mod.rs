//! The Weisfeiler–Lehman test, and the limit that it sets on every message-passing model.
//!
//! ```text
//! colour₀(v) = the features of v
//! colourₖ(v) = ( colourₖ₋₁(v), {{ colourₖ₋₁(u) : u → v }}, whether v → v )
//! ```
//!
//! After `L` layers, nodes of one `colour_L` have one embedding, so graphs with equal counts of
//! each colour get the same prediction. Degree features and symmetric GCN see one round more. A
//! self-loop is part of a colour because GCN treats it unlike other edges.

mod ceiling;
pub(super) mod hashed;
mod refinement;

use std::collections::HashMap;

pub use ceiling::{Ceiling, ceiling};
pub use refinement::Refinement;

use crate::data::Graph;

/// The first round in which the graphs differ in their counts of colours, or `None` if they never
/// do. Round 0 compares the nodes' features alone.
///
/// ```
/// use graphcam::{analysis::wl, data::Graph, runtime::Direction::Undirected};
///
/// let path = Graph::from_edges(4, &[[0, 1], [1, 2], [2, 3]], Undirected)?;
/// let star = Graph::from_edges(4, &[[0, 1], [0, 2], [0, 3]], Undirected)?;
/// assert_eq!(wl::separating_round(&path, &star), Some(1));
/// assert_eq!(wl::separating_round(&path, &path), None);
/// # Ok::<(), graphcam::Error>(())
/// ```
pub fn separating_round(a: &Graph, b: &Graph) -> Option<usize> {
    let mut refinement = Refinement::new([a, b]);
    loop {
        // The counts were equal a round ago, so only a new colour can tell the graphs apart.
        let mut surplus = HashMap::<_, isize>::new();
        for (graph, colour) in refinement.recoloured() {
            *surplus.entry(colour).or_default() += if graph == 0 { 1 } else { -1 };
        }
        if surplus.values().any(|&count| count != 0) {
            return Some(refinement.round());
        }
        if !refinement.refine() {
            return None;
        }
    }
}
