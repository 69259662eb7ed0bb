//! A file's format, from its contents: a name can mislead, and standard input has none.

use super::reader::Reader;
use super::text::Text;
use super::{gin, graphml, json, table};
use crate::data::Format;
use crate::{Error, Result};

/// Reads the graphs of `text`, in whichever format it has.
pub(super) fn read(reader: &mut Reader<'_>, text: &Text) -> Result<()> {
    match reader.options.data_format.map_or_else(|| format_of(text), Ok)? {
        Format::Json => json::read(reader, text),
        Format::GraphMl => graphml::read(reader, text),
        Format::Gin => gin::read(reader, text),
        Format::Edges => {
            let nodes = reader.node_table.take();
            table::edges::read(reader, text, nodes.as_ref())
        }
    }
}

fn format_of(text: &Text) -> Result<Format> {
    let Some(first) = text.lines().next() else {
        return Err(Error::new("it is empty, or holds only comments").at(&text.origin));
    };
    let start: String = text.body[text.offset(first)..].chars().take(200).collect();
    let words: Vec<_> = start.split_whitespace().take(4).collect();
    let foreign = match words[..] {
        _ if text.body.starts_with("%%MatrixMarket") => "Matrix Market",
        [word, ..] if word.eq_ignore_ascii_case("*vertices") || word == "*Network" => "Pajek",
        ["graph", "[", ..] | ["graph[", ..] => "GML",
        ["Creator", name, ..] if name.starts_with('"') => "GML",
        ["graph" | "digraph" | "strict" | "graph{" | "digraph{", ..] if first.contains('{') => {
            "DOT"
        }
        ["version", address, ..] if address.contains("git-lfs") => {
            return Err(text.error(first, "this is only a Git LFS pointer; run `git lfs pull`"));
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
