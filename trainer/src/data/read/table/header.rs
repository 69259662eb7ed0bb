//! Where the edges of a table start, and which columns hold their ends.

use super::super::reader::Reader;
use super::doubts;
use super::layout::{Table, named, plain, usual_ends};
use super::rows::{self, Row};
use crate::Result;
use crate::data::value;
use crate::wording::{listed, quoted};

/// `--edge-columns 2,3`.
fn numbered(columns: &[String; 2]) -> Option<[usize; 2]> {
    let [from, to] = columns.each_ref().map(|name| name.parse::<usize>().ok()?.checked_sub(1));
    Some([from?, to?])
}

fn numbers(row: &Row, ends: [usize; 2]) -> usize {
    ends.iter().filter(|&&end| value::is_number(row.cell(end))).count()
}

impl Table<'_> {
    /// Moves to the first edge, and gives the columns of the ends.
    pub(super) fn start_edges(&mut self, reader: &mut Reader<'_>) -> Result<[usize; 2]> {
        let options = reader.options;
        let chosen = options.edge_columns.as_ref();
        let by_number = chosen.and_then(numbered);
        let by_name = |cells: &[String]| match chosen {
            Some([from, to]) if by_number.is_none() => {
                Some([named(cells, from)?, named(cells, to)?])
            }
            _ => usual_ends(cells),
        };
        let ends = by_number.unwrap_or([0, 1]);
        let known = self.find_header(|cells| by_name(cells).is_some()).filter(|&place| {
            let mut above = self.solid().take_while(|(other, _)| *other < place);
            options.edge_header != Some(false) && above.all(|(_, row)| numbers(row, ends) < 2)
        });
        if let Some(place) = known {
            self.start_at(reader, place, true)?;
            return Ok(by_number.or(by_name(&self.header)).unwrap_or(ends));
        }
        let Some(first) = self.first_wide() else { return Ok(ends) };
        if let Some([from, to]) = chosen.filter(|_| by_number.is_none()) {
            let (row, from, to) = (&self.head[first], quoted(from), quoted(to));
            let message = format!(
                "there are no columns {from} and {to} (columns found: {})",
                listed(&row.cells)
            );
            return Err(self.text.error_at(row.offset, message));
        }
        let (mut place, mut is_header) = match options.edge_header {
            Some(is_header) => (first, is_header),
            None => self.guess_start(reader, first, ends)?,
        };
        let row = &self.head[place];
        let is_settled = options.edge_header == Some(false) || ends != [0, 1];
        if let Some(nodes) = (!is_settled).then(|| self.counted_nodes(row)).flatten() {
            if options.edge_header.is_none() {
                let message = format!(
                    "{} could count the nodes and edges below it; pass --edge-header yes if it does, or no if it is an edge",
                    quoted(&row.cells.join(" "))
                );
                return Err(self.text.error_at(row.offset, message));
            }
            reader.notes.say(format!(
                "of the {nodes} nodes that the first row counts, those without edges are left out; --node-table keeps them"
            ));
            (place, is_header) = (place + 1, false);
        }
        let row = self.head[place].clone();
        let is_clear = !is_header || self.only_first_two_can_be_ends(place);
        let above = place.checked_sub(1).map(|above| self.head[above].cells.clone());
        self.start_at(reader, place, is_header)?;
        if by_number.is_none() {
            doubts::check_ends(self, &above.unwrap_or_default())?;
            if !is_clear {
                let names =
                    row.cells.iter().map(|name| if name.is_empty() { "row names" } else { name });
                let message = format!(
                    "cannot tell which columns hold an edge's ends ({}); name them with --edge-columns FROM,TO. A sensor log goes to --node-table, beside a file of its edges",
                    listed(names)
                );
                return Err(self.text.error_at(row.offset, message));
            }
        }
        Ok(ends)
    }

    /// The first row of a table without known names, and whether it is a header.
    fn guess_start(
        &self,
        reader: &mut Reader<'_>,
        first: usize,
        ends: [usize; 2],
    ) -> Result<(usize, bool)> {
        let rows = || self.solid().skip_while(|(place, _)| *place < first);
        let unsure = |row: &Row| {
            let message = format!(
                "cannot tell whether {} is a header or an edge; pass --edge-header yes or no",
                quoted(&row.cells.join(" "))
            );
            self.text.error_at(row.offset, message)
        };
        // Words above nothing but numbers are titles, the last of them perhaps a header.
        let words: Vec<_> = rows().take_while(|(_, row)| numbers(row, ends) < 2).collect();
        let mut below = rows().skip(words.len());
        if let Some((start, edge)) =
            below.next().filter(|_| below.all(|(_, row)| numbers(row, ends) == 2))
        {
            if let Some((_, row)) = words.iter().find(|(_, row)| numbers(row, ends) == 1) {
                return Err(unsure(row));
            }
            let header = words.last().filter(|(_, row)| row.cells.len() == edge.cells.len());
            return Ok(header.map_or((start, false), |(place, _)| (*place, true)));
        }
        let row = &self.head[first];
        let names_numbers = |column| {
            !value::is_number(row.cell(column))
                && rows().nth(1).is_some()
                && rows().skip(1).all(|(_, other)| value::is_number(other.cell(column)))
        };
        if (0..row.cells.len()).any(names_numbers) {
            return Ok((first, true));
        }
        let has_number = row.cells.iter().any(|cell| value::is_number(cell));
        let is_only_edge = rows().nth(1).is_none() && (row.cells.len() < 4 || has_number);
        if is_only_edge || ends.iter().any(|&end| self.comes_again(row, row.cell(end))) {
            return Ok((first, false));
        }
        // Lists parted by spaces seldom have a header, and a column is seldom called by a number.
        if self.delimiter.is_some() && !has_number || self.is_unlike_the_rest(row, ends) {
            return Err(unsure(row));
        }
        if !has_number {
            reader.notes.say(format!(
                "{}: took the first row, {}, for an edge; pass --edge-header yes if it is a header",
                self.text.origin,
                quoted(&row.cells.join(" "))
            ));
        }
        Ok((first, false))
    }

    /// Whether a cell below `row` holds `name` too, which makes it a node's name.
    fn comes_again(&self, row: &Row, name: &str) -> bool {
        rows::from(self.text, row.offset, &row.cells)
            .any(|other| other.cells.iter().any(|cell| cell == name))
    }

    /// Whether the columns after the second, if any, are unlike the first two.
    fn only_first_two_can_be_ends(&self, header: usize) -> bool {
        let rows = || self.solid().filter(move |(place, _)| *place > header).map(|(_, row)| row);
        let is_whole = |column| rows().all(|row| value::whole(row.cell(column)).is_some());
        let is_number = |column| rows().all(|row| value::is_number(row.cell(column)));
        let is_other = |column| match (is_whole(0), is_whole(1)) {
            (true, true) => !is_whole(column) || plain(self.head[header].cell(column)) == "weight",
            (false, false) => is_number(column),
            _ => false,
        };
        (2..self.head[header].cells.len()).all(is_other)
    }
}
