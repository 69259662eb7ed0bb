//! A sensor log: a table with a row for each window and sensor, whose windows share one list of edges.

use std::collections::HashMap;

use super::super::reader::Reader;
use super::super::record::Record;
use super::super::text::Text;
use super::layout::{CLASS_COLUMN, Table, column, named, plain};
use super::node_table::{NodeTable, Role, graph_name};
use super::nodes::Graphs;
use crate::data::headings::list_of;
use crate::data::{Level, LogKeys, value};
use crate::wording::{counted, listed, quoted};
use crate::{Error, Result};

/// The edges of the model that is to read `text`, if that is a log like the one of its training.
pub(in super::super) fn edges_of_model(reader: &Reader<'_>, text: &Text) -> Option<Text> {
    let options = reader.options;
    let (log, skeleton) =
        (options.expected.headings.log.as_ref()?, options.expected.skeleton.as_ref()?);
    let id = options.node_id.as_ref().unwrap_or(&log.node_id);
    let is_plain = reader.node_table.is_none() && options.data_format.is_none();
    Table::new(text).ok().filter(|_| is_plain)?.find_header(|cells| named(cells, id).is_some())?;

    let mut table =
        csv::WriterBuilder::new().quote_style(csv::QuoteStyle::Always).from_writer(Vec::new());
    let kind = if skeleton.is_directed() { "Directed" } else { "Undirected" };
    table.write_record(["source", "target", "type"]).ok()?;
    for &[from, to] in skeleton.arcs.iter().filter(|[from, to]| kind == "Directed" || from <= to) {
        table
            .write_record([&skeleton.nodes[from as usize], &skeleton.nodes[to as usize], kind])
            .ok()?;
    }
    let body = String::from_utf8(table.into_inner().ok()?).ok()?;
    Some(Text { origin: "the model's skeleton".into(), body })
}

/// Whether a node stands in several graphs, or the table has the columns of a model's log.
pub(super) fn is_log(reader: &Reader<'_>, nodes: &NodeTable<'_>) -> bool {
    let mut graphs = HashMap::new();
    let comes_again = |row| {
        let graph = graph_name(nodes.table.text, &row, &nodes.graph_id).unwrap_or_default();
        *graphs.entry(value::node_id(row.cell(nodes.id))).or_insert_with(|| graph.clone()) != graph
    };
    !nodes.graph_id.is_empty()
        && (reader.options.expected.headings.log.is_some()
            || nodes.table.rows_again().any(comes_again))
}

/// Adds a graph for each window, with the edges of `skeleton`.
pub(super) fn read(
    reader: &mut Reader<'_>,
    mut log: NodeTable<'_>,
    skeleton: &Record<'_>,
) -> Result<()> {
    let needed = choose_roles(reader, &mut log);
    let text = log.table.text;
    reader.log_origin = Some(text.origin.clone());
    let mut graphs = Graphs::new(text);
    graphs.read_nodes(reader, log, false)?;
    let (mut left_out, count) = (Vec::new(), graphs.records.len());
    for mut record in graphs.records {
        if let Err((offset, gap)) = complete(&mut record, skeleton, &needed) {
            if !reader.options.skip_incomplete {
                let remedy = "correct the log, or leave such graphs out with --skip-incomplete";
                return Err(text.error_at(offset, format!("{gap}; {remedy}")));
            }
            left_out.push((offset, gap));
            continue;
        }
        let lone = record.ids.iter().filter(|id| skeleton.node(id).is_none());
        for id in lone.map(|id| quoted(&id.to_string())) {
            reader.notes.say(format!("node {id} is in no edge of {}", skeleton.text.origin));
        }
        reader.add_record(record)?;
    }
    let Some((offset, gap)) = left_out.first() else { return Ok(()) };
    let first = text.error_at(*offset, gap);
    if left_out.len() == count {
        return Err(Error::new(format!("{first}; no graph is complete, so correct the log")));
    }
    reader
        .notes
        .say(format!("left out {}, from {first}", counted(left_out.len(), "incomplete graph")));
    Ok(())
}

/// Gives `record` its edges, or tells what it lacks and where.
fn complete<'t>(
    record: &mut Record<'t>,
    skeleton: &Record<'t>,
    needed: &[String],
) -> Result<(), (usize, String)> {
    let (name, start) = (record.name().to_owned(), record.listed().next().map_or(0, |row| row.1));
    if let Err(id) = record.copy_edges(skeleton) {
        let (name, id, edges) = (quoted(&name), quoted(&id.to_string()), &skeleton.text.origin);
        let gap = format!("graph {name} has no row for node {id} of {edges}");
        return Err(match record.listed().find(|(id, _)| skeleton.node(id).is_none()) {
            Some((other, offset)) => {
                (offset, format!("{gap}, but one for {}", quoted(&other.to_string())))
            }
            None => (start, gap),
        });
    }
    for key in needed {
        let sheet = &record.node_data;
        let cells = sheet.key(key).map_or(vec![None], |key| sheet.by_item(key));
        let gap = record.listed().zip(cells).find(|(_, cell)| cell.is_none_or(value::is_missing));
        if let Some(((id, offset), _)) = gap {
            return Err((
                offset,
                format!("node {} has no {}", quoted(&id.to_string()), quoted(key)),
            ));
        }
    }
    Ok(())
}

