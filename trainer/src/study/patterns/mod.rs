//! The protocol of Fontanesi et al.: which pattern do the explanations of good models follow?

mod cell;
mod cure;
mod figures;
mod fit;
mod lead;
mod page;
mod published;
mod tables;

use std::io::ErrorKind;

use cell::{Cell, Model};
pub(super) use fit::fit;

use super::results::{Output, Results};
use crate::{Error, ModelFile, Result};

pub(super) fn output(results: &Results<'_>) -> Result<Output> {
    keep_models(results)?;
    let cells = Cell::all(results);
    let standings = Vec::from_iter(cells.iter().map(Cell::standing));
    Ok(Output {
        runs: tables::runs(results),
        summary: tables::summary(&cells),
        digest: tables::digest(&cells),
        page: page::page(results, &cells, &standings)?,
        standings,
    })
}

/// Makes `models/` hold the kept models, and none that only an earlier threshold kept.
fn keep_models(results: &Results<'_>) -> Result<()> {
    let folder = results.folder;
    folder.make("models")?;
    for trial in &results.trials {
        for model in Model::of(trial) {
            let (fitted, kept) = (folder.model_path(model.job), folder.path.join(model.file()));
            // Two shards may finish together, so the other may have done either step already.
            match std::fs::remove_file(&kept) {
                Err(error) if error.kind() != ErrorKind::NotFound => {
                    return Err(Error::io(&kept, "replace", &error));
                }
                _ if !cell::is_kept(trial, folder.plan.threshold) => {}
                _ if std::fs::hard_link(&fitted, &kept).is_ok() => {}
                _ => ModelFile::open(&fitted)?.save(&kept)?,
            }
        }
    }
    Ok(())
}
