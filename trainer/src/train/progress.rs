//! What an observer sees of a fit.

use std::fmt;

use crate::Result;

/// One of the three parts of a split.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// The graphs that gradients come from.
    Train,
    /// The graphs that choose the epoch.
    Validation,
    /// The graphs that choose nothing.
    Test,
}

/// How well the weights of the moment fit some graphs.
///
/// ```
/// # use std::ops::ControlFlow;
/// # use graphcam::train::{Architecture, Outcome, Part, Settings, Split, Stop, Trainer};
/// # let data = graphcam::data::BuiltIn::Ba2Grid.generate(40, 0);
/// # let (split, mut settings) = (Split::stratified(&data, 0.2, 0.1, 0)?, Settings::default());
/// # if !cfg!(feature = "torch") { settings.architecture = Architecture::Gesn; }
/// Trainer::new(&data).fit(&settings, &split, |epoch| {
///     if epoch.training.accuracy > 0.9 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
/// })?;
/// # Ok::<(), graphcam::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Score {
    /// The mean cross-entropy; in a regression, the mean squared error of standardised targets.
    pub loss: f64,
    /// From 0 to 1: of classes, or of single labels. NaN in a regression.
    pub accuracy: f64,
    /// As [`Evaluation::balanced_accuracy`](crate::analysis::Evaluation::balanced_accuracy).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub balanced_accuracy: Option<f64>,
    /// As [`Evaluation::auroc`](crate::analysis::Evaluation::auroc). Only a fit that stops on
    /// [it](super::StopOn::Metric) measures it, and not during its steps.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub auroc: Option<f64>,
}

/// What a fit is busy with while it has no epoch to show. Counts are `[done, total]`.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "torch"), allow(dead_code))]
pub(crate) enum Work {
    /// The batches of the first epoch.
    Batches([usize; 2]),
    /// The graphs that a reservoir has to settle on.
    Graphs([usize; 2]),
    /// A reservoir's head.
    Solving,
}

/// A finished pass over the training graphs.
///
/// ```
/// # use std::ops::ControlFlow;
/// # use graphcam::train::{Architecture, Outcome, Part, Settings, Split, Stop, Trainer};
/// # let data = graphcam::data::BuiltIn::Ba2Grid.generate(40, 0);
/// # let (split, mut settings) = (Split::stratified(&data, 0.2, 0.1, 0)?, Settings::default());
/// # if !cfg!(feature = "torch") { settings.architecture = Architecture::Gesn; }
/// Trainer::new(&data).fit(&settings, &split, |epoch| {
///     println!("{}: loss {}", epoch.number, epoch.training.loss);
///     if epoch.number < 3 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
/// })?;
/// # Ok::<(), graphcam::Error>(())
/// ```
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Epoch<'a> {
    /// From 1.
    pub number: usize,
    /// As the steps met the graphs: with dropout, and with weights that were still changing.
    pub training: Score,
    /// `None` without validation graphs.
    pub validation: Option<Score>,
    pub(super) scorer: &'a dyn Fn(Part) -> Result<Option<Score>>,
}

impl Epoch<'_> {
    /// Scores `part` with this epoch's last weights, without dropout. It is `None` for a part that
    /// has no graphs. Asking costs a forward pass, and does not change the fit.
    ///
    /// # Errors
    ///
    /// When memory runs out.
    pub fn score(&self, part: Part) -> Result<Option<Score>> {
        (self.scorer)(part)
    }
}

impl fmt::Debug for Epoch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { number, training, validation, .. } = self;
        write!(f, "Epoch {number}: training {training:?}, validation {validation:?}")
    }
}
