//! Reading the files that people have. Each format has its own file, and they share the rest:
//! `decode` for encodings, `data::value` for spellings, `choose` for the keys that the options choose.

mod choose;
mod collection;
mod constants;
mod decode;
mod detect;
mod edge_data;
mod examples;
mod folder;
mod gin;
mod graphml;
mod json;
mod keep;
mod keys;
pub(crate) mod limits;
mod load;
mod molecules;
mod node_data;
mod notes;
mod ogb;
mod places;
mod reader;
mod record;
mod sheet;
mod side_tables;
mod stream;
mod structure;
mod table;
mod text;
mod tu;

pub(crate) use json::Outline;
pub(crate) use load::parse_together;
pub use load::{load, parse};
pub(crate) use molecules::{Row, Rows};
pub(crate) use stream::{Opened, open};
