//! `graphcam._core`: the host library, for the typed Python around it. Reports cross as JSON.

mod errors;
mod graphs;
mod model;
mod program;
mod running;
mod tensors;
mod threads;

#[pyo3::pymodule]
mod _core {
    #[pymodule_export]
    use crate::{
        errors::Mismatch,
        graphs::{Part, Shortcut},
        model::Model,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
