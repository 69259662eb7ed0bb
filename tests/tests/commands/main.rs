//! `eval`, `bench`, and what several commands share.

#[cfg(unix)]
mod baselines;
mod conventions;
mod eval;
#[cfg(unix)]
mod files;
#[cfg(unix)]
mod long_runs;
#[cfg(target_os = "linux")]
mod memory;
#[cfg(unix)]
mod molecules;
#[cfg(unix)]
mod outputs;
#[cfg(unix)]
mod precision;
#[cfg(unix)]
mod sensors;
#[cfg(unix)]
mod splits;
