//! RDKit's clean-up: charges, valences, rings, aromaticity, conjugation and hybridisation.

use omgkit_chem::{self as steps, SanitizeError};
use omgkit_core::{AtomFlags, BondFlags, MolBuilder};

use crate::rings;

/// The steps of [`steps::sanitize`] in their order, but for the work that nothing reads or that can
/// change nothing.
pub(crate) fn run(molecule: &mut MolBuilder) -> Result<(), SanitizeError> {
    steps::clean_up(molecule);
    if molecule.atoms().iter().any(|atom| steps::is_metal(atom.atomic_num)) {
        steps::cleanup_organometallics(molecule);
    }
    let count =
        |molecule: &mut _| steps::update_property_cache(molecule).map_err(SanitizeError::Valence);
    count(molecule)?;
    let has_rings = rings::mark(molecule);
    let is_aromatic = |molecule: &MolBuilder| {
        molecule.bonds().iter().any(|bond| bond.flags.contains(BondFlags::AROMATIC))
            || molecule.atoms().iter().any(|atom| atom.flags.contains(AtomFlags::AROMATIC))
    };
    let was_aromatic = is_aromatic(molecule);
    if was_aromatic {
        steps::kekulize(molecule).map_err(SanitizeError::Kekulize)?;
    }
    steps::assign_radicals(molecule);
    if has_rings {
        steps::set_aromaticity(molecule);
    }
    let hydrogens = Vec::from_iter(molecule.atoms().iter().map(|atom| atom.num_implicit_hs));
    if was_aromatic || is_aromatic(molecule) {
        count(molecule)?;
    }
    steps::set_conjugation(molecule);
    steps::set_hybridization(molecule);
    steps::cleanup_chirality(molecule);
    steps::adjust_hs(molecule, &hydrogens);
    Ok(())
}
