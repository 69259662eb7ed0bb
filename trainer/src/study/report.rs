//! Writes a study's tables and its page into its folder, as its protocol makes them.

use super::folder::{PAGE, RUNS, SUMMARY};
use super::options::Status;
use super::plan::Protocol;
use super::results::{Output, Results};
use super::{accuracy, patterns};
use crate::{Result, files};

pub(super) fn write(results: Results<'_>) -> Result<Status> {
    let Output { runs, summary, digest, page, standings } = match results.folder.plan.protocol {
        Protocol::Patterns => patterns::output(&results)?,
        Protocol::Accuracy => accuracy::output(&results),
    };
    let path = |name| results.folder.path.join(name);
    files::write_atomically(&path(RUNS), runs.csv())?;
    files::write_atomically(&path(SUMMARY), summary.csv())?;
    files::write_atomically(&path(PAGE), page)?;
    let (report, table) = (Some(path(PAGE)), Some(digest.text()));
    Ok(Status { report, table, standings, ..results.status })
}
