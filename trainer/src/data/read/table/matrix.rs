//! From an adjacency matrix to a graph: the cell in row `u` and column `v` weighs the edge `u → v`.

use super::super::edge_data::Part;
use super::super::reader::Reader;
use super::super::record::Record;
use super::super::text::Text;
use super::node_table::NodeTable;
use super::nodes::Graphs;
use super::square::Square;
use crate::Result;
use crate::data::{NodeId, value};
use crate::wording::{counted, listed, quoted};

pub(in super::super) fn read(
    reader: &mut Reader<'_>,
    text: &Text,
    square: &Square,
    nodes: Option<&Text>,
) -> Result<()> {
    let (mut record, places) = match nodes {
        Some(nodes) => listed_nodes(reader, text, square, nodes)?,
        None => (own_nodes(text, square)?, (0..square.nodes as u32).collect()),
    };
    if square.grid.titles > 0 {
        let lines = counted(square.grid.titles, "line");
        reader.notes.say(format!("{}: skipped {lines} above the matrix", text.origin));
    }
    if !square.grid.left_out.is_empty() {
        let columns = listed(&square.grid.left_out);
        reader.notes.say(format!("left out the columns of text beside a matrix: {columns}"));
    }
    if square.has_other_names() {
        reader
            .notes
            .say("the rows and columns of a matrix have other names; paired them in their order");
    }
    let edges = || square.places().filter(|&(from, to)| square.weight(from, to) != 0.0);
    let is_symmetric = square.is_symmetric();
    let is_triangle = edges().all(|(from, to)| from <= to) || edges().all(|(from, to)| from >= to);
    let directed = reader.options.directed.unwrap_or(!is_symmetric && !is_triangle);
    reader.notes.say(match reader.options.directed {
        None if directed => "read an adjacency matrix that is not symmetric as directed, from row to column; --undirected joins both ways",
        None if !is_symmetric => "read a triangular adjacency matrix as undirected; --directed keeps edges one-way, from row to column",
        _ => "read the table as an adjacency matrix",
    });
    if square.places().any(|(from, to)| from != to && square.cell(from, to).is_nan()) {
        reader.notes.say("took empty, missing and infinite cells of a matrix for no edge");
    }
    let key = Part::Weights.usual_key();
    let is_weighed = reader.edge_keys.contains(&key);
    reader.binary_matrices += usize::from(square.is_binary());
    record.edge_text = text;
    for (from, to) in edges().filter(|(from, to)| directed || !is_symmetric || from <= to) {
        if is_weighed {
            record.set_on_next_edge(key, &square.weight(from, to).to_string());
        }
        record.add_edge([places[from], places[to]], directed, square.offset(from));
    }
    reader.add_record(record)
}

fn own_nodes<'t>(text: &'t Text, square: &Square) -> Result<Record<'t>> {
    let (mut record, names) = (Record::new(text), square.names());
    for node in 0..square.nodes {
        let named = names.as_ref().map(|names| value::node_id(names[node]));
        record.add_node(named.unwrap_or(NodeId::Number(node as i64)), square.offset(node))?;
    }
    Ok(record)
}

/// The nodes of a table, and which of them each row of the matrix is: by name, or else in order.
fn listed_nodes<'t>(
    reader: &mut Reader<'_>,
    text: &Text,
    square: &Square,
    nodes: &'t Text,
) -> Result<(Record<'t>, Vec<u32>)> {
    let mut graphs = Graphs::new(nodes);
    let table = NodeTable::open(reader, nodes, false)?;
    graphs.read_nodes(reader, table, false)?;
    let (Some(record), None) = (graphs.records.pop(), graphs.records.pop()) else {
        return Err(
            nodes.error_at(0, "beside a matrix, the table must list the nodes of one graph")
        );
    };
    if record.nodes() != square.nodes {
        let (listed, rows) = (counted(record.nodes(), "node"), counted(square.nodes, "row"));
        let message = format!(
            "the matrix has {rows}, but {} has {listed}; list each node once",
            nodes.origin
        );
        return Err(text.error_at(square.offset(0), message));
    }
    if square.names().is_none() {
        reader.notes.say(format!(
            "took the rows of a matrix for the nodes of {}, in their order",
            nodes.origin
        ));
        return Ok((record, (0..square.nodes as u32).collect()));
    }
    let own = own_nodes(text, square)?;
    let places = own.listed().map(|(id, offset)| {
        record.node(id).ok_or_else(|| {
            let (id, nodes) = (quoted(&id.to_string()), &nodes.origin);
            text.error_at(offset, format!("node {id} is not in {nodes}; add it, or name the column of the ids with --node-id"))
        })
    });
    let places = places.collect::<Result<_>>()?;
    Ok((record, places))
}
