//! The three synthetic sets of Fontanesi et al.: Barabási–Albert trees with motifs hung on them.

mod counter_examples;
mod sets;

pub use sets::BuiltIn;
