//! Text into rows of cells, whatever parts them.

use super::super::text::{Text, is_blank, is_comment};
use crate::Result;
use crate::data::value;

/// The rows, comments aside, by which a table's layout is judged.
pub(super) const HEAD: usize = 50;

/// A row that is not empty. Its cells are trimmed, and the last is not empty.
#[derive(Clone, Debug)]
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

    fn new(text: &Text, offset: usize, mut cells: Vec<String>) -> Option<Self> {
        let is_comment = is_comment(text.body[offset..].trim_start_matches([' ', '\t']));
        if is_comment {
            let first = cells.first_mut()?;
            *first = first.trim_start_matches(['#', '%', '/', ' ', '\t']).into();
            if first.is_empty() {
                cells.remove(0);
            }
        }
        let width = cells.len();
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty())? + 1);
        Some(Self { offset, cells, width, is_comment })
    }
}

pub(super) type Rows<'t> = Box<dyn Iterator<Item = Result<Row>> + 't>;

/// The delimiter, which is `None` for runs of spaces, and the rows.
pub(super) fn split(text: &Text) -> (Option<u8>, Rows<'_>) {
    // Excel's hint, on a line of its own.
    let first = text.body.split('\n').next().unwrap_or_default();
    let (delimiter, start) = match first.trim_matches('"').as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', delimiter] => (Some(*delimiter), first.len()),
        _ => (sniff(text), 0),
    };
    let rows: Rows<'_> = match delimiter {
        Some(delimiter) => Box::new(delimited(text, start, delimiter)),
        None => Box::new(
            text.body
                .split('\n')
                .filter(|line| !is_blank(line))
                .filter_map(|line| Row::new(text, text.offset(line), words(line)).map(Ok)),
        ),
    };
    (delimiter, rows)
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

fn delimited(text: &Text, start: usize, delimiter: u8) -> impl Iterator<Item = Result<Row>> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true);
    let mut table = builder.from_reader(&text.body.as_bytes()[start..]);
    let mut record = csv::StringRecord::new();
    let mut next = move || loop {
        let from = start + table.position().byte() as usize;
        if !table.read_record(&mut record).map_err(|error| text.error_at(from, error))? {
            return Ok(None);
        }
        let source = text.body[from..start + table.position().byte() as usize].trim_matches('\n');
        // The csv crate lets an open quote swallow the rows below it.
        if source.contains('\n') && source.matches('"').count() % 2 == 1 {
            return Err(
                text.error(source, "a quote is not closed; close it, and double any quote inside")
            );
        }
        let cells = match &record[0] {
            // A line typed with spaces among lines with tabs.
            only if record.len() == 1
                && delimiter == b'\t'
                && only.split(' ').all(value::is_number) =>
            {
                words(only)
            }
            _ => record.iter().map(cleaned).collect(),
        };
        if let Some(row) = Row::new(text, text.offset(source), cells) {
            return Ok(Some(row));
        }
    };
    std::iter::from_fn(move || next().transpose())
}

/// After a space, the csv crate leaves quotes in place. `="007"` is how Excel is made to keep zeros.
pub fn cleaned(cell: &str) -> String {
    let trimmed = cell.trim();
    let quoted =
        trimmed.strip_prefix("=\"").or(trimmed.strip_prefix('"').filter(|_| cell.starts_with(' ')));
    quoted.and_then(|rest| rest.strip_suffix('"')).unwrap_or(trimmed).replace('\u{A0}', " ")
}

/// Quotes and brackets hold a word together, and `#` ends the line.
fn words(line: &str) -> Vec<String> {
    let (mut words, mut rest) = (Vec::new(), line.trim());
    while !rest.is_empty()
        && (words.is_empty() || !rest.starts_with('#') || is_comment(line.trim()))
    {
        let closed_by = |mark| rest[1..].find(mark).map(|end| end + 2);
        let end = match rest.as_bytes()[0] {
            b'"' => closed_by('"'),
            b'(' => closed_by(')'),
            b'[' => closed_by(']'),
            b'{' => Some(rest.len()),
            _ => None,
        };
        let (word, tail) =
            rest.split_at(end.or_else(|| rest.find(char::is_whitespace)).unwrap_or(rest.len()));
        let bare = word.strip_prefix('"').and_then(|word| word.strip_suffix('"'));
        words.push(bare.unwrap_or(word).trim().into());
        rest = tail.trim_start();
    }
    words
}
