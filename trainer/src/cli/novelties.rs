//! Warnings about inputs that training never saw, over many graphs.

use std::collections::{BTreeMap, BTreeSet};

use super::output;
use crate::data::Dataset;
use crate::wording::{counted, listed};
use crate::{ModelFile, OutOfRange, out_of_range};

#[derive(Default, serde::Serialize)]
pub(super) struct Novelties {
    #[serde(skip)]
    molecules: usize,
    #[serde(skip)]
    elements: BTreeSet<&'static str>,
    /// The graphs with any input out of range.
    #[serde(rename = "out_of_range")]
    graphs: usize,
    /// The same by column.
    #[serde(rename = "out_of_range_by_column")]
    columns: BTreeMap<String, usize>,
}

impl Novelties {
    /// In these `graphs` of `data`.
    pub fn of(model: &ModelFile, data: &Dataset, graphs: &[usize]) -> Self {
        let (runtime, seen) = (model.runtime(), model.provenance().unwrap_or_default().elements);
        let mut found = Self::default();
        for graph in graphs.iter().filter_map(|&index| data.graphs().get(index)) {
            found.add(&graph.new_elements(&seen), &out_of_range(&runtime, graph));
        }
        found
    }

    /// Takes those of one graph.
    pub fn add(&mut self, elements: &BTreeSet<&'static str>, columns: &OutOfRange) {
        self.molecules += usize::from(!elements.is_empty());
        self.elements.extend(elements);
        self.graphs += usize::from(!columns.is_empty());
        columns.columns().for_each(|name| *self.columns.entry(name.into()).or_default() += 1);
    }

    pub fn warn_of_elements(&self) {
        if self.molecules > 0 {
            let (molecules, elements) =
                (counted(self.molecules, "molecule"), listed(&self.elements));
            output::warn(format_args!(
                "elements that training never saw ({elements}) are in {molecules}; trust those results less"
            ));
        }
    }

    pub fn warn(&self) {
        self.warn_of_elements();
        if self.graphs > 0 {
            let (graphs, columns) = (counted(self.graphs, "graph"), listed(self.columns.keys()));
            output::warn(format_args!(
                "inputs outside the trained range ({columns}) are in {graphs}; trust those results less"
            ));
        }
    }
}
