//! How much the examples of each class count.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// A weight in the loss for each class. In multi-label classification, for the 1s of each label.
///
/// It is spelled `balanced`, or as numbers with commas.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
#[non_exhaustive]
pub enum ClassWeights {
    /// Each class weighs the same in all, over the training examples.
    Balanced,
    /// In the order of the classes or labels.
    Listed(Vec<f64>),
}

impl FromStr for ClassWeights {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text == "balanced" {
            return Ok(Self::Balanced);
        }
        let weights = text.split(',').map(|weight| weight.trim().parse()).collect::<Result<_, _>>();
        let error = |_| Error::new("write balanced, or a number for each class, such as 1,4");
        weights.map(Self::Listed).map_err(error)
    }
}

impl TryFrom<String> for ClassWeights {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl fmt::Display for ClassWeights {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Balanced => f.write_str("balanced"),
            Self::Listed(all) => {
                f.write_str(&Vec::from_iter(all.iter().map(f64::to_string)).join(","))
            }
        }
    }
}

impl From<ClassWeights> for String {
    fn from(weights: ClassWeights) -> Self {
        weights.to_string()
    }
}
