//! `--split`

use crate::Result;
use crate::cli::output::{note, warn};
use crate::data::split::{Shares, at_random, by_column, by_groups, by_scaffolds, far_from_share};
use crate::data::targets::Targets;
use crate::train::{Split, Task};
use crate::wording::listed;

#[derive(Clone)]
pub(super) enum SplitBy {
    Chance,
    Scaffold,
    Group(String),
    Column(String),
}

impl SplitBy {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        match text.split_once(':') {
            None if text == "random" => Ok(Self::Chance),
            None if text == "scaffold" => Ok(Self::Scaffold),
            Some(("group", key)) if !key.is_empty() => Ok(Self::Group(key.into())),
            Some(("column", key)) if !key.is_empty() => Ok(Self::Column(key.into())),
            _ => Err("write random, scaffold, group:KEY or column:KEY"),
        }
    }

    pub fn key(&self) -> Option<&str> {
        match self {
            Self::Chance | Self::Scaffold => None,
            Self::Group(key) | Self::Column(key) => Some(key),
        }
    }

    /// The shares that are held out unless the user names others.
    pub fn usual_shares(&self) -> Shares {
        match self {
            Self::Scaffold => Shares { validation: 0.1, test: 0.1 },
            Self::Chance | Self::Group(_) | Self::Column(_) => {
                Shares { validation: 0.1, test: 0.2 }
            }
        }
    }

    pub fn split(
        &self,
        targets: &Targets<'_>,
        task: Task,
        shares: Shares,
        seed: u64,
    ) -> Result<Split> {
        let parts = match self {
            Self::Chance => at_random(targets, task, shares, seed),
            Self::Scaffold => by_scaffolds(targets, shares),
            Self::Group(_) => by_groups(targets, shares, seed),
            Self::Column(_) => by_column(targets),
        }?;
        Ok(Split::new(parts.train, parts.validation, parts.test))
    }

    /// Tells where `split` is not what was asked for.
    pub fn remark_on(
        &self,
        split: &Split,
        targets: &Targets<'_>,
        task: Task,
        shares: Shares,
    ) -> Result<()> {
        let Split { train, validation, test } = split;
        let (all, noun) = (train.len() + validation.len() + test.len(), targets.data.level.noun());
        let cause = match self {
            Self::Chance => Some("each class keeps one for training, and small numbers round"),
            Self::Scaffold => Some("a scaffold stays whole; try --split random"),
            Self::Group(_) => Some("groups stay whole; try another --seed, or smaller groups"),
            Self::Column(_) => None,
        };
        for (part, examples, share, usual) in [
            ("test", test, shares.test, self.usual_shares().test),
            ("validation", validation, shares.validation, self.usual_shares().validation),
        ] {
            match (cause, far_from_share(part, share, [examples.len(), all], noun)) {
                (Some(cause), Some(far)) => warn(format_args!("{far}: {cause}")),
                (None, _) if share != usual => {
                    note(format_args!("--{part} has no effect where a column names the parts"));
                }
                _ => {}
            }
        }
        if task != Task::Classify {
            return Ok(());
        }
        let classes = targets.classes()?;
        for (part, examples, result) in
            [("training", train, "the model cannot learn"), ("test", test, "no figure tells of")]
        {
            let mut missing = Vec::from_iter(classes.names.iter().map(Some));
            examples.iter().filter_map(|&at| classes.indices[at]).for_each(|at| missing[at] = None);
            if !examples.is_empty() && missing.iter().any(Option::is_some) {
                let missing = listed(missing.into_iter().flatten());
                warn(format_args!("{result} a class that no {part} {noun} has: {missing}"));
            }
        }
        Ok(())
    }
}

impl std::fmt::Display for SplitBy {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Chance => f.write_str("random"),
            Self::Scaffold => f.write_str("scaffold"),
            Self::Group(key) => write!(f, "group:{key}"),
            Self::Column(key) => write!(f, "column:{key}"),
        }
    }
}
