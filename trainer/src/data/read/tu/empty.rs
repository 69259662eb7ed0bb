//! Graphs without nodes, which show only as numbers that the graph indicator skips.

use super::super::limits;
use super::super::text::Text;
use super::membership::Membership;
use super::parts::SetFiles;
use crate::data::value;
use crate::wording::counted;
use crate::{Error, Result};

/// Makes an empty graph of each skipped number, as PyG does, unless the other files count only the
/// graphs that have nodes.
pub(super) fn add(parts: &mut SetFiles<'_, '_>, membership: &mut Membership) -> Result<()> {
    let filled = membership.numbers.len();
    let (Some(1..), Some(&highest)) = (membership.numbers.first(), membership.numbers.last())
    else {
        return Ok(());
    };
    let highest = usize::try_from(highest).unwrap_or(usize::MAX);
    if highest == filled {
        return Ok(());
    }
    let graphs = match parts.of_graphs()? {
        Some(text) => listed_graphs(&text, filled, highest)?,
        // Numbers that are mostly skipped are names, and no count.
        None if highest <= 2 * filled => highest,
        None => filled,
    };
    if graphs == filled {
        let note = "the graph indicator skips numbers, which are not taken for empty graphs";
        parts.reader.notes.say(note);
        return Ok(());
    }
    membership.spread(graphs);
    let empty = counted(graphs - filled, "graph");
    parts.reader.notes.say(format!("kept {empty} without nodes, which the graph indicator skips"));
    Ok(())
}

/// The graphs that `text` has a line for.
fn listed_graphs(text: &Text, filled: usize, highest: usize) -> Result<usize> {
    let lines = text.lines().count();
    limits::check(lines, limits::GRAPHS, "graphs").map_err(|error| error.at(&text.origin))?;
    // Further lines are those of empty graphs at the end, unless the first is a header.
    let first = text.lines().next().and_then(|line| value::fields(line).next());
    if lines == filled || lines == highest || lines > highest && first.is_some_and(value::is_number)
    {
        return Ok(lines);
    }
    Err(Error::new(format!(
        "it has {}, but the graph indicator counts to {highest}, and gives nodes to {filled} of \
         those graphs; it needs a line for each, and no header",
        counted(lines, "line")
    ))
    .at(&text.origin))
}
