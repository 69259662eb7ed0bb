//! What the tensors leave open, or speak against.

use crate::Error;

/// The way out for a model that `import` cannot read.
pub(super) const FROM_TORCH: &str =
    "such a model needs graphcam.from_torch, which follows its forward in Python";

/// A sentence that names another reading of the tensors. A check that passes ends it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Doubt {
    /// They allow the other as well.
    Open(String),
    /// They speak for the other.
    Against(String),
}

impl Doubt {
    /// With `subject` before its sentence.
    pub fn about(self, subject: &str) -> Self {
        match self {
            Self::Open(text) => Self::Open(format!("{subject}: {text}")),
            Self::Against(text) => Self::Against(format!("{subject}: {text}")),
        }
    }

    /// What an import without a check makes of it.
    pub fn warning(self) -> Result<String, Error> {
        match self {
            Self::Open(text) => Ok(format!("{text}; --check FILE tells which")),
            Self::Against(text) => Err(Error::new(format!(
                "{text}. If --check FILE does not show otherwise, {FROM_TORCH}"
            ))),
        }
    }
}
