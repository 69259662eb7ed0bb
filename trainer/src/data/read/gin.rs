//! The text format of the GIN and DGCNN benchmarks: the number of graphs; for each graph a line
//! `nodes class`; for each node a line `tag count neighbours… attributes…`.

use super::edge_data::{Part, WAY_OUT};
use super::limits;
use super::notes::Owner;
use super::reader::Reader;
use super::text::Text;
use crate::Result;
use crate::data::value;
use crate::data::{Annotated, Level};
use crate::wording::{counted, quoted};

/// One number alone, and then two fields: no edge list starts so, unless with a count, and its
/// third line would then not be a tag with a count of what follows.
pub(super) fn is_gin(text: &Text) -> bool {
    let mut lines = text.lines().map(|line| line.split_ascii_whitespace().collect::<Vec<_>>());
    let count = |field: &str| field.parse::<usize>().ok();
    let (Some(first), Some(second)) = (lines.next(), lines.next()) else { return false };
    matches!(first[..], [graphs] if count(graphs).is_some())
        && matches!(second[..], [nodes, _] if count(nodes).is_some())
        && lines.take(8).any(|line| line.len() != 2 || line[1] == "0")
}

/// Whether every line after the first has two fields, as edges below a count have.
pub(super) fn may_be_edges(text: &Text) -> bool {
    text.lines().skip(1).all(|line| line.split_ascii_whitespace().count() == 2)
}

pub(super) fn read(reader: &mut Reader<'_>, text: &Text) -> Result<()> {
    let mut lines = text.lines();
    let first = lines.next().unwrap_or(&text.body);
    let graphs = count(text, first, first, "the number of graphs")?;
    limits::check(graphs, limits::GRAPHS, "graphs").map_err(|error| text.error(first, error))?;
    let before = reader.graphs.len();
    for index in 0..graphs {
        let cut_short = || {
            let graphs = counted(graphs, "graph");
            text.error(
                first,
                format!("it promises {graphs}, but ends after {index}; it is cut short"),
            )
        };
        let graph = graph(reader, text, lines.next().ok_or_else(cut_short)?, &mut lines)?;
        reader.add(graph).map_err(|error| error.at(&text.origin))?;
    }
    if let Some(line) = lines.next() {
        let graphs = counted(graphs, "graph");
        return Err(text.error(
            line,
            format!("more follows the {graphs} of the first line; correct that count"),
        ));
    }
    // The format has no way to leave the tag out, so sets without labels give all nodes a 0.
    let read = &mut reader.graphs[before..];
    let is_filler = read.iter().flat_map(|graph| &graph.label_names).all(|name| name == "0");
    let is_target = reader.options.node_targets().contains(&"tag");
    let checked = reader.options.check_features(|key| is_target && key == "tag");
    checked.map_err(|error| error.at(&text.origin))?;
    let has_tags = match reader.options.label_key("") {
        _ if is_target => false,
        Some("") => !is_filler,
        key => key == Some("tag"),
    };
    if !has_tags {
        for graph in read {
            graph.label_names.clear();
            graph.graph.labels = Vec::new();
        }
    }
    if has_tags || !is_filler {
        reader.notes.key(Owner::Node, "tag", has_tags);
    }
    Ok(())
}

fn graph<'t>(
    reader: &mut Reader<'_>,
    text: &Text,
    head: &str,
    lines: &mut impl Iterator<Item = &'t str>,
) -> Result<Annotated> {
    let [nodes, class] = head.split_ascii_whitespace().collect::<Vec<_>>()[..] else {
        let message = format!(
            "expected a graph's \"nodes class\", not {}; check the count of nodes of the graph before",
            quoted(head)
        );
        return Err(text.error(head, message));
    };
    let nodes = count(text, head, nodes, "the number of nodes")?;
    limits::check(nodes, limits::NODES, "nodes in a graph").map_err(|e| text.error(head, e))?;
    let (mut tags, mut arcs, mut attributes) = (Vec::new(), Vec::new(), Vec::new());
    let mut width = None;
    for node in 0..nodes {
        let line = lines.next().ok_or_else(|| {
            let nodes = counted(nodes, "node");
            text.error(
                head,
                format!("the graph has {nodes}, but the file ends after {node}; it is cut short"),
            )
        })?;
        let mut fields = line.split_ascii_whitespace();
        tags.extend(fields.next().map(value::category));
        let degree =
            count(text, line, fields.next().unwrap_or_default(), "the number of neighbours")?;
        for found in 0..degree {
            let Some(field) = fields.next() else {
                let degree = counted(degree, "neighbour");
                return Err(
                    text.error(line, format!("the line promises {degree}, but has {found}"))
                );
            };
            let other = count(text, line, field, "a neighbour")?;
            if other >= nodes {
                let message = format!(
                    "neighbour {other} is past the graph's {}; nodes count from 0 in each graph",
                    counted(nodes, "node")
                );
                return Err(text.error(line, message));
            }
            arcs.push([node as u32, other as u32]);
        }
        let before = attributes.len();
        if let Some(field) = fields.next() {
            let rest = &text.body[text.offset(field)..text.offset(line) + line.len()];
            value::numbers(rest, &mut attributes).map_err(|fault| text.error(line, fault))?;
            if !reader.options.no_node_attributes {
                reader.notes.watch(Owner::Node, "attributes", [rest]);
            }
        }
        let found = attributes.len() - before;
        let expected = *width.get_or_insert(found);
        if found != expected {
            let found = counted(found, "number");
            let message = format!(
                "{found} after the neighbours, where the graph's first node has {expected}; check the count of neighbours"
            );
            return Err(text.error(line, message));
        }
    }
    if !attributes.is_empty() && reader.options.no_node_attributes {
        reader.notes.key(Owner::Node, "attributes", false);
        attributes.clear();
    }
    let graph = reader.graph_of_arcs(nodes, &arcs).map_err(|error| text.error(head, error))?;
    for part in Part::ALL.into_iter().filter(|_| !arcs.is_empty()) {
        let noun = part.noun();
        reader.edge_findings.lacks(part, || {
            text.error(
                head,
                format!("this format has no edge {noun}; convert the file, or pass {WAY_OUT}"),
            )
        });
    }
    let first = reader.examples.count;
    let at = |fault| text.error(head, fault);
    for gathered in reader.examples.keys(Level::Graph).iter_mut().filter(|g| g.key == "label") {
        gathered.is_found(&mut reader.notes, Owner::Graph, "label");
        gathered.set(first, class, at)?;
    }
    for gathered in reader.examples.keys(Level::Node).iter_mut().filter(|g| g.key == "tag") {
        gathered.is_found(&mut reader.notes, Owner::Node, "tag");
        (first..).zip(&tags).try_for_each(|(example, tag)| gathered.set(example, tag, at))?;
    }
    let class = reader.options.class_key("").and_then(|_| value::class(class));
    let graph = Annotated::new(graph).with_labels(tags).with_attributes(attributes);
    Ok(Annotated { class, ..graph })
}

#[inline]
fn count(text: &Text, line: &str, field: &str, role: &str) -> Result<usize> {
    field.parse().map_err(|_| text.error(line, format!("expected {role}, not {}", quoted(field))))
}
