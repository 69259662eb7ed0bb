//! Rewritings that keep what a program computes, up to rounding, and make it cheaper to run.

mod fold;
mod head;
mod hoist;
mod rewrite;

pub(crate) use head::LinearHead;

use super::definition::Program;
use crate::Result;

impl Program {
    /// Without what only training needs, and without what is dead. The verifier runs after each pass.
    ///
    /// # Errors
    ///
    /// When the verifier refuses it, or folding makes a weight that no float holds.
    pub fn for_inference(&self) -> Result<Self> {
        self.check()?;
        fold::norms(&rewrite::prune(self)?)
    }

    /// [`for_inference`](Self::for_inference), and then as fast as the passes can make it.
    ///
    /// # Errors
    ///
    /// As [`for_inference`](Self::for_inference).
    pub fn optimised(&self) -> Result<Self> {
        let passes = [fold::linears, hoist::before_gathers, head::before_pools, fold::linears];
        passes.into_iter().try_fold(self.for_inference()?, |program, pass| pass(&program))
    }
}
