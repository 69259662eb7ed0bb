//! What the columns of a table hold, which is the evidence for its shape.

use std::collections::{HashMap, HashSet};

use super::rows::Row;
use crate::data::value;

/// A survey ends after about this many cells.
const CELLS: usize = 400_000;
/// Later columns are only counted.
const COLUMNS: usize = 8;

/// What most cells of a column are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Kind {
    #[default]
    Whole,
    Fractions,
    Words,
}

#[derive(Default)]
pub(super) struct Profile {
    pub kind: Kind,
    /// Equal cells have equal codes, in every column. An empty one has none.
    pub cells: Vec<Option<u32>>,
    pub values: HashSet<u32>,
}

pub(super) struct Survey {
    pub rows: usize,
    /// The most cells in a row, without the dictionary that networkx writes third.
    pub width: usize,
    /// At least two.
    pub columns: Vec<Profile>,
    /// The text of each code.
    pub texts: Vec<String>,
}

impl Survey {
    pub fn of(source: impl Iterator<Item = Row>) -> Self {
        let mut columns: Vec<Profile> = (0..COLUMNS).map(|_| Profile::default()).collect();
        let (mut codes, mut texts) = (HashMap::new(), Vec::new());
        let (mut rows, mut width, mut seen) = (0, 0, 0);
        for row in source {
            let cells = if row.cell(2).starts_with('{') { &row.cells[..2] } else { &row.cells };
            for (column, profile) in columns.iter_mut().enumerate() {
                let cell = cells.get(column).filter(|cell| !cell.is_empty());
                let code = cell.map(|cell| {
                    *codes.entry(value::category(cell).into_owned()).or_insert_with_key(|text| {
                        texts.push(text.clone());
                        texts.len() as u32 - 1
                    })
                });
                profile.cells.push(code);
                profile.values.extend(code);
            }
            (rows, width, seen) =
                (rows + 1, width.max(cells.len()), seen + cells.len().max(COLUMNS));
            if seen > CELLS && rows > COLUMNS {
                break;
            }
        }
        columns.truncate(width.max(2));
        let kinds: Vec<_> = texts.iter().map(|text| kind(text)).collect();
        for profile in &mut columns {
            let cells = || profile.cells.iter().flatten().map(|&code| kinds[code as usize]);
            let count = |kind| cells().filter(|&found| found == kind).count();
            profile.kind = match (count(Kind::Words), count(Kind::Fractions)) {
                (words, _) if 2 * words > cells().count() => Kind::Words,
                (_, 0) => Kind::Whole,
                _ => Kind::Fractions,
            };
        }
        Self { rows, width, columns, texts }
    }

    pub fn kind(&self, column: usize) -> Kind {
        self.columns[column].kind
    }

    pub fn distinct(&self, column: usize) -> usize {
        self.columns[column].values.len()
    }

    /// The share of two columns' values that both have. It is high for the ends of edges.
    pub fn overlap(&self, [a, b]: [usize; 2]) -> f64 {
        let shared = self.columns[a].values.intersection(&self.columns[b].values).count();
        shared as f64 / (self.distinct(a) + self.distinct(b) - shared).max(1) as f64
    }

    pub fn pairs(&self, [a, b]: [usize; 2]) -> impl Iterator<Item = [u32; 2]> {
        let cells = self.columns[a].cells.iter().zip(&self.columns[b].cells);
        cells.filter_map(|(&a, &b)| Some([a?, b?]))
    }

    /// The self-loops, if `ends` held edges.
    pub fn loops(&self, ends: [usize; 2]) -> usize {
        self.pairs(ends).filter(|[from, to]| from == to).count()
    }

    /// The rows that would repeat an edge.
    pub fn repeats(&self, ends: [usize; 2]) -> usize {
        self.pairs(ends).count() - self.pairs(ends).collect::<HashSet<_>>().len()
    }

    /// Whether nearly every row has a value of its own. Real tables repeat a few.
    pub fn is_key(&self, column: usize) -> bool {
        self.rows > 1 && 20 * self.distinct(column) > 19 * self.rows
    }

    pub fn whole(&self, code: u32) -> Option<i64> {
        value::whole(&self.texts[code as usize])
    }

    pub fn counts_rows(&self, column: usize) -> bool {
        let cells = self.columns[column].cells.iter();
        is_count(cells.map(|code| code.and_then(|code| self.whole(code))))
    }
}

fn kind(text: &str) -> Kind {
    match value::whole(text) {
        Some(_) => Kind::Whole,
        None if value::is_number(text) => Kind::Fractions,
        None => Kind::Words,
    }
}

/// Whether `numbers` go up by one, from 0 or 1.
pub(super) fn is_count(numbers: impl IntoIterator<Item = Option<i64>>) -> bool {
    let mut numbers = numbers.into_iter();
    let Some(Some(first @ (0 | 1))) = numbers.next() else { return false };
    numbers.zip(first + 1..).all(|(number, expected)| number == Some(expected))
}
