//! What stereochemistry asks of the rings.

use omgkit_chem::Ring;
use omgkit_core::{BondFlags, MolBuilder};

pub(crate) struct Rings(Vec<Ring>);

impl Rings {
    pub fn of(molecule: &MolBuilder) -> Self {
        Self(omgkit_chem::ring_set(molecule))
    }

    /// Whether it lies in a ring of under eight atoms, which leaves a double bond one geometry.
    pub fn hold_fast(&self, bond: u32) -> bool {
        self.0.iter().any(|ring| ring.atoms.len() < 8 && ring.bonds.contains(&bond))
    }

    /// Whether a nitrogen here cannot turn inside out: in a ring of three, or at a bridgehead.
    pub fn lock(&self, molecule: &MolBuilder, atom: u32) -> bool {
        let own = Vec::from_iter(self.0.iter().filter(|ring| ring.atoms.contains(&atom)));
        let is_bridged = |ring: &&Ring| {
            let shared =
                |other: &Ring| other.bonds.iter().filter(|b| ring.bonds.contains(b)).count();
            own.iter().any(|other| other.bonds != ring.bonds && shared(other) > 1)
        };
        own.iter().any(|ring| ring.atoms.len() == 3)
            || along_rings(molecule, atom).count() > 2 && own.iter().all(is_bridged)
    }
}

/// The neighbours of `atom` that share a ring with it.
pub(crate) fn along_rings(molecule: &MolBuilder, atom: u32) -> impl Iterator<Item = u32> {
    let is_in_ring = |bond: u32| molecule.bonds()[bond as usize].flags.contains(BondFlags::IN_RING);
    molecule.neighbors(atom).filter(move |&(_, bond)| is_in_ring(bond)).map(|(other, _)| other)
}

/// The atoms that ring bonds lead to from `start`, with itself.
pub(crate) fn system(molecule: &MolBuilder, start: u32) -> Vec<u32> {
    let (mut found, mut next) = (vec![start], 0);
    while let Some(&atom) = found.get(next) {
        for other in along_rings(molecule, atom) {
            if !found.contains(&other) {
                found.push(other);
            }
        }
        next += 1;
    }
    found
}
