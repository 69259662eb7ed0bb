//! Where a model came from: an optional section of its file, which firmware never reads.
//!
//! It is JSON, so that later releases can add keys.

#![allow(missing_docs)]

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD as BASE64;
use graphcam_chem::Featurizer;
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use crate::data::{Dataset, Level, LogKeys, NamedKeys};
use crate::{Error, Result};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Provenance {
    /// A line for people, such as `trained on MUTAG`. It holds no path and no time, so that the
    /// same seed gives the same file.
    pub origin: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub split: Option<TestSplit>,
    /// The keys of the target, if the user named them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub target: Vec<String>,
    /// It was trained on data with one-way arcs, to which no reverse may be added.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub one_way_arcs: bool,
    /// How its sensor log was laid out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log: Option<LogKeys>,
    /// Where its data had labels and weights.
    #[serde(skip_serializing_if = "NamedKeys::is_empty")]
    pub keys: NamedKeys,
    /// What a node's attributes are made of, in order, if the model came from Python.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub node_fields: Vec<Field>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub edge_fields: Vec<Field>,
    /// How a SMILES string becomes its input.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub featurizer: Option<Featurizer>,
    /// The elements of the molecules that it was trained on, if those are known.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub elements: Vec<String>,
    /// For each message-passing layer, its matrices as they were before any folding.
    pub norms: Vec<Vec<MatrixNorm>>,
}

/// A tensor of a PyTorch Geometric graph, such as `x` or `pos`, as a run of attributes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    pub key: String,
    pub width: usize,
    /// It belongs to the whole graph, and each node carries a copy.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub of_graph: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MatrixNorm {
    pub name: String,
    pub spectral: f32,
    pub frobenius: f32,
}

impl MatrixNorm {
    /// `matrix` must be finite.
    pub fn of(name: impl Into<String>, matrix: &DMatrix<f32>) -> Self {
        let matrix = matrix.clone().cast::<f64>();
        let spectral =
            if matrix.is_empty() { 0.0 } else { matrix.singular_values_unordered().max() };
        Self { name: name.into(), spectral: spectral as f32, frobenius: matrix.norm() as f32 }
    }
}

/// The graphs or nodes that training held out. They are listed, so they do not depend on how a later
/// release shuffles.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TestSplit {
    graphs: usize,
    fingerprint: String,
    #[serde(default, skip_serializing_if = "is_of_graphs")]
    level: Level,
    /// A bit for each graph or node, lowest bit first, in base 64.
    test: String,
}

impl TestSplit {
    pub fn new(data: &Dataset, test: &[usize]) -> Self {
        let mut bits = vec![0_u8; data.examples().div_ceil(8)];
        test.iter().for_each(|index| bits[index / 8] |= 1 << (index % 8));
        Self {
            graphs: data.graphs().len(),
            fingerprint: fingerprint(data),
            level: data.level,
            test: BASE64.encode(bits),
        }
    }

    /// The held-out graphs of `data`, or an error if it is not the data of training.
    pub fn indices(&self, data: &Dataset) -> Result<Vec<usize>> {
        if !is_of_graphs(&self.level) {
            return Err(Error::new("the model's test split holds nodes, and no whole graphs"));
        }
        self.among(data, data.graphs().len())
    }

    /// The held-out graphs, or nodes as they count on through all graphs.
    pub fn examples(&self, data: &Dataset) -> Result<Vec<usize>> {
        match self.level {
            Level::Graph => self.indices(data),
            Level::Node => self.among(data, data.graphs().iter().map(|graph| graph.nodes()).sum()),
        }
    }

    fn among(&self, data: &Dataset, count: usize) -> Result<Vec<usize>> {
        let bits = BASE64.decode(&self.test).unwrap_or_default();
        if fingerprint(data) != self.fingerprint || bits.len() != count.div_ceil(8) {
            return Err(Error::new(format!(
                "this is not the data that the model was trained on ({} graphs, fingerprint {}), \
                 so it has no test split; use --split all",
                self.graphs, self.fingerprint
            ))
            .at(data.origin()));
        }
        Ok((0..count).filter(|index| bits[index / 8] >> (index % 8) & 1 == 1).collect())
    }
}

fn is_of_graphs(level: &Level) -> bool {
    *level == Level::Graph
}

fn fingerprint(data: &Dataset) -> String {
    format!("{:016x}", data.fingerprint())
}
