//! Work on all cores, without the GIL.

use std::sync::{Arc, Mutex, PoisonError};

use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// With the process that started it. rayon's own pool would hang a forked child, such as a worker of
/// `multiprocessing` or of a `DataLoader`, which inherits none of its threads.
static POOL: Mutex<Option<(u32, Arc<ThreadPool>)>> = Mutex::new(None);

pub fn on_all_cores<T: Send>(
    py: Python<'_>,
    work: impl FnOnce() -> PyResult<T> + Send,
) -> PyResult<T> {
    let pool = pool()?;
    py.detach(|| pool.install(work))
}

fn pool() -> PyResult<Arc<ThreadPool>> {
    let (mut known, process) =
        (POOL.lock().unwrap_or_else(PoisonError::into_inner), std::process::id());
    if let Some((_, pool)) = known.as_ref().filter(|(owner, _)| *owner == process) {
        return Ok(pool.clone());
    }
    let pool = ThreadPoolBuilder::new().build();
    let pool = Arc::new(pool.map_err(|error| PyOSError::new_err(error.to_string()))?);
    // Dropping the parent's pool would take locks that its threads may have held at the fork.
    std::mem::forget(known.replace((process, pool.clone())));
    Ok(pool)
}
