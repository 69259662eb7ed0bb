//! A value for each example, as the user wrote it.

use std::collections::{BTreeSet, HashMap};

use super::names::sorted;

/// A target, or the key of a split.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Column {
    /// The key, or `key[2]` for an item of a list.
    pub name: String,
    /// The file that holds it, unless that is the data set's own source.
    pub file: Option<String>,
    /// Whether `1,5` is one and a half in that file.
    pub decimal_comma: bool,
    /// The different values, sorted as classes are. A subset keeps those of the whole.
    pub values: Vec<String>,
    /// For each example, the place of its value, unless it is missing.
    pub cells: Vec<Option<u32>>,
}

impl Column {
    /// Of `cells` that are places in `values`, which need be neither sorted nor all in use.
    pub(super) fn new(name: String, values: &[String], mut cells: Vec<Option<u32>>) -> Self {
        let used: BTreeSet<_> = cells.iter().flatten().copied().collect();
        let kept = sorted(used.iter().map(|&place| values[place as usize].clone()).collect());
        let ranks: HashMap<_, _> = kept.iter().zip(0..).collect();
        cells.iter_mut().flatten().for_each(|place| *place = ranks[&values[*place as usize]]);
        Self { name, values: kept, cells, ..Self::default() }
    }

    pub fn value(&self, example: usize) -> Option<&str> {
        self.cells[example].map(|place| self.values[place as usize].as_str())
    }

    pub(super) fn subset(&self, examples: &[usize]) -> Self {
        Self {
            name: self.name.clone(),
            file: self.file.clone(),
            decimal_comma: self.decimal_comma,
            values: self.values.clone(),
            cells: examples.iter().map(|&example| self.cells[example]).collect(),
        }
    }
}

/// What a data set holds for its examples, besides the graphs' classes.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Columns {
    /// It is empty where the graphs' class is the target, or there is none.
    pub targets: Vec<Column>,
    /// Why the usual key `y` could not be read.
    pub problem: Option<String>,
    pub split_key: Option<Column>,
    /// The name of the graphs' class and its file, without values.
    pub class: Column,
}

impl Columns {
    pub fn subset(&self, examples: &[usize]) -> Self {
        Self {
            targets: self.targets.iter().map(|column| column.subset(examples)).collect(),
            problem: self.problem.clone(),
            split_key: self.split_key.as_ref().map(|column| column.subset(examples)),
            class: self.class.clone(),
        }
    }
}
