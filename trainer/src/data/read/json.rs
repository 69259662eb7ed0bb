//! Node-link JSON as networkx and d3 write it: one graph, a list of graphs, or a graph a line.
//!
//! Values stay slices of the file until they are needed, which keeps their lines for messages and
//! a large file from becoming a far larger tree.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::edge_data::Part;
use super::notes::Owner;
use super::reader::Reader;
use super::record::Record;
use super::text::{Text, is_comment};
use crate::Result;
use crate::data::NodeId;
use crate::data::value;
use crate::wording::{listed, quoted};

pub(super) fn read(reader: &mut Reader<'_>, text: &Text) -> Result<()> {
    let mut rest = text.body.trim_start();
    while !rest.is_empty() {
        if is_comment(rest) {
            rest = rest.split_once('\n').map_or("", |split| split.1).trim_start();
            continue;
        }
        let mut stream = serde_json::Deserializer::from_str(rest);
        let item =
            <&RawValue>::deserialize(&mut stream).map_err(|e| malformed(text, rest, &e))?.get();
        if item.starts_with('[') {
            list(text, item, "graphs")?
                .into_iter()
                .try_for_each(|item| graph(reader, text, item))?;
        } else {
            graph(reader, text, item)?;
        }
        rest = rest[item.len()..].trim_start();
    }
    Ok(())
}

/// serde_json counts lines from the start of `part`.
fn malformed(text: &Text, part: &str, error: &serde_json::Error) -> crate::Error {
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |split| split.0);
    let line = part.split('\n').nth(error.line().saturating_sub(1)).unwrap_or(part);
    let near = line.get(error.column().saturating_sub(1)..).unwrap_or_default();
    let remedy = match near {
        _ if error.is_eof() => "; the file seems cut short",
        _ if near.starts_with("NaN") || near.starts_with("Infinity") => {
            "; JSON has no NaN or Infinity, so write a number or null"
        }
        _ if near.starts_with('\'') => "; write it with json.dump, not with print or str",
        _ => "",
    };
    text.error(line, format!("not valid JSON at column {}: {cause}{remedy}", error.column()))
}

fn graph(reader: &mut Reader<'_>, text: &Text, source: &str) -> Result<()> {
    let mut object = Object::parse(text, source, "a graph")?;
    let (Some(nodes), Some(edges)) = (object.take("nodes"), object.take_any(&["edges", "links"]))
    else {
        let keys = listed(Object::parse(text, source, "a graph")?.0.iter().map(|entry| &entry.0));
        let message = format!(
            "a graph needs \"nodes\", and \"edges\" or \"links\" (keys found: {keys}); write it \
             with networkx.node_link_data"
        );
        return Err(text.error(source, message));
    };
    if let Some(second) = object.take_any(&["nodes", "edges", "links"]) {
        return Err(text.error(second, "the graph has a second list of nodes or edges; keep one"));
    }
    let mut record = Record::new(text);
    let directed = object.take("directed").unwrap_or("false");
    let directed = value::truth(&scalar(text, directed)?)
        .map_err(|_| text.error(directed, "\"directed\" must be true or false"))?;
    record.is_multigraph = object.take("multigraph") == Some("true");
    if let Some(own) = object.take("graph").filter(|own| own.starts_with('{')) {
        object.0.extend(Object::parse(text, own, "\"graph\"")?.0);
    }
    for (key, value) in object.0 {
        record.properties.insert(key.into(), (scalar(text, value)?.into(), text.offset(value)));
    }
    let (nodes, edges) = (list(text, nodes, "nodes")?, list(text, edges, "edges")?);
    let id_key = id_key(reader, text, &nodes)?;
    for source in nodes {
        node(text, source, id_key, &mut record)?;
    }
    let by_position = id_key != Some("id") && reader.options.node_id.is_none();
    for source in edges {
        let ends = edge(reader, text, source, &mut record)?;
        let [from, to] = ends.map(|end| end_of(text, end, id_key, by_position, &record));
        record.add_edge([from?, to?], directed, text.offset(source));
    }
    reader.add_record(record)
}

