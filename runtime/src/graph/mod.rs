//! Graphs: for each node, the list of nodes that send to it.

mod buffer;
mod edges;
mod packed;
mod view;

pub use buffer::GraphBuf;
pub use edges::Direction;
pub(crate) use packed::take_words;
pub use view::Graph;
