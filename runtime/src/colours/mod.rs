//! Weisfeiler–Lehman colours, which let a layer compute each distinct node once.
//!
//! Two nodes have the same colour after round `l` if they had the same colour before it, and so
//! did their neighbours, as multisets. Their embeddings after layer `l` are then equal, so
//! embeddings are stored by colour. Colours are compared exactly; hashes only find candidates.
//!
//! A colour also has a key: a hash of its history, in which node numbers play no part. Neighbours
//! are summed in the order of their keys, so renumbering a graph changes no bit of the result,
//! unless two unlike neighbours of one node collide in all 32 bits.

#[cfg(feature = "edges")]
mod arc_data;
#[cfg(feature = "edges")]
mod arcs;
mod host;
mod keys;
mod neighbourhood;
mod palette;
mod refinement;
#[cfg(feature = "batch")]
mod shared;
#[cfg(x86_simd)]
mod small;
#[cfg(all(test, feature = "edges"))]
mod tests;

#[cfg(all(native_simd, feature = "edges"))]
pub(crate) use arc_data::Kinds;
pub(crate) use keys::{hash, mix, quick_hash, same};
pub(crate) use neighbourhood::Neighbourhood;
pub(crate) use refinement::Colours;
#[cfg(feature = "batch")]
pub(crate) use shared::Shared;
