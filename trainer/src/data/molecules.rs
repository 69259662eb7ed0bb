//! Molecules as graphs.

use std::collections::{BTreeMap, BTreeSet};

use graphcam_chem::{Featurizer, Molecule, Pattern};
use rayon::prelude::*;

use super::arcs::Arcs;
use super::dataset::{Chemistry, Dataset};
use super::graph::{Graph, NodeIds, Written};
use crate::wording::{quoted, verbatim};
use crate::{Error, Result};

/// What turns strings into graphs.
pub(crate) struct Recipe {
    featurizer: Featurizer,
    patterns: Vec<(String, Pattern)>,
}

impl Recipe {
    /// Each of `smarts` is `NAME=PATTERN`.
    pub fn new(featurizer: Featurizer, smarts: &[String]) -> Result<Self> {
        let mut patterns = Vec::<(String, _)>::new();
        for text in smarts {
            let at = |message: &str| Error::new(message).at(format!("--smarts {}", quoted(text)));
            let is_name = |name: &str| {
                !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_- ".contains(c))
            };
            let parts = text.split_once('=').filter(|(name, _)| is_name(name.trim()));
            let (name, pattern) =
                parts.ok_or_else(|| at("write NAME=PATTERN, as in ketone=[CX3]=O"))?;
            if patterns.iter().any(|(known, _)| known == name.trim()) {
                return Err(at("another pattern has this name; give each its own"));
            }
            let pattern = Pattern::parse(pattern).map_err(|fault| at(&fault.to_string()))?;
            patterns.push((name.trim().into(), pattern));
        }
        Ok(Self { featurizer, patterns })
    }

    /// The graph of the string in `row`, counted from 0, or why it has none.
    pub fn graph(&self, smiles: &str, row: usize) -> Result<Graph, String> {
        if smiles.trim().is_empty() {
            return Err("it has no SMILES; fill it in".into());
        }
        let refusal = |fault| format!("{}: {fault}", verbatim(smiles));
        let molecule = Molecule::parse(smiles).map_err(refusal)?;
        let features = self.featurizer.features(&molecule).map_err(refusal)?;
        let both_ways = molecule
            .bonds()
            .zip(&features.bonds)
            .flat_map(|([a, b], row)| [(a, b, row), (b, a, row)]);
        let mut listed = Vec::from_iter(both_ways);
        listed.sort_unstable_by_key(|&(receiver, sender, _)| (receiver, sender));
        let mut arcs = Arcs::with_capacity(features.atoms.len(), listed.len());
        arcs.senders.extend(listed.iter().map(|arc| arc.1));
        arcs.attributes = listed.iter().flat_map(|arc| arc.2.map(f32::from)).collect();
        let ends = (0..features.atoms.len() as u32)
            .map(|atom| listed.partition_point(|arc| arc.0 <= atom));
        arcs.offsets.extend(ends.map(|end| end as u32));

        let (mut masks, mut matches) = (BTreeMap::new(), Vec::new());
        for (name, pattern) in &self.patterns {
            let (found, mut mask) = (pattern.matches(&molecule), vec![false; features.atoms.len()]);
            found.iter().flatten().for_each(|&atom| mask[atom as usize] = true);
            masks.insert(name.clone(), mask);
            matches.push(found);
        }
        let (smiles, elements) = (smiles.trim().into(), molecule.elements().collect());
        Ok(Graph {
            name: None,
            ids: NodeIds::CountedFrom(0),
            directed: false,
            offsets: arcs.offsets.clone(),
            neighbours: arcs.senders.clone(),
            unmerged: arcs.unless_plain(listed.len()),
            labels: Vec::new(),
            attributes: features.atoms.as_flattened().iter().copied().map(f32::from).collect(),
            class: None,
            masks,
            written: Some(Box::new(Written { smiles, row, line: None, elements, matches })),
            kept: None,
        })
    }

    /// A data set without a name or a target, of graphs that this has made.
    pub fn dataset(&self, graphs: Vec<Graph>) -> Dataset {
        let (featurizer, columns) = (self.featurizer, self.featurizer.columns);
        Dataset {
            graphs,
            attributes: columns.atom_sizes().len(),
            edge_attributes: columns.bond_sizes().len(),
            chemistry: Some(Chemistry { featurizer, skipped: 0 }),
            ..Dataset::empty()
        }
    }
}

impl Dataset {
    /// Molecules in memory. [`load`](super::load) reads them from a table.
    ///
    /// ```
    /// use graphcam::chem::{Columns, Featurizer};
    ///
    /// let data = graphcam::data::Dataset::from_smiles(&["CCO"], Featurizer::new(Columns::Ogb))?;
    /// assert_eq!(data.graphs()[0].neighbours(1), [0, 2]);
    /// # Ok::<(), graphcam::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// For the first string that is no molecule.
    pub fn from_smiles(strings: &[impl AsRef<str> + Sync], featurizer: Featurizer) -> Result<Self> {
        let recipe = Recipe::new(featurizer, &[])?;
        let graph = |(row, smiles): (usize, &_)| {
            recipe.graph(AsRef::as_ref(smiles), row).map_err(|fault| match strings.len() {
                1 => Error::new(fault),
                _ => Error::new(fault).at(format_args!("molecule {row}")),
            })
        };
        let graphs: Vec<_> = match strings {
            [only] => vec![graph((0, only))],
            _ => strings.par_iter().enumerate().map(graph).collect(),
        };
        Ok(recipe.dataset(graphs.into_iter().collect::<Result<_>>()?))
    }
}

impl Graph {
    /// The molecule that it was made from.
    pub(crate) fn molecule(&self) -> Option<Molecule> {
        Molecule::parse(self.smiles()?).ok()
    }

    /// The symbol of each atom, if this is a molecule.
    pub(crate) fn elements(&self) -> &[&'static str] {
        self.written.as_ref().map_or(&[], |written| &written.elements)
    }

    /// Its elements that are not among those `seen` in training, if those are known.
    #[doc(hidden)]
    pub fn new_elements(&self, seen: &[String]) -> BTreeSet<&'static str> {
        let is_new = |element: &&str| !seen.is_empty() && seen.iter().all(|known| known != element);
        self.elements().iter().copied().filter(is_new).collect()
    }
}
