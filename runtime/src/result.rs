//! What a run returns. It borrows the workspace.

use crate::Task;
use crate::format::{Link, PlanRecord, plan};
use crate::ieee::{add, div, less, library_exp, library_ln, sub};

/// How logits are to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Meaning {
    task: Task,
    link: Link,
    /// The logits in one row.
    outputs: u16,
    pub node_level: bool,
    exact: bool,
}

impl Meaning {
    #[inline(always)]
    pub fn of(record: &PlanRecord, outputs: usize) -> Self {
        let [node_level, exact] =
            [plan::NODE_LEVEL, plan::EXACT].map(|flag| record.flags & flag != 0);
        Self { task: record.task, link: record.link, outputs: outputs as u16, node_level, exact }
    }
}

/// What a run noticed on its way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Notes {
    pub saturated: bool,
    pub unconverged: bool,
    #[cfg(feature = "ranges")]
    pub out_of_range: bool,
}

/// A graph's class, logits and probabilities; or under a node-level model, those of
/// [each node](Self::of_node).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prediction<'w> {
    pub(crate) logits: &'w [f32],
    pub(crate) notes: Notes,
    pub(crate) meaning: Meaning,
}

impl<'w> Prediction<'w> {
    /// The class with the highest logit; of equals, the first. Under a node-level model, ask
    /// [`of_node`](Self::of_node) first: this gives node 0's.
    pub fn class(&self) -> usize {
        best(self.row(0)).0
    }

    /// A logit for each class, label or target; under a node-level model, node after node. For
    /// regression they are the predictions.
    pub fn logits(&self) -> &'w [f32] {
        self.logits
    }

    /// One node's prediction. `None` if there is no such node, or the model is not a node-level one.
    pub fn of_node(&self, node: usize) -> Option<Self> {
        let (logits, meaning) = (self.row(node), Meaning { node_level: false, ..self.meaning });
        (self.meaning.node_level && !logits.is_empty()).then_some(Self { logits, meaning, ..*self })
    }

    /// A probability for each of the [logits](Self::logits): the softmax over classes, or the
    /// sigmoid of each label. Regression has none. They are computed here, so a firmware that never
    /// asks links no `exp`.
    pub fn probabilities(&self) -> impl ExactSizeIterator<Item = f32> + use<'w> {
        match (self.meaning.task, self.meaning.link) {
            (Task::Regress, _) => Self { logits: &[], ..*self }.through(Link::None),
            (Task::MultiLabel, _) | (Task::Classify, Link::Sigmoid) => self.through(Link::Sigmoid),
            (Task::Classify, Link::Softmax | Link::LogSoftmax | Link::None) => {
                self.through(Link::Softmax)
            }
        }
    }

    /// The logits after the model's own last step: a softmax, a log-softmax, a sigmoid or nothing.
    pub fn outputs(&self) -> impl ExactSizeIterator<Item = f32> + use<'w> {
        self.through(self.meaning.link)
    }

    fn through(self, link: Link) -> impl ExactSizeIterator<Item = f32> + use<'w> {
        // The row that was summed last, its highest logit, and its sum.
        let (mut summed, mut highest, mut total) = (usize::MAX, 0.0, 0.0);
        self.logits.iter().enumerate().map(move |(index, &logit)| {
            let row = index / usize::from(self.meaning.outputs.max(1));
            if core::mem::replace(&mut summed, row) != row {
                highest = best(self.row(row)).1;
                total = self
                    .row(row)
                    .iter()
                    .fold(0.0, |total, logit| add(total, library_exp(sub(*logit, highest))));
            }
            match link {
                Link::Softmax => div(library_exp(sub(logit, highest)), total),
                Link::LogSoftmax => sub(sub(logit, highest), library_ln(total)),
                Link::Sigmoid => div(1.0, add(1.0, library_exp(-logit))),
                Link::None => logit,
            }
        })
    }

    fn row(&self, row: usize) -> &'w [f32] {
        let width = usize::from(self.meaning.outputs);
        let rest = row.checked_mul(width).and_then(|start| self.logits.get(start..));
        rest.and_then(|rest| rest.get(..width)).unwrap_or_default()
    }

    /// False if a GESN used up its iterations before it reached its fixed point.
    pub fn converged(&self) -> bool {
        !self.notes.unconverged
    }

    /// True if an integer model clipped a value that did not fit. The graph is then beyond the
    /// range of the calibration graphs, and the result is less exact.
    pub fn saturated(&self) -> bool {
        self.notes.saturated
    }

    /// True if an input is unlike those of training, as that of a dead or saturated sensor is. The
    /// result may then be confident and wrong. [`Model::outliers`](crate::Model::outliers) tells which.
    #[cfg(feature = "ranges")]
    pub fn out_of_range(&self) -> bool {
        self.notes.out_of_range
    }
}

fn best(logits: &[f32]) -> (usize, f32) {
    let logits = logits.iter().copied().enumerate();
    logits.fold((0, f32::MIN), |best, next| if less(best.1, next.1) { next } else { best })
}

/// A [`Prediction`], whose methods it shares, with each node's part in it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Explanation<'w> {
    pub(crate) prediction: Prediction<'w>,
    pub(crate) cam: &'w [f32],
    pub(crate) offsets: &'w [f32],
    pub(crate) nodes: usize,
}

impl<'w> Explanation<'w> {
    /// Each node's signed share of the logit of `class`. With the class's
    /// [offset](Self::offsets) they add up to that logit. Empty if there is no such class, and for a
    /// node-level model.
    pub fn cam(&self, class: usize) -> &'w [f32] {
        let rest = class.checked_mul(self.nodes).and_then(|start| self.cam.get(start..));
        rest.and_then(|rest| rest.get(..self.nodes)).unwrap_or_default()
    }

    /// The CAM of all classes, class after class.
    pub fn all_cam(&self) -> &'w [f32] {
        self.cam
    }

    /// The part of each logit that belongs to no node. Empty for a node-level model.
    pub fn offsets(&self) -> &'w [f32] {
        self.offsets
    }

    /// True under a linear head, where each offset is the model's [bias](crate::Model::bias). Under
    /// any other, CAM is that of the head's linearisation at this graph.
    pub fn is_exact(&self) -> bool {
        self.meaning.exact
    }
}

impl<'w> core::ops::Deref for Explanation<'w> {
    type Target = Prediction<'w>;

    fn deref(&self) -> &Prediction<'w> {
        &self.prediction
    }
}
