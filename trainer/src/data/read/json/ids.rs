//! How the edges of a graph name its nodes: by a key, or in older d3 files by position.

use std::collections::HashSet;

use super::super::record::Record;
use super::super::text::Text;
use super::values::{Object, scalar};
use crate::Result;
use crate::data::{NodeId, value};
use crate::wording::quoted;

pub(super) struct Naming {
    /// The key that gives each node its id.
    pub key: Option<String>,
    /// Whether a number at an edge's end counts the nodes from 0.
    by_position: bool,
}

/// Among fewer nodes, any attribute may hold the ends of all edges by chance.
const ENOUGH_NODES: usize = 4;

fn is_id_name(key: &str) -> bool {
    let key = key.to_lowercase();
    key.ends_with("id")
        || key.ends_with("key")
        || ["node", "vertex", "index", "idx"].contains(&&*key)
}

impl Naming {
    /// `chosen` is the user's key, and `ends` are those of all edges.
    pub fn of(
        text: &Text,
        chosen: Option<&str>,
        nodes: &[&str],
        ends: &[[&str; 2]],
    ) -> Result<Self> {
        let by_key = |key: &str| Ok(Self { key: Some(key.into()), by_position: false });
        if let Some(key) = chosen {
            return by_key(key);
        }
        let mut objects = Vec::new();
        for node in nodes.iter().filter(|node| node.starts_with('{')) {
            let object = Object::parse(text, node, "a node")?;
            if object.get("id").is_some() {
                return by_key("id");
            }
            objects.push(object);
        }
        let Some(first) = objects.first() else { return by_key("id") };
        // JavaScript does not tell 1 from "1".
        let loose = |source| scalar(text, source).ok().map(|text| value::node_id(&text));
        let plain_ends = || ends.as_flattened().iter().filter(|end| !end.starts_with('{'));
        let named: HashSet<_> = plain_ends().filter_map(|end| loose(end)).collect();
        let is_position = |id: &NodeId| matches!(id, NodeId::Number(place) if (0..nodes.len() as i64).contains(place));
        let may_count = named.iter().all(is_position);
        let (mut has_names, mut rival) = (false, None);
        for (key, _) in &first.0 {
            let ids = objects.iter().map(|node| loose(node.get(key)?));
            let Some(ids) = ids.collect::<Option<Vec<_>>>() else { continue };
            let distinct: HashSet<_> = ids.iter().collect();
            if distinct.len() < nodes.len() {
                continue;
            }
            let is_name = key.eq_ignore_ascii_case("name");
            has_names |= is_name;
            let found = named.iter().filter(|id| distinct.contains(id)).count();
            let is_in_order = ids.iter().zip(0..).all(|(id, place)| *id == NodeId::Number(place));
            if found == 0 || is_in_order {
                continue;
            }
            let are_strings = plain_ends().all(|end| end.starts_with('"'));
            if is_id_name(key) || is_name && found == named.len() && (are_strings || !may_count) {
                if found == named.len() {
                    return by_key(key);
                }
                rival = Some(key);
            } else if found == named.len()
                && (is_name || are_strings || nodes.len() >= ENOUGH_NODES)
                && !is_data(key)
            {
                rival = rival.or(Some(key));
            }
        }
        if let Some(key) = rival {
            let key = quoted(key);
            let message = format!(
                "cannot tell whether the edges name their nodes by {key}; pass --node-id {key} if they do, or give each node an \"id\""
            );
            return Err(text.error(nodes[0], message));
        }
        Ok(Self { key: has_names.then(|| "name".into()), by_position: true })
    }

    /// The node of `record` that `end` names.
    pub fn node(&self, text: &Text, end: &str, record: &Record<'_>) -> Result<u32> {
        // d3's simulation replaces each end by its node.
        let (end, by_position) = if end.starts_with('{') {
            let mut node = Object::parse(text, end, "a node")?;
            let key = self.key.as_deref().unwrap_or("index");
            (node.require(text, end, key, "give the node's id instead")?, self.key.is_none())
        } else {
            (end, self.by_position)
        };
        let id = id(text, end)?;
        let position = match id {
            NodeId::Number(place) => {
                u32::try_from(place).ok().filter(|&place| (place as usize) < record.nodes())
            }
            NodeId::Text(_) => None,
        };
        let found = match &id {
            NodeId::Number(_) if by_position => position,
            NodeId::Number(number) => {
                record.node(&id).or_else(|| record.node(&NodeId::Text(number.to_string())))
            }
            NodeId::Text(name) => record.node(&id).or_else(|| record.node(&value::node_id(name))),
        };
        found.ok_or_else(|| {
            let remedy = match position {
                Some(_) => ". If edges count the nodes from 0, as networkx 1 wrote them, write the nodes' ids in their place",
                None => "",
            };
            let id = quoted(&id.to_string());
            text.error(end, format!("an edge names node {id}, which is not among \"nodes\"; add it, or name the key of the ids with --node-id{remedy}"))
        })
    }
}

/// The usual keys of what a node has.
fn is_data(key: &str) -> bool {
    ["label", "x", "y", "gt"].iter().any(|usual| usual.eq_ignore_ascii_case(key))
}

pub(super) fn id(text: &Text, source: &str) -> Result<NodeId> {
    match source.as_bytes().first() {
        Some(b'"') => Ok(NodeId::Text(value::name(&scalar(text, source)?).into())),
        // networkx writes the tuples of a grid's nodes as lists.
        Some(b'[') => Ok(NodeId::Text(source.split_whitespace().collect())),
        Some(b'{' | b'n') => Err(text.error(source, "a node's id must be a number or a string")),
        _ => Ok(value::node_id(source)),
    }
}
