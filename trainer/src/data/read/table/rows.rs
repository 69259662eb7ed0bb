//! Text into rows of cells, whatever parts them.

use std::borrow::Cow;

use super::super::text::{Text, is_blank, is_comment};
use crate::Result;
use crate::data::value;

/// The rows, comments aside, by which a table's layout is judged.
pub(super) const HEAD: usize = 50;

/// A row that is not empty. Its cells are trimmed, and the last is not empty.
#[derive(Clone, Debug, Default)]
pub(super) struct Row {
    pub offset: usize,
    pub cells: Vec<String>,
    /// The count of cells, with the empty ones at the end.
    pub width: usize,
    /// A comment's cells, which lack its mark, may still be the header.
    pub is_comment: bool,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    /// Becomes the row of `cells` at `offset`, and tells whether there is one. The strings are used
    /// again, since making them anew would take longer than all else that a row of edges needs.
    fn fill<'c>(
        &mut self,
        text: &Text,
        offset: usize,
        cells: impl Iterator<Item = Cow<'c, str>>,
    ) -> bool {
        let mut count = 0;
        for cell in cells {
            match self.cells.get_mut(count) {
                Some(old) => cell.as_ref().clone_into(old),
                None => self.cells.push(cell.into()),
            }
            count += 1;
        }
        self.cells.truncate(count);
        self.offset = offset;
        self.is_comment = is_comment(text.body[offset..].trim_start_matches([' ', '\t']));
        if let Some(first) = self.cells.first_mut().filter(|_| self.is_comment) {
            *first = first.trim_start_matches(['#', '%', '/', ' ', '\t']).into();
            if first.is_empty() {
                self.cells.remove(0);
            }
        }
        self.width = self.cells.len();
        let last = self.cells.iter().rposition(|cell| !cell.is_empty());
        last.map(|last| self.cells.truncate(last + 1)).is_some()
    }
}

/// Fills a row with the next, and tells whether there was one.
type Source<'t> = Box<dyn FnMut(&mut Row) -> Result<bool> + 't>;

pub(super) struct Rows<'t>(Source<'t>);

impl Rows<'_> {
    /// As [`next`](Self::next), into the room that `row` has.
    pub fn read(&mut self, row: &mut Row) -> Result<bool> {
        self.0(row)
    }
}

impl Iterator for Rows<'_> {
    type Item = Result<Row>;

    fn next(&mut self) -> Option<Result<Row>> {
        let mut row = Row::default();
        self.read(&mut row).map(|is_read| is_read.then_some(row)).transpose()
    }
}

/// The delimiter, which is `None` for runs of spaces, and the rows.
pub(super) fn split(text: &Text) -> (Option<u8>, Rows<'_>) {
    // Excel's hint, on a line of its own.
    let first = text.body.split('\n').next().unwrap_or_default();
    let (delimiter, start) = match first.trim_matches('"').as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', delimiter] => (Some(*delimiter), first.len()),
        _ => (sniff(text), 0),
    };
    (delimiter, Rows(delimiter.map_or_else(|| spaced(text), |mark| delimited(text, start, mark))))
}

/// The rows from `offset` on, up to any fault, without comments and repeats of `header`.
pub(super) fn from(text: &Text, offset: usize, header: &[String]) -> impl Iterator<Item = Row> {
    let rows = split(text).1.map_while(Result::ok);
    rows.filter(move |row| row.offset >= offset && !row.is_comment && row.cells != header)
}

/// The delimiter that most lines have outside quotes and brackets.
fn sniff(text: &Text) -> Option<u8> {
    let lines: Vec<_> = text.lines().take(HEAD).collect();
    let last = lines.last()?;
    let count = |delimiter| lines.iter().filter(|line| has_bare(line, delimiter)).count();
    // Of equal counts the last wins: a comma beside any other is a decimal mark or plain text.
    let best = [b',', b'|', b';', b'\t'].into_iter().max_by_key(|&delimiter| count(delimiter))?;
    let is_usual = 2 * count(best) > lines.len() || count(best) > 1 && has_bare(last, best);
    // In `1 2 0,5`, spaces part the cells.
    let before: Vec<_> = last.split(char::from(best)).next()?.split_whitespace().collect();
    let is_spaced =
        best == b',' && before.len() > 2 && before.iter().all(|word| value::is_number(word));
    (is_usual && !is_spaced).then_some(best)
}

