//! Version 2: any stages, on tables that the writer has placed.

mod check;
mod decode;
mod ledger;
#[cfg(feature = "batch")]
mod parting;
mod shapes;

pub(super) use check::check;
pub(super) use decode::run_stages;
#[cfg(feature = "batch")]
pub(super) use parting::parting;
