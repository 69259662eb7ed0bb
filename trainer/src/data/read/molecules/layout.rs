//! Whether a file lists molecules, and where its strings stand.

use graphcam_chem::Molecule;

use super::super::folder::split_extension;
use super::super::table::layout::{named, plain, usual_ends};
use super::super::table::rows::cleaned;
use super::super::text::{Text, is_blank, is_comment};
use crate::Result;
use crate::data::{Format, ReadOptions};
use crate::wording::{listed, quoted};

/// The lines by which a layout is judged.
const HEAD: usize = 50;

pub(in crate::data::read) struct Layout {
    /// `None` for runs of spaces.
    pub delimiter: Option<u8>,
    /// The file's own, or else `smiles` and `name`.
    pub header: Vec<String>,
    /// The lines above the first row.
    pub above: usize,
    pub smiles: usize,
}

impl Layout {
    /// `None` if `text`, which may be only the start of a file, holds something else.
    pub fn find(text: &Text, options: &ReadOptions) -> Result<Option<Self>> {
        let is_told = match options.data_format {
            _ if options.smiles.is_some() => true,
            Some(format) => format == Format::Smiles,
            None => matches!(&*split_extension(&text.origin).1, "smi" | "smiles" | "cxsmiles"),
        };
        // A SMILES string may start with one bracket.
        let start = text.body.trim_start();
        let is_other = options.data_format.is_some()
            || options.edge_columns.is_some()
            || options.node_table.is_some()
            || start.strip_prefix('[').unwrap_or(start).trim_start().starts_with(['{', '[', '<']);
        if is_other && !is_told {
            return Ok(None);
        }
        let lines = Vec::from_iter(text.body.split('\n').filter(|line| !is_blank(line)).take(HEAD));
        let is_hint = |line: &str| line.trim_matches('"').to_lowercase().starts_with("sep=");
        let Some(first) = lines.iter().position(|line| !is_comment(line.trim()) && !is_hint(line))
        else {
            return Ok(None);
        };
        let top = Line::of(&lines[first..]);
        if !is_told && usual_ends(&top.cells) == Some([0, 1]) {
            return Ok(None);
        }
        let word = options.smiles.as_deref().unwrap_or("smiles").to_lowercase();
        for place in (0..lines.len()).filter(|&at| lines[at].to_lowercase().contains(&word)) {
            let line = Line::of(&lines[place..]);
            let columns = line.named_columns(options);
            // Among spaces, the word may be a node's name.
            let is_plain = |column: usize| {
                options.smiles.is_some()
                    || line.delimiter.is_some() && plain(&line.cells[column]) == "smiles"
            };
            if columns.iter().any(|&at| place == first && is_plain(at) || line.heads_molecules(at))
            {
                return line.as_header(text, &columns).map(Some);
            }
        }
        top.without_header(text, options, is_told)
    }
}

/// A line that may be the header.
struct Line<'t> {
    text: &'t str,
    delimiter: Option<u8>,
    cells: Vec<String>,
    /// Without comments.
    below: Vec<&'t str>,
}

