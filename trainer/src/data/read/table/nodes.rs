//! The graphs that a table's rows belong to, and the table of their nodes.

use std::borrow::Cow;

use foldhash::HashMap;

use super::super::keys::same_key;
use super::super::limits;
use super::super::reader::Reader;
use super::super::record::Record;
use super::super::text::Text;
use super::node_table::{NodeTable, Role, filled, graph_name};
use super::rows::Row;
use crate::data::{NodeId, value};
use crate::wording::quoted;
use crate::{Error, Result};

/// The graphs of a table, in the order of their first rows.
pub(super) struct Graphs<'t> {
    /// The file that lists the nodes.
    text: &'t Text,
    pub records: Vec<Record<'t>>,
    places: HashMap<String, usize>,
    /// The graph of each node, where only the table of nodes has a column of graphs.
    owners: HashMap<NodeId, usize>,
}

/// The column that parts graphs, and its name.
pub(super) type GraphColumn<'a> = Option<(usize, &'a str)>;

impl<'t> Graphs<'t> {
    pub fn new(text: &'t Text) -> Self {
        Self { text, records: Vec::new(), places: HashMap::default(), owners: HashMap::default() }
    }

    fn place(
        &mut self,
        text: &Text,
        row: &Row,
        columns: &[usize],
        key: Option<&str>,
    ) -> Result<usize> {
        if columns.is_empty() && self.records.len() == 1 && self.records[0].own_id.is_none() {
            return Ok(0);
        }
        let name = graph_name(text, row, columns)?;
        if let Some(&place) = self.places.get(&name) {
            return Ok(place);
        }
        let place = self.records.len();
        limits::check(place + 1, limits::GRAPHS, "graphs")
            .map_err(|e| text.error_at(row.offset, e))?;
        let mut record = Record::new(self.text);
        record.own_id = key.map(|key| (key.into(), name.clone()));
        record.properties.insert("name".into(), (name.clone(), row.offset));
        self.records.push(record);
        self.places.insert(name, place);
        Ok(place)
    }

    /// The graph of the edge in `row`, which starts at the node in the column `from`.
    pub fn of_edge(
        &mut self,
        text: &Text,
        row: &Row,
        column: GraphColumn<'_>,
        from: usize,
    ) -> Result<usize> {
        match self.owners.is_empty() {
            true => {
                let (column, key) = column.unzip();
                self.place(text, row, column.as_slice(), key)
            }
            false => Ok(self.owners.get(&value::node_id(row.cell(from))).copied().unwrap_or(0)),
        }
    }

    /// With `ids_tell_graphs`, the edges will find their graphs by the ids of their nodes.
    pub fn read_nodes(
        &mut self,
        reader: &mut Reader<'_>,
        nodes: NodeTable<'_>,
        ids_tell_graphs: bool,
    ) -> Result<()> {
        let (text, key) = (self.text, nodes.graph_key());
        let NodeTable { table, id: id_column, graph_id, roles } = nodes;
        let (header, commas) = (table.header.clone(), table.commas(reader.options.decimal_comma));
        let chosen = reader.options.graph_id.as_ref().filter(|_| key.is_some());
        let chosen =
            chosen.filter(|chosen| graph_id.len() > 1 || same_key(chosen, &header[graph_id[0]]));
        chosen.or(key.as_ref()).inspect(|key| reader.found_graph_id(key));
        table.for_each(reader, |_, row| {
            let id = value::node_id(filled(text, row, id_column, "the node")?);
            let place = self.place(text, row, &graph_id, key.as_deref())?;
            if ids_tell_graphs && key.is_some() {
                self.owners.insert(id.clone(), place);
            }
            let record = &mut self.records[place];
            record.node_data.commas = commas;
            if let Some(key) = chosen.filter(|_| record.nodes() == 0) {
                record.properties.insert(key.clone(), (record.name().into(), row.offset));
            }
            let is_repeat = record.node(&id).is_some();
            let node = record.add_node(id, row.offset).map_err(|error| match is_repeat {
                true => Error::new(format!(
                    "{error}, or name the column of the ids with --node-id, and all that tell the \
                     graphs apart with --graph-id KEY,…"
                )),
                false => error,
            })?;
            for ((key, role), cell) in header.iter().zip(&roles).zip(&row.cells) {
                match role {
                    Role::Node if key.is_empty() => record.node_data.set(node, "(unnamed)", cell),
                    Role::Node => record.node_data.set(node, key, cell),
                    Role::Graph(own) if !value::is_missing(cell) => {
                        describe(
                            record,
                            [key, own],
                            commas.settle(cell).unwrap_or(cell.into()),
                            row.offset,
                        )?;
                    }
                    Role::Graph(_) | Role::Nothing => {}
                }
            }
            Ok(())
        })
    }

    /// What is wrong with an edge's end that its own graph lacks.
    pub fn stranger(&self, id: &NodeId) -> String {
        let (name, nodes) = (quoted(&id.to_string()), &self.text.origin);
        match self.owners.contains_key(id) {
            true => format!(
                "the edge leads to node {name}, which {nodes} puts in another graph; correct one of them"
            ),
            false => format!(
                "node {name} is not in {nodes}; add it, or name the column of the ids with --node-id"
            ),
        }
    }
}

/// Gives the graph of `record` the value that one of its rows has in `column`.
fn describe(
    record: &mut Record<'_>,
    [column, key]: [&String; 2],
    cell: Cow<'_, str>,
    offset: usize,
) -> Result<()> {
    match record.properties.get(key) {
        Some((first, place))
            if key != "name" && value::category(first) != value::category(&cell) =>
        {
            let (graph, line) = (record.name(), record.text.line(*place));
            let message = format!(
                "graph {} has {} as its {} here, and {} on line {line}; give all its rows one value",
                quoted(graph),
                quoted(&cell),
                quoted(column),
                quoted(first)
            );
            Err(record.text.error_at(offset, message))
        }
        Some(_) if key != "name" => Ok(()),
        _ => {
            record.properties.insert(key.clone(), (cell.into(), offset));
            Ok(())
        }
    }
}
