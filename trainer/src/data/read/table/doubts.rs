//! Whether a table is accounted for as a list of edges. Any two columns can be read as
//! edges, so where no name says that they are, no other reading may fit better.

use std::collections::HashSet;

use super::keyed;
use super::layout::Table;
use super::rivals::{FIRST, rival};
use super::survey::{Kind, Survey};
use crate::Result;

/// Fails unless the first two columns of `table` can be taken for the ends of its edges.
pub(super) fn check_ends(table: &Table<'_>, comment: &[String]) -> Result<()> {
    let Some((_, first)) = table.solid().next() else { return Ok(()) };
    let survey = table.survey();
    let is_bare = table.header.is_empty();
    let doubt = if is_bare && first.cells.iter().skip(2).position(|c| c.starts_with('{')) > Some(0)
    {
        Some(SPACED.into())
    } else if keyed::is_evident(&survey, &table.header) {
        Some(keyed::ADVICE.into())
    } else {
        let of_bare = || block(&survey).or_else(|| rival(&survey, comment));
        is_bare.then(of_bare).flatten().or_else(|| measurements(&survey))
    };
    doubt.map_or(Ok(()), |doubt| Err(table.text.error_at(first.offset, doubt)))
}

const SPACED: &str = "the names of the nodes seem to hold spaces; part the cells with tabs or \
                      commas, or if they do not, name the ends with --edge-columns FROM,TO";

/// Fractions are names only where they come again, as the numbers of papers do.
fn measurements(survey: &Survey) -> Option<String> {
    let column = FIRST.into_iter().find(|&column| survey.kind(column) == Kind::Fractions)?;
    (survey.width > 3 || survey.overlap(FIRST) == 0.0).then(|| {
        format!(
            "column {} holds measurements, and the table is not square as an adjacency matrix is; \
             if it lists edges, name their ends with --edge-columns FROM,TO",
            column + 1
        )
    })
}

/// Numbers in which the first two columns do not stand out.
fn block(survey: &Survey) -> Option<String> {
    let Survey { rows, width, columns, .. } = survey;
    let are_all = |kind| columns.iter().all(|column| column.kind == kind);
    let is_whole = are_all(Kind::Whole);
    let meets_others = |a| (0..columns.len()).any(|b| a != b && survey.overlap([a, b]) > 0.0);
    let is_lying = match (*rows, *width) {
        (2, 3) => survey.loops(FIRST) > 0,
        (2, 4) => meets_others(3),
        (2, 5..) | (3, 6..) => true,
        _ => false,
    };
    if is_lying && (is_whole || are_all(Kind::Words) && *width > columns.len()) {
        return Some(
            "this looks like an edge_index, with an edge in each column; save it transposed \
             (edge_index.T), or pass --edge-columns 1,2 if each row is an edge"
                .into(),
        );
    }
    let has_row_names = survey.kind(0) == Kind::Words && *width > 4;
    let numbers = &columns[usize::from(has_row_names)..];
    if *width < 3 || numbers.iter().any(|column| column.kind == Kind::Words) {
        return None;
    }
    let is_bits = *rows > 2
        && columns
            .iter()
            .flat_map(|c| &c.values)
            .all(|&code| matches!(survey.whole(code), Some(0 | 1)));
    let looped: HashSet<_> = survey.pairs(FIRST).filter(|[from, to]| from == to).collect();
    let repeated_loops = survey.loops(FIRST) - looped.len();
    let is_even = || 2.0 * survey.overlap([0, 2]) >= survey.overlap(FIRST);
    let is_wide = *width > (*rows).max(4) || *width > columns.len();
    (has_row_names && is_wide
        || is_bits
        || 5 * repeated_loops >= *rows
        || is_whole && is_wide && is_even())
    .then(|| {
        format!(
            "this looks like a matrix of {width} columns, but an adjacency matrix needs as many \
             rows (--data-format matrix says what is amiss); if each row is an edge, pass \
             --edge-columns 1,2"
        )
    })
}
