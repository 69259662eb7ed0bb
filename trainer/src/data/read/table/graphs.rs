//! A table with the class or the targets of each graph.

use std::collections::HashMap;

use super::super::examples::Role;
use super::super::notes::Owner;
use super::super::reader::Reader;
use super::super::text::Text;
use super::layout::{CLASS_COLUMN, NAME_COLUMN, Table, column, named};
use super::matching::Directories;
use crate::Result;
use crate::data::column::Column;
use crate::data::{Level, value};
use crate::wording::{listed, quoted};

/// Gives the graphs that were read their classes or targets.
pub(in super::super) fn read(reader: &mut Reader<'_>, text: &Text) -> Result<()> {
    let directories = Directories::of(reader);
    let mut table = Table::new(text)?;
    let bare = table.first_wide().filter(|&place| {
        let cells = &table.head[place].cells;
        cells.len() == 2 && directories.knows(&cells[0]) && column(cells, &NAME_COLUMN).is_none()
    });
    let usual = if let Some(place) = bare {
        table.start_at(reader, place, false)?;
        0
    } else {
        let chosen = reader.options.graph_id.as_deref();
        let is_here = |key: &&str| table.find_header(|cells| named(cells, key).is_some()).is_some();
        table.start_keyed(reader, chosen.filter(is_here), &NAME_COLUMN)?
    };
    let (name_column, directory) = directories.choose(reader, &table, usual);
    for key in directory.key.iter().chain(table.header.get(name_column)) {
        reader.found_graph_id(key);
    }
    let header =
        if bare.is_some() { vec![String::new(), "label".into()] } else { table.header.clone() };
    let decimal_comma = table.commas(reader.options.decimal_comma) == value::Commas::Decimal;
    // Where each of the targets and the key of the split stands. A table's `y` is a class.
    let mut columns = Vec::new();
    for gathered in reader.examples.keys(Level::Graph) {
        let found = named(&header, gathered.key).filter(|_| gathered.role != Role::UsualTarget);
        if let Some(column) = found {
            gathered.is_found(&mut reader.notes, Owner::Graph, &header[column]);
            gathered.is_in(&text.origin, decimal_comma);
        }
        columns.push(found);
    }
    let class_column = match bare {
        Some(_) => reader.options.class_key("").map(|_| 1),
        None => class_column(reader, &table, name_column, &columns)?,
    };
    if let Some(column) = class_column {
        let (name, file) = (header[column].clone(), Some(text.origin.clone()));
        reader.examples.class = Column { name, file, decimal_comma, ..Column::default() };
    }
    let mut rows = HashMap::new();
    table.for_each(reader, |reader, row| {
        let name = row.cell(name_column);
        let fault = |fault: &str| text.error_at(row.offset, format!("{} {fault}", quoted(name)));
        let index = directory.look_up(name).ok_or_else(|| fault(&directory.stranger()))?;
        let index = index.ok_or_else(|| {
            fault("fits several graphs; write the file's whole path, or give each graph its own id")
        })?;
        if let Some(first) = rows.insert(index, row.offset) {
            return Err(fault(&format!("is already on line {}; keep one row", text.line(first))));
        }
        if let Some(class) = class_column.and_then(|column| value::class(row.cell(column))) {
            reader.graphs[index].class = Some(class);
        }
        for (gathered, column) in reader.examples.keys(Level::Graph).iter_mut().zip(&columns) {
            let cell = column.map_or("", |column| row.cell(column));
            gathered.set(index, cell, |fault| text.error_at(row.offset, fault))?;
        }
        Ok(())
    })?;
    if class_column.is_some() && reader.graphs.iter().all(|graph| graph.class.is_none()) {
        return Err(text.error_at(0, "the table gives no graph a class; fill it in, or remove it"));
    }
    Ok(())
}

/// A table that has the key of the split, or lies beside other targets, need have no class.
fn class_column(
    reader: &mut Reader<'_>,
    table: &Table<'_>,
    name_column: usize,
    taken: &[Option<usize>],
) -> Result<Option<usize>> {
    let (options, header) = (reader.options, &table.header);
    let others: Vec<_> = (0..header.len())
        .filter(|&other| other != name_column && !header[other].is_empty())
        .collect();
    let only_other = others.first().copied().filter(|_| others.len() == 1);
    let found = match &options.graph_label {
        _ if options.names_graph_target() => None,
        Some(key) => named(header, key),
        None => column(header, &CLASS_COLUMN)
            .or(only_other.filter(|&other| !taken.contains(&Some(other)))),
    };
    for (column, key) in
        header.iter().enumerate().filter(|&(column, key)| column != name_column && !key.is_empty())
    {
        reader.notes.key(Owner::Graph, key, found == Some(column));
    }
    let has_other_use = options.names_graph_target()
        || options.level == Level::Node
        || taken.iter().any(Option::is_some);
    if found.is_none() && !has_other_use {
        let message = format!(
            "the table needs a column of graphs and one of classes (columns found: {}); name the classes' column with --graph-label, or other targets with --target",
            listed(header)
        );
        return Err(table.text.error_at(0, message));
    }
    Ok(found)
}
