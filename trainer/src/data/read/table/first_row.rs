//! Whether the first row of a table without known names is an edge like the others.

use super::layout::{Table, plain};
use super::rows::{self, Row};
use super::survey::Survey;
use crate::data::value;

/// `V1` and `V2`, or `gene a` and `gene b`.
pub(super) fn are_twins(a: &str, b: &str) -> bool {
    twins_stem(a, b).is_some()
}

fn twins_stem(a: &str, b: &str) -> Option<String> {
    let (a, b) = (plain(a), plain(b));
    [['0', '1'], ['1', '2'], ['a', 'b'], ['i', 'j']].into_iter().find_map(|[first, second]| {
        let stem = a.strip_suffix(first).filter(|stem| stem.starts_with(char::is_alphabetic))?;
        (b.strip_suffix(second) == Some(stem)).then(|| stem.into())
    })
}

/// `Aa 0` of `Room 101`.
fn spelling(name: &str) -> Vec<char> {
    let class = |c: char| match c {
        _ if c.is_numeric() => '0',
        _ if c.is_uppercase() => 'A',
        _ if c.is_alphabetic() => 'a',
        _ => c,
    };
    let mut classes: Vec<_> = name.chars().map(class).collect();
    classes.dedup();
    classes
}

impl Table<'_> {
    fn survey_below(&self, row: &Row) -> Survey {
        Survey::of(rows::from(self.text, row.offset + 1, &row.cells))
    }

    /// Whether the ends in `row` are named otherwise than all nodes below it.
    pub(super) fn is_unlike_the_rest(&self, row: &Row, ends: [usize; 2]) -> bool {
        let (names, below) = (ends.map(|end| row.cell(end)), self.survey_below(row).texts);
        let is_alike = |name: &&str| {
            let spelled = spelling(name);
            below.iter().any(|other| spelling(other) == spelled)
        };
        let has_own_stem = twins_stem(names[0], names[1]).is_some_and(|stem| {
            let is_numbered = |rest: &str| rest.chars().count() < 2 || value::is_number(rest);
            !below.iter().any(|other| plain(other).strip_prefix(&stem).is_some_and(is_numbered))
        });
        has_own_stem || !names.iter().any(is_alike)
    }

    /// The count of nodes in `row`, if it is `nodes edges`, `edges nodes` or `nodes nodes edges`,
    /// and true of the rows below it. These may list each edge both ways.
    pub(super) fn counted_nodes(&self, row: &Row) -> Option<usize> {
        let count = |cell: &String| usize::try_from(value::whole(cell)?).ok();
        let readings = match row.cells.iter().map(count).collect::<Option<Vec<_>>>()?[..] {
            [a, b] if a > 4 => vec![(a, b), (b, a)],
            [a, b] => vec![(a, b)],
            [a, b, edges] if a == b || edges > 9 => vec![(a.max(b), edges)],
            _ => return None,
        };
        let head = || self.solid().filter(|(_, other)| other.offset > row.offset);
        let rows = match head().count() {
            0 | 1 => return None,
            _ => self.text.lines().filter(|line| self.text.offset(line) > row.offset).count(),
        };
        let mut fitting = readings
            .into_iter()
            .filter(|&(_, edges)| [edges, edges.saturating_mul(2)].contains(&rows))
            .peekable();
        fitting.peek()?;
        let below = self.survey_below(row);
        let ids: Vec<_> = below.columns[0].values.union(&below.columns[1].values).collect();
        let highest = ids.iter().filter_map(|&&code| below.whole(code)).max().unwrap_or(0);
        let fits = |&(nodes, edges): &(usize, usize)| {
            let is_mirrored = || {
                let pairs: std::collections::HashSet<_> = below.pairs([0, 1]).collect();
                below.rows < rows || pairs.iter().all(|&[from, to]| pairs.contains(&[to, from]))
            };
            ids.len() <= nodes && highest as usize <= nodes && (edges == rows || is_mirrored())
        };
        fitting.find(fits).map(|(nodes, _)| nodes)
    }
}