fn has_bare(line: &str, delimiter: u8) -> bool {
    let (mut in_quotes, mut depth) = (false, 0_usize);
    let line = line.split(" # ").next().unwrap_or(line);
    line.bytes().any(|byte| {
        match byte {
            b'"' => in_quotes = !in_quotes,
            b'{' | b'[' | b'(' if !in_quotes => depth += 1,
            b'}' | b']' | b')' if !in_quotes => depth = depth.saturating_sub(1),
            _ => {}
        }
        byte == delimiter && !in_quotes && depth == 0
    })
}

fn spaced(text: &Text) -> Source<'_> {
    let mut lines = text.body.split('\n').filter(|line| !is_blank(line));
    Box::new(move |row| Ok(lines.any(|line| row.fill(text, text.offset(line), words(line)))))
}

fn delimited(text: &Text, start: usize, delimiter: u8) -> Source<'_> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true);
    let mut table = builder.from_reader(&text.body.as_bytes()[start..]);
    let mut record = csv::StringRecord::new();
    Box::new(move |row| {
        loop {
            let from = start + table.position().byte() as usize;
            if !table.read_record(&mut record).map_err(|error| text.error_at(from, error))? {
                return Ok(false);
            }
            let source =
                text.body[from..start + table.position().byte() as usize].trim_matches('\n');
            // The csv crate lets an open quote swallow the rows below it.
            if source.contains('\n') && source.matches('"').count() % 2 == 1 {
                return Err(text.error(
                    source,
                    "a quote is not closed; close it, and double any quote inside",
                ));
            }
            let offset = text.offset(source);
            // A line typed with spaces among lines with tabs.
            let is_spaced = record.len() == 1
                && delimiter == b'\t'
                && record[0].split(' ').all(value::is_number);
            let is_row = match is_spaced {
                true => row.fill(text, offset, words(&record[0])),
                false => row.fill(text, offset, record.iter().map(clean)),
            };
            if is_row {
                return Ok(true);
            }
        }
    })
}

/// After a space, the csv crate leaves quotes in place. `="007"` is how Excel is made to keep zeros.
fn clean(cell: &str) -> Cow<'_, str> {
    if cell.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'"') {
        return cell.into();
    }
    let trimmed = cell.trim();
    let quoted =
        trimmed.strip_prefix("=\"").or(trimmed.strip_prefix('"').filter(|_| cell.starts_with(' ')));
    let bare = quoted.and_then(|rest| rest.strip_suffix('"')).unwrap_or(trimmed);
    if bare.is_ascii() { bare.into() } else { bare.replace('\u{A0}', " ").into() }
}

/// A cell as a [`Row`] holds it.
pub fn cleaned(cell: &str) -> String {
    clean(cell).into()
}

/// Quotes and brackets hold a word together, and `#` ends the line.
fn words(line: &str) -> impl Iterator<Item = Cow<'_, str>> {
    let line = line.trim();
    let mut rest = line;
    std::iter::from_fn(move || {
        if rest.starts_with('#') && rest.len() < line.len() && !is_comment(line) {
            return None;
        }
        let closed_by = |mark| rest[1..].find(mark).map(|end| end + 2);
        let end = match rest.as_bytes().first()? {
            b'"' => closed_by('"'),
            b'(' => closed_by(')'),
            b'[' => closed_by(']'),
            b'{' => Some(rest.len()),
            _ => None,
        };
        let (word, tail) =
            rest.split_at(end.or_else(|| rest.find(char::is_whitespace)).unwrap_or(rest.len()));
        let bare = word.strip_prefix('"').and_then(|word| word.strip_suffix('"'));
        rest = tail.trim_start();
        Some(bare.unwrap_or(word).trim().into())
    })
}
