//! What all tables share: titles, a header, and the rows below it.

use super::super::keys::same_key;
use super::super::reader::Reader;
use super::super::text::Text;
use super::rows::{self, HEAD, Row, Rows};
use super::survey::{Survey, is_count};
use crate::Result;
use crate::data::ReadOptions;
use crate::data::value::{self, Commas};
use crate::wording::{counted, listed, quoted};

/// The names of a column that tells which graph a row belongs to.
const GRAPH_COLUMN: [&str; 3] = ["graph", "graphid", "graphname"];
/// Those of the column that names the rows of a table of nodes.
pub(super) const ID_COLUMN: [&str; 5] = ["id", "nodeid", "node", "vertex", "name"];
/// And of a table of graphs.
pub(super) const NAME_COLUMN: [&str; 8] =
    ["file", "filename", "path", "graph", "graphid", "graphname", "name", "id"];
pub(super) const CLASS_COLUMN: [&str; 4] = ["label", "class", "y", "target"];

pub(super) struct Table<'t> {
    pub text: &'t Text,
    pub delimiter: Option<u8>,
    /// The names of the columns, if the table has any.
    pub header: Vec<String>,
    /// The first rows that are still to be read.
    pub head: Vec<Row>,
    rest: Rows<'t>,
}

/// `From Node` and `from_node` are both `fromnode`.
pub fn plain(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The column with the first of `names`, which are plain, that there is.
pub(super) fn column(cells: &[String], names: &[&str]) -> Option<usize> {
    names.iter().find_map(|name| cells.iter().position(|cell| plain(cell) == *name))
}

/// The column that the user named.
pub fn named(cells: &[String], name: &str) -> Option<usize> {
    let exact = cells.iter().position(|cell| cell == name);
    exact.or_else(|| cells.iter().position(|cell| same_key(cell, name)))
}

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

pub fn usual_ends(cells: &[String]) -> Option<[usize; 2]> {
    ENDS.iter().find_map(|&[from, to]| Some([column(cells, &[from])?, column(cells, &[to])?]))
}

impl<'t> Table<'t> {
    pub fn new(text: &'t Text) -> Result<Self> {
        let (delimiter, mut rest) = rows::split(text);
        let (mut head, mut solid) = (Vec::<Row>::new(), 0);
        while solid < HEAD {
            let Some(row) = rest.next().transpose()? else { break };
            // Of the comments above the table, only the last can be its header.
            if solid == 0 && head.last().is_some_and(|last| last.is_comment) && row.is_comment {
                head.pop();
            }
            solid += usize::from(!row.is_comment);
            head.push(row);
        }
        let mut table = Self { text, delimiter, header: Vec::new(), head, rest };
        if let Some(place) = table.header_without_corner() {
            table.head[place].cells.insert(0, String::new());
            table.head[place].width += 1;
        }
        Ok(table)
    }

    /// R's `write.table` starts each row with a name in quotes, and has no header for these.
    fn header_without_corner(&self) -> Option<usize> {
        let (place, header) = self.solid().next()?;
        let mut names = std::collections::HashSet::new();
        let is_quoted = |row: &Row| self.text.body[row.offset..].starts_with('"');
        let is_named = self.solid().skip(1).all(|(_, row)| {
            is_quoted(row) && row.width == header.width + 1 && names.insert(row.cell(0))
        });
        (is_named && !names.is_empty() && header.width > 1 && is_quoted(header)).then_some(place)
    }

    /// Of the rows that are still to be read.
    pub fn survey(&self) -> Survey {
        Survey::of(self.rows_again())
    }

    /// The rows that are still to be read, which stay so. A fault in them ends the list.
    pub fn rows_again(&self) -> impl Iterator<Item = Row> {
        let offset = self.head.first().map_or(usize::MAX, |row| row.offset);
        rows::from(self.text, offset, &self.header)
    }

    /// The rows that are still to be read, comments too.
    pub fn into_rows(self) -> impl Iterator<Item = Result<Row>> {
        self.head.into_iter().map(Ok).chain(self.rest)
    }

    /// The column that tells which graph a row belongs to.
    pub fn graph_column(&self, options: &ReadOptions) -> Option<usize> {
        match &options.graph_id {
            Some(key) if self.header.is_empty() => key.parse::<usize>().ok()?.checked_sub(1),
            Some(key) => named(&self.header, key).or_else(|| column(&self.header, &GRAPH_COLUMN)),
            None => column(&self.header, &GRAPH_COLUMN),
        }
    }

    /// The first rows, without comments, each with its place in `head`.
    pub fn solid(&self) -> impl DoubleEndedIterator<Item = (usize, &Row)> + Clone {
        self.head.iter().enumerate().filter(|(_, row)| !row.is_comment)
    }

    /// The first row that `is_header` accepts, unless more than a title stands above it.
    pub fn find_header(&self, is_header: impl Fn(&[String]) -> bool) -> Option<usize> {
        const TITLE_ROWS: usize = 8;
        let first_solid = self.solid().next()?.0;
        let end = self.solid().nth(TITLE_ROWS).map_or(self.head.len(), |(place, _)| place);
        let fits = |&place: &usize| {
            let row = &self.head[place];
            let below =
                self.solid().find(|(other, _)| *other > place).map(|(_, row)| row.cells.len());
            // A sentence can hold a column's name by chance, but hardly in the table's shape.
            let is_prose = row.is_comment || self.delimiter.is_none();
            let has_row_names = !row.is_comment
                && below == Some(row.cells.len() + 1)
                && is_count(
                    self.solid()
                        .filter(|(other, _)| *other > place)
                        .map(|(_, row)| value::whole(row.cell(0))),
                )
                && self.solid().skip(1).all(|(other, row)| {
                    other <= place
                        || value::whole(row.cell(1)).is_some()
                            == value::whole(row.cell(2)).is_some()
                });
            is_header(&row.cells)
                && (!is_prose
                    || below.is_none_or(|width| width == row.cells.len())
                    || has_row_names)
        };
        let solid = (first_solid..end).filter(|&place| !self.head[place].is_comment);
        solid.chain(first_solid.checked_sub(1)).find(fits)
    }

    /// The first row that is more than a title.
    pub fn first_wide(&self) -> Option<usize> {
        let wide =
            self.solid().find(|(_, row)| row.cells.iter().filter(|c| !c.is_empty()).count() > 1);
        wide.or(self.solid().next()).map(|(place, _)| place)
    }

    /// Drops what stands above `place`, and takes that row as the header if it is one.
    pub fn start_at(
        &mut self,
        reader: &mut Reader<'_>,
        place: usize,
        is_header: bool,
    ) -> Result<()> {
        let titles: Vec<_> = self.head.drain(..place).filter(|row| !row.is_comment).collect();
        if let Some(first) = titles.first() {
            let line = self.text.body[first.offset..].split('\n').next().unwrap_or_default();
            let (origin, lines) = (&self.text.origin, counted(titles.len(), "line"));
            reader
                .notes
                .say(format!("{origin}: skipped {lines} above the table, from {}", quoted(line)));
        }
        if is_header {
            let row = self.head.remove(0);
            let mut seen = std::collections::HashSet::new();
            if let Some(twice) =
                row.cells.iter().find(|name| !name.is_empty() && !seen.insert(*name))
            {
                let message = format!("two columns are called {}; rename one", quoted(twice));
                return Err(self.text.error_at(row.offset, message));
            }
            self.header = row.cells;
        }
        Ok(())
    }

    /// Finds the header of a table of nodes or graphs, and gives the column that names its rows:
    /// the user's `choice`, or one of the `usual` names, or the first.
    pub fn start_keyed(
        &mut self,
        reader: &mut Reader<'_>,
        choice: Option<&str>,
        usual: &[&str],
    ) -> Result<usize> {
        let key = |cells: &[String]| match choice {
            Some(name) => named(cells, name),
            None => column(cells, usual),
        };
        let first_wide = self.first_wide();
        let found = self.find_header(|cells| key(cells).is_some());
        let Some(place) = found.or(first_wide) else {
            return Err(self.text.error_at(0, "the table is empty"));
        };
        let offset = self.head[place].offset;
        self.start_at(reader, place, true)?;
        match (key(&self.header), choice) {
            (None, Some(name)) => {
                let (name, found) = (quoted(name), listed(&self.header));
                Err(self.text.error_at(
                    offset,
                    format!("there is no column {name} (columns found: {found})"),
                ))
            }
            (column, _) => Ok(column.unwrap_or(0)),
        }
    }

    pub fn commas(&self, decimal_comma: bool) -> Commas {
        if self.delimiter == Some(b';') || decimal_comma {
            Commas::Decimal
        } else {
            Commas::Unknown
        }
    }

    /// Calls `visit` with each row below the header.
    pub fn for_each(
        mut self,
        reader: &mut Reader<'_>,
        mut visit: impl FnMut(&mut Reader<'_>, &Row) -> Result<()>,
    ) -> Result<()> {
        let (text, header) = (self.text, std::mem::take(&mut self.header));
        let (mut width, mut lookalikes) = (header.len(), Vec::new());
        let (mut head, mut row) = (self.head.into_iter(), Row::default());
        loop {
            match head.next() {
                Some(next) => row = next,
                None if self.rest.read(&mut row)? => {}
                None => break,
            }
            if row.is_comment {
                let after_mark = text.body[row.offset..].trim_start().chars().nth(1);
                if row.cells.len() == width && after_mark.is_some_and(char::is_alphanumeric) {
                    lookalikes.push(row.offset);
                }
                continue;
            }
            // Files that were joined repeat their header.
            if row.cells == header {
                continue;
            }
            if !header.is_empty() && row.cells.len() > header.len() {
                let message = format!(
                    "the row has {}, but the header {}; put quotes around a value that holds the delimiter, or give every column a name, row names too",
                    counted(row.cells.len(), "cell"),
                    header.len()
                );
                return Err(text.error_at(row.offset, message));
            }
            width = row.cells.len();
            visit(reader, &row)?;
        }
        if let Some(&first) = lookalikes.first() {
            reader.notes.say(format!(
                "{}:{}: skipped {} that could be rows; put quotes around a name that starts with # or %",
                text.origin,
                text.line(first),
                counted(lookalikes.len(), "comment")
            ));
        }
        Ok(())
    }
}
