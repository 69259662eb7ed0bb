//! What a fit gives, and its checked way into a model file.

use super::cure::CounterExamples;
use crate::data::examples::Group;
use crate::data::{Dataset, Graph};
use crate::program::Program;
use crate::{Error, ModelFile, Provenance, Result};

/// The runtime's logit may differ from libtorch's by this share of the terms that it sums. The two
/// add in different orders, and the runtime's batch norms are folded.
const AGREEMENT: f32 = 1e-3;

/// How a fit ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Outcome<'d> {
    /// With a model.
    Fitted(Box<Fit<'d>>),
    /// With a loss or a weight that was no longer finite.
    #[non_exhaustive]
    Diverged {
        /// From 1.
        epoch: usize,
    },
}

impl<'d> Outcome<'d> {
    /// The fit, for callers to whom divergence is an error.
    ///
    /// # Errors
    ///
    /// When training diverged.
    pub fn fitted(self) -> Result<Fit<'d>> {
        match self {
            Self::Fitted(fit) => Ok(*fit),
            Self::Diverged { epoch } => Err(Error::new(format!(
                "training diverged in epoch {epoch}: its numbers overflowed; lower \
                 --learning-rate or --layers, or add --batch-norm"
            ))),
        }
    }
}

/// Why training ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Stop {
    /// All epochs ran.
    Epochs,
    /// The validation figure had stopped improving.
    Patience,
    /// The training loss was low enough.
    Loss,
    /// The observer asked for it.
    Interrupted,
    /// A GESN's readout is solved in one go.
    Solved,
}

/// Trained weights, and how they came about.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fit<'d> {
    /// The epochs that ran; 0 for a GESN.
    pub epochs: usize,
    /// The epoch whose weights these are.
    pub kept_epoch: usize,
    /// Why there were no more.
    pub stop: Stop,
    /// The time in training steps, with batching but without preparation and validation.
    pub seconds: f64,
    pub(super) data: &'d Dataset,
    /// Those that it learned from.
    pub(super) graphs: Vec<&'d Graph>,
    pub(super) program: Program,
    pub(crate) provenance: Provenance,
    pub(super) expected: Expected,
    pub(crate) counter_examples: Option<CounterExamples>,
}

/// libtorch's logits for some examples.
#[derive(Clone, Debug, Default)]
pub(super) struct Expected {
    pub groups: Vec<Group>,
    /// For each output, a change that is neither large nor small.
    pub units: Vec<f32>,
    /// Example after example.
    pub logits: Vec<f32>,
    /// How far each may move when rounding takes a PNA variance across its threshold, where the
    /// standard deviation jumps.
    pub slack: Vec<f32>,
}

impl Fit<'_> {
    /// The model file, once the runtime has given libtorch's logits for every test example.
    /// Without any, those of validation are compared, or else those of training. Of more than four
    /// million logits, the first are.
    ///
    /// # Errors
    ///
    /// When they disagree, which is a [difference](Error::is_difference).
    pub fn export(&self) -> Result<ModelFile> {
        let model = ModelFile::from_program(&self.program, Some(&self.provenance))?;
        let model = model.trained_on(self.data, &self.graphs)?;
        let Expected { groups, units, logits, slack } = &self.expected;
        let (mut runner, mut theirs) = (model.runner(), logits.iter().zip(slack));
        for Group { graph, places, .. } in groups {
            let result = runner.explain(self.data, *graph)?;
            for row in
                places.iter().map(|place| &result.logits()[place * units.len()..][..units.len()])
            {
                for (output, (found, (expected, slack))) in row.iter().zip(&mut theirs).enumerate()
                {
                    // A node's output has no CAM to tell the size of its terms.
                    let shares: f32 = result.cam(output).iter().map(|share| share.abs()).sum();
                    let terms = units[output] + shares.max(expected.abs());
                    if (found - expected).abs() > AGREEMENT * terms + slack {
                        let message = format!(
                            "the runtime gives the logit {found} for {}, but libtorch gives \
                             {expected}, so the model is refused. A batch norm over nodes that are \
                             all alike magnifies rounding like this: try other --features, or no \
                             --batch-norm",
                            self.program.output.names[output]
                        );
                        return Err(Error::difference(message).at(self.data.place(*graph)));
                    }
                }
            }
        }
        Ok(model)
    }
}
