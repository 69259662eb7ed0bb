//! The raw folders of the Open Graph Benchmark. Tables without headers list the nodes and edges of
//! all graphs, one graph after another, and two more say how many each graph has.

use std::collections::BTreeSet;

use super::edge_data::Part;
use super::examples::Role;
use super::folder::{Folder, file_name, split_extension};
use super::limits;
use super::notes::Owner;
use super::reader::Reader;
use super::record::Record;
use super::text::Text;
use crate::data::{Level, NodeId, value};
use crate::wording::{counted, listed, quoted};
use crate::{Error, Result};

const PARTS: [&str; 7] = [
    "num-node-list",
    "num-edge-list",
    "edge",
    "node-feat",
    "edge-feat",
    "graph-label",
    "node-label",
];
/// The nodes that a data set may claim beyond those that some line mentions.
const UNMENTIONED_NODES: usize = 1 << 20;

/// `raw/` and `edge` of `raw/edge.csv.gz`.
fn split(file: &str) -> Option<(&str, &str)> {
    let (folder, name) = file.split_at(file.len() - file_name(file).len());
    let (stem, extension) = split_extension(name);
    (extension == "csv").then_some((folder, stem))
}

pub(super) fn is_part(file: &str) -> bool {
    split(file).is_some_and(|(_, part)| PARTS.contains(&part))
}

/// The folders within `folder` that hold such data.
pub(super) fn sets(folder: &Folder) -> BTreeSet<String> {
    let parts = folder.files.iter().filter_map(|file| split(file));
    parts.filter(|(_, part)| PARTS[..2].contains(part)).map(|(raw, _)| raw.into()).collect()
}

struct RawFiles<'a> {
    folder: &'a mut Folder,
    raw: &'a str,
}

impl RawFiles<'_> {
    fn optional(&mut self, reader: &mut Reader<'_>, part: &str) -> Result<Option<Text>> {
        let file = self.folder.files.iter().find(|file| split(file) == Some((self.raw, part)));
        file.cloned().map(|file| self.folder.read(reader, &file)).transpose()
    }

    fn required(&mut self, reader: &mut Reader<'_>, part: &str) -> Result<Text> {
        self.optional(reader, part)?.ok_or_else(|| {
            let raw = self.raw;
            self.folder.error(format!(
                "{raw}{part}.csv.gz is missing; OGB's raw data needs it, and its binary and heterogeneous sets cannot be read"
            ))
        })
    }
}

pub(super) fn read(reader: &mut Reader<'_>, folder: &mut Folder, raw: &str) -> Result<()> {
    let beside = folder.files.iter().filter(|file| file.starts_with(raw) && !is_part(file));
    let unread: Vec<_> = beside.filter(|file| !file[raw.len()..].contains(['/', '\\'])).collect();
    if !unread.is_empty() {
        reader.notes.say(format!("files not read: {}", listed(unread)));
    }
    let mut files = RawFiles { folder, raw };
    let node_counts = files.required(reader, "num-node-list")?;
    let edge_counts = files.required(reader, "num-edge-list")?;
    let (nodes, edges) = (counts(&node_counts)?, counts(&edge_counts)?);
    lines(&edge_counts, nodes.len(), "graph")?;
    let [all_nodes, all_edges] = [&nodes, &edges].map(|counts| counts.iter().sum::<usize>());
    let edge_text = files.required(reader, "edge")?;
    let mut edge_lines = lines(&edge_text, all_edges, "edge")?.into_iter();
    let (node_data, edge_data) =
        (files.optional(reader, "node-feat")?, files.optional(reader, "edge-feat")?);
    if node_data.is_none() && all_nodes > 2 * all_edges + UNMENTIONED_NODES {
        let message = format!(
            "it claims {all_nodes} nodes for {all_edges} edges; correct it, or list the nodes in node-feat.csv.gz"
        );
        return Err(Error::new(message).at(&node_counts.origin));
    }
    let mut node_rows = rows(node_data.as_ref(), all_nodes, "node")?;
    let mut edge_rows = rows(edge_data.as_ref(), all_edges, "edge")?;
    let edge_key = Part::Attributes.usual_key();
    let wants_edge_data = edge_data.is_some() && reader.wants_of_edge(edge_key);
    for (&nodes, &edges) in nodes.iter().zip(&edges) {
        let mut record = Record::new(node_data.as_ref().unwrap_or(&node_counts));
        record.edge_text = edge_data.as_ref().unwrap_or(&edge_text);
        for id in 0..nodes {
            let row = node_rows.next();
            let node = record.add_node(
                NodeId::Number(id as i64),
                row.map_or(0, |row| record.text.offset(row)),
            )?;
            record.node_data.set(node, "x", row.unwrap_or_default());
        }
        for line in edge_lines.by_ref().take(edges) {
            let row = edge_rows.next();
            if let Some(row) = row.filter(|_| wants_edge_data) {
                record.set_on_next_edge(edge_key, row);
            }
            let offset = record.edge_text.offset(row.unwrap_or(line));
            record.add_edge(ends(&edge_text, line, nodes)?, false, offset);
        }
        reader.add_record(record)?;
    }
    let examples = if reader.options.level == Level::Node { all_nodes } else { nodes.len() };
    targets(reader, &mut files, examples)?;
    given_split(reader, &mut files, examples)
}

