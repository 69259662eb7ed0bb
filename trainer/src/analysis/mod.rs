//! Measuring a model and a data set.

mod attribution;
mod decisions;
mod evaluation;
mod fidelity;
mod metrics;
mod norms;
mod plausibility;
mod repeats;
mod selection;
mod speed;
mod statistics;
pub mod wl;

pub(crate) use decisions::Decisions;
#[cfg(feature = "torch")]
pub(crate) use decisions::highest;
pub use evaluation::{EvalOptions, Evaluation, evaluate, evaluate_nodes};
pub use fidelity::Fidelity;
pub use metrics::ClassFigures;
#[cfg(feature = "torch")]
pub(crate) use metrics::mean_auroc;
pub(crate) use metrics::{Metrics, measure};
pub use norms::{LayerNorms, MatrixNorms, Norms, WeightNorms};
pub use plausibility::Plausibility;
pub(crate) use plausibility::{DEGREE, mask};
pub(crate) use repeats::{Overlap, Repeats};
pub(crate) use selection::labelled;
pub use selection::{test_examples, test_graphs};
pub(crate) use speed::measure_speed;
pub(crate) use statistics::{mean, rank_correlation, standard_deviation};