/// Older d3 files have a `name` or nothing, and their links count the nodes from 0.
fn id_key<'o>(reader: &Reader<'o>, text: &Text, nodes: &[&str]) -> Result<Option<&'o str>> {
    let objects = || nodes.iter().filter(|node| node.starts_with('{'));
    if let Some(key) = &reader.options.node_id {
        return Ok(Some(key));
    }
    let mut names = std::collections::HashSet::new();
    for node in objects() {
        let mut node = Object::parse(text, node, "a node")?;
        if node.take("id").is_some() {
            return Ok(Some("id"));
        }
        names.extend(node.take("name"));
    }
    Ok(match objects().next() {
        None => Some("id"),
        Some(_) => (names.len() == nodes.len()).then_some("name"),
    })
}

fn node<'t>(
    text: &Text,
    source: &'t str,
    id_key: Option<&str>,
    record: &mut Record<'t>,
) -> Result<()> {
    if !source.starts_with('{') {
        return record.add_node(id(text, source)?, text.offset(source)).map(drop);
    }
    let mut object = Object::parse(text, source, "a node")?;
    let id = match id_key {
        Some(key) => id(
            text,
            object.require(text, source, key, "add it, or name another key with --node-id")?,
        )?,
        None => NodeId::Number(record.nodes() as i64),
    };
    let node = record.add_node(id, text.offset(source))?;
    for (key, value) in object.0 {
        record.node_data.set(node, &key, &scalar(text, value)?);
    }
    Ok(())
}

/// The two ends of `{"source": a, "target": b}` or of `[a, b]`. Its data goes to `record`. As in
/// networkx, a third item of a list is an object of data, or a weight.
fn edge<'t>(
    reader: &mut Reader<'_>,
    text: &Text,
    source: &'t str,
    record: &mut Record<'_>,
) -> Result<[&'t str; 2]> {
    if source.starts_with('[') {
        let items = list(text, source, "ends")?;
        let ([from, to] | [from, to, _]) = items[..] else {
            return Err(text.error(source, "an edge that is a list must be [source, target]"));
        };
        if let Some(&third) = items.get(2) {
            let weight = || Object(vec![(Part::Weights.usual_key().into(), third)]);
            let data = third.starts_with('{').then(|| typed(text, third).ok()).flatten();
            match data.or_else(|| value::is_number(third).then(weight)) {
                Some(data) => edge_data(reader, text, data, record),
                None => reader.notes.key(Owner::Edge, "third item", false),
            }
        }
        return Ok([from, to]);
    }
    let mut object = Object::parse(text, source, "an edge")?;
    let has = |key| object.0.iter().any(|entry| entry.0 == key);
    let keys = match &reader.options.edge_columns {
        Some([from, to]) => [from.as_str(), to],
        None if !has("target") && has("to") => ["from", "to"],
        None => ["source", "target"],
    };
    let [from, to] = keys.map(|key| {
        object.require(text, source, key, "name the keys of its ends with --edge-columns")
    });
    edge_data(reader, text, object, record);
    Ok([from?, to?])
}

fn edge_data(reader: &mut Reader<'_>, text: &Text, data: Object<'_>, record: &mut Record<'_>) {
    for (key, value) in data.0.into_iter().filter(|(key, _)| reader.wants_of_edge(key)) {
        // A string with half a surrogate pair counts as no value.
        record.set_on_next_edge(&key, &scalar(text, value).unwrap_or_default());
    }
}

