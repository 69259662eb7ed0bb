//! Edge lists and tables of edges, with or without a table of nodes. A column `graph` in both
//! tables holds several graphs apart.

use std::collections::HashMap;

use super::super::limits;
use super::super::reader::Reader;
use super::super::record::Record;
use super::super::text::Text;
use super::edge_cells::EdgeCells;
use super::layout::{GRAPH_COLUMN, Table, column};
use super::rows::{HEAD, Row};
use crate::Result;
use crate::data::NodeId;
use crate::data::value;
use crate::wording::{counted, quoted};

/// The graphs of a table, in the order of their first rows.
struct Graphs<'t> {
    /// The file that lists the nodes.
    text: &'t Text,
    records: Vec<Record<'t>>,
    places: HashMap<String, usize>,
}

impl<'t> Graphs<'t> {
    fn of(&mut self, text: &Text, row: &Row, column: Option<usize>) -> Result<&mut Record<'t>> {
        let name = match column {
            Some(column) => value::category(filled(text, row, column, "its graph")?),
            None => "".into(),
        };
        if let Some(&place) = self.places.get(&*name) {
            return Ok(&mut self.records[place]);
        }
        let place = self.records.len();
        limits::check(place + 1, limits::GRAPHS, "graphs")
            .map_err(|e| text.error_at(row.offset, e))?;
        self.records.push(Record::new(self.text));
        self.records[place].properties.insert("name".into(), (name.to_string(), row.offset));
        self.places.insert(name.into(), place);
        Ok(&mut self.records[place])
    }
}

fn filled<'r>(text: &Text, row: &'r Row, column: usize, role: &str) -> Result<&'r str> {
    let fault = match row.cell(column) {
        "" => format!(
            "{} has nothing in column {}, which should name {role}; fill it in, or start the line with #",
            quoted(&row.cells.join(" ")),
            column + 1
        ),
        name if name.contains('\n') => {
            format!("the name {} runs over several lines; check its quotes", quoted(name))
        }
        name => return Ok(name),
    };
    Err(text.error_at(row.offset, fault))
}

pub(in super::super) fn read(
    reader: &mut Reader<'_>,
    text: &Text,
    nodes: Option<&Text>,
) -> Result<()> {
    let mut table = Table::new(text)?;
    let ends = table.start_edges(reader)?;
    let is_guessed = table.header.is_empty() && reader.options.edge_columns.is_none();
    if is_guessed {
        refuse_matrix(&table)?;
    }
    let other = |names: &[&str]| column(&table.header, names).filter(|found| !ends.contains(found));
    let graph_column = other(&GRAPH_COLUMN);
    // Gephi's column, unless its values show that it means something else.
    let type_column = other(&["type"])
        .filter(|&found| table.solid().all(|(_, row)| direction(row.cell(found)).is_some()));
    let mut graphs =
        Graphs { text: nodes.unwrap_or(text), records: Vec::new(), places: HashMap::new() };
    if let Some(nodes) = nodes {
        read_nodes(reader, nodes, graph_column.is_some(), &mut graphs)?;
    }
    let structure = ends.into_iter().chain(graph_column).chain(type_column).collect();
    let (mut cells, commas) = (EdgeCells::new(reader, &table, structure), table.commas(reader));
    let (mut first_width, mut rims) = (None, None);
    table.for_each(reader, |reader, row| {
        let record = graphs.of(text, &row, graph_column)?;
        let [from, to] = ends.map(|end| {
            let id = value::node_id(filled(text, &row, end, "an end of the edge")?);
            match (record.node(&id), nodes) {
                (Some(node), _) => Ok(node),
                (None, None) => record.add_node(id, row.offset),
                (None, Some(nodes)) => {
                    let (id, nodes) = (quoted(&id.to_string()), &nodes.origin);
                    let message = format!("node {id} is not in {nodes}; add it, or name the column of the ids with --node-id");
                    Err(text.error_at(row.offset, message))
                }
            }
        });
        let directed = type_column.map_or(Some(false), |found| direction(row.cell(found)));
        let unknown = || text.error_at(row.offset, "an edge's type must be Directed or Undirected");
        (record.edge_text, record.edge_data.commas) = (text, commas);
        cells.read(reader, &row, record);
        record.add_edge([from?, to?], directed.ok_or_else(unknown)?, row.offset);
        // networkx ends a line with a dictionary, which is often empty.
        let width = row.cells.len() - usize::from(row.cell(2).starts_with('{'));
        let expected = *first_width.get_or_insert(width);
        if is_guessed && width != expected {
            let message = format!(
                "the row has {}, but the first has {expected}; list one edge a line, or pass --edge-columns 1,2 if the other cells are not nodes",
                counted(width, "cell")
            );
            return Err(text.error_at(row.offset, message));
        }
        rims.get_or_insert([row.offset; 2])[1] = row.offset;
        Ok(())
    })?;
    cells.note_unused(reader);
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

fn read_nodes<'t>(
    reader: &mut Reader<'_>,
    text: &'t Text,
    by_graph: bool,
    graphs: &mut Graphs<'t>,
) -> Result<()> {
    let mut table = Table::new(text)?;
    let choice = reader.options.node_id.as_deref();
    let id_column =
        table.start_keyed(reader, choice, &["id", "nodeid", "node", "vertex", "name"])?;
    let (header, commas) = (table.header.clone(), table.commas(reader));
    if value::is_number(&header[id_column]) {
        return Err(text.error_at(0, "a table of nodes needs a header, such as id,label"));
    }
    let graph_column = column(&header, &GRAPH_COLUMN).filter(|_| by_graph);
    if by_graph && graph_column.is_none() {
        return Err(
            text.error_at(0, "the edges have a column \"graph\", so the nodes need one too")
        );
    }
    table.for_each(reader, |_, row| {
        let id = value::node_id(filled(text, &row, id_column, "the node")?);
        let record = graphs.of(text, &row, graph_column)?;
        record.node_data.commas = commas;
        let node = record.add_node(id, row.offset)?;
        for (column, (key, cell)) in header.iter().zip(row.cells).enumerate() {
            if column != id_column && Some(column) != graph_column {
                record.node_data.set(node, if key.is_empty() { "(unnamed)" } else { key }, &cell);
            }
        }
        Ok(())
    })
}

/// Its first two columns would pass for edges among the nodes 0 and 1.
fn refuse_matrix(table: &Table<'_>) -> Result<()> {
    let Some((_, first)) = table.solid().next() else { return Ok(()) };
    let is_bit = |cell: &String| matches!(value::whole(cell), Some(0 | 1));
    let is_square = table.solid().count() == first.cells.len().min(HEAD);
    if first.cells.len() > 2
        && is_square
        && table.solid().all(|(_, row)| row.cells.iter().all(is_bit))
    {
        let message = "this looks like an adjacency matrix; list one edge a line, or pass --edge-columns 1,2 if it does";
        return Err(table.text.error_at(first.offset, message));
    }
    Ok(())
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
