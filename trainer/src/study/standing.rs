//! How a study's models stand against always answering the majority class.

use std::fmt;

use super::table::Row;
use crate::wording::counted;

/// What marks them, wherever they are shown.
pub(super) const NO_BETTER: &str = "no better than the majority";

/// The test figures of one row of `summary.csv`, from 0 to 1. Each is `None` where there is no model,
/// where it is undefined, or where an earlier release did not record it.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Standing {
    /// The name of the data set.
    pub dataset: String,
    /// The name of the variant or architecture.
    pub variant: String,
    /// Under the patterns protocol, the depth.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layers: Option<usize>,
    /// The mean over the kept models; or under the accuracy protocol, the honest figure.
    pub accuracy: Option<f64>,
    /// Likewise, the mean recall of the classes.
    pub balanced_accuracy: Option<f64>,
    /// The accuracy of always answering the commonest class of the test graphs.
    pub majority_baseline: Option<f64>,
    /// Whether each kept model is above that; or under the accuracy protocol, the honest figure.
    pub beats_baseline: Option<bool>,
}

impl Standing {
    pub(crate) fn falls_short(&self) -> bool {
        self.beats_baseline == Some(false)
    }

    /// For a table that people read: the last column, which is there only if a row needs it.
    pub(super) fn mark(&self, column: &str, row: &mut Row) {
        if self.falls_short() {
            row.text(column, NO_BETTER);
        }
    }

    /// The warning on those of `all` that fall short, if any do.
    pub(crate) fn warning(all: &[Self]) -> Option<String> {
        let short = Vec::from_iter(all.iter().filter(|s| s.falls_short()).map(Self::to_string));
        (!short.is_empty()).then(|| {
            format!(
                "on the test graphs, models of these do no better than always answering the \
                 majority class, whatever their accuracy: {}",
                crate::wording::listed(short)
            )
        })
    }
}

/// `gin with 2 layers on MUTAG`
impl fmt::Display for Standing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let depth = self.layers.map(|layers| format!(" with {}", counted(layers, "layer")));
        write!(f, "{}{} on {}", self.variant, depth.unwrap_or_default(), self.dataset)
    }
}
