//! What the readers give the rest of the crate. `tests/tests/data` holds what users see.

mod edges;
mod inputs;
mod splits;
mod targets;
