//! Columns of a table without a header that make better ends of edges than its first two.

use super::first_row::are_twins;
use super::survey::{Kind, Survey};

pub(super) const FIRST: [usize; 2] = [0, 1];
/// In fewer rows, small numbers coincide by chance.
const ENOUGH_ROWS: usize = 10;

/// What the table looks like instead, if there is a rival. `comment` stands above its first row.
pub(super) fn rival(survey: &Survey, comment: &[String]) -> Option<String> {
    let count = survey.columns.len();
    let is_named = |pair @ [a, b]: [usize; 2]| {
        comment.len() == survey.width
            && are_twins(&comment[a], &comment[b])
            && survey.overlap(pair) > 0.0
    };
    if count < 3 || is_named(FIRST) {
        return None;
    }
    if has_relation(survey) {
        let advice = "this looks like SIF, or other triples of node, relation and node; if each \
                      line has one edge, pass --edge-columns 1,3";
        return Some(advice.into());
    }
    let mut pairs = (2..count).flat_map(|b| [[b - 1, b], [0, b]]);
    let better = pairs.find(|&pair| is_named(pair) || fits_better(survey, pair));
    let is_spaced = |&pair: &[usize; 2]| {
        count > 3 && pair.iter().chain(&FIRST).all(|&column| survey.kind(column) == Kind::Words)
    };
    if let Some([a, b]) = better.filter(|pair| !is_spaced(pair)) {
        let (a, b) = (a + 1, b + 1);
        return Some(format!(
            "columns {a} and {b} look more like the ends of edges than the first two, which may \
             hold row names, times or graphs; pass --edge-columns {a},{b} or --edge-columns 1,2"
        ));
    }
    let column =
        (2..count).find(|&column| names_nodes(survey, column)).or(better.map(|pair| pair[1]))?;
    Some(format!(
        "column {} seems to name nodes too, as in an adjacency list, in SIF, or where names hold \
         spaces; write one edge a line with commas, or name its ends with --edge-columns FROM,TO",
        column + 1
    ))
}

/// A second column of a few words, between two columns that are alike.
fn has_relation(survey: &Survey) -> bool {
    let is_apart = survey.overlap(FIRST) == 0.0 && survey.overlap([1, 2]) == 0.0;
    let is_joined = survey.overlap([0, 2]) > 0.0 && survey.loops([0, 2]) == 0;
    let is_few = survey.distinct(1) < survey.distinct(2)
        || is_joined && survey.distinct(1) <= survey.distinct(0);
    let is_spaced = survey.width == 4 && survey.overlap([1, 3]) > 0.0;
    survey.kind(1) == Kind::Words
        && survey.kind(0) == survey.kind(2)
        && is_apart
        && is_few
        && !is_spaced
}

/// Words do not coincide by chance.
fn names_nodes(survey: &Survey, column: usize) -> bool {
    let is_node = |code: &&u32| FIRST.iter().any(|&end| survey.columns[end].values.contains(code));
    let shared = survey.columns[column].values.iter().filter(is_node).count();
    survey.kind(column) == Kind::Words && 2 * shared >= survey.distinct(column)
}

/// Weights that are small whole numbers overlap with the ids too, but would give self-loops.
fn fits_better(survey: &Survey, pair @ [a, b]: [usize; 2]) -> bool {
    let (theirs, ours) = (survey.overlap(pair), survey.overlap(FIRST));
    // `i j` may be followed by a value for each, such as their groups.
    let describes_ends = a > 1 && (ours > 0.0 || survey.distinct(a) < survey.distinct(1));
    if survey.kind(a) != survey.kind(b)
        || survey.kind(a) == Kind::Fractions
        || survey.loops(pair) > survey.loops(FIRST)
        || describes_ends
    {
        return false;
    }
    if pair == [1, 2] && leads_the_edge(survey) {
        return true;
    }
    let is_degenerate = survey.loops(FIRST) > 0 && 4 * survey.repeats(FIRST) >= survey.rows;
    let is_star = survey.distinct(0) == 1 || survey.distinct(1) == 1;
    survey.rows >= if a + 1 == b { ENOUGH_ROWS } else { 5 * ENOUGH_ROWS }
        && (theirs >= 0.3 && theirs > 2.0 * ours && !is_star
            || theirs >= 0.5 && survey.counts_rows(0) && theirs >= ours
            || theirs >= 0.5 && is_degenerate && survey.loops(pair) == 0)
}

/// Whether the first column numbers the rows, or holds something of its own such as times, and
/// the next two are alike.
fn leads_the_edge(survey: &Survey) -> bool {
    if survey.kind(1) == Kind::Words {
        return survey.kind(0) != Kind::Words
            || survey.overlap([1, 2]) > survey.overlap(FIRST) && survey.overlap(FIRST) == 0.0;
    }
    let numbers =
        |column: usize| survey.columns[column].values.iter().filter_map(|&code| survey.whole(code));
    let [from, to] = [1, 2].map(|column| numbers(column).max().unwrap_or(0).saturating_add(1));
    let are_alike = survey.overlap([1, 2]) >= 0.3
        || survey.overlap([1, 2]) > 0.0 && from.max(to) / 2 <= from.min(to);
    let is_foreign =
        survey.overlap(FIRST) == 0.0 && survey.overlap([0, 2]) == 0.0 && survey.distinct(0) > 1;
    // Chains, rings and trees of parents are listed with a first column that counts too.
    let is_sequence = survey.pairs(FIRST).all(|ends| {
        matches!(ends.map(|code| survey.whole(code)), [Some(from), Some(to)] if to < from || Some(to) == from.checked_add(1))
    });
    let is_index = survey.counts_rows(0) && !is_sequence && survey.distinct(2) > 1;
    are_alike && is_foreign || is_index && (are_alike || to <= 2 * survey.rows as i64 + 2)
}