/// What all rows show of one column.
#[derive(Clone, Default)]
struct Traits {
    differs_in_a_graph: bool,
    /// Its numbers, less its words. A slip among numbers should be an error, and not hide the column.
    numbers: isize,
    falls: bool,
    last: Option<f64>,
}

fn survey(log: &NodeTable<'_>) -> Vec<Traits> {
    let (mut all, mut firsts) = (vec![Traits::default(); log.roles.len()], HashMap::new());
    for row in log.table.rows_again() {
        let graph = graph_name(log.table.text, &row, &log.graph_id).unwrap_or_default();
        let first = firsts.entry(graph).or_insert_with(|| row.clone());
        for (column, (traits, cell)) in all.iter_mut().zip(&row.cells).enumerate() {
            if !value::is_missing(cell) {
                traits.differs_in_a_graph |= cell != first.cell(column);
                traits.numbers +=
                    if value::is_number(cell) || cell.starts_with('[') { 1 } else { -1 };
                let number = value::decimal::<f64>(cell);
                traits.falls |= number.is_none() || number < traits.last;
                traits.last = number;
            }
        }
    }
    all
}

/// Clocks and counters of rows would teach a model the order of the recording.
fn is_clock(name: &str, traits: &Traits) -> bool {
    const NAMES: [&str; 12] =
        ["", "t", "ts", "ms", "us", "millis", "micros", "tick", "ticks", "index", "row", "seq"];
    let name = plain(name);
    let is_time = ["time", "date"].iter().any(|word| name.starts_with(word));
    NAMES.contains(&&*name) || is_time || name.ends_with("timestamp") || !traits.falls
}

/// Columns that never differ within a graph describe it, and the other numbers are its readings. Gives
/// the columns in which every row needs a value.
fn choose_roles(reader: &mut Reader<'_>, log: &mut NodeTable<'_>) -> Vec<String> {
    let (options, header, traits) = (reader.options, log.table.header.clone(), survey(log));
    let find = |key: &str| named(&header, key).or_else(|| named(&header, list_of(key)?));
    let trained = options.expected.headings.log.as_ref();
    let mut features: Vec<_> = match (&options.node_attributes[..], options.no_node_attributes) {
        (_, true) => Vec::new(),
        ([], _) => {
            options.expected.headings.node_columns.iter().filter_map(|key| find(key)).collect()
        }
        (keys, _) => keys.iter().filter_map(|key| find(key)).collect(),
    };
    let of_nodes = options.mask_keys().map(|(_, key)| key).chain(options.node_targets());
    let of_nodes = of_nodes.chain(options.node_label.as_deref());
    let split_key = options.split_key.as_deref().filter(|_| options.level == Level::Node);
    let of_nodes = Vec::from_iter(of_nodes.chain(split_key).filter_map(find));
    let is_free = |column: &usize| {
        log.roles[*column] == Role::Node && !of_nodes.contains(column) && !features.contains(column)
    };
    let (varied, even): (Vec<_>, Vec<_>) =
        (0..header.len()).filter(is_free).partition(|&column| traits[column].differs_in_a_graph);

    let class = match (&options.graph_label, trained.and_then(|log| log.class.as_ref())) {
        (Some(key), _) => find(key),
        _ if options.names_graph_target() => None,
        (None, Some(key)) => find(key).filter(|column| even.contains(column)),
        (None, None) => column(&header, &CLASS_COLUMN[..2]).filter(|column| even.contains(column)),
    };
    for column in even {
        log.roles[column] = match trained {
            _ if Some(column) == class => Role::Graph("label".into()),
            None if !header[column].is_empty() => Role::Graph(header[column].clone()),
            _ => Role::Nothing,
        };
    }
    if features.is_empty() && options.node_attributes.is_empty() && !options.no_node_attributes {
        let is_reading = |&column: &usize| {
            let (name, traits) = (&header[column], &traits[column]);
            traits.numbers > 0 && !is_clock(name, traits) && plain(name) != "label"
        };
        features = varied.into_iter().filter(is_reading).collect();
        reader.readings = features.iter().map(|&column| header[column].clone()).collect();
        if !features.is_empty() {
            let (count, names) = (counted(features.len(), "column"), listed(&reader.readings));
            reader.notes.say(format!(
                "each node's numbers are {count}: {names}; --node-attributes names others"
            ));
        }
    }
    let name = |&column: &usize| header[column].clone();
    let graph_id = log.graph_id.iter().map(name).collect();
    reader.headings.log =
        Some(LogKeys { graph_id, node_id: name(&log.id), class: class.as_ref().map(name) });
    features.iter().map(name).collect()
}