fn end_of(
    text: &Text,
    end: &str,
    id_key: Option<&str>,
    by_position: bool,
    record: &Record<'_>,
) -> Result<u32> {
    // d3's simulation replaces each end by its node.
    let (end, by_position) = if end.starts_with('{') {
        let mut node = Object::parse(text, end, "a node")?;
        (
            node.require(text, end, id_key.unwrap_or("index"), "give the node's id instead")?,
            id_key.is_none(),
        )
    } else {
        (end, by_position)
    };
    let id = id(text, end)?;
    let found = match &id {
        NodeId::Number(place) if by_position => {
            u32::try_from(*place).ok().filter(|&place| (place as usize) < record.nodes())
        }
        // JavaScript does not tell 1 from "1".
        NodeId::Number(number) => {
            record.node(&id).or_else(|| record.node(&NodeId::Text(number.to_string())))
        }
        NodeId::Text(name) => record.node(&id).or_else(|| record.node(&value::node_id(name))),
    };
    found.ok_or_else(|| {
        let id = quoted(&id.to_string());
        text.error(end, format!("an edge names node {id}, which is not among \"nodes\"; add it, or name the key of the ids with --node-id"))
    })
}

fn id(text: &Text, source: &str) -> Result<NodeId> {
    match source.as_bytes().first() {
        Some(b'"') => Ok(NodeId::Text(value::name(&scalar(text, source)?).into())),
        // networkx writes the tuples of a grid's nodes as lists.
        Some(b'[') => Ok(NodeId::Text(source.split_whitespace().collect())),
        Some(b'{' | b'n') => Err(text.error(source, "a node's id must be a number or a string")),
        _ => Ok(value::node_id(source)),
    }
}

/// A string without its quotes, nothing for `null`, and anything else as it is written.
fn scalar<'t>(text: &Text, source: &'t str) -> Result<Cow<'t, str>> {
    match source {
        "null" => Ok("".into()),
        _ if source.starts_with('"') => Ok(typed::<Key>(text, source)?.0),
        _ => Ok(source.into()),
    }
}

fn list<'t>(text: &Text, source: &'t str, items: &str) -> Result<Vec<&'t str>> {
    if !source.starts_with('[') {
        return Err(
            text.error(source, format!("expected a list of {items}, not {}", quoted(source)))
        );
    }
    Ok(typed::<Vec<&RawValue>>(text, source)?.into_iter().map(RawValue::get).collect())
}

fn typed<'t, T: Deserialize<'t>>(text: &Text, source: &'t str) -> Result<T> {
    serde_json::from_str(source).map_err(|error| malformed(text, source, &error))
}

#[derive(Deserialize)]
struct Key<'t>(#[serde(borrow)] Cow<'t, str>);

/// Keys with the text of their values, in the file's order.
struct Object<'t>(Vec<(Cow<'t, str>, &'t str)>);

impl<'t> Object<'t> {
    fn parse(text: &Text, source: &'t str, role: &str) -> Result<Self> {
        if !source.starts_with('{') {
            let message = format!("{role} must be an object in braces, not {}", quoted(source));
            return Err(text.error(source, message));
        }
        typed(text, source)
    }

    fn take(&mut self, key: &str) -> Option<&'t str> {
        let exact = self.0.iter().position(|entry| entry.0 == key);
        let place =
            exact.or_else(|| self.0.iter().position(|entry| entry.0.eq_ignore_ascii_case(key)))?;
        Some(self.0.remove(place).1).filter(|&value| value != "null")
    }

    fn take_any(&mut self, keys: &[&str]) -> Option<&'t str> {
        keys.iter().find_map(|key| self.take(key))
    }

    fn require(&mut self, text: &Text, source: &str, key: &str, remedy: &str) -> Result<&'t str> {
        self.take(key).ok_or_else(|| {
            text.error(source, format!("{} has no {}; {remedy}", quoted(source), quoted(key)))
        })
    }
}

impl<'t> Deserialize<'t> for Object<'t> {
    fn deserialize<D: Deserializer<'t>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'t> Visitor<'t> for Object<'t> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'t>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((Key(key), value)) = map.next_entry::<Key<'t>, &RawValue>()? {
            self.0.push((key, value.get()));
        }
        Ok(self)
    }
}
