//! The three parts of the data in one fit.

use crate::Result;
use crate::data::Dataset;
use crate::data::split::{Shares, at_random, hold_out};
use crate::data::targets::{Targets, Task};

/// Indices into a data set: of its graphs, or at node level of its nodes, which count on through
/// all graphs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Split {
    /// The graphs that the weights are fitted to.
    pub train: Vec<usize>,
    /// The graphs that choose the epoch. There may be none.
    pub validation: Vec<usize>,
    /// The graphs that the model file records as held out. There may be none.
    pub test: Vec<usize>,
}

impl Split {
    /// These graphs, such as the folds of [`k_fold`](crate::data::split::k_fold).
    pub fn new(train: Vec<usize>, validation: Vec<usize>, test: Vec<usize>) -> Self {
        Self { train, validation, test }
    }

    /// Holds out the shares `test` and `validation` of the graphs or nodes that have a target, and
    /// in classification of each class. Without a `task`, the targets choose it.
    ///
    /// # Errors
    ///
    /// As [`stratified`](Self::stratified), and when there are no targets that suit the task.
    pub fn random(
        data: &Dataset,
        task: Option<Task>,
        test: f64,
        validation: f64,
        seed: u64,
    ) -> Result<Self> {
        let targets = Targets::of(data)?;
        let parts =
            at_random(&targets, targets.task_or_chosen(task)?, Shares { validation, test }, seed)?;
        Ok(Self::new(parts.train, parts.validation, parts.test))
    }

    /// Holds out the shares `test` and `validation` of each class of graphs.
    ///
    /// # Errors
    ///
    /// When a share is negative, or the two leave nothing to train on.
    pub fn stratified(data: &Dataset, test: f64, validation: f64, seed: u64) -> Result<Self> {
        Shares { validation, test }.check()?;
        let all: Vec<_> = (0..data.graphs().len()).collect();
        let outer = hold_out(data, &all, test, seed);
        let inner = hold_out(data, &outer.kept, validation / (1.0 - test), seed);
        Ok(Self::new(inner.kept, inner.held_out, outer.held_out))
    }
}
