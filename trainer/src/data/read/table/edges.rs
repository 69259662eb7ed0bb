//! Edge lists and tables of edges, with or without a table of nodes. A column `graph`
//! holds several graphs apart.

use super::super::reader::Reader;
use super::super::record::Record;
use super::super::text::Text;
use super::edge_cells::EdgeCells;
use super::ends::{End, Ends};
use super::layout::{Table, column, plain};
use super::node_table::{NodeTable, filled};
use super::nodes::Graphs;
use super::{log, parting};
use crate::Result;
use crate::data::NodeId;
use crate::data::value;
use crate::wording::{counted, quoted};

pub(in super::super) fn read(
    reader: &mut Reader<'_>,
    text: &Text,
    nodes: Option<&Text>,
) -> Result<()> {
    let mut table = Table::new(text)?;
    let ends = table.start_edges(reader)?;
    let (options, header) = (reader.options, table.header.clone());
    let is_guessed = header.is_empty() && options.edge_columns.is_none();
    let graph_column = table.graph_column(options).filter(|found| !ends.contains(found));
    // Gephi's column, unless its values show that it means something else.
    let type_column = column(&header, &["type"]).filter(|&found| {
        !ends.contains(&found) && table.solid().all(|(_, row)| direction(row.cell(found)).is_some())
    });
    let structure = ends.into_iter().chain(graph_column).chain(type_column).collect();
    let mut cells = EdgeCells::new(reader, &table, structure);
    let commas = table.commas(options.decimal_comma);
    // Without a header, --graph-id counts the columns.
    let key = |found| header.get(found).or(options.graph_id.as_ref()).map_or("", String::as_str);
    let graph_column = graph_column.map(|found| (found, key(found)));
    match graph_column {
        Some((_, key)) => reader.found_graph_id(key),
        None if options.graph_id.is_some() || options.expected.headings.log.is_some() => {}
        None => parting::check_one_graph(reader, &table, ends, &cells.unused(header.len()))?,
    }
    let are_whole = table.solid().all(|(_, row)| value::whole(row.cell(ends[0])).is_some());
    let mut node_table =
        nodes.map(|nodes| NodeTable::open(reader, nodes, are_whole)).transpose()?;
    // The edges of a log are read as a graph of their own, which each of its graphs then copies.
    let log = node_table.take_if(|nodes| graph_column.is_none() && log::is_log(reader, nodes));
    let nodes = nodes.filter(|_| log.is_none());
    let mut graphs = Graphs::new(nodes.unwrap_or(text));
    if let Some(nodes) = node_table {
        if let Some((_, key)) = graph_column.filter(|_| nodes.graph_id.is_empty()) {
            let message =
                format!("the edges have a column {}, so the nodes need one too", quoted(key));
            return Err(nodes.table.text.error_at(0, message));
        }
        graphs.read_nodes(reader, nodes, graph_column.is_none())?;
    }
    let (mut first_width, mut rims) = (None, None);
    let mut queue = Ends::new(text, nodes.is_none());
    let read = table.for_each(reader, |reader, row| {
        if queue.is_full() {
            queue.settle(&mut graphs)?;
        }
        let graph = graphs.of_edge(text, row, graph_column, ends[0])?;
        let record = &mut graphs.records[graph];
        for (end, place) in ends.into_iter().zip(2 * record.edges.len()..) {
            let id = value::node_id(filled(text, row, end, "an end of the edge")?);
            queue.waiting.push(End { id, graph, place, offset: row.offset });
        }
        let directed = type_column.map_or(Some(false), |found| direction(row.cell(found)));
        let unknown = || text.error_at(row.offset, "an edge's type must be Directed or Undirected");
        (record.edge_text, record.edge_data.commas) = (text, commas);
        cells.read(reader, row, record);
        record.add_edge([0; 2], directed.ok_or_else(unknown)?, row.offset);
        // networkx ends a line with a dictionary, which is often empty.
        let width = row.cells.len() - usize::from(row.cell(2).starts_with('{'));
        let expected = *first_width.get_or_insert(width);
        if is_guessed && width != expected {
            let message = format!(
                "the row has {}, but the first has {expected}, as in an adjacency list or where names hold spaces; list one edge a line with commas, or pass --edge-columns 1,2 if the other cells are not nodes",
                counted(width, "cell")
            );
            return Err(text.error_at(row.offset, message));
        }
        rims.get_or_insert([row.offset; 2])[1] = row.offset;
        Ok(())
    });
    // A fault in a waiting end stands before any that stopped the reading.
    queue.settle(&mut graphs).and(read)?;
    cells.note_unused(reader);
    if let Some(log) = log {
        return log::read(reader, log, &graphs.records.pop().unwrap_or(Record::new(text)));
    }
    if let [_, .., last] = &graphs.records[..]
        && let Some((_, name)) = &last.own_id
        && last.edges.len() == 1
        && ["total", "totals", "grandtotal", "sum"].contains(&&*plain(name))
    {
        let message =
            format!("{} looks like a row of totals; remove it, or rename that graph", quoted(name));
        return Err(text.error_at(rims.unwrap_or_default()[1], message));
    }
    for record in graphs.records {
        if nodes.is_none() {
            refuse_stray_words(text, &record, rims.unwrap_or_default())?;
        } else {
            note_footer(reader, &record);
        }
        reader.add_record(record)?;
    }
    Ok(())
}

fn direction(cell: &str) -> Option<bool> {
    ["undirected", "directed"]
        .iter()
        .position(|word| word.eq_ignore_ascii_case(cell))
        .map(|place| place == 1)
}

/// A row of totals below a table of nodes would be one more node, with features and a target.
fn note_footer(reader: &mut Reader<'_>, record: &Record<'_>) {
    let [above @ .., NodeId::Text(word)] = &record.ids[..] else { return };
    if above.len() > 1
        && above.iter().all(|id| matches!(id, NodeId::Number(_)))
        && !record.edges.as_flattened().contains(&(above.len() as u32))
    {
        let (origin, word) = (&record.text.origin, quoted(word));
        reader.notes.say(format!(
            "{origin}: {word} ends the numbered nodes and is in no edge; remove the row if it is no node"
        ));
    }
}

/// Among numbered nodes, a word in the first or last row (`rims`) is a unit or a footer, and
/// `NA` is a missing value.
fn refuse_stray_words(text: &Text, record: &Record<'_>, rims: [usize; 2]) -> Result<()> {
    const MISSING: [&str; 6] = ["na", "n/a", "#n/a", "nan", "null", "none"];
    let words: Vec<_> = record
        .listed()
        .filter_map(|(id, offset)| match id {
            NodeId::Text(word) if !value::is_number(word) => Some((word, offset)),
            _ => None,
        })
        .collect();
    let is_stray = |(word, offset): &(&String, usize)| {
        rims.contains(offset) || MISSING.contains(&&*word.to_lowercase())
    };
    match words.first() {
        Some((word, offset)) if record.nodes() > 2 * words.len() && words.iter().all(is_stray) => {
            let message = format!(
                "{} stands among numbered nodes; remove the row, or if it is a node, list the nodes with --node-table",
                quoted(word)
            );
            Err(text.error_at(*offset, message))
        }
        _ => Ok(()),
    }
}
