//! A record as a document: node-link JSON with all its keys, whether or not a model reads them.

use serde_json::json;
use serde_json::value::RawValue;

use super::constants::with_constants;
use super::keys::same_key;
use super::record::Record;
use super::sheet::Sheet;
use crate::data::value::Commas;
use crate::data::{Kept, ReadOptions};

pub(super) fn kept(record: &Record<'_>, options: &ReadOptions) -> Kept {
    if let Some(json) = record.json {
        return Kept::Verbatim(with_constants(json));
    }
    let (directed, id_key) =
        (record.is_directed(options), options.node_id.as_deref().unwrap_or("id"));
    let nodes = record.ids.iter().zip(entries(&record.node_data, &[id_key]));
    let nodes = nodes.map(|(id, data)| format!("{{{}: {}{data}}}", json!(id_key), json!(id)));

    let (mut edges, has_reverses) = (Vec::new(), directed && record.has_both_kinds());
    for (edge, data) in entries(&record.edge_data, &["source", "target"]).into_iter().enumerate() {
        let [from, to] = record.edges[edge];
        let back = (has_reverses && record.two_way[edge] && from != to).then_some([to, from]);
        for ends in [[from, to]].into_iter().chain(back) {
            let [source, target] = ends.map(|end| json!(record.ids[end as usize]));
            edges.push(format!(r#"{{"source": {source}, "target": {target}{data}}}"#));
        }
    }

    let properties = record.values().map(|(key, value)| entry(key, value, Commas::List));
    Kept::Converted(format!(
        r#"{{"directed": {directed}, "multigraph": {}, "graph": {{{}}}, "nodes": [{}], "edges": [{}]}}"#,
        record.pairs_no_edges(),
        Vec::from_iter(properties).join(", "),
        Vec::from_iter(nodes).join(", "),
        edges.join(", "),
    ))
}

/// For each item, its entries, each after a comma. A key that is `taken` gets an underscore.
fn entries(sheet: &Sheet, taken: &[&str]) -> Vec<String> {
    let mut items = vec![String::new(); sheet.items];
    for key in sheet.columns.keys() {
        let is_taken = taken.iter().any(|other| same_key(key, other));
        let name = if is_taken { format!("{key}_") } else { key.clone() };
        for (item, value) in items.iter_mut().zip(sheet.by_item(key)) {
            item.extend(value.map(|value| format!(", {}", entry(&name, value, sheet.commas))));
        }
    }
    items
}

/// A number or a list keeps its digits, and all else becomes a string.
fn entry(key: &str, value: &str, commas: Commas) -> String {
    let settled = commas.settle(value.trim()).unwrap_or_default();
    let is_bare = !settled.starts_with(['"', '{', 'n'])
        && serde_json::from_str::<&RawValue>(&settled).is_ok();
    format!("{}: {}", json!(key), if is_bare { settled.into() } else { json!(value).to_string() })
}
