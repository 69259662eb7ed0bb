//! From JSON to graphs.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::super::constants::without_constants;
use super::super::edge_data::Part;
use super::super::notes::Owner;
use super::super::reader::Reader;
use super::super::record::Record;
use super::super::text::{Text, is_comment};
use super::ids::{Naming, id};
use super::values::{Object, list, malformed, scalar, typed};
use crate::Result;
use crate::data::{NodeId, ReadOptions, value};
use crate::wording::listed;

pub(in super::super) fn read(reader: &mut Reader<'_>, text: &Text) -> Result<()> {
    let mended = without_constants(text);
    let text = mended.as_ref().unwrap_or(text);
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

fn graph(reader: &mut Reader<'_>, text: &Text, source: &str) -> Result<()> {
    let (record, _) = record(reader, text, source)?;
    reader.add_record(record)
}

/// Where a graph's parts stand in its text. Of each pair, the first is of the nodes.
pub(super) struct Slices<'t> {
    pub lists: [&'t str; 2],
    pub items: [Vec<&'t str>; 2],
    pub ends: Vec<[&'t str; 2]>,
    pub naming: Naming,
}

pub(super) fn record<'t>(
    reader: &mut Reader<'_>,
    text: &'t Text,
    source: &'t str,
) -> Result<(Record<'t>, Slices<'t>)> {
    if source.starts_with('[') {
        let message = "this is a list of lists, where a graph must be an object in braces; save a matrix or a list of edges as CSV";
        return Err(text.error(source, message));
    }
    let mut object = Object::parse(text, source, "a graph")?;
    let (Some(nodes), Some(edges)) = (object.take("nodes"), object.take_any(&["edges", "links"]))
    else {
        return Err(text.error(source, not_node_link(&Object::parse(text, source, "a graph")?)));
    };
    if let Some(second) = object.take_any(&["nodes", "edges", "links"]) {
        return Err(text.error(second, "the graph has a second list of nodes or edges; keep one"));
    }
    let mut record = Record::new(text);
    record.json = Some(source);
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
    let lists = [nodes, edges];
    let (nodes, edges) = (list(text, nodes, "nodes")?, list(text, edges, "edges")?);
    // How the edges name the nodes shows only when all their ends are known.
    let ends = edges.iter().map(|source| {
        let ends = edge(reader, text, source, &mut record)?;
        record.add_edge([0, 0], directed, text.offset(source));
        Ok(ends)
    });
    let ends = ends.collect::<Result<Vec<_>>>()?;
    let naming = Naming::of(text, reader.options.node_id.as_deref(), &nodes, &ends)?;
    for source in &nodes {
        node(text, source, naming.key.as_deref(), &mut record)?;
    }
    for (edge, ends) in ends.iter().enumerate() {
        let [from, to] = ends.map(|end| naming.node(text, end, &record));
        record.edges[edge] = [from?, to?];
    }
    Ok((record, Slices { lists, items: [nodes, edges], ends, naming }))
}

const CYTOSCAPE: &str = "this looks like Cytoscape's JSON, which cannot be read; export GraphML";

/// What an object without nodes and edges looks like.
fn not_node_link(object: &Object<'_>) -> String {
    let keys = listed(object.0.iter().map(|entry| &entry.0));
    let has_lists = object
        .0
        .first()
        .is_some_and(|(key, first)| value::whole(key).is_some() && first.starts_with('['))
        || object.get("edges").is_some() && object.get("nodes").is_none();
    if object.get("elements").is_some()
        || object.0.first().is_some_and(|first| first.0 == "data" && first.1.contains("\"id\""))
    {
        CYTOSCAPE.into()
    } else if has_lists {
        format!(
            "this looks like lists of edges alone, as karateclub and graph2vec keep them, or of neighbours (keys found: {keys}); write a CSV with the columns graph,source,target"
        )
    } else {
        format!(
            "a graph needs \"nodes\", and \"edges\" or \"links\" (keys found: {keys}); write it with networkx.node_link_data"
        )
    }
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
    if has("data") && !has("source") && !has("from") && reader.options.edge_columns.is_none() {
        return Err(text.error(source, CYTOSCAPE));
    }
    let [from, to] = end_keys(reader.options, &object).map(|key| {
        object.require(text, source, key, "name the keys of its ends with --edge-columns")
    });
    edge_data(reader, text, object, record);
    Ok([from?, to?])
}

/// The keys under which `edge` has its ends.
pub(super) fn end_keys<'o>(options: &'o ReadOptions, edge: &Object<'_>) -> [&'o str; 2] {
    let has = |key| edge.0.iter().any(|entry| entry.0 == key);
    match &options.edge_columns {
        Some([from, to]) => [from, to],
        None if !has("target") && has("to") => ["from", "to"],
        None => ["source", "target"],
    }
}

fn edge_data(reader: &mut Reader<'_>, text: &Text, data: Object<'_>, record: &mut Record<'_>) {
    for (key, value) in data.0.into_iter().filter(|(key, _)| reader.wants_of_edge(key)) {
        // A string with half a surrogate pair counts as no value.
        record.set_on_next_edge(&key, &scalar(text, value).unwrap_or_default());
    }
}
