//! Which atoms are in rings, and what stereochemistry asks of those.

use omgkit_chem::Ring;
use omgkit_core::{AtomFlags, BondFlags, BondOrder, MolBuilder};

/// Flags the atoms and bonds that lie in a ring, and tells whether there are any. A dative bond closes none.
pub(crate) fn mark(molecule: &mut MolBuilder) -> bool {
    // A spanning forest: each atom's depth, its parent and their bond. Any other bond closes a ring.
    let mut forest = vec![None::<[u32; 3]>; molecule.num_atoms()];
    let (mut waiting, mut closures) = (Vec::with_capacity(forest.len()), Vec::new());
    for root in 0..forest.len() {
        if forest[root].is_none() {
            forest[root] = Some([0, root as u32, u32::MAX]);
            waiting.push((root as u32, 0, u32::MAX));
        }
        while let Some((atom, depth, way_in)) = waiting.pop() {
            for (other, bond) in molecule.neighbors(atom).filter(|&(_, bond)| bond != way_in) {
                match forest[other as usize] {
                    _ if molecule.bonds()[bond as usize].order == BondOrder::Dative => {}
                    Some(_) => closures.extend((atom < other).then_some((bond, [atom, other]))),
                    None => {
                        forest[other as usize] = Some([depth + 1, atom, bond]);
                        waiting.push((other, depth + 1, bond));
                    }
                }
            }
        }
    }
    for &(closure, mut ends) in &closures {
        flag(molecule, closure);
        while ends[0] != ends[1] {
            let steps = ends.map(|end| forest[end as usize].unwrap_or_default());
            let deeper = usize::from(steps[1][0] > steps[0][0]);
            flag(molecule, steps[deeper][2]);
            ends[deeper] = steps[deeper][1];
        }
    }
    !closures.is_empty()
}

fn flag(molecule: &mut MolBuilder, index: u32) {
    let mut bond = molecule.bond_mut(index).expect("it was found in the molecule");
    bond.flags_mut().insert(BondFlags::IN_RING);
    for end in [bond.get().begin, bond.get().end] {
        molecule.atom_mut(end).expect("a bond has two ends").flags.insert(AtomFlags::IN_RING);
    }
}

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
