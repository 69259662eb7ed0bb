//! Runs a graph neural network with its explanation: no `std`, no heap, no panic, and the same
//! bits on every target.
//!
//! The explanation is CAM. `cam(c)[v]` is node `v`'s signed share of the logit of class `c`, and
//! the shares and the class's offset add up to that logit.
//!
//! ```
//! use graphcam_runtime::{GraphBuf, Model, include_model, workspace_words};
//!
//! const MODEL: &[u8] = include_model!("../testdata/tiny.gcam");
//! let model = Model::from_bytes(MODEL)?;
//! let mut workspace = [0; workspace_words(MODEL, 32, 80)];
//!
//! let mut graph = GraphBuf::<32, 80>::new();
//! let carbon = graph.add_labelled_node("C")?;
//! let oxygen = graph.add_labelled_node("O")?;
//! graph.add_edge(carbon, oxygen)?;
//!
//! let result = model.explain(graph.view(), &mut workspace)?;
//! let class = result.class();
//! let total = result.cam(class).iter().sum::<f32>() + result.offsets()[class];
//! assert!((total - result.logits()[class]).abs() < 1e-5);
//! # Ok::<(), graphcam_runtime::Error>(())
//! ```
//!
//! # Cargo features
//!
//! `all` runs any model, and takes the most flash. `graphcam inspect` lists what one model needs, of:
//!
//! - the number types `float` and `integer`, and the fused layers `gin`, `graphconv`, `gcn`, `pna`
//!   and `gesn`. These run format version 1, and are on by default.
//! - `program`, `edges`, `functions` and `shifts`, for format version 2.
//!
//! `ranges`, which is part of `all`, flags inputs that are unlike those of training. `defmt` makes
//! errors printable with defmt, and `nalgebra-0_35` adds matrix views. `batch` is for the host
//! library, and needs an allocator.

#![no_std]
#![deny(missing_docs, unsafe_code)]
#![cfg_attr(not(test), deny(clippy::indexing_slicing, clippy::unwrap_used, clippy::panic))]
// With a layer kind or number type turned off, the steps that only it uses are left to the linker.
#![cfg_attr(
    not(all(
        feature = "float",
        feature = "integer",
        feature = "gin",
        feature = "graphconv",
        feature = "gcn",
        feature = "pna",
        feature = "gesn",
        feature = "edges",
        feature = "functions",
        feature = "shifts"
    )),
    allow(dead_code, unused_imports, unused_variables)
)]

#[cfg(feature = "batch")]
extern crate alloc;

mod auroc;
#[cfg(feature = "batch")]
mod batch;
mod colours;
mod embeddings;
mod error;
mod features;
#[doc(hidden)]
pub mod format;
mod graph;
mod ieee;
mod kernels;
mod label;
mod limits;
mod load;
#[cfg(feature = "nalgebra-0_35")]
mod matrix_views;
mod model;
#[cfg(feature = "program")]
mod plan;
#[cfg(feature = "ranges")]
mod ranges;
mod result;
mod run;
mod schema;
mod selftest;
mod sort;
mod stages;
mod tensor;
mod workspace;

pub use auroc::auroc;
#[doc(hidden)]
#[cfg(feature = "batch")]
pub use batch::{Prepared, Results};
pub use embeddings::Embeddings;
pub use error::Error;
pub use format::Task;
#[cfg(feature = "edges")]
pub use graph::EdgeList;
pub use graph::{Direction, Graph, GraphBuf};
pub use label::Label;
pub use limits::{ARITHMETIC_VERSION, FORMAT_VERSION, MAX_NODES};
#[doc(hidden)]
pub use load::{fused_scratch_words, header_sizes};
pub use model::Model;
#[cfg(feature = "ranges")]
pub use ranges::{Outlier, OutlierKind};
pub use result::{Explanation, Prediction};
pub use workspace::workspace_words;

/// Embeds a model file as a `&'static [u8]`, aligned so that its weights can be read in place.
///
/// The path is relative to the source file, as with `include_bytes!`.
///
/// ```
/// # use graphcam_runtime::{Model, include_model};
/// let model = Model::from_bytes(include_model!("../testdata/tiny.gcam"))?;
/// # Ok::<(), graphcam_runtime::Error>(())
/// ```
#[macro_export]
macro_rules! include_model {
    ($path:expr) => {{
        // The weights start 32 bytes in, so this gap puts them on a cache line for AVX-512.
        const GAP: usize = if cfg!(target_arch = "x86_64") { 32 } else { 0 };
        #[cfg_attr(target_arch = "x86_64", repr(align(64)))]
        #[repr(C, align(32))]
        struct Aligned<Bytes: ?Sized>([u8; GAP], Bytes);
        const ALIGNED: &Aligned<[u8]> = &Aligned([0; GAP], *include_bytes!($path));
        &ALIGNED.1
    }};
}
