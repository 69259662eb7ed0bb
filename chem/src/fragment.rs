//! A part of a molecule as a string.

use omgkit_core::{AtomData, AtomFlags, BondData, ChiralTag, MolBuilder};

pub(crate) fn of(molecule: &MolBuilder, atoms: &[u32], with_ends: bool) -> String {
    let (mut part, mut numbers) = (MolBuilder::new(), vec![None; molecule.num_atoms()]);
    for (index, atom) in (0..).zip(molecule.atoms()).filter(|(index, _)| atoms.contains(index)) {
        let mut atom = AtomData { chiral_tag: ChiralTag::Unspecified, atom_map: 0, ..*atom };
        // Brackets around a stereocentre say nothing once its tag is gone.
        if molecule.atoms()[index as usize].chiral_tag != ChiralTag::Unspecified
            && atom.formal_charge == 0
        {
            atom.flags.remove(AtomFlags::NO_IMPLICIT);
            atom.num_explicit_hs = 0;
        }
        numbers[index as usize] = Some(part.add_atom_data(atom));
    }
    for bond in
        molecule.bonds().iter().filter(|b| atoms.contains(&b.begin) || atoms.contains(&b.end))
    {
        for end in [bond.begin, bond.end].into_iter().filter(|_| with_ends) {
            numbers[end as usize].get_or_insert_with(|| part.add_atom(0));
        }
        if let [Some(begin), Some(end)] = [bond.begin, bond.end].map(|end| numbers[end as usize]) {
            let bond = BondData { flags: bond.flags, ..BondData::new(begin, end, bond.order) };
            part.add_bond_data(bond).expect("both ends were added");
        }
    }
    omgkit_io::canon::canonical_smiles(&part).smiles
}
