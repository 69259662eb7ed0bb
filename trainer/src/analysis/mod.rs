//! Measuring a model and a data set.

mod absence;
mod attribution;
mod comparison;
mod contrast;
mod decisions;
mod evaluation;
mod fidelity;
mod methods;
mod metrics;
mod norms;
mod patterns;
mod plausibility;
mod repeats;
mod selection;
mod speed;
mod statistics;
pub mod wl;

pub(crate) use absence::known_by_absence;
pub(crate) use comparison::examples_of;
pub use comparison::{MethodFigures, compare_methods};
pub use contrast::Contrast;
pub(crate) use decisions::Decisions;
#[cfg(feature = "torch")]
pub(crate) use decisions::highest;
pub use evaluation::{EvalOptions, Evaluation, evaluate, evaluate_nodes};
pub use fidelity::Fidelity;
#[doc(hidden)]
pub use methods::Explainer;
pub use methods::{Account, Counterfactual, Method, Question, Scores, explain};
pub use metrics::ClassFigures;
#[cfg(feature = "torch")]
pub(crate) use metrics::mean_auroc;
pub(crate) use metrics::{Metrics, measure};
pub use norms::{LayerNorms, MatrixNorms, Norms, WeightNorms};
pub use patterns::{Dictionary, Example, Grouping, Pattern, PatternOptions, find_patterns};
pub use plausibility::Plausibility;
pub(crate) use plausibility::{DEGREE, aurocs, ground_truth, mask};
pub(crate) use repeats::{Overlap, Repeats};
pub(crate) use selection::{labelled, output_names};
pub use selection::{test_examples, test_graphs};
pub(crate) use speed::measure_speed;
pub(crate) use statistics::{mean, rank_correlation, standard_deviation};
