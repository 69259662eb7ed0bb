//! A table with the class of each graph.

use std::collections::HashMap;

use super::super::folder::{file_name, split_extension};
use super::super::notes::Owner;
use super::super::reader::Reader;
use super::super::text::Text;
use super::super::value;
use super::layout::{Table, column, named};
use crate::Result;
use crate::data::Annotated;
use crate::wording::{listed, quoted};

const NAME_COLUMN: [&str; 8] =
    ["file", "filename", "path", "graph", "graphid", "graphname", "name", "id"];

/// The graph that each name stands for, or `None` where it fits several. A file answers to its
/// path and to its name, with or without extension; a graph without a name, to its index.
fn directory(graphs: &[Annotated]) -> HashMap<String, Option<usize>> {
    let mut places = HashMap::new();
    for (index, graph) in graphs.iter().enumerate() {
        let number = index.to_string();
        let path = graph.graph.name().unwrap_or(&number);
        let names = [path, file_name(path)]
            .map(|name| [name, name.trim_end_matches(".gz"), split_extension(name).0]);
        for name in names.as_flattened() {
            let place = places.entry(value::name(name).into_owned()).or_insert(Some(index));
            *place = place.filter(|&other| other == index);
        }
    }
    places
}

/// Gives the graphs that were read their classes.
pub(in super::super) fn read(reader: &mut Reader<'_>, text: &Text) -> Result<()> {
    let places = directory(&reader.graphs);
    let look_up = |name: &str| {
        let name = value::name(name).replace('\\', "/");
        places.get(name.trim_start_matches("./")).or_else(|| places.get(&*value::category(&name)))
    };
    let mut table = Table::new(text)?;
    let bare = table.first_wide().filter(|&place| {
        let cells = &table.head[place].cells;
        cells.len() == 2 && look_up(&cells[0]).is_some() && column(cells, &NAME_COLUMN).is_none()
    });
    let (name_column, class_column) = if let Some(place) = bare {
        table.start_at(reader, place, false)?;
        (0, 1)
    } else {
        let name_column = table.start_keyed(reader, None, &NAME_COLUMN)?;
        (name_column, class_column(reader, &table, name_column)?)
    };
    let mut rows = HashMap::new();
    table.for_each(reader, |reader, row| {
        let name = row.cell(name_column);
        let fault = |fault: &str| text.error_at(row.offset, format!("{} {fault}", quoted(name)));
        let index = look_up(name)
            .ok_or_else(|| fault("is not among the graphs; correct or remove the row"))?;
        let index =
            index.ok_or_else(|| fault("fits several graphs; write the file's whole path"))?;
        if let Some(first) = rows.insert(index, row.offset) {
            return Err(fault(&format!("is already on line {}; keep one row", text.line(first))));
        }
        if !row.cell(class_column).is_empty() {
            reader.graphs[index].class = Some(value::category(row.cell(class_column)).into());
        }
        Ok(())
    })?;
    if reader.graphs.iter().all(|graph| graph.class.is_none()) {
        return Err(text.error_at(0, "the table gives no graph a class; fill it in, or remove it"));
    }
    Ok(())
}

fn class_column(reader: &mut Reader<'_>, table: &Table<'_>, name_column: usize) -> Result<usize> {
    let header = &table.header;
    let found = match &reader.options.graph_label {
        Some(key) => named(header, key),
        None => column(header, &["label", "class", "y", "target"])
            .or((header.len() == 2).then(|| 1 - name_column)),
    };
    for (column, key) in
        header.iter().enumerate().filter(|&(column, key)| column != name_column && !key.is_empty())
    {
        reader.notes.key(Owner::Graph, key, found == Some(column));
    }
    found.ok_or_else(|| {
        let message = format!(
            "the table needs a column of graphs and one of classes (columns found: {}); name the classes' column with --graph-label",
            listed(header)
        );
        table.text.error_at(0, message)
    })
}
