//! Node-link JSON, as networkx writes it.

use std::collections::HashMap;

use graphcam_runtime::Label;
use serde_json::{Value, json};

use crate::data::{ArcsRef, Dataset, Graph, MOTIF};

/// Graph `index` of `data`. A node has `id`, and where the data has them `label` (always a
/// string), `x` and `gt` (0 or 1). An edge has `label`, `x` and `weight` likewise. `graph` has
/// `label` (a string) and `name` where there are any.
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
            entry["x"] = row.iter().map(|&value| shortest(value)).collect();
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
    json!({
        "directed": graph.directed,
        "multigraph": is_multigraph,
        "graph": properties,
        "nodes": (0..graph.nodes()).map(node).collect::<Value>(),
        "edges": edges,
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
                    entry["x"] = data.attributes.iter().map(|&value| shortest(value)).collect();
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

/// `0.1` rather than `0.10000000149011612`, provided that a reader of doubles gets the same bits.
fn shortest(value: f32) -> f64 {
    let short = value.to_string().parse().ok();
    short.filter(|&short: &f64| short as f32 == value).unwrap_or(value.into())
}
