//! A file's format, from its contents: a name can mislead, and standard input has none.

use super::folder::split_extension;
use super::reader::Reader;
use super::table::square::Square;
use super::text::Text;
use super::{gin, graphml, json, table};
use crate::data::Format;
use crate::{Error, Result};

/// Reads the graphs of `text`, in whichever format it has, and tells which that was. Only a table
/// of edges or a matrix reads `nodes`.
pub(super) fn read(reader: &mut Reader<'_>, text: &Text, nodes: Option<&Text>) -> Result<Format> {
    let options = reader.options;
    let format = options.data_format.map_or_else(|| format_of(text), Ok)?;
    if let (Some(nodes), Format::Json | Format::GraphMl | Format::Gin) = (nodes, format) {
        return Err(without_edges(nodes, &text.origin));
    }
    match format {
        Format::Json => json::read(reader, text)?,
        Format::GraphMl => graphml::read(reader, text)?,
        Format::Gin if options.data_format.is_none() && gin::may_be_edges(text) => {
            gin::read(reader, text).map_err(|fault| {
                Error::new(format!("{fault}. That is if this is GIN text; for edges below a count, pass --data-format edges"))
            })?;
        }
        Format::Gin => gin::read(reader, text)?,
        Format::Smiles => return Err(among_others(text)),
        Format::Edges | Format::Matrix => {
            let is_list = options
                .data_format
                .map_or(options.edge_columns.is_some(), |told| told == Format::Edges);
            if !is_list && let Some(square) = Square::find(text, options)? {
                table::matrix::read(reader, text, &square, nodes)?;
                return Ok(Format::Matrix);
            }
            if options.edge_columns.is_none() && split_extension(&text.origin).1 == "sif" {
                let message = "this is SIF, with a relation between the nodes; if each line has one edge, pass --edge-columns 1,3";
                return Err(Error::new(message).at(&text.origin));
            }
            table::edges::read(reader, text, nodes).map_err(|as_edges| {
                (!is_list).then(|| Square::damage(text, options)).flatten().unwrap_or(as_edges)
            })?;
        }
    }
    Ok(format)
}

/// For molecules in a folder or a zip.
pub(super) fn among_others(text: &Text) -> Error {
    Error::new("a table of molecules is read by itself; name this file, unpacked").at(&text.origin)
}

/// For a table of `nodes` beside data that has its own.
pub(super) fn without_edges(nodes: &Text, origin: &str) -> Error {
    let message =
        format!("a table of nodes goes with a table of edges or a matrix, which {origin} is not");
    Error::new(message).at(&nodes.origin)
}

/// A matrix counts as edges here: only the whole table shows which it is.
pub(super) fn format_of(text: &Text) -> Result<Format> {
    let Some(first) = text.lines().next() else {
        return Err(Error::new("it is empty, or holds only comments").at(&text.origin));
    };
    let start: String = text.body[text.offset(first)..].chars().take(200).collect();
    let words: Vec<_> = start.split_whitespace().take(4).collect();
    let banner = text
        .body
        .trim_start()
        .strip_prefix('%')
        .and_then(|rest| rest.trim_start_matches(['%', ' ']).get(..12));
    let foreign = match words[..] {
        _ if banner.is_some_and(|banner| banner.eq_ignore_ascii_case("MatrixMarket")) => {
            "Matrix Market"
        }
        ["p", _, nodes, edges]
            if [nodes, edges].iter().all(|count| count.parse::<u64>().is_ok()) =>
        {
            "DIMACS"
        }
        [word, ..] if word.eq_ignore_ascii_case("*vertices") || word == "*Network" => "Pajek",
        ["graph", "[", ..] | ["graph[", ..] => "GML",
        ["Creator", name, ..] if name.starts_with('"') => "GML",
        ["graph" | "digraph" | "strict" | "graph{" | "digraph{", ..] if first.contains('{') => {
            "DOT"
        }
        ["version", address, ..] if address.contains("git-lfs") => {
            return Err(text.error(first, "this is only a Git LFS pointer; run `git lfs pull`"));
        }
        _ if start.starts_with("```") => {
            return Err(text.error(first, "this is a Markdown code block; remove the lines of ```"));
        }
        // An edge list of IRIs starts with `<` too, and a title may start with `[`.
        _ if start.starts_with('<') && !start.starts_with("<http") => return Ok(Format::GraphMl),
        _ if start.starts_with('{') => return Ok(Format::Json),
        _ if start
            .strip_prefix('[')
            .is_some_and(|rest| rest.trim_start().starts_with(['{', '[', ']'])) =>
        {
            return Ok(Format::Json);
        }
        _ if gin::is_gin(text) => return Ok(Format::Gin),
        _ => return Ok(Format::Edges),
    };
    let message = format!(
        "this looks like {foreign}, which cannot be read; convert it to GraphML, with networkx for instance"
    );
    Err(Error::new(message).at(&text.origin))
}
