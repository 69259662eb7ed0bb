//! Graphs: for each node, the list of nodes that send to it.

#[cfg(feature = "edges")]
mod arc_data;
mod buffer;
#[cfg(feature = "edges")]
mod edge_list;
mod edges;
mod packed;
#[cfg(feature = "batch")]
mod union;
mod view;

#[cfg(feature = "edges")]
use arc_data::ArcData;
pub use buffer::GraphBuf;
#[cfg(feature = "edges")]
pub use edge_list::EdgeList;
pub use edges::Direction;
#[cfg(feature = "edges")]
pub(crate) use edges::group_by_target;
pub(crate) use packed::take_words;
#[cfg(feature = "batch")]
pub(crate) use union::Union;
pub use view::Graph;
