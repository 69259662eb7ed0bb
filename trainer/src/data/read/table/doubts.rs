//! Whether a table is accounted for as the edges of one graph. Any two columns can be read as
//! edges, so where no name says that they are, no other reading may fit better.

use std::collections::{HashMap, HashSet};

use super::super::reader::Reader;
use super::first_row::are_twins;
use super::keyed;
use super::layout::{Table, plain};
use super::survey::{Kind, Survey};
use crate::Result;
use crate::wording::{counted, quoted};

const FIRST: [usize; 2] = [0, 1];
/// In fewer rows, small numbers coincide by chance.
const ENOUGH_ROWS: usize = 10;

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
    if *width < 3 || columns.iter().any(|column| column.kind == Kind::Words) {
        return None;
    }
    let is_whole = columns.iter().all(|column| column.kind == Kind::Whole);
    if is_whole && (*rows == 2 && *width > 3 || *rows == 3 && *width > 5) {
        return Some(
            "this looks like an edge_index, with an edge in each column; save it transposed \
             (edge_index.T), or pass --edge-columns 1,2 if each row is an edge"
                .into(),
        );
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
    (is_bits || 5 * repeated_loops >= *rows || is_whole && is_wide && is_even()).then(|| {
        format!(
            "this looks like a matrix of {width} columns, but an adjacency matrix needs as many \
             rows (--data-format matrix says what is amiss); if each row is an edge, pass \
             --edge-columns 1,2"
        )
    })
}

/// Other columns that make better ends than the first two.
fn rival(survey: &Survey, comment: &[String]) -> Option<String> {
    let count = survey.columns.len();
    if let Some(column) = (2..count).find(|&column| names_nodes(survey, column)) {
        let is_relation = column == 2 && survey.overlap(FIRST) == 0.0;
        return Some(if is_relation && survey.overlap([1, 2]) == 0.0 && count != 4 {
            "this looks like SIF, or other triples of node, relation and node; if each line has \
             one edge, pass --edge-columns 1,3"
                .into()
        } else {
            format!(
                "column {} seems to name nodes too, as in an adjacency list, in SIF, or where names \
                 hold spaces; write one edge a line with commas, or name its ends with \
                 --edge-columns FROM,TO",
                column + 1
            )
        });
    }
    let is_named =
        |[a, b]: [usize; 2]| comment.len() == survey.width && are_twins(&comment[a], &comment[b]);
    if count < 3 || is_named(FIRST) {
        return None;
    }
    let mut pairs = (2..count).flat_map(|b| [[b - 1, b], [0, b]]);
    let [a, b] = pairs
        .find(|&pair| is_named(pair) && survey.overlap(pair) > 0.0 || fits_better(survey, pair))?;
    let (a, b) = (a + 1, b + 1);
    Some(format!(
        "columns {a} and {b} look more like the ends of edges than the first two, which may hold \
         row names, times or graphs; pass --edge-columns {a},{b} or --edge-columns 1,2"
    ))
}

/// Whether a column of words shares them with the first two, or has more of them than a second
/// column that could be a relation.
fn names_nodes(survey: &Survey, column: usize) -> bool {
    let is_node = |code: &&u32| FIRST.iter().any(|&end| survey.columns[end].values.contains(code));
    let shared = survey.columns[column].values.iter().filter(is_node).count();
    let follows_relation = column == 2
        && survey.overlap(FIRST) == 0.0
        && survey.kind(1) == Kind::Words
        && survey.kind(0) == survey.kind(2)
        && (survey.distinct(1) < survey.distinct(2) || shared > 0);
    match survey.kind(column) {
        Kind::Words => follows_relation || 2 * shared >= survey.distinct(column),
        Kind::Whole => follows_relation && 2 * shared >= survey.distinct(column),
        Kind::Fractions => false,
    }
}

