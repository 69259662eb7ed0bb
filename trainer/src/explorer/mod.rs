//! The explorer's engine: all that the page knows of files, graphs and models. `explorer/engine`
//! compiles it to WebAssembly, so the page reads and explains with the command line's own code.

mod document;
mod edit;
mod field;
mod page;
mod reading;
mod saving;
mod session;
mod shape;
mod shelf;

pub(crate) use page::Page;
pub use session::Session;
pub(crate) use shelf::Shelf;
