//! Training a model of graphs or of their nodes.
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
mod class_weights;
mod cure;
mod encoding;
mod goal;
#[cfg(feature = "torch")]
mod gradient;
#[cfg(feature = "torch")]
mod loss;
#[cfg(test)]
mod oracle;
mod outcome;
mod problem;
mod progress;
mod reservoir;
mod settings;
mod split;
mod trainer;

pub use choices::{Device, Features, StopOn};
pub use class_weights::ClassWeights;
pub(crate) use cure::CounterExamples;
pub(crate) use encoding::table_of_labels;
pub use graphcam_runtime::Task;
pub use outcome::{Fit, Outcome, Stop};
pub(crate) use progress::Work;
pub use progress::{Epoch, Part, Score};
pub use settings::Settings;
pub use split::Split;
pub use trainer::Trainer;

pub use crate::architectures::{
    Aggregator, Architecture, Nonlinearity, Normalisation, Pooling, Readout, Scaler, Statistic,
};
