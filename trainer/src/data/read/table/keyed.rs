//! Telling a table with a row for each node or graph from a table of edges.

use super::super::text::Text;
use super::layout::{
    CLASS_COLUMN, ID_COLUMN, NAME_COLUMN, Table, column, named, plain, usual_ends,
};
use super::rows;
use super::survey::{Kind, Survey};
use crate::data::{ReadOptions, value};

pub(super) const ADVICE: &str = "this looks like a table with a row for each node, graph or \
    molecule, and not for each edge; give it to --node-table or --graph-table beside the graphs, \
    or if it does list edges, name their ends with --edge-columns FROM,TO";

fn is_key_name(name: &str) -> bool {
    ID_COLUMN.iter().chain(&NAME_COLUMN).any(|usual| *usual == plain(name))
}

/// Whether the table shows by itself that its first column is a key, which the second describes.
pub(super) fn is_evident(survey: &Survey, header: &[String]) -> bool {
    const MANY: usize = 20;
    if !survey.is_key(0) {
        return false;
    }
    let are_apart = survey.overlap([0, 1]) == 0.0;
    let is_named = matches!(header, [first, second, ..] if {
        let second = std::slice::from_ref(second);
        column(header, &["smiles"]).is_some()
            || column(second, &["label", "class"]).is_some()
            || is_key_name(first)
                && (column(second, &CLASS_COLUMN).is_some() || are_apart && survey.rows > 2)
    });
    let has_classes = (2..=MANY.min(survey.rows / 10)).contains(&survey.distinct(1))
        && match are_apart {
            true => !header.is_empty() || survey.kind(0) != survey.kind(1),
            false => survey.counts_rows(0) && survey.loops([0, 1]) > 0,
        };
    let is_glossary =
        survey.rows >= MANY && are_apart && survey.is_key(1) && survey.kind(1) == Kind::Words;
    is_named || has_classes || is_glossary
}

/// What a folder needs to know of a table that names no ends.
pub(in super::super) struct Outline {
    /// Empty unless the first row has a name that the rows below lack.
    pub header: Vec<String>,
    /// The values of each column in which every row has its own.
    pub keys: Vec<Vec<String>>,
    /// Its first column is such a one.
    pub is_keyed: bool,
    /// It is not a table of edges, whatever lies beside it.
    pub is_evident: bool,
    /// Its first two columns are unlike the ends of edges, or the first is called an id.
    pub is_likely: bool,
}

impl Outline {
    /// `None` for a table that names the ends of edges, and for what is no table.
    pub fn of(text: &Text, options: &ReadOptions) -> Option<Self> {
        let table = Table::new(text).ok()?;
        let has_chosen = |cells: &[String]| {
            options
                .edge_columns
                .as_ref()
                .is_some_and(|ends| ends.iter().all(|end| named(cells, end).is_some()))
        };
        if table.find_header(|cells| usual_ends(cells).is_some() || has_chosen(cells)).is_some() {
            return None;
        }
        let first = &table.head[table.first_wide()?];
        let below = Survey::of(rows::from(text, first.offset + 1, &[]));
        let is_name = |cell: &String| !value::is_number(cell) && !below.texts.contains(cell);
        let has_header = first.cells.iter().all(|cell| cell.is_empty() || is_name(cell));
        let header = if has_header { first.cells.clone() } else { Vec::new() };
        let survey =
            if has_header { below } else { Survey::of(rows::from(text, first.offset, &[])) };
        let is_key = |column| survey.is_key(column) || survey.rows == 1;
        let values = |column: usize| {
            let codes = survey.columns[column].values.iter();
            codes.map(|&code| survey.texts[code as usize].clone()).collect()
        };
        let is_odd = survey.overlap([0, 1]) == 0.0
            || header.first().is_some_and(|first| first.is_empty() || is_key_name(first))
            || column(&header, &CLASS_COLUMN).is_some();
        Some(Self {
            keys: (0..survey.columns.len()).filter(|&column| is_key(column)).map(values).collect(),
            is_keyed: is_key(0),
            is_evident: is_evident(&survey, &header),
            is_likely: has_header && survey.is_key(0) && is_odd,
            header,
        })
    }
}
