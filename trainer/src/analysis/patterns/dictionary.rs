//! What is asked of [`find_patterns`](super::find_patterns), and what it answers.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::kinds::Grouping;
use crate::data::NodeId;

/// What [`find_patterns`](super::find_patterns) seeks. Classes are places among the model's outputs.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PatternOptions {
    /// A class, label or target; by default the last.
    pub class: Option<usize>,
    /// By default a class is held against the mean of all others.
    pub versus: Option<usize>,
    /// Seek what speaks against the class, or lowers the target.
    pub against: bool,
    /// The most patterns.
    pub top: usize,
    /// The widest pattern; by default the model's depth.
    pub radius: Option<usize>,
    /// A pattern occurs in at least so many graphs; by default in 1 of 500, and in two.
    pub min_graphs: Option<usize>,
    /// What to call node labels that are codes, such as `N` for `4`.
    pub label_names: BTreeMap<String, String>,
    /// For each graph, whether it truly has the class. By default the data's targets say.
    #[doc(hidden)]
    pub belongs: Option<Vec<Option<bool>>>,
}

impl Default for PatternOptions {
    fn default() -> Self {
        let (class, versus, radius, min_graphs, label_names, belongs) = Default::default();
        Self { class, versus, against: false, top: 10, radius, min_graphs, label_names, belongs }
    }
}

/// The patterns of one class. Its *margin* is its logit less its rivals', and a node's *contrast* is
/// its CAM less theirs. Of a label or a target they are its logit and its CAM.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Dictionary {
    /// The name of the class, label or target.
    pub class: String,
    /// The names of the classes against whose mean it is held.
    pub versus: Vec<String>,
    /// Whether the patterns speak against it.
    pub against: bool,
    /// The number of graphs.
    pub graphs: usize,
    /// The part of those with a known target that have the class.
    pub in_class: Option<f64>,
    /// What made nodes alike.
    pub grouped_by: Grouping,
    /// Whether edges have measurements, which were left out.
    pub measured_edges: bool,
    /// Whether CAM is exact, and not that of a linearised head.
    pub exact: bool,
    /// Whether the model recognises the class by the absence of anything else.
    pub by_absence: bool,
    /// The part of all nodes that the patterns cover.
    pub covered: f64,
    /// The part of the margin's variance over the graphs that goes when those nodes are given an
    /// ordinary node's contrast. `None` if the margin does not vary.
    pub variance_explained: Option<f64>,
    /// Best first.
    pub patterns: Vec<Pattern>,
    #[serde(skip)]
    pub(crate) label_names: BTreeMap<String, String>,
}

/// A neighbourhood. One *occurrence* is a centre that has it, with the nodes within its radius.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Pattern {
    /// In edges from the centre.
    pub radius: usize,
    /// The example in a few words; of a molecule, as SMILES with `*` for the atoms around it.
    pub description: String,
    /// The example's atoms and bonds, if it is a molecule. Read it as SMARTS.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub smiles: Option<String>,
    /// The occurrences.
    pub count: usize,
    /// The graphs that have one.
    pub graphs: usize,
    /// The mean contrast of an occurrence's nodes together. Where nodes have measurements, it and
    /// the changes are over the graphs that the model gives the class.
    pub share: f64,
    /// Its standard deviation.
    pub spread: f64,
    /// The part of its graphs with a known target that have the class.
    pub in_class: Option<f64>,
    /// The part of its graphs that the model gives the class; in a regression, more than the mean.
    pub predicted: f64,
    /// The mean change of the class's logit when the nodes of one occurrence are removed, in up to
    /// 200 graphs.
    pub logit_change: f64,
    /// That of the margin.
    pub margin_change: f64,
    /// The other neighbourhoods that describe the same substructure.
    pub merged: usize,
    /// [`Dictionary::variance_explained`] by this pattern and those before it.
    pub variance_explained: Option<f64>,
    /// A typical occurrence.
    pub example: Example,
}

/// One occurrence.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Example {
    /// The graph's number, as the command line counts.
    pub graph: usize,
    /// The user's id.
    pub centre: NodeId,
    /// The user's ids, with the centre first.
    pub nodes: Vec<NodeId>,
    /// The graph's place in its data set, and those of the nodes in the graph.
    #[serde(skip)]
    pub(crate) places: (usize, Vec<usize>),
    /// Of all nodes of the graph.
    #[serde(skip)]
    pub(crate) contrast: Vec<f32>,
}
