//! The priorities by which RDKit's legacy perception tells E from Z, and a centre from none. They only
//! approximate those of Cahn, Ingold and Prelog, but the features were made with them.

use omgkit_core::{AtomData, BondOrder, MolBuilder, element};

use crate::atoms;

/// A rank for each atom. Atoms that cannot be told apart share one.
pub(crate) fn of(molecule: &MolBuilder) -> Vec<usize> {
    let key = |atom: &AtomData| (atom.atomic_num, excess_mass(atom), atom.atom_map);
    refined(molecule, &Vec::from_iter(molecule.atoms().iter().map(key)))
}

/// An isotope that is written ranks above the same one left unsaid.
fn excess_mass(atom: &AtomData) -> i32 {
    let usual = element::by_atomic_num(atom.atomic_num).map_or(0, |element| element.common_isotope);
    match i32::from(atom.isotope) - i32::from(usual) {
        _ if atom.isotope == 0 => 0,
        excess @ 0.. => excess + 1,
        excess => excess,
    }
}

/// Ranks by `keys`, and breaks ties by the neighbours' ranks for as long as that helps.
pub(crate) fn refined(molecule: &MolBuilder, keys: &[impl Ord]) -> Vec<usize> {
    let mut ranks = ranked(keys);
    for _ in 0..=keys.len() / 2 {
        let surroundings = |atom: u32| {
            let mut around = Vec::new();
            for (other, bond) in molecule.neighbors(atom) {
                let copies = copies(molecule, other, molecule.bonds()[bond as usize].order);
                around.extend(std::iter::repeat_n(ranks[other as usize] + 1, copies));
            }
            around.sort_unstable_by(|a, b| b.cmp(a));
            around.resize(around.len() + atoms::hydrogens(&molecule.atoms()[atom as usize]), 0);
            (ranks[atom as usize], around)
        };
        let finer = ranked(&Vec::from_iter((0..keys.len() as u32).map(surroundings)));
        if std::mem::replace(&mut ranks, finer) == ranks {
            break;
        }
    }
    ranks
}

/// How often `neighbour` is counted: twice the bond's order, but for a phosphoryl group.
fn copies(molecule: &MolBuilder, neighbour: u32, order: BondOrder) -> usize {
    let is_phosphorus = molecule.atoms()[neighbour as usize].atomic_num == 15;
    match (order, molecule.degree(neighbour)) {
        (BondOrder::Double, 3 | 4) if is_phosphorus => 1,
        _ => (2.0 * order.as_double()) as usize,
    }
}

fn ranked(keys: &[impl Ord]) -> Vec<usize> {
    let mut order = Vec::from_iter(0..keys.len());
    order.sort_unstable_by_key(|&atom| &keys[atom]);
    let mut ranks = vec![0; keys.len()];
    for (rank, equals) in order.chunk_by(|&a, &b| keys[a] == keys[b]).enumerate() {
        equals.iter().for_each(|&atom| ranks[atom] = rank);
    }
    ranks
}
