//! The command line, for the script that pip installs.

use std::ffi::OsString;

use pyo3::prelude::*;

/// Runs `graphcam` with these `arguments`, and gives its exit status.
#[pyfunction]
pub fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| graphcam::cli::status_of(["graphcam".into()].into_iter().chain(arguments)))
}
