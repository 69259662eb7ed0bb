//! Finding and installing what the tasks need.

mod cache;
mod conda;
mod cross;
mod freertos;
mod libtorch;
#[path = "../../../trainer/build/version.rs"]
mod libtorch_version;
mod python;
pub mod release_1;
mod semver;
mod system;

pub use cache::{cache, cached};
pub use conda::create as conda_create;
pub use cross::cross_cargo;
pub use freertos::link_freertos;
pub use libtorch::link_libtorch;
pub use python::{maturin, python_linters, python_peers, python_with_pyg, uvx, zigbuild};
pub use semver::semver_checks;
pub use system::{Program, path_with, require};
