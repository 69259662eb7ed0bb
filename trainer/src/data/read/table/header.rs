//! Where the edges of a table start, and which columns hold their ends.

use super::super::reader::Reader;
use super::layout::{Table, column, named, plain};
use super::rows::Row;
use crate::Result;
use crate::data::value;
use crate::wording::{listed, quoted};

/// Plain names of the two ends, from networkx, Gephi, igraph, SNAP, DGL, Neo4j and habit.
const ENDS: [[&str; 2]; 16] = [
    ["source", "target"],
    ["from", "to"],
    ["src", "dst"],
    ["src", "dest"],
    ["src", "tgt"],
    ["source", "destination"],
    ["sourceid", "targetid"],
    ["sourcenode", "targetnode"],
    ["srcid", "dstid"],
    ["fromid", "toid"],
    ["fromnode", "tonode"],
    ["fromnodeid", "tonodeid"],
    ["startid", "endid"],
    ["node1", "node2"],
    ["nodea", "nodeb"],
    ["id1", "id2"],
];

fn usual_ends(cells: &[String]) -> Option<[usize; 2]> {
    ENDS.iter().find_map(|&[from, to]| Some([column(cells, &[from])?, column(cells, &[to])?]))
}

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
        let (place, is_header) = match options.edge_header {
            Some(is_header) => (first, is_header),
            None => self.guess_start(first, ends)?,
        };
        let row = &self.head[place];
        if is_header && by_number.is_none() && !self.only_first_two_can_be_ends(place) {
            let message = format!(
                "cannot tell which columns hold an edge's ends ({}); name them with --edge-columns FROM,TO",
                listed(&row.cells)
            );
            return Err(self.text.error_at(row.offset, message));
        }
        self.start_at(reader, place, is_header)?;
        Ok(ends)
    }

    /// The first row of a table without known names, and whether it is a header.
    fn guess_start(&self, first: usize, ends: [usize; 2]) -> Result<(usize, bool)> {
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
        // Lists parted by spaces have no header, and no column is called by a number.
        let is_edge = self.delimiter.is_none()
            || rows().nth(1).is_none()
            || row.cells.iter().any(|cell| value::is_number(cell))
            || ends.iter().any(|&end| self.comes_again(row, row.cell(end)));
        if is_edge { Ok((first, false)) } else { Err(unsure(row)) }
    }

    /// Whether a cell below `row` holds `name` too, which makes it a node's name.
    fn comes_again(&self, row: &Row, name: &str) -> bool {
        let below = super::rows::split(self.text).1.map_while(Result::ok);
        let mut below = below.filter(|other| other.offset > row.offset && other.cells != row.cells);
        below.any(|other| !other.is_comment && other.cells.iter().any(|cell| cell == name))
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
