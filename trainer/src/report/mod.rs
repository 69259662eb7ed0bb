//! Pictures and pages.

mod columns;
mod dictionary;
mod layout;
mod line;
mod marks;
mod network;
mod page;
mod picture;
mod ranking;
mod scale;
mod sentences;
mod shading;
mod structure;

pub(crate) use columns::Columns;
pub(crate) use line::Line;
pub(crate) use page::{Html, escape};
pub use picture::{picture, picture_of};
pub(crate) use ranking::ranking;
pub(crate) use sentences::{Sentences, graph_title, node_table};
pub(crate) use structure::formula;
