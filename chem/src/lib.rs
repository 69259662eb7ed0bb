//! From SMILES to the features of the Open Graph Benchmark (OGB) and PyTorch Geometric (PyG), as
//! they get them from RDKit. It builds for WebAssembly.
//!
//! ```
//! use graphcam_chem::{Columns, Featurizer, Molecule};
//!
//! let phenol = Molecule::parse("OC1=CC=CC=C1")?;
//! let features = Featurizer::new(Columns::Ogb).features(&phenol)?;
//! assert_eq!(features.atoms[1], [5, 0, 3, 5, 0, 0, 1, 1, 1]);
//! assert_eq!(phenol.scaffold(), Molecule::parse("c1ccccc1CC")?.scaffold());
//! # Ok::<(), graphcam_chem::Error>(())
//! ```
//!
//! The omgkit crates parse, clean up, match and lay out. This one adds what they do otherwise than
//! RDKit, or not at all: `[H]` atoms, stereochemistry, scaffolds and the columns.

#![forbid(unsafe_code)]

mod atoms;
mod drawing;
mod error;
mod features;
mod fragment;
mod hydrogens;
mod molecule;
mod pattern;
mod ranks;
mod rings;
mod sanitise;
mod scaffold;
mod stereo;

pub use drawing::{Drawing, Mark, Script};
pub use error::Error;
pub use features::{Columns, Features, Featurizer};
pub use molecule::Molecule;
pub use pattern::Pattern;
