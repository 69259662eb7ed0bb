//! Training by gradient, which interprets a program and knows no architecture. Nothing outside this
//! folder sees tch.

mod adam;
mod batch;
mod colours;
mod fit;
mod interpreter;
mod kernels;
mod learner;
mod lists;
mod norms;
mod numbers;
mod operations;
mod parameters;
mod reductions;
mod rows;
mod sharing;
mod sparse;
mod tape;
#[cfg(test)]
mod tests;

pub(super) use colours::Colourings;
pub(super) use fit::fit;
