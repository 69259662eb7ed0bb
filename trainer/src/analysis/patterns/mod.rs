//! The substructures that drive a class over a whole data set.
//!
//! Nodes with one Weisfeiler–Lehman colour have one embedding, so the model treats the balls around
//! them alike. Each colour at each radius is a candidate, and the contrast on its balls says what it
//! is worth.

mod candidates;
mod dictionary;
mod find;
mod kinds;
mod pattern;
mod selection;
mod weighed;

pub use dictionary::{Dictionary, Example, Pattern, PatternOptions};
pub use find::find_patterns;
pub use kinds::Grouping;
