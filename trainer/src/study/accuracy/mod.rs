//! The protocol of Xu et al.: how accurate is each variant under cross-validation?

mod cell;
mod fit;
mod page;
mod published;
mod subtree;
mod svm;
mod tables;

pub(super) use fit::fit;
pub(super) use subtree::Subtrees;

use super::results::{Output, Results};

pub(super) fn output(results: &Results<'_>) -> Output {
    let cells = cell::Cell::all(results);
    let standings = Vec::from_iter(cells.iter().map(|cell| cell.standing.clone()));
    Output {
        runs: tables::runs(results),
        summary: tables::summary(&cells),
        digest: tables::digest(&cells),
        page: page::page(results, &cells, &standings),
        standings,
    }
}
