//! Finding a column that parts a table's edges into graphs, although its name does not say so.

use std::collections::{HashMap, HashSet};

use super::super::reader::Reader;
use super::layout::{Table, plain};
use super::survey::{Kind, Survey, is_count};
use crate::Result;
use crate::wording::{counted, quoted};

/// Plain names of what one graph's edges differ in. A name may also end in one.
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
            is_count(numbers)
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
