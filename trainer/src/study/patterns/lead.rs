//! Which pattern a model follows, and which a cell's models do.

use std::cmp::Reverse;
use std::fmt;

use crate::study::plan::distinct;
use crate::wording::counted;

/// The patterns of the highest plausibility: several on a tie, and none unless it is above chance.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Lead<'r>(Vec<&'r str>);

impl<'r> Lead<'r> {
    pub fn among(patterns: Vec<&'r str>, plausibility: impl Fn(&str) -> Option<f64>) -> Self {
        const CHANCE: f64 = 0.5;
        // Equal means may have been summed in different orders.
        const ROUNDING: f64 = 1e-12;
        let best = patterns.iter().filter_map(|name| plausibility(name)).fold(CHANCE, f64::max);
        let leads =
            |name: &&str| plausibility(name).is_some_and(|p| p > CHANCE && p > best - ROUNDING);
        Self(patterns.into_iter().filter(leads).collect())
    }

    pub fn has(&self, pattern: &str) -> bool {
        self.0.contains(&pattern)
    }

    /// Empty if no pattern leads.
    pub fn names(&self) -> String {
        self.0.join(" = ")
    }
}

impl fmt::Display for Lead<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() { f.write_str("none") } else { f.write_str(&self.names()) }
    }
}

/// What leads in the mean of some models, and in each of them.
pub(super) struct Following<'r> {
    pub mean: Lead<'r>,
    pub models: Vec<Lead<'r>>,
}

impl Following<'_> {
    /// The lead of the mean alone only if most models share it.
    pub fn brief(&self) -> String {
        if self.is_majority() {
            return self.mean.to_string();
        }
        let mut leads = distinct(self.models.iter());
        leads.sort_by_key(|lead| Reverse(self.count(lead)));
        let tally = Vec::from_iter(leads.iter().map(|lead| format!("{lead} {}", self.count(lead))));
        format!("{} in the mean; by model, {}", self.mean, tally.join(", "))
    }

    /// The same, with the size of that majority.
    pub fn in_full(&self) -> String {
        if !self.is_majority() {
            return self.brief();
        }
        let models = counted(self.models.len(), "model");
        format!("{} ({} of {models})", self.mean, self.count(&self.mean))
    }

    fn is_majority(&self) -> bool {
        2 * self.count(&self.mean) > self.models.len()
    }

    fn count(&self, lead: &Lead<'_>) -> usize {
        self.models.iter().filter(|own| *own == lead).count()
    }
}
