//! The size of a model's weights, which Fontanesi et al. relate to the pattern that it follows.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::MatrixNorm;
use crate::{ModelFile, Result};

/// Two norms of a matrix, or their sums over several.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Norms {
    /// The largest singular value.
    pub spectral: f32,
    /// The root of the sum of squares.
    pub frobenius: f32,
}

impl std::iter::Sum for Norms {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, next| Self {
            spectral: sum.spectral + next.spectral,
            frobenius: sum.frobenius + next.frobenius,
        })
    }
}

/// The norms of one matrix.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MatrixNorms {
    /// Its name within the layer.
    pub name: String,
    /// Its norms.
    #[serde(flatten)]
    pub norms: Norms,
}

/// The norms of one message-passing layer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LayerNorms {
    /// The sums over its matrices.
    #[serde(flatten)]
    pub norms: Norms,
    /// Each matrix.
    pub matrices: Vec<MatrixNorms>,
}

/// The norms of the message-passing layers' matrices, without biases and before any folding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WeightNorms {
    /// The sums over all layers.
    pub total: Norms,
    /// Each layer.
    pub layers: Vec<LayerNorms>,
}

impl WeightNorms {
    /// The norms that the model's file records. For a float model that records none, they are
    /// those of the matrices as stored.
    ///
    /// # Errors
    ///
    /// When the file's record is unreadable.
    pub fn of(model: &ModelFile) -> Result<Self> {
        let mut recorded = model.provenance()?.norms;
        if recorded.is_empty() && !model.runtime().is_integer() {
            let program = model.program()?;
            recorded.extend(program.layer_spans().map(|span| {
                let matrices = span.flat_map(|value| program.matrices(value)).enumerate();
                matrices
                    .map(|(index, matrix)| MatrixNorm::of(format!("stored.{index}"), matrix))
                    .collect()
            }));
        }
        let layers = recorded.into_iter().map(|matrices| {
            let matrices = matrices.into_iter().map(|MatrixNorm { name, spectral, frobenius }| {
                MatrixNorms { name, norms: Norms { spectral, frobenius } }
            });
            let matrices: Vec<_> = matrices.collect();
            LayerNorms { norms: matrices.iter().map(|matrix| matrix.norms).sum(), matrices }
        });
        let layers: Vec<_> = layers.collect();
        Ok(Self { total: layers.iter().map(|layer| layer.norms).sum(), layers })
    }
}

/// A table with a row for each matrix and layer, and the total.
impl fmt::Display for WeightNorms {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:<24} {:>9} {:>10}", "weight norms", "spectral", "Frobenius")?;
        let mut row = |name: &str, Norms { spectral, frobenius }| {
            write!(f, "\n  {name:<22} {spectral:>9.3} {frobenius:>10.3}")
        };
        for (index, layer) in self.layers.iter().enumerate() {
            row(&format!("layer {}", index + 1), layer.norms)?;
            for matrix in layer.matrices.iter().filter(|_| layer.matrices.len() > 1) {
                row(&format!("  {}", matrix.name), matrix.norms)?;
            }
        }
        row("total", self.total)
    }
}
