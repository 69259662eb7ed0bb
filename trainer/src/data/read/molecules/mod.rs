//! Tables of molecules, and `.smi` files.

mod layout;
mod rows;
mod set;
mod targets;

pub(super) use layout::Layout;
pub(crate) use rows::{Row, Rows};
pub(super) use set::{read, read_typed};
