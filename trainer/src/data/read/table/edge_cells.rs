//! The cells of an edge's row that hold its data.

use super::super::edge_data::Part;
use super::super::notes::Owner;
use super::super::reader::Reader;
use super::super::record::Record;
use super::layout::{Table, named};
use super::rows::Row;
use crate::data::value;

pub(super) struct EdgeCells {
    header: Vec<String>,
    /// The columns that say what the edge joins.
    structure: Vec<usize>,
    /// The columns to read, each with its key.
    chosen: Vec<(usize, String)>,
    /// The other columns that have a name, if the graphs are kept as documents.
    kept: Vec<usize>,
    /// The most cells that a row has had.
    widest: usize,
}

impl EdgeCells {
    /// A key names a column, or counts the columns from 1.
    pub fn new(reader: &mut Reader<'_>, table: &Table<'_>, structure: Vec<usize>) -> Self {
        let header = table.header.clone();
        let mut chosen: Vec<_> = (reader.edge_keys.iter())
            .filter_map(|&key| match named(&header, key) {
                Some(column) => Some((column, header[column].clone())),
                None => Some((key.parse::<usize>().ok()?.checked_sub(1)?, key.into())),
            })
            .filter(|(column, _)| !structure.contains(column))
            .collect();
        // As networkx and igraph write weighted edge lists.
        let weight = Part::Weights.usual_key();
        let is_weighted = |row: &Row| row.cells.len() == 3 && value::is_number(row.cell(2));
        if header.is_empty()
            && chosen.is_empty()
            && !structure.contains(&2)
            && reader.edge_keys.contains(&weight)
            && table.solid().next().is_some_and(|(_, row)| is_weighted(row))
        {
            reader.notes.say("took the third column of the edges for their weight");
            chosen.push((2, weight.into()));
        }
        let mut cells = Self { header, structure, chosen, kept: Vec::new(), widest: 0 };
        if reader.options.keeps_documents {
            cells.kept = cells.unused(cells.header.len());
            cells.kept.retain(|&column| !cells.header[column].is_empty());
        }
        cells
    }

    /// Gives the next edge of `record` the data in `row`.
    pub fn read(&mut self, reader: &mut Reader<'_>, row: &Row, record: &mut Record<'_>) {
        let is_bare = self.header.is_empty() && row.cells.len() == 3;
        let entries = is_bare.then(|| dictionary(row.cell(2))).flatten();
        self.widest = self.widest.max(row.cells.len() - usize::from(entries.is_some()));
        for (key, value) in entries.into_iter().flatten() {
            if reader.wants_of_edge(key) && value != "None" {
                record.set_on_next_edge(key, value);
            }
        }
        for (column, key) in &self.chosen {
            record.set_on_next_edge(key, row.cell(*column));
        }
        for &column in &self.kept {
            record.set_on_next_edge(&self.header[column], row.cell(column));
        }
    }

    /// Those of the first `width` columns that have no role.
    pub fn unused(&self, width: usize) -> Vec<usize> {
        let is_chosen = |column| self.chosen.iter().any(|chosen| chosen.0 == column);
        (0..width).filter(|&c| !self.structure.contains(&c) && !is_chosen(c)).collect()
    }

    pub fn note_unused(&self, reader: &mut Reader<'_>) {
        for column in self.unused(self.widest) {
            let name = self.header.get(column).filter(|name| !name.is_empty()).cloned();
            let name = name.unwrap_or_else(|| format!("column {}", column + 1));
            reader.notes.key(Owner::Edge, &name, false);
        }
    }
}

/// The entries of `{'weight': 2, 'x': [1, 2]}`, with which networkx ends a line.
fn dictionary(cell: &str) -> Option<Vec<(&str, &str)>> {
    let inner = cell.strip_prefix('{')?.strip_suffix('}')?;
    let (mut quote, mut depth) = (None, 0_usize);
    let entries = inner.split(|c| {
        match (quote, c) {
            (Some(open), _) => quote = Some(open).filter(|&open| open != c),
            (None, '\'' | '"') => quote = Some(c),
            (None, '[' | '(' | '{') => depth += 1,
            (None, ']' | ')' | '}') => depth = depth.saturating_sub(1),
            (None, _) => return c == ',' && depth == 0,
        }
        false
    });
    fn bare(text: &str) -> &str {
        text.trim().trim_matches(['\'', '"'])
    }
    let entries = entries.filter(|entry| !entry.trim().is_empty());
    entries.map(|entry| entry.split_once(':').map(|(k, value)| (bare(k), bare(value)))).collect()
}
