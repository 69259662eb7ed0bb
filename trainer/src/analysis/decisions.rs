//! Right and wrong answers, and what they are worth beside always giving the commonest.

use std::collections::BTreeMap;

use super::statistics::mean;

/// A classifier is asked one question of each example, and a multi-label model one for each label.
#[derive(Default)]
pub(crate) struct Decisions(BTreeMap<usize, BTreeMap<usize, Count>>);

/// Of the examples with one true answer to one question.
#[derive(Clone, Copy, Default)]
pub(super) struct Count {
    pub right: usize,
    pub all: usize,
}

impl Count {
    pub fn recall(self) -> Option<f64> {
        (self.all > 0).then(|| self.right as f64 / self.all as f64)
    }
}

impl Decisions {
    /// `chosen` is the class that the model gave to an example of `class`.
    pub fn add_class(&mut self, class: usize, chosen: usize) {
        self.add(0, class, chosen == class);
    }

    /// `mark` is 0 or 1, and the model says 1 by a positive `logit`.
    pub fn add_label(&mut self, label: usize, mark: f32, logit: f32) {
        self.add(label, usize::from(mark == 1.0), (logit > 0.0) == (mark == 1.0));
    }

    fn add(&mut self, question: usize, truth: usize, right: bool) {
        let count = self.0.entry(question).or_default().entry(truth).or_default();
        count.right += usize::from(right);
        count.all += 1;
    }

    fn count(&self, question: usize, truth: usize) -> Count {
        self.0.get(&question).and_then(|counts| counts.get(&truth)).copied().unwrap_or_default()
    }

    pub(super) fn of_class(&self, class: usize) -> Count {
        self.count(0, class)
    }

    /// As `[true value][predicted value]`.
    pub(super) fn of_label(&self, label: usize) -> [[usize; 2]; 2] {
        let [no, yes] = [0, 1].map(|truth| self.count(label, truth));
        [[no.right, no.all - no.right], [yes.all - yes.right, yes.right]]
    }

    pub fn accuracy(&self) -> Option<f64> {
        self.share(self.counts().map(|count| count.right).sum())
    }

    /// The accuracy of giving each question its commonest answer.
    pub fn majority_baseline(&self) -> Option<f64> {
        let commonest = self.0.values().filter_map(|all| all.values().map(|count| count.all).max());
        self.share(commonest.sum())
    }

    /// The mean recall of the answers that occur. A question with only one tells nothing.
    pub fn balanced_accuracy(&self) -> Option<f64> {
        let open = self.0.values().filter(|counts| counts.len() > 1);
        let each = open.filter_map(|counts| {
            mean(&Vec::from_iter(counts.values().filter_map(|count| count.recall())))
        });
        mean(&Vec::from_iter(each))
    }

    fn counts(&self) -> impl Iterator<Item = &Count> {
        self.0.values().flat_map(BTreeMap::values)
    }

    fn share(&self, right: usize) -> Option<f64> {
        Count { right, all: self.counts().map(|count| count.all).sum() }.recall()
    }
}

/// Of equal logits the first wins, as in the runtime.
pub(crate) fn highest(logits: &[f32]) -> usize {
    (0..logits.len()).fold(0, |best, next| if logits[next] > logits[best] { next } else { best })
}
