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

/// A line that may be a header, and the lines below it.
struct Candidate<'t> {
    line: &'t str,
    delimiter: Option<u8>,
    cells: Vec<String>,
    below: &'t [&'t str],
}

impl Layout {
    /// `None` if `text`, which may be only the start of a file, holds something else.
    pub fn find(text: &Text, options: &ReadOptions) -> Result<Option<Self>> {
        let extension = split_extension(&text.origin).1;
        let is_told = options.smiles.is_some()
            || options.data_format == Some(Format::Smiles)
            || options.data_format.is_none()
                && matches!(&*extension, "smi" | "smiles" | "cxsmiles");
        let is_other = options.data_format.is_some()
            || options.edge_columns.is_some()
            || options.node_table.is_some()
            || text.body.trim_start().starts_with(['{', '<'])
            || text
                .body
                .trim_start()
                .strip_prefix('[')
                .is_some_and(|rest| rest.trim_start().starts_with(['{', '[']));
        if is_other && !is_told {
            return Ok(None);
        }
        let lines = text.body.split('\n').filter(|line| !is_blank(line));
        let lines = Vec::from_iter(lines.take(HEAD));
        let candidates = (0..lines.len()).map(|at| Candidate::of(lines[at], &lines[at + 1..]));
        let candidates = Vec::from_iter(candidates);
        let Some(top) =
            candidates.iter().find(|top| !is_comment(top.line.trim()) && !top.is_hint())
        else {
            return Ok(None);
        };
        if !is_told && usual_ends(&top.cells).is_some_and(|ends| ends == [0, 1]) {
            return Ok(None);
        }
        let mut headers = candidates.iter().map(|line| (line, line.columns(options)));
        let is_header = |(line, columns): &(&Candidate<'_>, Vec<usize>)| {
            columns.iter().any(|&column| {
                let is_plain = options.smiles.is_some() || plain(&line.cells[column]) == "smiles";
                is_plain && std::ptr::eq(*line, top) || line.is_above_molecules(column)
            })
        };
        match headers.find(is_header) {
            Some((header, columns)) => header.layout(text, &columns).map(Some),
            None => top.without_a_name(text, options, is_told),
        }
    }
}

impl<'t> Candidate<'t> {
    fn of(line: &'t str, below: &'t [&'t str]) -> Self {
        let marks = [b',', b'|', b';', b'\t'].into_iter();
        let most = marks.max_by_key(|&mark| line.bytes().filter(|&byte| byte == mark).count());
        let next = below.iter().find(|line| !is_comment(line.trim()));
        let is_spaced =
            line.trim().contains(' ') && next.is_none_or(|next| next.trim().contains(' '));
        let delimiter = match most.filter(|&mark| line.contains(char::from(mark))) {
            None if is_spaced => None,
            found => found.or(Some(b',')),
        };
        let mut cells = cells(line.trim_start_matches(['#', ' ']), delimiter);
        // `#` alone heads a column of row numbers.
        if let Some(first) =
            cells.first_mut().filter(|first| first.is_empty() && line.starts_with('#'))
        {
            *first = "#".into();
        }
        Self { line, delimiter, cells, below }
    }

    /// Excel's `sep=;`.
    fn is_hint(&self) -> bool {
        self.line.trim_matches('"').to_lowercase().starts_with("sep=")
    }

    /// The columns that are named as one of SMILES would be.
    fn columns(&self, options: &ReadOptions) -> Vec<usize> {
        let all = |test: fn(&str) -> bool| {
            Vec::from_iter((0..self.cells.len()).filter(|&at| test(&plain(&self.cells[at]))))
        };
        match (&options.smiles, all(|name| name == "smiles")) {
            (Some(name), _) => Vec::from_iter(named(&self.cells, name)),
            (None, exact) if !exact.is_empty() => exact,
            (None, _) => all(|name| name.contains("smiles")),
        }
    }

    fn below(&self, column: usize) -> Vec<String> {
        let lines = self.below.iter().filter(|line| !is_comment(line.trim()));
        lines
            .map(|line| cells(line, self.delimiter).into_iter().nth(column).unwrap_or_default())
            .collect()
    }

    /// Whether half of the rows are molecules, and no other header comes first.
    fn is_above_molecules(&self, column: usize) -> bool {
        let cells = self.below(column);
        let molecules = cells.iter().filter(|cell| Molecule::parse(cell).is_ok()).count();
        let is_title = self.below.first().is_some_and(|next| plain(next).contains("smiles"));
        molecules > 0 && 2 * molecules >= cells.len() && !is_title
    }

    fn layout(&self, text: &Text, columns: &[usize]) -> Result<Layout> {
        let &[smiles] = columns else {
            let names = listed(columns.iter().map(|&column| &self.cells[column]));
            let message = format!(
                "several columns may hold the molecules ({names}); choose one with --smiles"
            );
            return Err(text.error(self.line, message));
        };
        let (delimiter, above) = (self.delimiter, text.line(text.offset(self.line)));
        Ok(Layout { delimiter, header: self.cells.clone(), above, smiles })
    }

    /// Where no header names a column of SMILES, this is the first row.
    fn without_a_name(
        &self,
        text: &Text,
        options: &ReadOptions,
        is_told: bool,
    ) -> Result<Option<Layout>> {
        let refuse = |message: String| Err(text.error(self.line, message));
        if let Some(name) = &options.smiles {
            let (name, found) = (quoted(name), listed(&self.cells));
            return refuse(format!("there is no column {name}; give --smiles one of {found}"));
        }
        let words = self.line.split_whitespace().take(1).map(String::from);
        let below = self.below.iter().filter(|line| !is_comment(line.trim()));
        let firsts =
            words.chain(below.filter_map(|line| line.split_whitespace().next().map(String::from)));
        let firsts = Vec::from_iter(firsts);
        let suspects =
            (0..self.cells.len().min(HEAD)).filter(|&column| are_molecules(&self.below(column)));
        let suspects = Vec::from_iter(suspects);
        let is_list =
            are_molecules(&firsts) && Molecule::parse(&firsts[0]).is_ok() && suspects.len() < 2;
        match suspects[..] {
            [column] if !is_list && usual_ends(&self.cells).is_none() => {
                let remedy = match Molecule::parse(&self.cells[column]) {
                    Ok(_) => "add a header that calls it smiles".into(),
                    Err(_) => format!("pass --smiles {}", quoted(&self.cells[column])),
                };
                refuse(format!(
                    "column {} seems to hold SMILES; {remedy}, or pass --data-format edges if the rows are edges",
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

/// Whether nearly all are, and some are more than a name such as `NO` or `COP` could be by chance.
fn are_molecules(cells: &[String]) -> bool {
    let is_molecule = |cell: &&String| Molecule::parse(cell).is_ok();
    cells.iter().filter(|cell| cell.contains(['(', '=', '[', 'c'])).any(|cell| is_molecule(&cell))
        && 5 * cells.iter().filter(is_molecule).count() >= 4 * cells.len()
}

fn cells(line: &str, delimiter: Option<u8>) -> Vec<String> {
    let Some(delimiter) = delimiter else {
        return line.split_whitespace().map(String::from).collect();
    };
    if !line.contains('"') {
        return line.split(char::from(delimiter)).map(cleaned).collect();
    }
    let mut builder = csv::ReaderBuilder::new();
    let mut reader = builder.delimiter(delimiter).from_reader(line.as_bytes());
    reader.headers().map(|cells| cells.iter().map(cleaned).collect()).unwrap_or_default()
}
