//! Which of the `@`, `/` and `\` in a string mean something, by RDKit's legacy perception.

use std::collections::BTreeSet;

use omgkit_core::valence::explicit_valence_nonstrict;
use omgkit_core::{
    AtomFlags, BondDirection, BondFlags, BondOrder, BondStereo, ChiralTag, Hybridization,
    MolBuilder,
};

use crate::rings::{self, Rings};
use crate::{atoms, ranks};

/// Takes the mark from each atom that is no stereocentre. Double bonds become cis or trans by their
/// first neighbours in rank, so that cis is Z.
pub(crate) fn perceive(molecule: &mut MolBuilder) {
    let marked = (0..).zip(molecule.atoms()).filter(|(_, atom)| {
        atom.chiral_tag.is_tetrahedral() || atom.chiral_tag == ChiralTag::Allene
    });
    let marked = Vec::from_iter(marked.map(|(index, _)| index));
    if marked.is_empty() && molecule.bonds().iter().all(|b| b.direction == BondDirection::None) {
        return;
    }
    let mut state = Perception {
        rings: Rings::of(molecule),
        ranks: ranks::of(molecule),
        hands: vec![None; molecule.num_atoms()],
        geometries: vec![None; molecule.num_bonds()],
        molecule,
    };
    // Two branches may differ in nothing but what the round before has found.
    while state.settle(&marked) {
        state.rank_again();
    }
    let void = Vec::from_iter(marked.into_iter().filter(|&atom| !state.is_meant(atom)));
    for (bond, geometry) in (0..).zip(state.geometries) {
        let (stereo, beside) = geometry.unwrap_or((BondStereo::None, [u32::MAX; 2]));
        let mut bond = molecule.bond_mut(bond).expect("there is an entry for each");
        bond.set_stereo(stereo);
        bond.set_stereo_atoms(beside);
    }
    void.into_iter().for_each(|atom| unmark(molecule, atom));
}

/// RDKit takes the H of `[C@H]` to have been written for the mark's sake, and counts anew.
fn unmark(molecule: &mut MolBuilder, index: u32) {
    let atom = molecule.atom_mut(index).expect("it was marked");
    atom.chiral_tag = ChiralTag::Unspecified;
    let is_plain = atom.formal_charge == 0 && !atom.flags.contains(AtomFlags::AROMATIC);
    if is_plain && atom.num_explicit_hs == 1 && atom.flags.contains(AtomFlags::NO_IMPLICIT) {
        atoms::count_hydrogens_anew(molecule, index);
    }
}

struct Perception<'m> {
    molecule: &'m MolBuilder,
    rings: Rings,
    ranks: Vec<usize>,
    /// For each atom that is known as a centre, whether it is R.
    hands: Vec<Option<bool>>,
    /// For each bond that is known as E or Z, that and the first neighbour by rank at each end.
    geometries: Vec<Option<(BondStereo, [u32; 2])>>,
}

