//! The columns of a table of nodes, and what each is for.

use super::super::reader::Reader;
use super::super::text::Text;
use super::layout::{ID_COLUMN, Table, named, plain};
use super::rows::Row;
use crate::Result;
use crate::data::{Level, value};
use crate::wording::quoted;

/// What the cells of a column describe.
#[derive(Clone, PartialEq)]
pub(super) enum Role {
    Node,
    /// The node's graph, under this key.
    Graph(String),
    /// Nothing that is wanted, besides any id.
    Nothing,
}

pub(super) struct NodeTable<'t> {
    pub table: Table<'t>,
    pub id: usize,
    /// The columns that together tell which graph a row belongs to.
    pub graph_id: Vec<usize>,
    /// One for each column.
    pub roles: Vec<Role>,
}

impl<'t> NodeTable<'t> {
    /// `ends_are_whole` tells whether the edges name their nodes by numbers.
    pub fn open(reader: &mut Reader<'_>, text: &'t Text, ends_are_whole: bool) -> Result<Self> {
        let (options, mut table) = (reader.options, Table::new(text)?);
        let trained = options.expected.headings.log.as_ref();
        let is_here =
            |key: &&String| table.find_header(|cells| named(cells, key).is_some()).is_some();
        let chosen = options.node_id.as_ref().or(trained.map(|log| &log.node_id).filter(is_here));
        let mut id = table.start_keyed(reader, chosen.map(String::as_str), &ID_COLUMN)?;
        let header = &table.header;
        if value::is_number(&header[id]) {
            return Err(text.error_at(0, "a table of nodes needs a header, such as id,label"));
        }
        let has_words = table.solid().all(|(_, row)| !value::is_number(row.cell(id)));
        let is_guessed = chosen.is_none() && plain(&header[id]) == "name";
        if is_guessed && has_words && ends_are_whole && header[0].is_empty() {
            reader
                .notes
                .say(format!("{}: took the row names for the ids of the nodes", text.origin));
            id = 0;
        }

        let is_label = |column: usize| {
            options.node_label.as_ref().is_some_and(|key| named(header, key) == Some(column))
        };
        let all_of = |keys: Vec<&str>| keys.iter().map(|key| named(header, key.trim())).collect();
        let several: Option<Vec<_>> = match (&options.graph_id, trained) {
            (Some(key), _) if named(header, key).is_none() => all_of(key.split(',').collect()),
            (None, Some(log)) => all_of(log.graph_id.iter().map(String::as_str).collect()),
            _ => None,
        };
        let mut graph_id = several.unwrap_or_else(|| Vec::from_iter(table.graph_column(options)));
        if options.graph_id.is_some() && graph_id.contains(&id) {
            let message = format!(
                "the column {} cannot name both the nodes and their graphs; choose another --node-id \
                 or --graph-id",
                quoted(&header[id])
            );
            return Err(text.error_at(0, message));
        }
        graph_id
            .retain(|&column| column != id && (options.graph_id.is_some() || !is_label(column)));

        let is_id = |column| (column == id || graph_id.contains(&column)) && !is_label(column);
        let role = |column| if is_id(column) { Role::Nothing } else { Role::Node };
        let mut roles = Vec::from_iter((0..header.len()).map(role));
        let of_examples = options.target.iter().chain(&options.split_key);
        let of_graphs =
            of_examples.filter(|_| options.level == Level::Graph).chain(&options.graph_label);
        for column in of_graphs.filter_map(|key| named(header, key)) {
            if reader.graph_table.is_none() && !graph_id.is_empty() {
                roles[column] = Role::Graph(header[column].clone());
            }
        }
        for column in options.split_key.iter().filter_map(|key| named(header, key)) {
            if options.level == Level::Node {
                roles[column] = Role::Node;
            }
        }
        Ok(Self { table, id, graph_id, roles })
    }

    /// What the user calls the columns that part the graphs, if there are any.
    pub fn graph_key(&self) -> Option<String> {
        self.graph_id
            .iter()
            .map(|&column| self.table.header[column].clone())
            .reduce(|a, b| a + "," + &b)
    }
}

/// The name of the graph that `columns` give `row`.
pub(super) fn graph_name(text: &Text, row: &Row, columns: &[usize]) -> Result<String> {
    let part = |&column: &usize| filled(text, row, column, "its graph").map(value::category);
    Ok(columns.iter().map(part).collect::<Result<Vec<_>>>()?.join("/"))
}

#[inline]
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
