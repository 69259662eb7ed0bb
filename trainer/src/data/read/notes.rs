//! What was merged, dropped or left unused, gathered over all graphs.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::BuildHasher;

use crate::data::precision::Spread;
use crate::data::{Dataset, Graph, Level, value};
use crate::wording::{counted, listed, quoted};

/// What a key describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Owner {
    Node,
    Edge,
    Graph,
}

impl Owner {
    pub const ALL: [Self; 3] = [Self::Node, Self::Edge, Self::Graph];

    pub fn of(level: Level) -> Self {
        match level {
            Level::Graph => Self::Graph,
            Level::Node => Self::Node,
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Node => "node",
            Self::Edge => "edge",
            Self::Graph => "graph",
        }
    }
}

#[derive(Default)]
pub(super) struct Notes {
    pub repeats: usize,
    pub loops_kept: usize,
    pub loops_dropped: usize,
    /// Arcs without their reverse, in a format that should list both.
    pub one_way: usize,
    /// Why some data cannot be used.
    pub left_out: Vec<String>,
    /// Every key of the source, and whether it was used.
    keys: BTreeMap<Owner, BTreeMap<String, bool>>,
    lines: BTreeSet<String>,
    /// Of each column of numbers, by its key.
    spreads: BTreeMap<(Owner, String), Vec<Spread>>,
}

impl Notes {
    pub fn say(&mut self, line: impl Into<String>) {
        // A folder of many files should not fill the screen.
        if self.lines.len() < 10 {
            self.lines.insert(line.into());
        }
    }

    /// What was [said](Self::say).
    pub fn said(self) -> impl Iterator<Item = String> {
        self.lines.into_iter()
    }

    pub fn key(&mut self, owner: Owner, key: &str, used: bool) {
        let keys = self.keys.entry(owner).or_default();
        match keys.get_mut(key) {
            Some(known) => *known |= used,
            None => drop(keys.insert(key.into(), used)),
        }
    }

    pub fn keys(&self, owner: Owner) -> impl Iterator<Item = (&str, bool)> {
        self.keys.get(&owner).into_iter().flatten().map(|(key, &used)| (key.as_str(), used))
    }

    /// Looks for differences that 32-bit numbers lose. Each of `rows` is the value of `key` on one
    /// node or edge, as [`value::numbers`] takes it.
    pub fn watch(
        &mut self,
        owner: Owner,
        key: &str,
        rows: impl IntoIterator<Item = impl AsRef<str>>,
    ) {
        let spreads = self.spreads.entry((owner, key.into())).or_default();
        for row in rows {
            if !spreads.is_empty() && spreads.iter().all(Spread::is_wide) {
                break;
            }
            let mut column = 0;
            // Whoever reads the numbers reports their faults.
            let _ = value::each_in_list(row.as_ref(), |field| {
                spreads.resize(spreads.len().max(column + 1), Spread::default());
                spreads[column].add(field);
                column += 1;
                Ok(())
            });
        }
    }

    fn too_fine(&self) -> Vec<String> {
        const SPELLED_OUT: usize = 3;
        let columns = self.spreads.iter().flat_map(|((owner, key), spreads)| {
            spreads.iter().enumerate().filter_map(move |(column, spread)| {
                let name = if spreads.len() > 1 { format!("{key}[{column}]") } else { key.clone() };
                Some((format!("{} column {}", owner.noun(), quoted(&name)), spread.loss()?))
            })
        });
        let columns = Vec::from_iter(columns);
        let (first, rest) = columns.split_at(columns.len().min(SPELLED_OUT));
        let rest = (!rest.is_empty()).then(|| {
            format!("also too fine for 32-bit numbers: {}", listed(rest.iter().map(|row| &row.0)))
        });
        first.iter().map(|(name, loss)| format!("the {name} {loss}")).chain(rest).collect()
    }

    pub fn sentences(&self, data: &Dataset) -> Vec<String> {
        let unclassed = data.graphs.iter().filter(|graph| graph.class.is_none()).count();
        let counts = [
            (self.repeats, "merged ", "repeated edge", ""),
            (self.loops_kept, "kept ", "self-loop", ""),
            (self.loops_dropped, "dropped ", "self-loop", ", as PyG does in TU data"),
            (self.one_way, "added the reverse of ", "edge", "; --directed keeps edges one-way"),
            (
                if data.classes.is_empty() { 0 } else { unclassed },
                "found no class for ",
                "graph",
                "",
            ),
        ];
        let mut lines = Vec::from_iter(self.lines.iter().chain(&self.left_out).cloned());
        for (count, before, noun, after) in counts.into_iter().filter(|row| row.0 > 0) {
            lines.push(format!("{before}{}{after}", counted(count, noun)));
        }
        for (owner, remedy) in [
            (Owner::Node, "see --node-label, --node-attributes and --node-mask"),
            (Owner::Edge, "see --edge-label, --edge-attributes and --edge-weight"),
            (Owner::Graph, "see --graph-label and --target"),
        ] {
            let unused: Vec<_> = self.keys(owner).filter(|key| !key.1).map(|key| key.0).collect();
            if !unused.is_empty() {
                lines.push(format!(
                    "{} data not used: {} ({remedy})",
                    owner.noun(),
                    listed(unused)
                ));
            }
        }
        lines.extend(self.too_fine());
        lines.extend(near_twins(&data.classes, "classes"));
        lines.extend(near_twins(&data.labels, "node labels"));
        lines.extend(near_twins(&data.edge_labels, "edge labels"));
        lines.extend(near_twins(data.graphs.iter().filter_map(Graph::name), "graphs"));
        lines.extend(data.graphs.iter().find_map(|graph| near_twins(graph.id_words(), "nodes")));
        let nodes: usize = data.graphs.iter().map(|graph| graph.nodes()).sum();
        if nodes > data.graphs.len() && data.graphs.iter().all(|graph| graph.arcs() == 0) {
            lines.push("there is no edge at all; if there should be, export the data again".into());
        }
        if nodes > 10 && data.labels.len() == nodes {
            lines.push(
                "no two nodes share a label; if these are names, pass --no-node-labels".into(),
            );
        }
        lines
    }
}

fn near_twins<'a, T: AsRef<str> + ?Sized + 'a>(
    names: impl IntoIterator<Item = &'a T>,
    noun: &str,
) -> Option<String> {
    let mut seen = HashMap::new();
    names.into_iter().map(T::as_ref).find_map(|name| {
        // Only the hash is kept, as a graph may have millions of names.
        let folded = value::folded(name);
        let other = seen.insert(seen.hasher().hash_one(&folded), name);
        let other = other.filter(|&other| other != name && value::folded(other) == folded)?;
        let (other, name) = (quoted(other), quoted(name));
        Some(format!("the {noun} {other} and {name} differ only in spelling, and are kept apart"))
    })
}
