//! Explaining one prediction: by CAM, or by running the model again on parts of its graph.

mod account;
mod counterfactual;
mod game;
mod occlusion;
mod question;
mod scores;
mod shapley;

pub use account::{Account, Explainer, explain};
pub use counterfactual::Counterfactual;
pub(super) use game::{Game, Scene};
pub use question::{Method, Question};
pub use scores::Scores;