impl Perception<'_> {
    /// Names what the present ranks allow, and tells whether new ranks could name more.
    fn settle(&mut self, marked: &[u32]) -> bool {
        let (mut has_named, mut is_open) = (false, false);
        for &atom in marked {
            if self.hands[atom as usize].is_none() && self.may_be_centre(atom) {
                self.hands[atom as usize] = self.hand(atom);
                has_named |= self.hands[atom as usize].is_some();
                is_open |= self.hands[atom as usize].is_none();
            }
        }
        for bond in 0..self.geometries.len() {
            if self.geometries[bond].is_none() && self.may_have_geometry(bond) {
                self.geometries[bond] = self.geometry(bond);
                has_named |= self.geometries[bond].is_some();
                is_open |= self.geometries[bond].is_none();
            }
        }
        has_named && is_open
    }

    /// R goes before S, and Z before E.
    fn rank_again(&mut self) {
        let key = |atom: usize| {
            let bonds = self.molecule.neighbors(atom as u32);
            let known = bonds.filter_map(|(_, bond)| self.geometries[bond as usize]);
            let weight = known.map(|(stereo, _)| 1 + usize::from(stereo == BondStereo::Cis));
            (self.ranks[atom], self.hands[atom], weight.sum::<usize>())
        };
        self.ranks = ranks::refined(self.molecule, &Vec::from_iter((0..self.ranks.len()).map(key)));
    }

    /// The ranks of the neighbours, but for one to which `atom` only lends a lone pair.
    fn ligands(&self, atom: u32) -> Vec<usize> {
        let counts = |&(_, bond): &(u32, u32)| {
            let bond = self.molecule.bonds()[bond as usize];
            bond.order != BondOrder::Dative || bond.begin != atom
        };
        let others = self.molecule.neighbors(atom).filter(counts);
        others.map(|(other, _)| self.ranks[other as usize]).collect()
    }

    fn may_be_centre(&self, index: u32) -> bool {
        let (molecule, atom) = (self.molecule, self.molecule.atoms()[index as usize]);
        let is_conjugated = |(_, bond): (u32, u32)| {
            molecule.bonds()[bond as usize].flags.contains(BondFlags::CONJUGATED)
        };
        let is_protium = |(other, _): (u32, u32)| {
            let other = molecule.atoms()[other as usize];
            (other.atomic_num, other.isotope) == (1, 0)
        };
        match (self.ligands(index).len(), atoms::hydrogens(&atom), atom.atomic_num) {
            _ if !atom.chiral_tag.is_tetrahedral() => false,
            (4, 0, _) | (3, 0, 15 | 33) | (2, 1 | 2, 15 | 33) => true,
            (3, 1, _) => !molecule.neighbors(index).any(is_protium),
            (3, 0, 7) => {
                atom.hybridization == Hybridization::Sp3
                    && !molecule.neighbors(index).any(is_conjugated)
                    && self.rings.lock(molecule, index)
            }
            (3, 0, 16 | 34) => matches!(
                (explicit_valence_nonstrict(molecule, index), atom.formal_charge),
                (4, _) | (3, 1)
            ),
            _ => false,
        }
    }

    fn hand(&self, index: u32) -> Option<bool> {
        let (atom, ligands) = (self.molecule.atoms()[index as usize], self.ligands(index));
        let mut swaps = usize::from(ligands.len() == 3 && atoms::hydrogens(&atom) == 1);
        for (place, rank) in ligands.iter().enumerate() {
            if ligands[..place].contains(rank) {
                return None;
            }
            swaps += ligands[..place].iter().filter(|earlier| *earlier > rank).count();
        }
        Some((atom.chiral_tag == ChiralTag::Cw) == swaps.is_multiple_of(2))
    }

    fn may_have_geometry(&self, index: usize) -> bool {
        let bond = self.molecule.bonds()[index];
        bond.order == BondOrder::Double
            && [bond.begin, bond.end].iter().all(|&end| matches!(self.molecule.degree(end), 2 | 3))
            && !self.rings.hold_fast(index as u32)
    }

    fn geometry(&self, index: usize) -> Option<(BondStereo, [u32; 2])> {
        let bond = self.molecule.bonds()[index];
        let (first, side) = self.leader(bond.begin, bond.end)?;
        let (second, other_side) = self.leader(bond.end, bond.begin)?;
        Some((
            if side == other_side { BondStereo::Cis } else { BondStereo::Trans },
            [first, second],
        ))
    }

    /// The first by rank of the neighbours at one `end` of a double bond, and its side.
    fn leader(&self, end: u32, partner: u32) -> Option<(u32, BondDirection)> {
        let side = |bond: u32| atoms::direction_from(&self.molecule.bonds()[bond as usize], end);
        let others = self.molecule.neighbors(end).filter(|&(other, _)| other != partner);
        let mut others = Vec::from_iter(others.map(|(other, bond)| (other, side(bond))));
        let rank = |atom: u32| self.ranks[atom as usize];
        others.sort_by_key(|&(other, _)| rank(other));
        match others[..] {
            [(_, BondDirection::None)] => None,
            [only] => Some(only),
            [(low, a), (high, b)] if rank(low) == rank(high) || a == b => None,
            [(_, side), (high, BondDirection::None)] => Some((high, side.flipped())),
            _ => others.pop(),
        }
    }

    /// A centre; or one of the two marks that make a ring cis or trans, as in 1,4-dimethylcyclohexane.
    fn is_meant(&self, atom: u32) -> bool {
        let is_partner = |other| other != atom && self.may_face_another(other);
        self.hands[atom as usize].is_some()
            || self.may_face_another(atom)
                && rings::system(self.molecule, atom).into_iter().any(is_partner)
    }

    fn may_face_another(&self, index: u32) -> bool {
        let (molecule, atom) = (self.molecule, self.molecule.atoms()[index as usize]);
        let is_amine =
            atom.atomic_num == 7 && molecule.degree(index) + atoms::hydrogens(&atom) == 3;
        if atom.chiral_tag == ChiralTag::Unspecified
            || self.hands[index as usize].is_some()
            || is_amine && !self.rings.lock(molecule, index)
        {
            return false;
        }
        let rank = |other: u32| self.ranks[other as usize];
        let inside = Vec::from_iter(rings::along_rings(molecule, index));
        let outside = molecule.neighbors(index).filter(|(other, _)| !inside.contains(other));
        let alike = inside.len() - BTreeSet::from_iter(inside.iter().copied().map(rank)).len();
        match Vec::from_iter(outside.map(|(other, _)| rank(other)))[..] {
            [] => alike == 1 && inside.len() > 2,
            [_] => alike > 0,
            [a, b] => alike > 0 && a != b,
            _ => false,
        }
    }
}
