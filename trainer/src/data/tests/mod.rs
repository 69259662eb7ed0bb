//! What the readers give the rest of the crate. `tests/tests/data` holds what users see.

mod edges;
mod inputs;
mod large;
mod splits;
mod targets;
