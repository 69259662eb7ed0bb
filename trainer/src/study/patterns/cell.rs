//! The kept models of one architecture and depth on one data set.

use super::lead::{Following, Lead};
use super::published;
use crate::analysis::{DEGREE, Norms, Plausibility, mean, rank_correlation, standard_deviation};
use crate::data::MOTIF;
use crate::study::plan::{Job, distinct};
use crate::study::record::Finding;
use crate::study::results::{Results, Trial};
use crate::study::standing::Standing;

pub(super) struct Cell<'r> {
    pub data: &'r str,
    pub arch: &'r str,
    pub layers: usize,
    /// Whether the paper's figures are about the same data and class.
    comparable: bool,
    /// The baseline of the test graphs, which all folds share.
    majority: Option<f64>,
    /// Those that were tried, and those that were kept.
    pub configurations: [usize; 2],
    pub models: Vec<Model<'r>>,
}

#[derive(Clone, Copy)]
pub(super) struct Model<'r> {
    pub job: Job<'r>,
    pub finding: &'r Finding,
}

/// Over the folds, of which one without a model counts as 0.
pub(super) fn validation_accuracy(trial: &Trial<'_>) -> f64 {
    let findings = trial.records.iter().filter_map(|record| record.finding.as_ref());
    findings.fold(0.0, |sum, found| sum + found.validation_accuracy) / trial.records.len() as f64
}

pub(super) fn is_kept(trial: &Trial<'_>, threshold: f64) -> bool {
    // A mean of exactly the threshold must not pass by its rounding.
    validation_accuracy(trial) > threshold + 1e-12
}

/// The names of the patterns that `findings` have: Motif, Degree, then the user's.
pub(super) fn patterns<'r>(findings: impl Iterator<Item = &'r Finding>) -> Vec<&'r str> {
    let names = findings.flat_map(|finding| finding.test.plausibility.keys());
    let mut names = distinct(names.map(String::as_str));
    names.sort_by_key(|&name| (name != MOTIF, name != DEGREE, name));
    names
}

/// The finding's own `pattern` names only the first on a tie.
pub(super) fn lead(finding: &Finding) -> Lead<'_> {
    Lead::among(patterns(std::iter::once(finding)), |name| finding.test.plausibility[name].mean)
}

impl<'r> Model<'r> {
    pub fn of(trial: &'r Trial<'_>) -> impl Iterator<Item = Self> {
        trial.records.iter().enumerate().filter_map(|(fold, record)| {
            let job = Job { configuration: trial.configuration, fold };
            Some(Self { job, finding: record.finding.as_ref()? })
        })
    }

    pub fn plausibility(&self, pattern: &str) -> Option<f64> {
        self.finding.test.plausibility.get(pattern)?.mean
    }

    pub fn follows(&self, pattern: &str) -> bool {
        lead(self.finding).has(pattern)
    }

    /// Its place among the kept models, within the study's folder.
    pub fn file(&self) -> String {
        format!("models/{}.gcam", self.job.name())
    }
}

impl<'r> Cell<'r> {
    pub fn all(results: &'r Results<'_>) -> Vec<Self> {
        let groups = results.grouped(|configuration| {
            let layers = configuration.settings().map_or(0, |settings| settings.layers);
            (configuration.data.as_str(), configuration.variant.as_str(), layers)
        });
        let order = distinct(groups.iter().map(|&((data, arch, _), _)| (data, arch)));
        let cells = groups.into_iter().map(|((data, arch, layers), mut trials)| {
            let (tried, facts) = (trials.len(), results.facts(data));
            trials.retain(|trial| is_kept(trial, results.folder.plan.threshold));
            let models = trials.iter().flat_map(|&trial| Model::of(trial)).collect();
            let comparable = facts.built_in && facts.class == "1";
            let (majority, configurations) =
                (facts.majority.first().copied(), [tried, trials.len()]);
            Self { data, arch, layers, comparable, majority, configurations, models }
        });
        let mut cells: Vec<_> = cells.collect();
        cells.sort_by_key(|c| (order.iter().position(|&key| key == (c.data, c.arch)), c.layers));
        cells
    }

    pub fn patterns(&self) -> Vec<&'r str> {
        patterns(self.models.iter().map(|model| model.finding))
    }

    /// How many of the models do no better than the majority baseline.
    pub fn at_baseline(&self) -> Option<usize> {
        let majority = self.majority?;
        Some(self.models.iter().filter(|model| model.finding.test.accuracy <= majority).count())
    }

    pub fn standing(&self) -> Standing {
        Standing {
            dataset: self.data.into(),
            variant: self.arch.into(),
            layers: Some(self.layers),
            accuracy: self.mean(|model| Some(model.finding.test.accuracy)),
            balanced_accuracy: self.mean(|model| model.finding.test.balanced_accuracy),
            majority_baseline: self.majority,
            beats_baseline: self.at_baseline().filter(|_| !self.models.is_empty()).map(|n| n == 0),
        }
    }

    /// Over the models that have it.
    pub fn mean(&self, figure: impl Fn(&Model<'r>) -> Option<f64>) -> Option<f64> {
        mean(&self.models.iter().filter_map(figure).collect::<Vec<_>>())
    }

    /// The least and the greatest over the models that have it.
    pub fn range(&self, figure: impl Fn(&Model<'r>) -> Option<f64>) -> Option<[f64; 2]> {
        let each = self.models.iter().filter_map(figure).map(|value| [value; 2]);
        each.reduce(|[least, most], [value, _]| [least.min(value), most.max(value)])
    }

    pub fn plausibility(&self, pattern: &str) -> Option<f64> {
        self.mean(|model| model.plausibility(pattern))
    }

    /// The standard deviation of the plausibility over the models.
    pub fn spread(&self, pattern: &str) -> Option<f64> {
        let all: Vec<_> = self.models.iter().filter_map(|m| m.plausibility(pattern)).collect();
        standard_deviation(&all)
    }

    /// For the graphs scored and skipped and for raw degree's score, in which all models agree.
    pub fn any(&self, pattern: &str) -> Option<&'r Plausibility> {
        self.models.first()?.finding.test.plausibility.get(pattern)
    }

    pub fn published(&self, pattern: &str) -> Option<f64> {
        published::plausibility(self.data, self.arch, self.layers, pattern)
            .filter(|_| self.comparable)
    }

    /// By mean plausibility.
    pub fn lead(&self) -> Lead<'r> {
        Lead::among(self.patterns(), |name| self.plausibility(name))
    }

    /// `None` without any model.
    pub fn following(&self) -> Option<Following<'r>> {
        let models = Vec::from_iter(self.models.iter().map(|model| lead(model.finding)));
        (!models.is_empty()).then(|| Following { mean: self.lead(), models })
    }

    /// `[total norm, plausibility]` of each model.
    pub fn scatter(&self, pattern: &str, norm: fn(Norms) -> f32) -> Vec<[f64; 2]> {
        let point = |model: &Model<'_>| {
            Some([norm(model.finding.test.weight_norms.total).into(), model.plausibility(pattern)?])
        };
        self.models.iter().filter_map(point).collect()
    }

    /// Spearman's ρ of the [`scatter`](Self::scatter).
    pub fn correlation(&self, pattern: &str, norm: fn(Norms) -> f32) -> Option<f64> {
        let points = self.scatter(pattern, norm).into_iter();
        let (norms, plausibilities): (Vec<_>, Vec<_>) = points.map(|[x, y]| (x, y)).unzip();
        rank_correlation(&norms, &plausibilities)
    }
}
