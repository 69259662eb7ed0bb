//! Targets and the key of the split, each from a file with a line for each graph or node.

use super::super::examples::Role;
use super::super::notes::Owner;
use super::membership::Membership;
use super::parts::SetFiles;
use crate::Result;
use crate::data::{Level, value};

/// Gives the parts, such as `node_labels`, that are targets.
pub(super) fn read(
    parts: &mut SetFiles<'_, '_>,
    membership: &Membership,
    has_classes: bool,
) -> Result<Vec<String>> {
    let level = parts.reader.options.level;
    let owner = Owner::of(level);
    // The line of each example.
    let lines: Vec<_> = match level {
        Level::Graph => (0..membership.members.len() as u32).collect(),
        Level::Node => membership.members.concat(),
    };
    let mut targets = Vec::new();
    for index in 0..parts.reader.examples.keys(level).len() {
        let gathered = &parts.reader.examples.keys(level)[index];
        let keys = match (gathered.role, level) {
            (Role::UsualTarget, Level::Graph) if has_classes => continue,
            (Role::UsualTarget, Level::Graph) => [gathered.key.into(), "attributes".into()],
            // `--target label` should mean the same in every format.
            _ => [gathered.key.into(), format!("{}s", gathered.key)],
        };
        let Some((key, part)) =
            keys.iter().find_map(|key: &String| Some((key, parts.find(owner, key)?.to_owned())))
        else {
            continue;
        };
        let text = parts.optional(owner, key, lines.len());
        let gathered = &mut parts.reader.examples.keys(level)[index];
        let name = if gathered.role == Role::UsualTarget { key } else { gathered.key };
        gathered.is_found(&mut parts.reader.notes, owner, name);
        targets.extend(gathered.is_target().then_some(part));
        let Some(text) = text.or_else(|fault| gathered.fail(fault).map(|()| None))? else {
            continue;
        };
        let all: Vec<_> = text.lines().collect();
        gathered.is_in(&text.origin, all.iter().any(|line| line.contains(';')));
        for (example, line) in lines.iter().map(|&line| all[line as usize]).enumerate() {
            let items = if gathered.is_target() { value::items(line) } else { vec![line] };
            gathered.set_items(example, &items, |fault| text.error(line, fault))?;
        }
    }
    Ok(targets)
}
