//! `--split`

use crate::Result;
use crate::data::split::{Shares, at_random, by_column, by_groups};
use crate::data::targets::Targets;
use crate::train::{Split, Task};

#[derive(Clone)]
pub(super) enum SplitBy {
    Chance,
    Group(String),
    Column(String),
}

impl SplitBy {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        match text.split_once(':') {
            None if text == "random" => Ok(Self::Chance),
            Some(("group", key)) if !key.is_empty() => Ok(Self::Group(key.into())),
            Some(("column", key)) if !key.is_empty() => Ok(Self::Column(key.into())),
            _ => Err("write random, group:KEY or column:KEY"),
        }
    }

    pub fn key(&self) -> Option<&str> {
        match self {
            Self::Chance => None,
            Self::Group(key) | Self::Column(key) => Some(key),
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
            Self::Group(_) => by_groups(targets, shares, seed),
            Self::Column(_) => by_column(targets),
        }?;
        Ok(Split::new(parts.train, parts.validation, parts.test))
    }
}
