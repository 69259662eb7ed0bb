//! What a model reads from a graph.

use std::fmt;

use crate::wording::counted;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inputs {
    pub nodes: Features,
    pub edges: EdgeFeatures,
    /// An edge that is given twice counts twice, as in PyTorch Geometric. Otherwise repeats are merged.
    pub parallel_arcs: bool,
}

impl From<Features> for Inputs {
    fn from(nodes: Features) -> Self {
        Self { nodes, ..Self::default() }
    }
}

/// What each edge must have. Operations take it raw, and scale or embed it themselves.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct EdgeFeatures {
    pub attributes: usize,
    /// The vocabulary.
    pub labels: Vec<String>,
    pub weights: bool,
}

impl EdgeFeatures {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl fmt::Display for EdgeFeatures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            (self.attributes > 0).then(|| counted(self.attributes, "attribute")),
            (!self.labels.is_empty()).then(|| format!("label ({} values)", self.labels.len())),
            self.weights.then(|| "weight".into()),
        ];
        f.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join(" + "))
    }
}

/// A node's row is `[attributes ‖ one-hot label ‖ one-hot degree ‖ constants]`. The runtime
/// applies it; any of the parts may be empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Features {
    /// An `[offset, factor]` for each attribute, which becomes `(x - offset) * factor`.
    pub attributes: Vec<[f32; 2]>,
    /// The name of each one-hot column.
    pub labels: Vec<String>,
    /// Columns of the one-hot degree. The last takes all higher degrees too.
    pub degrees: usize,
    /// Columns that all hold `constant`.
    pub constants: usize,
    pub constant: f32,
}

impl Features {
    /// Leaves an attribute as it is.
    pub const UNSCALED: [f32; 2] = [0.0, 1.0];

    pub fn width(&self) -> usize {
        self.attributes.len() + self.labels.len() + self.degrees + self.constants
    }
}

impl fmt::Display for Features {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let raw = self.attributes.iter().all(|scaling| *scaling == Self::UNSCALED);
        let (attributes, labels) = (self.attributes.len(), self.labels.len());
        let parts = [
            (
                attributes,
                counted(attributes, if raw { "raw attribute" } else { "scaled attribute" }),
            ),
            (labels, format!("one-hot label ({labels} values)")),
            (
                self.degrees,
                format!("one-hot degree (capped at {})", self.degrees.saturating_sub(1)),
            ),
            (self.constants, format!("constant ({} × {})", self.constants, self.constant)),
        ];
        let used: Vec<_> = parts.into_iter().filter(|part| part.0 > 0).map(|part| part.1).collect();
        f.write_str(&used.join(" + "))
    }
}
