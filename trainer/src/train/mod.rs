//! Training a classifier of graphs.
//!
//! ```
//! use std::ops::ControlFlow;
//!
//! use graphcam::data::{self, ReadOptions};
//! use graphcam::train::{Architecture, Settings, Split, Trainer};
//!
//! let data = data::load("ba2motif", &ReadOptions::default())?;
//! let split = Split::stratified(&data, 0.2, 0.0, 0)?;
//! let mut settings = Settings::default();
//! (settings.architecture, settings.layers) = (Architecture::Gesn, 1);
//!
//! let fit = Trainer::new(&data).fit(&settings, &split, |_| ControlFlow::Continue(()))?;
//! let model = fit.fitted()?.export()?;
//! assert_eq!(model.runtime().layers(), 1);
//! # Ok::<(), graphcam::Error>(())
//! ```

mod choices;
mod encoding;
#[cfg(feature = "torch")]
mod gradient;
mod network;
mod outcome;
mod progress;
mod reservoir;
mod settings;
mod split;

use std::ops::ControlFlow;

pub use choices::{
    Aggregator, Architecture, Device, Features, Normalisation, Pooling, Readout, Scaler, Statistic,
};
pub use outcome::{Fit, Outcome, Stop};
pub use progress::{Epoch, Part, Score};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
pub use settings::Settings;
pub use split::Split;

use crate::data::Dataset;
use crate::train::network::{Layer, Linear, MatrixNorm, Network, Provenance, TestSplit};
use crate::{Error, ModelFile, Result};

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
    /// When a setting is out of range or does not suit the data, a graph has no class, or the
    /// device or libtorch is missing. Divergence is an [`Outcome`], and no error.
    pub fn fit(
        &self,
        settings: &Settings,
        split: &Split,
        observer: impl FnMut(&Epoch<'_>) -> ControlFlow<()>,
    ) -> Result<Outcome<'d>> {
        let task = Task::new(self.data, settings, split)?;
        if settings.architecture == Architecture::Gesn {
            return Ok(Outcome::Fitted(Box::new(reservoir::fit(&task)?)));
        }
        #[cfg(feature = "torch")]
        return gradient::fit(&task, &self.colourings, &mut { observer });
        #[cfg(not(feature = "torch"))]
        {
            drop(observer);
            Err(Error::new(format!(
                "{} is trained by gradient, and this graphcam was built without libtorch. In the \
                 source folder, `cargo xtask build` installs libtorch and builds with it. \
                 --arch gesn and `graphcam import` work without it",
                settings.architecture
            )))
        }
    }
}

/// One fit's checked inputs.
struct Task<'d, 'a> {
    data: &'d Dataset,
    settings: &'a Settings,
    split: &'a Split,
    features: network::Features,
}

/// Each use of randomness has its own stream, so that turning one on leaves the others as they were.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "torch"), allow(dead_code))]
enum Stream {
    Weights = 1,
    Order,
    Dropout,
}

impl<'d, 'a> Task<'d, 'a> {
    fn new(data: &'d Dataset, settings: &'a Settings, split: &'a Split) -> Result<Self> {
        settings.check()?;
        for &graph in [&split.train, &split.validation, &split.test].into_iter().flatten() {
            let problem = match data.graphs().get(graph).map(|graph| graph.class()) {
                Some(Some(_)) => continue,
                Some(None) => "it has no class, and training needs one for each graph",
                None => "the split names it, but there is no such graph",
            };
            return Err(Error::new(problem).at(data.place(graph)));
        }
        let class = |&graph: &usize| data.graphs()[graph].class();
        if split.train.windows(2).all(|pair| class(&pair[0]) == class(&pair[1])) {
            let message =
                "training needs graphs of at least two classes; add graphs, or hold fewer out";
            return Err(Error::new(message).at(data.origin()));
        }
        let features = encoding::choose(data, &split.train, settings)?;
        Ok(Self { data, settings, split, features })
    }

    fn random(&self, stream: Stream) -> ChaCha8Rng {
        let mut random = ChaCha8Rng::seed_from_u64(self.settings.seed);
        random.set_stream(stream as u64);
        random
    }

    fn class(&self, graph: usize) -> usize {
        self.data.graphs()[graph].class().expect("every graph of the split has a class")
    }

    fn network(&self, layers: Vec<Layer>, classifier: &Linear) -> Result<Network> {
        let Settings { readout, pooling, .. } = self.settings;
        let (features, classes) = (self.features.clone(), self.data.classes().to_vec());
        Ok(Network::new(features, layers, readout.stored(), pooling.stored(), classifier, classes))
    }

    /// A model whose only use is to show the runtime's embeddings to an observer.
    fn probe(&self, layers: Vec<Layer>) -> Result<ModelFile> {
        let width = layers.last().map_or(self.features.width(), Layer::outputs);
        let blind = Linear::new(1, width, &vec![0.0; width], None);
        let (readout, pooling) = (network::Readout::Last, network::Pooling::Sum);
        Ok(Network::new(
            self.features.clone(),
            layers,
            readout,
            pooling,
            &blind,
            vec![String::new()],
        )
        .export())
    }

    /// The channels that the classifier reads.
    fn pooled_width(&self) -> usize {
        let Settings { layers, hidden, readout, .. } = *self.settings;
        if readout == Readout::Last { hidden } else { self.features.width() + layers * hidden }
    }

    fn provenance(&self, norms: Vec<Vec<MatrixNorm>>) -> Provenance {
        let test = &self.split.test;
        Provenance {
            origin: format!("trained on {}", self.data.name()),
            seed: Some(self.settings.seed),
            split: (!test.is_empty()).then(|| TestSplit::new(self.data, test)),
            norms,
        }
    }
}