/// Weights that are small whole numbers overlap with the ids too, but would give self-loops.
fn fits_better(survey: &Survey, pair: [usize; 2]) -> bool {
    let (theirs, ours) = (survey.overlap(pair), survey.overlap(FIRST));
    let is_possible = pair.iter().all(|&column| survey.kind(column) != Kind::Fractions)
        && survey.loops(pair) <= survey.loops(FIRST)
        && theirs > 0.0;
    let is_adjacent = pair[0] + 1 == pair[1];
    // `i j` followed by a value for each, such as their groups.
    let describes_ends =
        pair[0] > 1 && (ours > 0.0 || survey.distinct(pair[0]) < survey.distinct(1));
    if !is_possible || describes_ends {
        return false;
    }
    if survey.rows < ENOUGH_ROWS {
        let is_odd = survey.kind(0) != survey.kind(1) || survey.is_key(0);
        return ours == 0.0 && is_adjacent && (theirs >= 0.5 || is_odd && theirs >= 0.3);
    }
    let is_degenerate = survey.loops(FIRST) > 0 && 4 * survey.repeats(FIRST) >= survey.rows;
    theirs >= 0.3 && theirs > 2.0 * ours
        || theirs >= 0.5 && survey.counts_rows(0) && theirs >= ours
        || theirs >= 0.5 && is_degenerate && survey.loops(pair) == 0
}

/// Plain names of what one graph's edges differ in, or their ends.
const OF_AN_EDGE: [&str; 16] = [
    "time",
    "timestamp",
    "date",
    "year",
    "month",
    "week",
    "day",
    "season",
    "type",
    "kind",
    "relation",
    "layer",
    "label",
    "weight",
    "count",
    "key",
];

/// Looks among the `unused` columns for one that parts the rows into graphs. It is refused where
/// it leads the row, or where each part numbers its nodes anew.
pub(super) fn check_one_graph(
    reader: &mut Reader<'_>,
    table: &Table<'_>,
    ends: [usize; 2],
    unused: &[usize],
) -> Result<()> {
    let Some((_, first)) = table.solid().next().filter(|_| !unused.is_empty()) else {
        return Ok(());
    };
    let survey = table.survey();
    let is_surveyed = |column: &usize| *column < survey.columns.len();
    for &column in unused.iter().filter(|c| is_surveyed(c) && ends.iter().all(is_surveyed)) {
        let Some(parts) = parts(&survey, ends, column) else { continue };
        let (name, graphs) = (&table.header[column], counted(parts.len(), "graph"));
        let (key, name) = (plain(name), quoted(name));
        let is_renumbered = parts.iter().all(|nodes| {
            let mut numbers: Vec<_> = nodes.iter().map(|&code| survey.whole(code)).collect();
            numbers.sort_unstable();
            super::survey::is_count(numbers)
        });
        let is_of_edge = key == "t" || OF_AN_EDGE.iter().any(|word| key.ends_with(word));
        let is_leading = ends.iter().all(|&end| column < end);
        if (is_leading || is_renumbered) && !is_of_edge && reader.options.edge_columns.is_none() {
            let [from, to] = ends.map(|end| end + 1);
            let message = format!(
                "the column {name} seems to part the rows into {graphs}; pass --graph-id {name}, \
                 or --edge-columns {from},{to} if they are one graph"
            );
            return Err(table.text.error_at(first.offset, message));
        }
        reader.notes.say(format!("read all edges as one graph; --graph-id {name} would part them"));
    }
    Ok(())
}

/// The nodes under each value of `column`, if its edges come again only under other values, or if
/// its nodes never do.
fn parts(survey: &Survey, [from, to]: [usize; 2], column: usize) -> Option<Vec<HashSet<u32>>> {
    if survey.kind(column) == Kind::Fractions
        || !(2..=survey.rows / 2).contains(&survey.distinct(column))
    {
        return None;
    }
    let (mut parts, mut edges) = (HashMap::<_, HashSet<_>>::new(), HashSet::new());
    for row in 0..survey.rows {
        let [part, from, to] = [column, from, to].map(|column| survey.columns[column].cells[row]);
        parts.entry(part?).or_default().extend([from?, to?]);
        edges.insert([part, from, to]);
    }
    let nodes = survey.columns[from].values.union(&survey.columns[to].values).count();
    let are_apart = parts.values().map(HashSet::len).sum::<usize>() == nodes;
    let share_edges = survey.repeats([from, to]) > 2 * (survey.rows - edges.len());
    (are_apart || share_edges).then(|| parts.into_values().collect())
}
