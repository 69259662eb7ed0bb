//! What goes into a run, and what comes out.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::path::PathBuf;
use std::str::FromStr;

use super::standing::Standing;
use crate::data::ReadOptions;
use crate::{Error, Result};

/// How [`Study::run`](super::Study::run) runs.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RunOptions {
    /// Data sets to use in place of the study's.
    pub data: Vec<PathBuf>,
    /// How `data` is read.
    pub read: ReadOptions,
    /// The folder that holds the study's public data sets.
    pub data_dir: Option<PathBuf>,
    /// The class whose graphs are scored, in place of the study's.
    pub class: Option<String>,
    /// The mean validation accuracy that a configuration must exceed, in place of the study's.
    pub threshold: Option<f64>,
    /// Run the fits on these data sets only. A later run can add others.
    pub sets: Vec<String>,
    /// Run the fits of these variants only. A later run can add others.
    pub variants: Vec<String>,
    /// Run this part of the fits only.
    pub shard: Option<Shard>,
    /// Fits at a time; by default one for each core.
    pub jobs: Option<NonZeroUsize>,
}

/// One of several even parts of a study, written `I/N`. Job arrays count from 0 or from 1, so
/// either is right: `0/N` is `N/N`.
///
/// ```
/// use graphcam::study::Shard;
///
/// assert_eq!("0/4".parse::<Shard>()?, "4/4".parse()?);
/// assert!("5/4".parse::<Shard>().is_err());
/// # Ok::<(), graphcam::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    remainder: usize,
    count: usize,
}

impl Shard {
    pub(super) fn takes(self, index: usize) -> bool {
        (index + 1) % self.count == self.remainder
    }

    /// Its stretch of so many `rows`, if each shard takes one in turn.
    pub(crate) fn stretch(self, rows: usize) -> Range<usize> {
        let before = self.remainder.checked_sub(1).unwrap_or(self.count - 1);
        let start =
            |shard: usize| (rows as u128 * shard as u128).div_ceil(self.count as u128) as usize;
        start(before)..start(before + 1)
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let number = |text: &str| text.trim().parse::<usize>().ok();
        match text.split_once('/').and_then(|(index, count)| number(index).zip(number(count))) {
            Some((index, count)) if count > 0 && index <= count => {
                Ok(Self { remainder: index % count, count })
            }
            _ => Err(Error::new("a shard is I/N with I at most N, such as 3/8")),
        }
    }
}

/// What an observer is told.
///
/// ```
/// # use std::ops::ControlFlow;
/// # use graphcam::study::{self, Progress, RunOptions, Study};
/// # let study = Study::parse("s.toml", "folds = 2\ndata = [{ source = 'ba2motif' }]\ngrid = [{ arch = 'gesn', layers = 1, hidden = 4 }]")?;
/// # let folder = tempfile::tempdir().unwrap();
/// # let (out, options) = (folder.path(), RunOptions::default());
/// study.run(out, &options, |progress| {
///     if let Progress::Fits { done, total, .. } = progress {
///         eprintln!("{done} of {total}");
///     }
///     ControlFlow::Continue(())
/// })?;
/// # Ok::<(), graphcam::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Progress<'a> {
    /// What a reader merged, dropped or left unused.
    Note(&'a str),
    /// Before the first fit, and after each.
    #[non_exhaustive]
    Fits {
        /// Of `total`.
        done: usize,
        /// The fits that this run has to do.
        total: usize,
    },
    /// Why the test figures of a data set may mislead.
    Warning(&'a str),
}

/// Where a study's folder stands.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Status {
    /// The fits of the whole study.
    pub fits: usize,
    /// Those of them that have run.
    pub finished: usize,
    /// Those of them that diverged, or whose model the runtime refused.
    pub failed: usize,
    /// The processor time of the finished fits.
    pub cpu_seconds: f64,
    /// The page, if it and the tables were written.
    pub report: Option<PathBuf>,
    /// The main results as a table of plain text, if the page was written.
    #[serde(skip)]
    pub table: Option<String>,
    /// One for each row of `summary.csv`, if the page was written.
    pub standings: Vec<Standing>,
}
