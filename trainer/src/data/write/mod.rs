//! Writing graphs, so that the readers give them back.

mod json;
mod tu;

pub(crate) use json::{node_link, with_targets};
pub(crate) use tu::{tu_files, tu_folder};
