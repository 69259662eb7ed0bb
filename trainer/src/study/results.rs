//! All that a folder holds, from which its tables and its report are made. They hold no time and no
//! path, so every way of running a study gives the same bytes.

use super::folder::Folder;
use super::options::Status;
use super::plan::{Configuration, distinct};
use super::record::Record;
use super::source::Facts;
use super::standing::Standing;
use super::table::Table;
use crate::Result;

pub(super) struct Results<'f> {
    pub folder: &'f Folder,
    /// The data sets that have any trial, in the plan's order.
    pub sets: Vec<(&'f str, Facts)>,
    pub trials: Vec<Trial<'f>>,
    pub status: Status,
}

/// A configuration of which every fold has run.
pub(super) struct Trial<'f> {
    pub configuration: &'f Configuration,
    /// By fold.
    pub records: Vec<Record>,
}

/// What a protocol makes of the results.
pub(super) struct Output {
    pub runs: Table,
    pub summary: Table,
    /// For the terminal.
    pub digest: Table,
    pub page: String,
    pub standings: Vec<Standing>,
}

impl<'f> Results<'f> {
    pub fn read(folder: &'f Folder) -> Result<Self> {
        let plan = &folder.plan;
        let fits = plan.configurations.len() * plan.folds;
        let (report, table, standings) = Default::default();
        let mut status =
            Status { fits, finished: 0, failed: 0, cpu_seconds: 0.0, report, table, standings };
        let mut trials = Vec::new();
        for configuration in &plan.configurations {
            let records = plan.jobs_of(configuration).filter_map(|j| folder.record(j).transpose());
            let records = records.collect::<Result<Vec<_>>>()?;
            status.finished += records.len();
            status.failed += records.iter().filter(|record| record.failure.is_some()).count();
            status.cpu_seconds += records.iter().map(|record| record.seconds).sum::<f64>();
            if records.len() == plan.folds {
                trials.push(Trial { configuration, records });
            }
        }
        let names = distinct(trials.iter().map(|trial| trial.configuration.data.as_str()));
        let sets = names.into_iter().map(|name| Ok((name, folder.needed_facts(name)?)));
        Ok(Self { folder, sets: sets.collect::<Result<_>>()?, trials, status })
    }

    /// The trials that have `key` in common, in the plan's order.
    pub fn grouped<K: PartialEq>(
        &self,
        key: impl Fn(&'f Configuration) -> K,
    ) -> Vec<(K, Vec<&Trial<'f>>)> {
        let keys = distinct(self.trials.iter().map(|trial| key(trial.configuration)));
        let group = |shared: K| {
            let trials = self.trials.iter().filter(|trial| key(trial.configuration) == shared);
            let trials = trials.collect();
            (shared, trials)
        };
        keys.into_iter().map(group).collect()
    }

    pub fn facts(&self, data: &str) -> &Facts {
        &self.sets.iter().find(|(name, _)| *name == data).expect("a trial's data set").1
    }
}
