//! The graphs that a table's rows belong to, and the table of their nodes.

use std::collections::HashMap;

use super::super::limits;
use super::super::reader::Reader;
use super::super::record::Record;
use super::super::text::Text;
use super::layout::{ID_COLUMN, Table, plain};
use super::rows::Row;
use crate::Result;
use crate::data::{NodeId, value};
use crate::wording::quoted;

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
        Self { text, records: Vec::new(), places: HashMap::new(), owners: HashMap::new() }
    }

    fn place(&mut self, text: &Text, row: &Row, column: GraphColumn<'_>) -> Result<usize> {
        let name = match column {
            Some((column, _)) => value::category(filled(text, row, column, "its graph")?),
            None => "".into(),
        };
        if let Some(&place) = self.places.get(&*name) {
            return Ok(place);
        }
        let place = self.records.len();
        limits::check(place + 1, limits::GRAPHS, "graphs")
            .map_err(|e| text.error_at(row.offset, e))?;
        let mut record = Record::new(self.text);
        record.own_id = column.map(|(_, key)| (key.into(), name.to_string()));
        record.properties.insert("name".into(), (name.to_string(), row.offset));
        self.records.push(record);
        self.places.insert(name.into(), place);
        Ok(place)
    }

    /// The graph of the edge in `row`, which starts at the node in the column `from`.
    pub fn of_edge(
        &mut self,
        text: &Text,
        row: &Row,
        column: GraphColumn<'_>,
        from: usize,
    ) -> Result<&mut Record<'t>> {
        let place = match self.owners.is_empty() {
            true => self.place(text, row, column)?,
            false => self.owners.get(&value::node_id(row.cell(from))).copied().unwrap_or(0),
        };
        Ok(&mut self.records[place])
    }

    /// `of_edges` is the name of the column that parts the edges into graphs, and `ends_are_whole`
    /// whether they name their nodes by numbers.
    pub fn read_nodes(
        &mut self,
        reader: &mut Reader<'_>,
        of_edges: Option<&str>,
        ends_are_whole: bool,
    ) -> Result<()> {
        let (text, options) = (self.text, reader.options);
        let mut table = Table::new(text)?;
        let mut id_column = table.start_keyed(reader, options.node_id.as_deref(), &ID_COLUMN)?;
        let (header, commas) = (table.header.clone(), table.commas(options.decimal_comma));
        if value::is_number(&header[id_column]) {
            return Err(text.error_at(0, "a table of nodes needs a header, such as id,label"));
        }
        let has_words = table.solid().all(|(_, row)| !value::is_number(row.cell(id_column)));
        let is_guessed = options.node_id.is_none() && plain(&header[id_column]) == "name";
        if is_guessed && has_words && ends_are_whole && header[0].is_empty() {
            reader
                .notes
                .say(format!("{}: took the row names for the ids of the nodes", text.origin));
            id_column = 0;
        }
        let is_feature = |key: &String| options.node_label.as_ref() == Some(key);
        let graph_column = table
            .graph_column(options)
            .filter(|&found| found != id_column && !is_feature(&header[found]));
        let graph_column = graph_column.map(|found| (found, header[found].as_str()));
        match (graph_column, of_edges) {
            (Some((_, key)), _) => reader.found_graph_id(key),
            (None, Some(key)) => {
                let message =
                    format!("the edges have a column {}, so the nodes need one too", quoted(key));
                return Err(text.error_at(0, message));
            }
            (None, None) => {}
        }
        table.for_each(reader, |_, row| {
            let id = value::node_id(filled(text, &row, id_column, "the node")?);
            let place = self.place(text, &row, graph_column)?;
            if let Some((_, key)) = graph_column.filter(|_| of_edges.is_none())
                && self.owners.insert(id.clone(), place).is_some_and(|other| other != place)
            {
                let (id, key) = (quoted(&id.to_string()), quoted(key));
                let message =
                    format!("node {id} is in two graphs, so the edges need a column {key} too");
                return Err(text.error_at(row.offset, message));
            }
            let record = &mut self.records[place];
            record.node_data.commas = commas;
            let node = record.add_node(id, row.offset)?;
            for (column, (key, cell)) in header.iter().zip(row.cells).enumerate() {
                if column != id_column && Some(column) != graph_column.map(|found| found.0) {
                    record.node_data.set(
                        node,
                        if key.is_empty() { "(unnamed)" } else { key },
                        &cell,
                    );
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

pub(super) fn filled<'r>(text: &Text, row: &'r Row, column: usize, role: &str) -> Result<&'r str> {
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
