//! A table of numbers, whose first row and first column may be names.

use std::collections::HashSet;

use super::super::text::Text;
use super::layout::{Table, usual_ends};
use super::rows::Row;
use super::survey::Kind;
use crate::Result;
use crate::data::value::{self, Commas};
use crate::wording::{counted, quoted};

pub(super) struct Grid {
    pub width: usize,
    /// Where each column stands in the file.
    columns: Vec<usize>,
    /// The headers of the columns of remarks, which are no part of the grid.
    pub left_out: Vec<String>,
    pub top: Row,
    /// The lines above `top`, comments aside.
    pub titles: usize,
    /// The first cell of each row, from `top` on, and where the row stands.
    pub firsts: Vec<(String, usize)>,
    /// Row after row, from `top` on. NaN is a missing value, or a name.
    pub numbers: Vec<f32>,
    /// Whether `top` holds a word or is short, its first cell aside.
    pub has_words_on_top: bool,
}

/// An infinite distance is no edge either.
pub(super) fn number(cell: &str, commas: Commas) -> Option<f32> {
    let Some(number) = value::decimal::<f64>(cell) else {
        let truth = value::word(cell).filter(|_| cell.len() > 3).map(f32::from);
        return truth.or(value::is_missing(cell).then_some(f32::NAN));
    };
    commas.settle(cell).ok()?;
    match number.is_finite() {
        true => Some(number as f32).filter(|number| number.is_finite()),
        false => Some(f32::NAN),
    }
}

fn no_number(cell: &str, column: usize, commas: Commas) -> String {
    commas.settle(cell).err().unwrap_or_else(|| {
        format!(
            "{} in column {} is not a 32-bit number; correct it, and keep names to the first row and column",
            quoted(cell),
            column + 1
        )
    })
}

/// The columns of a matrix that has words beyond its first column: that of the names, and then those
/// of the numbers. The names are known by heading the numbers too.
fn among_words(head: &[&Row], width: usize, commas: Commas) -> Option<Vec<usize>> {
    let (top, rows) = head.split_first()?;
    let cells = |column| rows.iter().map(move |row| row.cell(column));
    let (words, numbers): (Vec<_>, Vec<_>) = (0..width).partition(|&column| {
        cells(column).any(|cell| number(cell, commas).is_none())
            && !cells(column).any(value::is_number)
    });
    let headers: HashSet<_> = numbers.iter().map(|&column| top.cell(column)).collect();
    let names = words.iter().find(|&&column| cells(column).all(|cell| headers.contains(cell)))?;
    (words != [0]).then(|| [&[*names], &numbers[..]].concat())
}

impl Grid {
    /// Fails, early where it can, unless the table has numbers in about as many rows as columns.
    pub fn of(text: &Text, decimal_comma: bool) -> Result<Self> {
        let table = Table::new(text)?;
        let commas = table.commas(decimal_comma);
        let width = table.solid().map(|(_, row)| row.cells.len()).max().unwrap_or(0);
        if let Some(place) = table.find_header(|cells| usual_ends(cells).is_some()) {
            let message = "the header names the ends of edges; pass --data-format edges";
            return Err(text.error_at(table.head[place].offset, message));
        }
        let is_title = |row: &Row| {
            row.cells.len() < width.saturating_sub(1).max(2)
                && number(row.cell(0), commas).is_none()
        };
        let titles = table.solid().take_while(|(_, row)| is_title(row)).count();
        let head = Vec::from_iter(table.solid().skip(titles).map(|(_, row)| row));
        let moved = among_words(&head, width, commas);
        let mut rows =
            table.into_rows().filter(|row| !matches!(row, Ok(row) if row.is_comment)).skip(titles);
        let top = rows.next().ok_or_else(|| text.error_at(0, "the table is empty"))??;
        let mut grid = Self::below(&top, titles, width, moved, commas);
        for row in rows {
            let row = row?;
            let fault = |fault: String| Err(text.error_at(row.offset, fault));
            if grid.firsts.len() > grid.width {
                let columns = counted(grid.width, "column");
                return fault(format!("a matrix of {columns} has ended by now; remove the rest"));
            }
            if row.cells.len() > width || row.width < width {
                let cells = counted(row.width, "cell");
                return fault(format!(
                    "the row has {cells}, but others have {width}; fill the matrix, with 0 for no edge"
                ));
            }
            if let Some(column) = grid.push(&row, commas) {
                return fault(no_number(row.cell(column), column, commas));
            }
        }
        match grid.stray_word() {
            Some((cell, offset)) => Err(text.error_at(*offset, no_number(cell, 0, commas))),
            None => Ok(grid),
        }
    }

    /// A grid of `top` alone, in a table of `width` columns, of which it has all or the `moved` ones.
    fn below(
        top: &Row,
        titles: usize,
        width: usize,
        moved: Option<Vec<usize>>,
        commas: Commas,
    ) -> Self {
        let (mut kept, mut left_out) = (top.clone(), Vec::new());
        if let Some(columns) = &moved {
            let header = |column| top.cell(column).to_owned();
            kept.cells = columns.iter().copied().map(header).collect();
            kept.width = columns.len();
            let taken = HashSet::<&usize>::from_iter(columns);
            left_out.extend((0..width).filter(|column| !taken.contains(column)).map(header));
        }
        let columns = moved.unwrap_or_else(|| (0..width).collect());
        let (width, (firsts, numbers)) = (columns.len(), Default::default());
        let has_words_on_top =
            kept.width < width || kept.cells[1..].iter().any(|cell| number(cell, commas).is_none());
        let mut grid =
            Self { width, columns, left_out, top: kept, titles, firsts, numbers, has_words_on_top };
        grid.push(top, commas);
        grid
    }

    /// Whether a table has mostly numbers, in more than `narrow` columns and about as many rows.
    pub fn is_nearly_square(text: &Text, narrow: usize) -> bool {
        let Ok(table) = Table::new(text) else { return false };
        let survey = table.survey();
        let words = survey.columns.iter().filter(|column| column.kind == Kind::Words).count();
        survey.width > narrow
            && words < 3
            && table.rows_again().take(2 * survey.width).count().abs_diff(survey.width) < 3
            && table.find_header(|cells| usual_ends(cells).is_some()).is_none()
    }

    /// A word in a first column that is otherwise numbers, and no names because they repeat.
    fn stray_word(&self) -> Option<&(String, usize)> {
        let cells = &self.firsts[usize::from(self.has_words_on_top)..];
        let (words, numbers): (Vec<_>, Vec<_>) =
            cells.iter().partition(|(cell, _)| number(cell, Commas::List).is_none());
        let distinct = HashSet::<&String>::from_iter(numbers.iter().map(|(cell, _)| cell));
        words
            .first()
            .copied()
            .filter(|_| words.len() < numbers.len() && distinct.len() < numbers.len())
    }

    /// Gives the first column of the file, that of the names aside, that holds no number.
    fn push(&mut self, row: &Row, commas: Commas) -> Option<usize> {
        let mut fault = None;
        for (place, &column) in self.columns.iter().enumerate() {
            let number = number(row.cell(column), commas);
            fault = fault.or((number.is_none() && place > 0).then_some(column));
            self.numbers.push(number.unwrap_or(f32::NAN));
        }
        let first = self.columns.first().map_or("", |&column| row.cell(column));
        self.firsts.push((first.into(), row.offset));
        fault
    }

    /// Whether the first column holds a word, from the row `from` on.
    pub fn has_words_in_front(&self, from: usize) -> bool {
        self.firsts[from..].iter().any(|(cell, _)| number(cell, Commas::List).is_none())
    }
}
