//! Pictures and pages.

mod explorer;
mod layout;
mod picture;
mod ranking;
mod scale;
mod structure;

pub(crate) use explorer::{Page, check_shown};
pub use picture::picture;
pub(crate) use ranking::{graph_title, node_table, ranking, verdict};
