//! Substructures, written as SMARTS.

use omgkit_io::smarts::{self, QueryMol};
use omgkit_match::{MatchOptions, MolProps, substructure_matches};

use crate::error::Error;
use crate::molecule::Molecule;

/// A SMARTS pattern. As in RDKit, it matches whatever the stereochemistry.
#[derive(Clone, Debug)]
pub struct Pattern(QueryMol);

impl Pattern {
    /// The longest pattern that is read.
    pub const MOST_CHARACTERS: usize = 1000;
    /// No more matches are sought in one molecule.
    pub const MOST_MATCHES: usize = 1000;

    /// Reads one pattern.
    ///
    /// # Errors
    ///
    /// When it is not SMARTS, or is too long.
    pub fn parse(text: &str) -> Result<Self, Error> {
        Error::unless_within(text.len(), Self::MOST_CHARACTERS, "characters")?;
        smarts::parse(text.trim()).map(Self).map_err(|error| Error::of_syntax(&error))
    }

    /// The atoms of each match. No two matches have the same atoms.
    pub fn matches(&self, molecule: &Molecule) -> Vec<Vec<u32>> {
        let options =
            MatchOptions { max_matches: Self::MOST_MATCHES, uniquify: true, use_chirality: false };
        substructure_matches(&self.0, &molecule.0, &MolProps::compute(&molecule.0), options)
    }
}
