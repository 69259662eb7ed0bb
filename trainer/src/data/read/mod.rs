//! Reading the files that people have. Each format has its own file, and they share the rest:
//! `text` for encodings, `value` for spellings, `record` for the keys that the options choose.

mod collection;
mod decode;
mod detect;
mod folder;
mod gin;
mod graphml;
mod json;
mod keys;
pub(crate) mod limits;
mod load;
mod notes;
mod reader;
mod record;
mod structure;
mod table;
mod text;
mod tu;
mod value;

pub use load::{load, parse};
