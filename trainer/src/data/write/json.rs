//! Node-link JSON, as networkx writes it.

use std::collections::HashMap;

use graphcam_runtime::Label;
use serde_json::{Value, json};

use crate::data::{ArcsRef, Dataset, Graph, Level, MOTIF};

/// Graph `index` of `data`. A node has `id`, and where the data has them `label` (always a
/// string), `x` and `gt` (0 or 1). An edge has `label`, `x` and `weight` likewise. `graph` has
/// `label` (a string) and `name` where there are any. A molecule adds `element`, `smiles` and `row`.
pub(crate) fn node_link(data: &Dataset, index: usize) -> Value {
    let graph = &data.graphs[index];
    let names: HashMap<_, _> = data.labels.iter().map(|name| (Label::named(name), name)).collect();
    let node = |node| {
        let mut entry = json!({"id": graph.id(node)});
        if let Some(label) = graph.labels.get(node) {
            entry["label"] = json!(names[label]);
        }
        if data.attributes > 0 {
            let row = &graph.attributes[node * data.attributes..][..data.attributes];
            entry["x"] = numbers(graph, row);
        }
        if let Some(element) = graph.elements().get(node) {
            entry["element"] = json!(element);
        }
        if let Some(mask) = graph.mask(MOTIF) {
            entry["gt"] = u8::from(mask[node]).into();
        }
        entry
    };
    let (edges, is_multigraph) = edges(data, graph);
    let mut properties = json!({});
    if let Some(class) = graph.class {
        properties["label"] = json!(data.classes[class]);
    }
    if let Some(name) = graph.name() {
        properties["name"] = name.into();
    }
    if let Some(written) = &graph.written {
        (properties["smiles"], properties["row"]) = (json!(written.smiles), json!(written.row));
    }
    json!({
        "directed": graph.directed,
        "multigraph": is_multigraph,
        "graph": properties,
        "nodes": (0..graph.nodes()).map(node).collect::<Value>(),
        "edges": edges,
    })
}

/// Each graph as [`node_link`] gives it, with all its masks. Targets that are no class stand under `y`:
/// one value, or a list of them.
pub(crate) fn with_targets(data: &Dataset) -> impl Iterator<Item = Value> {
    let target = |example: usize| {
        let mut row = Vec::from_iter(data.columns.targets.iter().map(|column| {
            let text = column.value(example);
            let is_plain = |text: &&str| column.decimal_comma || !text.contains(',');
            let number = text.filter(is_plain).and_then(|text| text.replace(',', ".").parse().ok());
            number.map_or(json!(text), Value::Number)
        }));
        if row.len() > 1 { Some(row.into()) } else { row.pop() }
    };
    data.examples_by_graph().into_iter().enumerate().map(move |(index, examples)| {
        let (graph, mut line) = (&data.graphs[index], node_link(data, index));
        for (name, mask) in graph.masks.iter().filter(|(name, _)| *name != MOTIF) {
            for (node, &is_marked) in mask.iter().enumerate() {
                let entry = &mut line["nodes"][node];
                let key =
                    if entry.get(name).is_some() { format!("{name}_mask") } else { name.clone() };
                entry[key] = u8::from(is_marked).into();
            }
        }
        for (place, y) in examples.map(target).enumerate() {
            match (y, data.level) {
                (Some(y), Level::Node) => line["nodes"][place]["y"] = y,
                (Some(y), Level::Graph) if data.classes.is_empty() => line["graph"]["y"] = y,
                (None | Some(_), _) => {}
            }
        }
        line
    })
}

/// The list of edges, and whether it is that of a multigraph.
fn edges(data: &Dataset, graph: &Graph) -> (Value, bool) {
    let names: HashMap<_, _> =
        data.edge_labels.iter().map(|name| (Label::named(name), name)).collect();
    let arcs = graph.all_arcs();
    let (mut edges, mut lists_both_ways) = (Vec::new(), false);
    for [from, to] in graph.edges() {
        let back = (!graph.directed && !is_mirrored(arcs, [from, to])).then_some([to, from]);
        lists_both_ways |= back.is_some();
        for ends in [[from, to]].into_iter().chain(back) {
            let [source, target] = ends.map(|end| graph.id(end as usize));
            for data in arcs.between(ends).map(|arc| arcs.data(arc)) {
                let mut entry = json!({"source": source, "target": target});
                if let [label] = data.label {
                    entry["label"] = json!(names[label]);
                }
                if !data.attributes.is_empty() {
                    entry["x"] = numbers(graph, data.attributes);
                }
                if let [weight] = *data.weight {
                    entry["weight"] = shortest(weight).into();
                }
                edges.push(entry);
            }
        }
    }
    // In a multigraph, the two directions of an edge would be read as two edges.
    (edges.into(), arcs.senders.len() > graph.arcs() && !lists_both_ways)
}

/// Whether the arcs back have the same data.
fn is_mirrored(arcs: ArcsRef<'_>, [from, to]: [u32; 2]) -> bool {
    let data = |ends| arcs.between(ends).map(|arc| arcs.data(arc).bits());
    data([from, to]).eq(data([to, from]))
}

/// A molecule's are written as the whole numbers that they are.
fn numbers(graph: &Graph, row: &[f32]) -> Value {
    match graph.written {
        Some(_) => row.iter().map(|&value| value as u8).collect(),
        None => row.iter().map(|&value| shortest(value)).collect(),
    }
}

/// `0.1` rather than `0.10000000149011612`, provided that a reader of doubles gets the same bits.
fn shortest(value: f32) -> f64 {
    let short = value.to_string().parse().ok();
    short.filter(|&short: &f64| short as f32 == value).unwrap_or(value.into())
}
