//! Writing graphs, so that the readers give them back.

mod json;
mod tu;

pub(crate) use json::node_link;
pub(crate) use tu::{tu_files, tu_folder};