fn counts(text: &Text) -> Result<Vec<usize>> {
    limits::check(text.lines().count(), limits::GRAPHS, "graphs")
        .map_err(|e| e.at(&text.origin))?;
    text.lines().map(|line| index(text, line, limits::EDGES + 1, "a count")).collect()
}

/// A line with one number below `end`.
fn index(text: &Text, line: &str, end: usize, role: &str) -> Result<usize> {
    let number =
        value::whole(line.trim_matches(['"', ',', ';'])).and_then(|n| usize::try_from(n).ok());
    number.filter(|&number| number < end).ok_or_else(|| {
        text.error(
            line,
            format!(
                "expected {role} below {end}, not {}; OGB's tables have no header",
                quoted(line)
            ),
        )
    })
}

/// A blank line is a missing value, if the count needs it to be.
fn lines<'t>(text: &'t Text, count: usize, noun: &str) -> Result<Vec<&'t str>> {
    let filled: Vec<_> = text.lines().collect();
    if filled.len() == count {
        return Ok(filled);
    }
    if text.body.lines().count() == count {
        return Ok(text.body.lines().collect());
    }
    let (lines, count) = (counted(filled.len(), "line"), counted(count, noun));
    let message = format!(
        "it has {lines}, but the lists of counts give {count}; it needs a line for each, and no header"
    );
    Err(Error::new(message).at(&text.origin))
}

fn rows<'t>(
    text: Option<&'t Text>,
    count: usize,
    noun: &str,
) -> Result<std::vec::IntoIter<&'t str>> {
    Ok(text.map(|text| lines(text, count, noun)).transpose()?.unwrap_or_default().into_iter())
}

fn ends(text: &Text, line: &str, nodes: usize) -> Result<[u32; 2]> {
    let end =
        |field| u32::try_from(value::whole(field)?).ok().filter(|&end| (end as usize) < nodes);
    let ends = value::fields(line).map(end).collect::<Option<Vec<_>>>();
    ends.and_then(|ends| ends.try_into().ok()).ok_or_else(|| {
        let (line_text, nodes) = (quoted(line), counted(nodes, "node"));
        text.error(
            line,
            format!(
                "{line_text} is no edge among its graph's {nodes}; nodes count from 0 in each graph"
            ),
        )
    })
}

/// One column of a graph's labels is its class. Several, or those of nodes, are `y`.
fn targets(reader: &mut Reader<'_>, files: &mut RawFiles<'_>, examples: usize) -> Result<()> {
    let level = reader.options.level;
    let Some(text) = files.optional(reader, &format!("{}-label", level.noun()))? else {
        if level == Level::Graph && files.optional(reader, "node-label")?.is_some() {
            reader.notes.say("the labels are those of nodes; --level node reads them");
        }
        return Ok(());
    };
    let lines = lines(&text, examples, level.noun())?;
    let is_single = |line: &&str| value::items(line).iter().skip(1).all(|item| item.is_empty());
    let is_class = level == Level::Graph && lines.iter().all(is_single);
    if is_class && reader.options.class_key("label").is_some() {
        reader.notes.key(Owner::Graph, "label", true);
        reader.examples.class.file = Some(text.origin.clone());
        for (graph, line) in reader.graphs.iter_mut().zip(&lines) {
            graph.class = value::items(line).first().and_then(|item| value::class(item));
        }
        return Ok(());
    }
    for gathered in reader
        .examples
        .keys(level)
        .iter_mut()
        .filter(|gathered| gathered.is_target() && ["y", "label"].contains(&gathered.key))
    {
        gathered.is_found(&mut reader.notes, Owner::of(level), gathered.key);
        gathered.is_in(&text.origin, false);
        for (example, line) in lines.iter().enumerate() {
            gathered.set_items(example, &value::items(line), |fault| text.error(line, fault))?;
        }
    }
    Ok(())
}

/// `split/NAME/train.csv.gz` and its like, beside the raw folder, are the key NAME.
fn given_split(reader: &mut Reader<'_>, files: &mut RawFiles<'_>, examples: usize) -> Result<()> {
    let (level, wanted) = (reader.options.level, reader.options.split_key.as_deref());
    for file in files.folder.files.clone() {
        let Some((folder, part @ ("train" | "valid" | "test"))) = split(&file) else { continue };
        let [_, name, "split", ..] = folder.rsplit(['/', '\\']).collect::<Vec<_>>()[..] else {
            continue;
        };
        if wanted != Some(name) {
            reader
                .notes
                .say(format!("--split column:{name} takes the split that comes with the data"));
            continue;
        }
        let text = files.folder.read(reader, &file)?;
        for gathered in reader
            .examples
            .keys(level)
            .iter_mut()
            .filter(|gathered| gathered.role == Role::SplitKey)
        {
            gathered.is_found(&mut reader.notes, Owner::of(level), name);
            for line in text.lines() {
                let example = index(&text, line, examples, "an index")?;
                gathered.set(example, part, |fault| text.error(line, fault))?;
            }
        }
    }
    Ok(())
}
