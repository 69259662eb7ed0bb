//! Which columns of a table of molecules are its target.

use std::collections::BTreeSet;

use super::super::table::layout::named;
use super::super::table::rows::cleaned;
use super::rows::{Row, Rows};
use crate::Result;
use crate::data::column::{Column, Columns};
use crate::data::{ReadOptions, value};
use crate::wording::listed;

/// A column of more different words than this holds no classes.
const FEW: usize = 20;

/// The columns of the `kept` rows, and whether the target's name says that it is one.
pub(super) fn of(table: &Rows<'_>, kept: &[Row], options: &ReadOptions) -> Result<(Columns, bool)> {
    let column = |place: usize| {
        let cells = Vec::from_iter(kept.iter().map(|row| cleaned(&row.cells[place])));
        let values = Vec::from_iter(cells.iter().map(|cell| value::category(cell).into_owned()));
        let known = (0..).zip(&cells).map(|(row, cell)| (!value::is_missing(cell)).then_some(row));
        Column {
            decimal_comma: options.decimal_comma || table.layout.delimiter == Some(b';'),
            ..Column::new(table.header()[place].clone(), &values, known.collect())
        }
    };
    let split =
        options.split_key.iter().map(|key| table.column(key, "--split")).next().transpose()?;
    let asked = options.target.iter().map(|key| table.column(key, "--target"));
    let asked =
        asked.chain(options.graph_label.iter().map(|key| table.column(key, "--graph-label")));
    let mut chosen = asked.collect::<Result<Vec<_>>>()?;
    if chosen.is_empty() {
        chosen.extend(["label", "y"].iter().find_map(|name| named(table.header(), name)));
    }
    let (is_named, mut problem) = (!chosen.is_empty(), None);
    if !is_named {
        let taken = [Some(table.layout.smiles), table.name, split];
        // pandas leaves its index without a name.
        let is_other = |at: &usize| !taken.contains(&Some(*at)) && !table.header()[*at].is_empty();
        let others = Vec::from_iter((0..table.header().len()).filter(is_other));
        let candidates =
            Vec::from_iter(others.iter().copied().filter(|&at| may_be_target(kept, at)));
        let names = listed(candidates.iter().map(|&at| &table.header()[at]));
        let doubt = match candidates.len() {
            0 => Some("no column looks like a target; add one, or name it with --target".into()),
            1 if others.len() == 1 => None,
            1 => Some(format!(
                "the target is not named; the likely candidate is {names}, so give that to --target"
            )),
            _ => Some(format!(
                "the target is not clear; give --target one or more of the candidates: {names}"
            )),
        };
        chosen.extend(candidates.into_iter().filter(|_| doubt.is_none()));
        problem = doubt.map(|doubt| format!("{}: {doubt}", table.origin));
    }
    let targets = chosen.into_iter().map(column).collect();
    Ok((Columns { targets, problem, split_key: split.map(column), ..Columns::default() }, is_named))
}

/// Numbers that do not merely count the rows, or a few words that do not name the parts of a split.
fn may_be_target(rows: &[Row], column: usize) -> bool {
    let cells =
        rows.iter().map(|row| row.cells[column].trim()).filter(|cell| !value::is_missing(cell));
    let cells = Vec::from_iter(cells);
    if 2 * cells.iter().filter(|cell| value::is_number(cell)).count() > cells.len() {
        let wholes: Option<Vec<_>> = cells.iter().map(|cell| value::whole(cell)).collect();
        return cells.len() < 3 || wholes.is_none_or(|wholes| !wholes.is_sorted_by(|a, b| a < b));
    }
    let words = BTreeSet::from_iter(cells.iter().map(|cell| cell.to_lowercase()));
    (2..=FEW.min(cells.len() / 2).max(2)).contains(&words.len()) && !words.contains("train")
}
