//! The rows of a table of molecules, one at a time, so that a file may be of any length.

use std::io::{Read, Take};

use super::super::decode::unreadable;
use super::super::table::layout::{named, plain};
use super::super::table::rows::cleaned;
use super::super::text::is_comment;
use super::layout::Layout;
use crate::data::molecules::Recipe;
use crate::data::{Graph, ReadOptions};
use crate::wording::{counted, listed, quoted};
use crate::{Error, Result};

/// Past this, a quote has been left open, or the file has no line ends.
const ROW_BYTES: u64 = 1 << 24;

pub(crate) struct Row {
    /// Among the rows, from 0.
    pub number: usize,
    /// In the file, from 1.
    pub line: usize,
    /// One for each column, as it was written.
    pub cells: Vec<String>,
    smiles: String,
    pub name: Option<String>,
    /// How many cells the line had, if that was too many. The last cell then holds the rest.
    excess: Option<usize>,
}

impl Row {
    /// Its molecule, or why it has none.
    pub fn graph(&self, recipe: &Recipe) -> Result<Graph, String> {
        if let Some(cells) = self.excess {
            let (cells, columns) = (counted(cells, "cell"), self.cells.len());
            return Err(format!(
                "it has {cells}, and the header {columns}; put quotes around a cell that holds the separator"
            ));
        }
        let mut graph = recipe.graph(&self.smiles, self.number)?;
        graph.name.clone_from(&self.name);
        graph.written.iter_mut().for_each(|written| written.line = Some(self.line));
        Ok(graph)
    }
}

pub(crate) struct Rows<'r> {
    pub origin: String,
    pub(super) layout: Layout,
    /// The column that names the molecules.
    pub(super) name: Option<usize>,
    source: csv::Reader<Take<Box<dyn Read + Send + 'r>>>,
    record: csv::StringRecord,
    count: usize,
}

impl<'r> Rows<'r> {
    /// `text` is UTF-8, and ends its lines with `\n`.
    pub(in crate::data::read) fn new(
        origin: &str,
        layout: Layout,
        text: impl Read + Send + 'r,
        options: &ReadOptions,
    ) -> Result<Self> {
        let is_name = |cell: &String| {
            let cell = cell.to_lowercase();
            matches!(&*plain(&cell), "id" | "cid" | "title" | "compound" | "molid")
                || ["name", "_id", " id"].iter().any(|ending| cell.ends_with(ending))
        };
        let name = match &options.graph_id {
            Some(key) => Some(column(origin, &layout, key, "--graph-id")?),
            None => named(&layout.header, "name").or(layout.header.iter().position(is_name)),
        };
        let mut builder = csv::ReaderBuilder::new();
        builder.has_headers(false).flexible(true);
        // Without a delimiter each line is one field, which is parted below.
        builder.delimiter(layout.delimiter.unwrap_or(0)).quoting(layout.delimiter.is_some());
        // With a last line end, the line of each row follows from where it ends.
        let text: Box<dyn Read + Send> = Box::new(text.chain(&b"\n"[..]));
        let (source, record) = (builder.from_reader(text.take(0)), csv::StringRecord::new());
        Ok(Self { origin: origin.into(), layout, name, source, record, count: 0 })
    }

    pub fn header(&self) -> &[String] {
        &self.layout.header
    }

    /// The place of the column that `flag` names.
    pub(super) fn column(&self, key: &str, flag: &str) -> Result<usize> {
        column(&self.origin, &self.layout, key, flag)
    }

    /// The next record's first line.
    fn advance(&mut self) -> Result<Option<usize>> {
        self.source.get_mut().set_limit(ROW_BYTES);
        let before = self.source.position().line();
        let has_record = self.source.read_record(&mut self.record);
        let has_record = has_record.map_err(|error| match error.kind() {
            csv::ErrorKind::Io(error) => unreadable(&self.origin, error),
            _ => Error::new(error).at(&self.origin),
        })?;
        let breaks = self.record.as_slice().matches('\n').count() as u64;
        let line = self.source.position().line().saturating_sub(1 + breaks).max(before) as usize;
        // The csv crate lets an open quote swallow the rows below it.
        let marks =
            |line: &str| line.bytes().filter(|&byte| Some(byte) == self.layout.delimiter).count();
        let holds_a_row =
            |cell: &str| cell.lines().skip(1).any(|line| marks(line) + 1 >= self.header().len());
        if self.source.get_ref().limit() == 0 || breaks > 0 && self.record.iter().any(holds_a_row) {
            let message = "the row does not end; close its quote, and double any quote inside";
            return Err(Error::new(message).at(format_args!("{}:{line}", self.origin)));
        }
        Ok(has_record.then_some(line))
    }

    fn next_row(&mut self) -> Result<Option<Row>> {
        let width = self.header().len();
        while let Some(line) = self.advance()? {
            let mut cells = match self.layout.delimiter {
                Some(_) => Vec::from_iter(self.record.iter().map(String::from)),
                None => words(&self.record[0], width),
            };
            let is_empty = |cell: &String| cell.trim().is_empty();
            let filled = cells.iter().rposition(|cell| !is_empty(cell)).map_or(0, |last| last + 1);
            let smiles =
                cells.get(self.layout.smiles).map(|cell| cleaned(cell)).unwrap_or_default();
            // In a table of one column, `""` is a molecule that is missing.
            let is_blank = filled == 0 && cells != [""];
            let is_remark = filled > 0
                && is_comment(cells[0].trim())
                && (filled == 1 || self.layout.smiles == 0 || filled < width && smiles.is_empty());
            let is_header = smiles == self.header()[self.layout.smiles];
            if line <= self.layout.above || is_blank || is_remark || is_header {
                continue;
            }
            let excess = (filled > width).then_some(filled);
            if let (Some(_), Some(mark)) = (excess, self.layout.delimiter) {
                cells[width - 1] = cells[width - 1..filled].join(&char::from(mark).to_string());
            }
            cells.resize(width, String::new());
            let name =
                self.name.map(|column| cleaned(&cells[column])).filter(|name| !name.is_empty());
            self.count += 1;
            return Ok(Some(Row { number: self.count - 1, line, cells, smiles, name, excess }));
        }
        Ok(None)
    }
}

impl Iterator for Rows<'_> {
    type Item = Result<Row>;

    fn next(&mut self) -> Option<Result<Row>> {
        self.next_row().transpose()
    }
}

fn column(origin: &str, layout: &Layout, key: &str, flag: &str) -> Result<usize> {
    named(&layout.header, key).ok_or_else(|| {
        let (key, found) = (quoted(key), listed(&layout.header));
        let message = format!("there is no column {key}; give {flag} one of {found}");
        Error::new(message).at(format_args!("{origin}:{}", layout.above.max(1)))
    })
}

/// At most `most` words, of which the last takes the rest. A block of CXSMILES stays with its string.
fn words(line: &str, most: usize) -> Vec<String> {
    let (mut words, mut rest) = (Vec::<String>::new(), line.trim());
    while !rest.is_empty() {
        let is_block = rest.starts_with('|') && !words.is_empty();
        let is_last = words.len() + 1 >= most && !is_block;
        let end = rest.find(char::is_whitespace).filter(|_| !is_last).unwrap_or(rest.len());
        match words.last_mut().filter(|_| is_block) {
            Some(smiles) => *smiles += &format!(" {}", &rest[..end]),
            None => words.push(rest[..end].into()),
        }
        rest = rest[end..].trim_start();
    }
    words
}
