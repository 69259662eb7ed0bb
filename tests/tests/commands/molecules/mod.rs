//! From a table of SMILES to a scored, explained structure.

mod predicting;
mod reading;
mod sample;
#[cfg(feature = "torch")]
mod training;
