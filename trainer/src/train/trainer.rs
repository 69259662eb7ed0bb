//! Fits on one data set.

use std::ops::ControlFlow;

use super::cure::Cure;
#[cfg(feature = "torch")]
use super::gradient;
use super::outcome::{Fit, Outcome};
use super::problem::Problem;
use super::progress::{Epoch, Work};
use super::reservoir;
use super::settings::Settings;
use super::split::Split;
use crate::Result;
use crate::architectures::Fitting;
use crate::data::Dataset;

/// Fits models to one data set. What it prepares for one fit serves the next, and threads can
/// share it to run fits side by side.
///
/// ```
/// # use std::ops::ControlFlow;
/// # use graphcam::train::{Architecture, Outcome, Part, Settings, Split, Stop, Trainer};
/// # let data = graphcam::data::BuiltIn::Ba2Grid.generate(40, 0);
/// # let (split, mut settings) = (Split::stratified(&data, 0.2, 0.1, 0)?, Settings::default());
/// # settings.architecture = Architecture::Gesn;
/// let trainer = Trainer::new(&data);
/// for seed in 0..2 {
///     settings.seed = seed;
///     trainer.fit(&settings, &split, |_| ControlFlow::Continue(()))?.fitted()?;
/// }
/// # Ok::<(), graphcam::Error>(())
/// ```
#[derive(Debug)]
pub struct Trainer<'d> {
    data: &'d Dataset,
    #[cfg(feature = "torch")]
    colourings: gradient::Colourings,
}

impl<'d> Trainer<'d> {
    /// A trainer for the graphs of `data`.
    pub fn new(data: &'d Dataset) -> Self {
        Self {
            data,
            #[cfg(feature = "torch")]
            colourings: gradient::Colourings::default(),
        }
    }

    /// Trains on `split.train`. After each epoch it calls `observer`, which may end the fit; the
    /// best epoch so far is then kept.
    ///
    /// Gradient training runs on the calling thread, for which it sets libtorch to one thread. On
    /// the CPU, equal arguments give equal weights.
    ///
    /// # Errors
    ///
    /// When a setting is out of range or does not suit the data, an example has no target, or the
    /// device or libtorch is missing. Divergence is an [`Outcome`], and no error.
    pub fn fit(
        &self,
        settings: &Settings,
        split: &Split,
        observer: impl FnMut(&Epoch<'_>) -> ControlFlow<()>,
    ) -> Result<Outcome<'d>> {
        self.fit_watched(settings, split, observer, &|_| {})
    }

    /// [`fit`](Self::fit), which also tells `watcher` of the work before the end of an epoch.
    pub(crate) fn fit_watched(
        &self,
        settings: &Settings,
        split: &Split,
        observer: impl FnMut(&Epoch<'_>) -> ControlFlow<()>,
        watcher: &(dyn Fn(Work) + Sync),
    ) -> Result<Outcome<'d>> {
        let mut problem = Problem::new(self.data, settings, split)?;
        problem.watcher = watcher;
        let Some(copies) = settings.counter_examples else { return self.solve(&problem, observer) };

        let Cure { data, split, made } = Cure::new(&problem, copies)?;
        // More graphs of one class must not change which task the targets suggest.
        let settings = settings.classifying();
        let mut cured = Problem::new(&data, &settings, &split)?;
        cured.watcher = watcher;
        let mut fit = match Trainer::new(&data).solve(&cured, observer)? {
            Outcome::Fitted(fit) => *fit,
            Outcome::Diverged { epoch } => return Ok(Outcome::Diverged { epoch }),
        };
        // The model knows only the user's graphs, which come first, so that `eval` finds its split.
        fit.expected.groups.retain(|group| group.graph < self.data.graphs().len());
        Ok(Outcome::Fitted(Box::new(Fit {
            epochs: fit.epochs,
            kept_epoch: fit.kept_epoch,
            stop: fit.stop,
            seconds: fit.seconds,
            data: self.data,
            provenance: problem.provenance(fit.provenance.norms),
            graphs: problem.graphs,
            program: fit.program,
            expected: fit.expected,
            counter_examples: Some(made),
        })))
    }

    fn solve(
        &self,
        problem: &Problem<'d, '_>,
        observer: impl FnMut(&Epoch<'_>) -> ControlFlow<()>,
    ) -> Result<Outcome<'d>> {
        let architecture = problem.settings.architecture;
        match architecture.definition().fitting {
            Fitting::Ridge => Ok(Outcome::Fitted(Box::new(reservoir::fit(problem)?))),
            #[cfg(feature = "torch")]
            Fitting::Gradient => gradient::fit(problem, &self.colourings, &mut { observer }),
            #[cfg(not(feature = "torch"))]
            Fitting::Gradient => {
                drop(observer);
                Err(crate::Error::new(format!(
                    "{architecture} is trained by gradient, and this graphcam was built without \
                     libtorch. To get one that has it, unpack the full archive, or in a \
                     clone of graphcam run `cargo xtask build` and use target/release/graphcam. \
                     This one trains --arch gesn, and takes models from PyTorch with `import` or \
                     Python's graphcam.from_torch"
                )))
            }
        }
    }
}
