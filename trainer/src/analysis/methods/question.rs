//! What is asked of a prediction.

use std::fmt;

use graphcam_runtime::{Model, Task};
use serde::{Deserialize, Serialize};

use crate::analysis::contrast::Contrast;
use crate::{Error, Result};

/// How nodes and edges get their scores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Method {
    /// Each node's share of the logit, from one run. An edge gets the mean of its ends
    Cam,
    /// The logit less the logit without it, from a run for each
    Occlusion,
    /// What it adds to the logit on average, as the graph is built in random orders
    Shapley,
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Cam => "CAM",
            Self::Occlusion => "occlusion",
            Self::Shapley => "Shapley",
        })
    }
}

/// What [`explain`](super::explain) finds out. Classes are places among the model's outputs.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Question {
    /// By default CAM; or for a node-level model, which has none, occlusion.
    pub method: Option<Method>,
    /// By default the output with the highest logit.
    pub class: Option<usize>,
    /// By default the highest of the other classes.
    pub versus: Option<usize>,
    /// Rank by the class's own logit, as the papers do, and hold it against no rival.
    pub logit: bool,
    /// Whose prediction is explained, under a node-level model.
    pub node: Option<usize>,
    /// Score the edges too.
    pub edges: bool,
    /// Seek a [`Counterfactual`](super::Counterfactual).
    pub counterfactual: bool,
    /// The value that a regression's counterfactual takes the prediction across.
    pub threshold: Option<f32>,
    /// The orders that Shapley values are a mean over. An odd number is rounded up.
    pub samples: usize,
    /// Decides those orders.
    pub seed: u64,
}

impl Default for Question {
    fn default() -> Self {
        Self {
            method: None,
            class: None,
            versus: None,
            logit: false,
            node: None,
            edges: false,
            counterfactual: false,
            threshold: None,
            samples: 256,
            seed: 0,
        }
    }
}

impl Question {
    /// The method that answers it, unless no graph could be asked this.
    pub(crate) fn method_for(&self, model: &Model<'_>) -> Result<Method> {
        Contrast::check(model.task(), model.classes(), self.class, self.versus)?;
        let (of_nodes, regresses) = (model.is_node_level(), model.task() == Task::Regress);
        let method = self.method.unwrap_or(if of_nodes { Method::Occlusion } else { Method::Cam });
        let faults = [
            (
                of_nodes && method == Method::Cam,
                "a node-level model has no CAM; choose the method occlusion or shapley",
            ),
            (
                of_nodes && self.node.is_none(),
                "a node-level model makes a prediction for each node; name the node to explain",
            ),
            (
                !of_nodes && self.node.is_some(),
                "the model makes one prediction for the whole graph; name no node",
            ),
            (self.logit && self.versus.is_some(), "a logit has no rival; name no versus"),
            (
                self.counterfactual && regresses && self.threshold.is_none(),
                "a regression has no class to change; give the threshold that its value should cross",
            ),
            (
                self.threshold.is_some() && !(self.counterfactual && regresses),
                "only a regression's counterfactual has a threshold; leave it out",
            ),
            (
                self.threshold.is_some_and(|x| !x.is_finite()),
                "the threshold must be a finite number",
            ),
            (!(4..=1_000_000).contains(&self.samples), "the samples must number from 4 to 1000000"),
        ];
        match faults.into_iter().find(|(applies, _)| *applies) {
            Some((_, message)) => Err(Error::new(message)),
            None => Ok(method),
        }
    }
}
