//! What one fit leaves behind. Reports are made from these alone.

use serde::{Deserialize, Serialize};

use crate::analysis::Evaluation;
use crate::train::Score;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Record {
    pub seed: u64,
    pub epochs: usize,
    /// On the processor, where the system tells; otherwise on the clock.
    pub seconds: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
    /// Under the patterns protocol.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub finding: Option<Finding>,
    /// Under the accuracy protocol: a step for each epoch, or for each setting of the baseline.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Step>,
    /// The baseline's: the best accuracy on the training graphs that 0, 1, … rounds of WL allow.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ceilings: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Failure {
    Diverged,
    /// The runtime would not run the model, or disagreed with libtorch.
    Refused(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Finding {
    pub validation_accuracy: f64,
    pub test: Evaluation,
    /// The share of the counter-examples that it put in class 1.
    pub fooled: Option<f64>,
    /// The share of the rewired validation graphs that it misjudged, if the settings ask for those.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fooled_by_rewirings: Option<f64>,
}

/// Accuracies, from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Step {
    /// It costs a pass over the training graphs, so only some epochs have it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub train: Option<f64>,
    pub validation: Option<f64>,
    /// Breaks ties of `validation`.
    pub validation_loss: Option<f64>,
    pub test: f64,
    /// The balanced accuracy on the test graphs, which release 1 did not record.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub balanced: Option<f64>,
}

impl Step {
    pub fn of(train: Option<Score>, validation: Option<Score>, test: Score) -> Self {
        Self {
            train: train.map(|score| score.accuracy),
            validation: validation.map(|score| score.accuracy),
            validation_loss: validation.map(|score| score.loss),
            test: test.accuracy,
            balanced: test.balanced_accuracy,
        }
    }
}
