//! The best accuracy that a model of a given depth can have.

use std::collections::HashMap;

use super::Refinement;
use crate::data::Dataset;

/// The accuracy of giving each group of graphs that WL cannot tell apart its commonest class. It
/// bounds the accuracy over the whole data set; a part, such as a test set, can score higher.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Ceiling {
    /// For models of 0, 1, 2, … layers.
    pub by_layers: Vec<f64>,
    /// For models of any depth, and for GESN.
    pub any_depth: f64,
}

/// The ceiling for up to `layers` layers, for models that read the data's labels and attributes.
/// Graphs without a class are left out; if that leaves none, there is no ceiling.
///
/// ```
/// use graphcam::{analysis::wl, data::BuiltIn};
///
/// let ceiling = wl::ceiling(&BuiltIn::Ba2Motif.generate(20, 0), 1).unwrap();
/// assert_eq!(ceiling.by_layers, [0.5, 1.0]);
/// ```
pub fn ceiling(data: &Dataset, layers: usize) -> Option<Ceiling> {
    let graphs = data.graphs().iter().filter(|graph| graph.class().is_some());
    let classes: Vec<_> = graphs.clone().filter_map(|graph| graph.class()).collect();
    if classes.is_empty() {
        return None;
    }
    let mut refinement = Refinement::new(graphs);
    let mut best = accuracy(&refinement, &classes);
    let mut by_layers = vec![best];
    for _ in 0..layers {
        if best < 1.0 && refinement.refine() {
            best = accuracy(&refinement, &classes);
        }
        by_layers.push(best);
    }
    if best < 1.0 {
        while refinement.refine() {}
        best = accuracy(&refinement, &classes);
    }
    Some(Ceiling { by_layers, any_depth: best })
}

fn accuracy(refinement: &Refinement<'_>, classes: &[usize]) -> f64 {
    let mut groups = HashMap::<_, HashMap<usize, usize>>::new();
    for (graph, &class) in classes.iter().enumerate() {
        *groups.entry(refinement.histogram(graph)).or_default().entry(class).or_default() += 1;
    }
    let right: usize = groups.values().filter_map(|counts| counts.values().max()).sum();
    right as f64 / classes.len() as f64
}
