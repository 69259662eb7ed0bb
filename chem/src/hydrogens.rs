//! Hydrogens that are written as atoms.

use omgkit_core::{AtomData, AtomFlags, BondDirection, BondOrder, ChiralTag, MolBuilder};

use crate::atoms::direction_from;

/// Turns `[H]` atoms into counts on their neighbours. As in RDKit, these stay: isotopes, hydrides,
/// those without one heavy neighbour, those on a centre that is not tetrahedral, and those that
/// alone give a double bond its geometry.
pub(crate) fn fold(molecule: &mut MolBuilder) {
    if molecule.atoms().iter().all(|atom| atom.atomic_num != 1) {
        return;
    }
    let mut kept = Vec::new();
    for hydrogen in 0..molecule.num_atoms() as u32 {
        let written = molecule.atoms()[hydrogen as usize];
        if written.atomic_num != 1 {
            continue;
        }
        // omgkit has rules of its own for which to remove, so each is made a clear case.
        let clear_case = match host(molecule, hydrogen) {
            Some((host, bond)) => {
                hand_over(molecule, host, bond);
                AtomData::new(1)
            }
            None => {
                kept.push(written);
                AtomData { isotope: 2, ..written }
            }
        };
        *molecule.atom_mut(hydrogen).expect("it was read above") = clear_case;
    }
    omgkit_chem::remove_hs(molecule);
    let mut kept = kept.into_iter();
    for atom in 0..molecule.num_atoms() as u32 {
        if let Some(atom) = molecule.atom_mut(atom).filter(|atom| atom.atomic_num == 1) {
            *atom = kept.next().unwrap_or(*atom);
        }
    }
}

/// The atom that takes `hydrogen` into its count, and their bond.
fn host(molecule: &MolBuilder, hydrogen: u32) -> Option<(u32, u32)> {
    let own = molecule.atoms()[hydrogen as usize];
    let (host, bond) = molecule.neighbors(hydrogen).next()?;
    let (atom, link) = (molecule.atoms()[host as usize], molecule.bonds()[bond as usize]);
    let is_double =
        |(_, bond): (u32, u32)| molecule.bonds()[bond as usize].order == BondOrder::Double;
    let gives_geometry = link.direction != BondDirection::None
        && molecule.degree(host) == 2
        && molecule.neighbors(host).any(is_double);
    let stays = own.isotope != 0
        || own.formal_charge == -1
        || molecule.degree(hydrogen) > 1
        || atom.atomic_num <= 1
        || matches!(
            atom.chiral_tag,
            ChiralTag::SquarePlanar | ChiralTag::TrigonalBipyramidal | ChiralTag::Octahedral
        )
        || gives_geometry;
    (!stays).then_some((host, bond))
}

/// Gives `host` the hydrogen at the end of `bond`, and another of its bonds that bond's `/` or `\`.
fn hand_over(molecule: &mut MolBuilder, host: u32, bond: u32) {
    let direction = direction_from(&molecule.bonds()[bond as usize], host);
    let others =
        Vec::from_iter(molecule.neighbors(host).map(|(_, other)| other).filter(|&other| {
            other != bond && molecule.bonds()[other as usize].order == BondOrder::Single
        }));
    let is_bare = |&other: &u32| molecule.bonds()[other as usize].direction == BondDirection::None;
    if let Some(&heir) = others.last().filter(|_| others.iter().all(is_bare)) {
        let is_outward = molecule.bonds()[heir as usize].begin == host;
        let direction = if is_outward { direction.flipped() } else { direction };
        molecule.bond_mut(heir).expect("it was read above").set_direction(direction);
    }
    let mut link = molecule.bond_mut(bond).expect("it was read above");
    link.set_direction(BondDirection::None);
    link.set_order(BondOrder::Single);
    // Outside brackets omgkit would work the count out anew, and so lose the H of `n([H])`.
    let host = molecule.atom_mut(host).expect("it was read above");
    if !host.flags.contains(AtomFlags::NO_IMPLICIT) {
        host.num_explicit_hs = host.num_explicit_hs.saturating_add(1);
    }
}
