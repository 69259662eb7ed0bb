//! A SMILES string, read as RDKit's `MolFromSmiles` reads it.

use omgkit_core::MolBuilder;

use crate::error::Error;
use crate::{atoms, fragment, hydrogens, sanitise, scaffold, stereo};

/// Atoms in the order of the string, without the hydrogens that a count on their neighbour can stand
/// for.
#[derive(Clone, Debug)]
pub struct Molecule(pub(crate) MolBuilder);

impl Molecule {
    /// The longest string that is read.
    pub const MOST_CHARACTERS: usize = 10_000;
    /// The most atoms in one string, those written as `[H]` among them.
    pub const MOST_ATOMS: usize = 1000;
    /// The most ring closures in one string.
    pub const MOST_RINGS: usize = 200;

    /// Reads one string, which may end in a block of CXSMILES.
    ///
    /// # Errors
    ///
    /// When it is not SMILES, describes what cannot exist, or is past a limit.
    pub fn parse(smiles: &str) -> Result<Self, Error> {
        Error::unless_within(smiles.len(), Self::MOST_CHARACTERS, "characters")?;
        let smiles = bare(smiles)?;
        let mut molecule =
            omgkit_io::smiles::parse(smiles).map_err(|error| Error::of_syntax(&error))?;
        check_links(smiles)?;
        Error::unless_within(molecule.num_atoms(), Self::MOST_ATOMS, "atoms")?;
        let parts = 1 + smiles.matches('.').count();
        let closures = (molecule.num_bonds() + parts).saturating_sub(molecule.num_atoms());
        Error::unless_within(closures, Self::MOST_RINGS, "rings")?;
        hydrogens::fold(&mut molecule);
        sanitise::run(&mut molecule).map_err(|error| Error::of_chemistry(&error))?;
        stereo::perceive(&mut molecule);
        Ok(Self(molecule))
    }

    /// The symbol of each atom's element, or `*`.
    pub fn elements(&self) -> impl ExactSizeIterator<Item = &'static str> {
        self.0.atoms().iter().map(atoms::symbol)
    }

    /// The two atoms of each bond, in RDKit's order.
    pub fn bonds(&self) -> impl ExactSizeIterator<Item = [u32; 2]> {
        self.0.bonds().iter().map(|bond| [bond.begin, bond.end])
    }

    /// The Bemis–Murcko scaffold with its stereochemistry, as a string that is equal for equal
    /// scaffolds. It is empty for a molecule without rings.
    pub fn scaffold(&self) -> String {
        scaffold::of(&self.0)
    }

    /// These `atoms` and the bonds between them, without stereochemistry; `with_ends`, also the atoms
    /// that they are bonded to, each as `*`. A piece of an aromatic ring stays aromatic, so read the
    /// string as SMARTS.
    pub fn fragment(&self, atoms: &[u32], with_ends: bool) -> String {
        fragment::of(&self.0, atoms, with_ends)
    }
}

/// Without a block of CXSMILES, provided that it changes no atom or bond.
fn bare(text: &str) -> Result<&str, Error> {
    let Some((smiles, rest)) = text.trim().split_once(char::is_whitespace) else {
        return Ok(text.trim());
    };
    let block = rest.trim_start().strip_prefix('|').and_then(|rest| rest.strip_suffix('|'));
    let changes = |field: &str| {
        ["^", "C:", "H:", "Z:", "c:", "t:", "ctu:"].iter().any(|key| field.starts_with(key))
    };
    match block {
        Some(block) if !block.split(',').any(changes) => Ok(smiles),
        Some(_) => Err(Error(
            "its CXSMILES block sets radicals or bonds, which is not read; write plain SMILES"
                .into(),
        )),
        None => Err(Error(format!(
            "it has a space at character {}; remove it, or move what follows to another column",
            smiles.chars().count() + 1
        ))),
    }
}

/// omgkit passes over a dot without an atom on each side, and moves the bond of `C=(O)` into the branch.
fn check_links(smiles: &str) -> Result<(), Error> {
    let is_stray = |pair: &[u8]| {
        matches!(pair, [b'.', b'.' | b')'] | [b'(', b'.'])
            || pair[1] == b'(' && b"-=#$:/\\>".contains(&pair[0])
    };
    let inside = smiles.as_bytes().windows(2).position(is_stray).map(|place| place + 1);
    let last = smiles.ends_with('.').then(|| smiles.len() - 1);
    match smiles.starts_with('.').then_some(0).or(inside).or(last) {
        Some(place) => {
            Err(Error(format!("an atom is missing near character {}; add it", place + 1)))
        }
        None => Ok(()),
    }
}

#[test]
fn a_fragment_keeps_charges_and_aromatic_atoms_however_it_was_written() {
    let of = |smiles, atoms: &[u32]| Molecule::parse(smiles).unwrap().fragment(atoms, false);
    let nitro = of("O=[N+]([O-])c1ccccc1", &[0, 1, 2, 3]);
    assert_eq!(nitro, of("C1=CC=CC=C1N(=O)=O", &[8, 7, 6, 5]));
    assert!(["[N+]", "[O-]", "=", "c"].iter().all(|piece| nitro.contains(piece)), "{nitro}");
    assert_eq!(of("Cc1ccccc1", &[2, 3, 4]), "ccc");
    assert_eq!(of("N[C@@H](C)C(=O)O", &[0, 1]), of("NC(C)C(=O)O", &[0, 1]));
}

#[test]
fn its_ends_tell_an_ether_from_an_alcohol_and_a_ketone() {
    let oxygen = |smiles| Molecule::parse(smiles).unwrap().fragment(&[0], true);
    assert_eq!(["O(C)C", "OC", "O=C"].map(oxygen), ["*O*", "*O", "*=O"]);
}
