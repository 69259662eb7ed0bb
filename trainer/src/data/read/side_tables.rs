//! Which tables in a folder describe nodes or graphs, and are not graphs themselves.

use std::collections::{HashMap, HashSet};

use super::detect;
use super::folder::{file_name, split_extension};
use super::table::keyed::Outline;
use super::table::square::Square;
use super::text::Text;
use crate::data::{Format, ReadOptions};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Content {
    Graph,
    Nodes,
    Classes,
    /// A row for each of something, but nothing says of what.
    Keyed,
}

fn is_table(file: &str) -> bool {
    matches!(&*split_extension(file).1, "csv" | "tsv" | "txt")
}

fn stem(file: &str) -> String {
    split_extension(file_name(file)).0.to_lowercase()
}

/// The names that settle it.
pub(super) fn by_name(file: &str) -> Option<Content> {
    match &*stem(file) {
        _ if !is_table(file) => Some(Content::Graph),
        "labels" | "label" | "classes" | "graph_labels" | "graph-labels" => Some(Content::Classes),
        "graphs" if split_extension(file).1 != "txt" => Some(Content::Classes),
        "nodes" => Some(Content::Nodes),
        _ => None,
    }
}

/// What the end of a name suggests, as in `town-nodes` or `threads_target`.
fn hint(file: &str) -> Option<Content> {
    const OF_NODES: [&str; 5] = ["node", "nodes", "nodelist", "vertex", "vertices"];
    const OF_CLASSES: [&str; 7] = ["label", "labels", "class", "classes", "target", "targets", "y"];
    let stem = stem(file);
    let words: Vec<_> =
        stem.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    match words[..] {
        [.., last] if OF_NODES.contains(&last) => Some(Content::Nodes),
        [.., word, last] if OF_NODES.contains(&word) && last.chars().all(char::is_alphabetic) => {
            Some(Content::Nodes)
        }
        [.., last] if OF_CLASSES.contains(&last) => Some(Content::Classes),
        _ => None,
    }
}

/// `g1` of `g1-nodes.csv` and of `g1/edges.csv`, which a graph's two tables share.
pub(super) fn pair_name(file: &str) -> Option<String> {
    let stem = split_extension(file).0;
    let words = ["nodes", "node", "nodelist", "vertices", "edges", "edge", "edgelist", "links"];
    let name = stem.trim_end_matches(char::is_alphabetic);
    let is_paired = words.iter().any(|word| word.eq_ignore_ascii_case(&stem[name.len()..]));
    is_paired.then(|| name.trim_end_matches(|c: char| !c.is_alphanumeric()).replace('\\', "/"))
}

/// The content of each of `tables`, whose names do not settle it. `files` are all in the folder.
pub(super) fn sort(
    tables: &[(String, Text)],
    files: &[String],
    options: &ReadOptions,
) -> Vec<Content> {
    let outline = |(_, text): &(String, Text)| {
        let is_plain = matches!(detect::format_of(text), Ok(Format::Edges));
        (is_plain && files.len() > 1 && matches!(Square::find(text, options), Ok(None)))
            .then(|| Outline::of(text, options))?
    };
    let outlines: Vec<_> = tables.iter().map(outline).collect();
    let mut headers = HashMap::<_, usize>::new();
    outlines.iter().flatten().for_each(|outline| *headers.entry(&outline.header).or_default() += 1);
    let names =
        files.iter().flat_map(|file| [file, file_name(file), split_extension(file_name(file)).0]);
    let names: HashSet<_> = names.collect();
    let all_have_hints = files.iter().all(|file| hint(file).is_some());
    let content = |file: &str, outline: &Outline| {
        let is_alone = !outline.header.is_empty() && headers[&outline.header] == 1;
        // Among files called 1.txt and 2.txt, an edge list names files by chance.
        let names_files = outline.keys.iter().any(|keys| {
            keys.iter().all(|key| names.contains(key.as_str()))
                && (is_alone && outline.is_likely
                    || keys.iter().all(|key| key.parse::<f64>().is_err()))
        });
        match hint(file) {
            Some(content)
                if outline.is_evident
                    || !all_have_hints && (outline.is_keyed || !outline.header.is_empty()) =>
            {
                content
            }
            _ if names_files
                && (is_alone || outline.header.is_empty() && outline.keys[0].len() > 1) =>
            {
                Content::Classes
            }
            _ if options.edge_columns.is_some() && !is_alone => Content::Graph,
            _ if outline.is_evident || is_alone && outline.is_likely => Content::Keyed,
            _ => Content::Graph,
        }
    };
    let contents = tables.iter().zip(&outlines);
    contents
        .map(|((file, _), outline)| {
            outline.as_ref().map_or(Content::Graph, |outline| content(file, outline))
        })
        .collect()
}
