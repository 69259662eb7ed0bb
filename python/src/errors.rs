//! The library's errors as exceptions.

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::{PyErr, create_exception};

create_exception!(graphcam, Mismatch, PyRuntimeError, "A device did not give the host's bits.");

pub fn exception(error: graphcam::Error) -> PyErr {
    match error.io_kind() {
        // pyo3 picks the subclass of `OSError`.
        Some(kind) => std::io::Error::new(kind, error.to_string()).into(),
        None if error.is_difference() => Mismatch::new_err(error.to_string()),
        None => bad_value(error),
    }
}

pub fn bad_value(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}
