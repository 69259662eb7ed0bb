//! What several steps ask of an atom or a bond.

use omgkit_core::valence::{explicit_valence_nonstrict, implicit_hs_nonstrict};
use omgkit_core::{AtomData, AtomFlags, BondData, BondDirection, MolBuilder, element};

pub(crate) fn symbol(atom: &AtomData) -> &'static str {
    element::by_atomic_num(atom.atomic_num).map_or("*", |element| element.symbol)
}

/// Those that are no atoms of their own.
pub(crate) fn hydrogens(atom: &AtomData) -> usize {
    usize::from(atom.num_explicit_hs) + usize::from(atom.num_implicit_hs)
}

/// The `/` or `\` that `bond` would have if it were written with `atom` first.
pub(crate) fn direction_from(bond: &BondData, atom: u32) -> BondDirection {
    if bond.begin == atom { bond.direction } else { bond.direction.flipped() }
}

/// Gives an atom in brackets the hydrogens that it would have outside them.
pub(crate) fn count_hydrogens_anew(molecule: &mut MolBuilder, index: u32) {
    let atom = molecule.atom_mut(index).expect("the caller has read it");
    atom.flags.remove(AtomFlags::NO_IMPLICIT);
    atom.num_explicit_hs = 0;
    let valence = explicit_valence_nonstrict(molecule, index);
    let count = implicit_hs_nonstrict(molecule, index, valence);
    molecule.atom_mut(index).expect("the caller has read it").num_implicit_hs = count;
}
