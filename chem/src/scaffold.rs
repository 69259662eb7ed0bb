//! Bemis–Murcko scaffolds: the rings, what joins them, and the atoms that a double bond holds to those.

use omgkit_core::valence::{explicit_valence_nonstrict, implicit_hs_nonstrict};
use omgkit_core::{AtomFlags, BondData, BondOrder, ChiralTag, MolBuilder};

use crate::stereo;

pub(crate) fn of(molecule: &MolBuilder) -> String {
    let mut scaffold = without_side_chains(molecule, &frame(molecule));
    for atom in 0..scaffold.num_atoms() as u32 {
        let valence = explicit_valence_nonstrict(&scaffold, atom);
        let count = implicit_hs_nonstrict(&scaffold, atom, valence);
        // All in brackets, so that `n` and `[n]` are written alike.
        let atom = scaffold.atom_mut(atom).expect("it is below the count");
        (atom.num_explicit_hs, atom.num_implicit_hs) = (atom.num_explicit_hs + count, 0);
        atom.flags.insert(AtomFlags::NO_IMPLICIT);
    }
    // A centre may have owed its difference to the side chains.
    stereo::perceive(&mut scaffold);
    omgkit_io::canon::canonical_smiles(&scaffold).smiles
}

/// The atoms that are left once chains have been eaten away from their free ends.
fn frame(molecule: &MolBuilder) -> Vec<bool> {
    let all = 0..molecule.num_atoms() as u32;
    let mut degrees = Vec::from_iter(all.clone().map(|atom| molecule.degree(atom)));
    let mut ends = Vec::from_iter(all.filter(|&atom| degrees[atom as usize] == 1));
    while let Some(end) = ends.pop() {
        for (other, _) in molecule.neighbors(end) {
            degrees[other as usize] -= 1;
            ends.extend((degrees[other as usize] == 1).then_some(other));
        }
    }
    degrees.into_iter().map(|degree| degree > 1).collect()
}

fn without_side_chains(molecule: &MolBuilder, frame: &[bool]) -> MolBuilder {
    let is_held = |(other, bond): (u32, u32)| {
        frame[other as usize] && molecule.bonds()[bond as usize].order == BondOrder::Double
    };
    let stays = |atom: u32| frame[atom as usize] || molecule.neighbors(atom).any(is_held);
    let (mut scaffold, mut numbers) = (MolBuilder::new(), vec![None; frame.len()]);
    for index in (0..frame.len() as u32).filter(|&atom| stays(atom)) {
        let mut atom = molecule.atoms()[index as usize];
        if frame[index as usize] && !molecule.neighbors(index).all(|(other, _)| stays(other)) {
            let keeps_count = atom.atomic_num != 6 || atom.formal_charge == 1;
            if atom.flags.contains(AtomFlags::AROMATIC) && keeps_count {
                atom.num_explicit_hs = 1;
            } else if atom.flags.contains(AtomFlags::NO_IMPLICIT) {
                atom.flags.remove(AtomFlags::NO_IMPLICIT);
                (atom.num_explicit_hs, atom.chiral_tag) = (0, ChiralTag::Unspecified);
            }
        }
        numbers[index as usize] = Some(scaffold.add_atom_data(atom));
    }
    for bond in molecule.bonds() {
        if let [Some(begin), Some(end)] = [bond.begin, bond.end].map(|end| numbers[end as usize]) {
            let (direction, flags) = (bond.direction, bond.flags);
            let bond = BondData { direction, flags, ..BondData::new(begin, end, bond.order) };
            scaffold.add_bond_data(bond).expect("both ends were added");
        }
    }
    scaffold
}