impl<'t> Line<'t> {
    /// The first of `lines`.
    fn of(lines: &[&'t str]) -> Self {
        let below =
            Vec::from_iter(lines[1..].iter().copied().filter(|line| !is_comment(line.trim())));
        let text = lines[0];
        let count = |&mark: &u8| text.bytes().filter(|&byte| byte == mark).count();
        let most = [b',', b'|', b';', b'\t'].into_iter().max_by_key(count);
        let is_spaced = [text].iter().chain(below.first()).all(|line| line.trim().contains(' '));
        let delimiter = most.filter(|mark| count(mark) > 0).or((!is_spaced).then_some(b','));
        // A header may be a comment, and `#` alone heads a column of row numbers.
        let bare = if delimiter.is_some() { text } else { text.trim_start_matches('#') };
        Self { text, delimiter, cells: cells(bare, delimiter), below }
    }

    /// The columns that are named as one of SMILES would be.
    fn named_columns(&self, options: &ReadOptions) -> Vec<usize> {
        let all = |test: fn(&str) -> bool| {
            Vec::from_iter((0..self.cells.len()).filter(|&at| test(&plain(&self.cells[at]))))
        };
        match (&options.smiles, all(|name| name == "smiles")) {
            (Some(name), _) => Vec::from_iter(named(&self.cells, name)),
            (None, exact) if !exact.is_empty() => exact,
            (None, _) => all(|name| name.contains("smiles")),
        }
    }

    /// Whether half of the rows have molecules in `column`, and this is no title above the header.
    fn heads_molecules(&self, column: usize) -> bool {
        let has_one = |line: &&&str| {
            cells(line, self.delimiter)
                .get(column)
                .is_some_and(|cell| Molecule::parse(cell).is_ok())
        };
        self.below.first().is_some_and(|next| !plain(next).contains("smiles"))
            && 2 * self.below.iter().filter(has_one).count() >= self.below.len()
    }

    fn as_header(&self, text: &Text, columns: &[usize]) -> Result<Layout> {
        let &[smiles] = columns else {
            let names = listed(columns.iter().map(|&column| &self.cells[column]));
            let message = format!(
                "several columns may hold the molecules ({names}); choose one with --smiles"
            );
            return Err(text.error(self.text, message));
        };
        let (delimiter, above) = (self.delimiter, text.line(text.offset(self.text)));
        Ok(Layout { delimiter, header: self.cells.clone(), above, smiles })
    }

    /// Where no header names a column of SMILES, and this is the first line.
    fn without_header(
        &self,
        text: &Text,
        options: &ReadOptions,
        is_told: bool,
    ) -> Result<Option<Layout>> {
        let refuse = |message: String| Err(text.error(self.text, message));
        if let Some(name) = &options.smiles {
            let (name, found) = (quoted(name), listed(&self.cells));
            return refuse(format!("there is no column {name}; give --smiles one of {found}"));
        }
        // A wide matrix of numbers is not worth taking apart.
        let has_letters = self.below.iter().any(|line| line.contains(['C', 'c']));
        let rows =
            self.below.iter().filter(|_| has_letters).map(|line| cells(line, self.delimiter));
        let rows = Vec::from_iter(rows);
        let suspects = Vec::from_iter((0..self.cells.len().min(HEAD)).filter(|&column| {
            are_molecules(rows.iter().map(|row| row.get(column).map_or("", String::as_str)))
        }));
        let firsts = [&self.text].into_iter().chain(&self.below);
        let firsts = Vec::from_iter(firsts.filter_map(|line| line.split_whitespace().next()));
        let is_list = suspects.len() < 2
            && Molecule::parse(firsts[0]).is_ok()
            && are_molecules(firsts.into_iter());
        match suspects[..] {
            [column] if !is_list && usual_ends(&self.cells).is_none() => {
                let remedy = match Molecule::parse(&self.cells[column]) {
                    Ok(_) => "add a header that calls it smiles".into(),
                    Err(_) => format!("pass --smiles {}", quoted(&self.cells[column])),
                };
                refuse(format!(
                    "column {} seems to hold SMILES; {remedy}, or pass --data-format edges if the \
                     rows are edges",
                    column + 1
                ))
            }
            _ => Ok((is_told || is_list).then(|| Layout {
                delimiter: None,
                header: vec!["smiles".into(), "name".into()],
                above: 0,
                smiles: 0,
            })),
        }
    }
}

/// Whether nearly all are, and one is more than a name such as `COOP`, or a bond such as `C=O`, could be.
fn are_molecules<'c>(cells: impl ExactSizeIterator<Item = &'c str>) -> bool {
    let all = cells.len();
    let molecules =
        Vec::from_iter(cells.filter_map(|cell| Some((cell, Molecule::parse(cell).ok()?))));
    let is_telling = |(cell, molecule): &(&str, Molecule)| {
        cell.contains(['(', '=', '[', 'c']) && molecule.elements().len() > 3
    };
    5 * molecules.len() >= 4 * all && molecules.iter().any(is_telling)
}

fn cells(line: &str, delimiter: Option<u8>) -> Vec<String> {
    let Some(delimiter) = delimiter else {
        return line.split_whitespace().map(String::from).collect();
    };
    // Setting up a reader takes longer than all else that is done to a small file.
    if !line.contains('"') {
        return line.split(char::from(delimiter)).map(cleaned).collect();
    }
    let mut builder = csv::ReaderBuilder::new();
    let mut reader = builder.delimiter(delimiter).from_reader(line.as_bytes());
    reader.headers().map(|cells| cells.iter().map(cleaned).collect()).unwrap_or_default()
}
