//! A molecule as rows of small whole numbers, each of which picks a row of an embedding table.

use std::fmt;
use std::str::FromStr;

use omgkit_core::{
    AtomFlags, BondData, BondFlags, BondOrder, BondStereo, ChiralTag, Hybridization, MolBuilder,
};
use serde::{Deserialize, Serialize};

use crate::atoms;
use crate::error::Error;
use crate::molecule::Molecule;

/// Whose numbers the columns hold. Both have the same columns in the same order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Columns {
    /// Those of `ogb.utils.smiles2graph`.
    #[default]
    Ogb,
    /// Those of `torch_geometric.utils.from_smiles`.
    Pyg,
}

impl Columns {
    /// The names of an atom's columns.
    pub const OF_ATOMS: [&str; 9] = [
        "element",
        "chirality",
        "degree",
        "charge",
        "hydrogens",
        "radical electrons",
        "hybridisation",
        "aromatic",
        "in a ring",
    ];
    /// The place of the column that depends on how the string was written.
    pub const CHIRALITY: usize = 1;

    /// How many values each column of an atom has.
    pub fn atom_sizes(self) -> [usize; 9] {
        match self {
            Self::Ogb => [119, 5, 12, 12, 10, 6, 6, 2, 2],
            Self::Pyg => [119, 9, 11, 12, 9, 5, 8, 2, 2],
        }
    }

    /// The same for a bond's type, stereo and conjugation.
    pub fn bond_sizes(self) -> [usize; 3] {
        match self {
            Self::Ogb => [5, 6, 2],
            Self::Pyg => [22, 6, 2],
        }
    }

    /// The numbers of an atom, which may lie outside their columns.
    fn atom(self, molecule: &MolBuilder, index: u32) -> [i32; 9] {
        let atom = molecule.atoms()[index as usize];
        let (element, hydrogens) = (i32::from(atom.atomic_num), atoms::hydrogens(&atom));
        let chirality = match atom.chiral_tag {
            ChiralTag::Unspecified => 0,
            ChiralTag::Cw => 1,
            ChiralTag::Ccw => 2,
            ChiralTag::Allene => 5,
            ChiralTag::SquarePlanar => 6,
            ChiralTag::TrigonalBipyramidal => 7,
            ChiralTag::Octahedral => 8,
        };
        let hybridisation = match atom.hybridization {
            Hybridization::Unspecified => 0,
            Hybridization::S => 1,
            Hybridization::Sp => 2,
            Hybridization::Sp2 => 3,
            Hybridization::Sp3 => 4,
            Hybridization::Sp3d => 5,
            Hybridization::Sp3d2 => 6,
            // Neither list has it.
            Hybridization::Sp2d => -1,
        };
        let (element, hybridisation) = match self {
            Self::Ogb => (element - 1, hybridisation - 2),
            Self::Pyg => (element, hybridisation),
        };
        [
            element,
            chirality,
            (molecule.degree(index) + hydrogens) as i32,
            i32::from(atom.formal_charge) + 5,
            hydrogens as i32,
            atom.num_radical_electrons.into(),
            hybridisation,
            atom.flags.contains(AtomFlags::AROMATIC).into(),
            atom.flags.contains(AtomFlags::IN_RING).into(),
        ]
    }

    fn bond(self, bond: &BondData) -> [u8; 3] {
        let types = match bond.order {
            BondOrder::Unspecified => [4, 0],
            BondOrder::Single => [0, 1],
            BondOrder::Double => [1, 2],
            BondOrder::Triple => [2, 3],
            BondOrder::Quadruple => [4, 4],
            BondOrder::Aromatic => [3, 12],
            BondOrder::Dative => [4, 17],
        };
        let geometries = match bond.stereo {
            BondStereo::None => [0, 0],
            BondStereo::Z | BondStereo::Cis => [1, 2],
            BondStereo::E | BondStereo::Trans => [2, 3],
        };
        let own = |[ogb, pyg]: [u8; 2]| match self {
            Self::Ogb => ogb,
            Self::Pyg => pyg,
        };
        [own(types), own(geometries), bond.flags.contains(BondFlags::CONJUGATED).into()]
    }
}

impl fmt::Display for Columns {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Ogb => "ogb",
            Self::Pyg => "pyg",
        })
    }
}

impl FromStr for Columns {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = [Self::Ogb, Self::Pyg].into_iter().find(|columns| columns.to_string() == name);
        found.ok_or_else(|| Error(format!("{name:?} is no featurizer; choose ogb or pyg")))
    }
}

/// How a molecule becomes a graph. A model stores the one that it was trained with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Featurizer {
    /// Whose numbers the columns hold.
    pub columns: Columns,
    /// Without it that column is 0, and all spellings of a molecule give the same graph.
    pub chirality: bool,
}

/// A row for each atom, and for each of [`Molecule::bonds`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Features {
    /// See [`Columns::OF_ATOMS`].
    pub atoms: Vec<[u8; 9]>,
    /// Type, stereo and conjugation.
    pub bonds: Vec<[u8; 3]>,
}

impl Featurizer {
    /// With all `columns`, chirality among them.
    pub fn new(columns: Columns) -> Self {
        Self { columns, chirality: true }
    }

    /// This one, with or without the chirality column.
    #[must_use]
    pub fn with_chirality(self, chirality: bool) -> Self {
        Self { chirality, ..self }
    }

    /// The rows of `molecule`.
    ///
    /// # Errors
    ///
    /// Where PyG's list has no place for a value. OGB's lists end in one for all others.
    pub fn features(self, molecule: &Molecule) -> Result<Features, Error> {
        let (molecule, sizes) = (&molecule.0, self.columns.atom_sizes());
        let atom = |index: u32| {
            let mut row = [0; 9];
            for (column, value) in self.columns.atom(molecule, index).into_iter().enumerate() {
                row[column] = match self.columns {
                    _ if column == Columns::CHIRALITY && !self.chirality => 0,
                    _ if (0..sizes[column] as i32).contains(&value) => value as u8,
                    Columns::Ogb => sizes[column] as u8 - 1,
                    Columns::Pyg => {
                        let name = Columns::OF_ATOMS[column];
                        let symbol = atoms::symbol(&molecule.atoms()[index as usize]);
                        return Err(Error(format!(
                            "PyG has no number for the {name} of atom {index} ({symbol}); only a \
                             model with OGB's features reads this molecule"
                        )));
                    }
                };
            }
            Ok(row)
        };
        Ok(Features {
            atoms: (0..molecule.num_atoms() as u32).map(atom).collect::<Result<_, _>>()?,
            bonds: molecule.bonds().iter().map(|bond| self.columns.bond(bond)).collect(),
        })
    }
}

impl fmt::Display for Featurizer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {} chirality", self.columns, if self.chirality { "with" } else { "without" })
    }
}
