//! What the targets share.

mod inference;
mod readers;

pub use inference::run;
pub use readers::read;
