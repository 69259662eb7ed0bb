//! `graphcam._core`: the host library, for the typed Python around it. Reports cross as JSON.

mod command;
mod errors;
mod explanation;
mod graphs;
mod model;
mod program;
mod reasons;
mod running;
mod tensors;
mod threads;

#[pyo3::pymodule]
mod _core {
    #[pymodule_export]
    use crate::{
        command::run_command,
        errors::Mismatch,
        explanation::Explanation,
        graphs::{Part, Shortcut, featurize},
        model::Model,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
