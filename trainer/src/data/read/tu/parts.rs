//! The files of one data set, and what their lines hold.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::super::folder::{Folder, file_name, split_extension};
use super::super::keys::find;
use super::super::notes::Owner;
use super::super::reader::Reader;
use super::super::text::Text;
use crate::data::value;
use crate::wording::counted;
use crate::{Error, Result};

/// `raw/MUTAG` of `raw/MUTAG_A.txt`.
pub(in super::super) fn prefix_of(file: &str) -> Option<&str> {
    let (stem, extension) = split_extension(file);
    let prefix = stem.strip_suffix("_A").or_else(|| stem.strip_suffix("_graph_indicator"));
    prefix.filter(|_| extension == "txt")
}

/// The files of one data set.
pub(super) struct SetFiles<'a, 'o> {
    pub reader: &'a mut Reader<'o>,
    folder: &'a mut Folder,
    prefix: &'a str,
    /// By the part of their name after the prefix, such as `node_labels`.
    files: BTreeMap<String, String>,
}

impl<'a, 'o> SetFiles<'a, 'o> {
    pub fn new(reader: &'a mut Reader<'o>, folder: &'a mut Folder, prefix: &'a str) -> Self {
        let files = folder.files.iter().filter_map(|file| {
            let (stem, extension) = split_extension(file);
            let part =
                stem.strip_prefix(prefix)?.strip_prefix('_').filter(|_| extension == "txt")?;
            Some((part.to_owned(), file.clone()))
        });
        let files: BTreeMap<_, _> = files.collect();
        for (noun, key) in files.keys().filter_map(|part| part.split_once('_')) {
            if let Some(owner) = Owner::ALL.into_iter().find(|owner| owner.noun() == noun) {
                // `edge_gt` beside `node_gt` says the same again.
                let is_used = key == "indicator" || key == "gt" && reader.options.node_gt.is_none();
                reader.notes.key(owner, key, is_used);
            }
        }
        Self { reader, folder, prefix, files }
    }

    pub fn required(&mut self, part: &str) -> Result<Text> {
        let Some((_, file)) = find(&self.files, part) else {
            let name = file_name(self.prefix);
            return Err(self
                .folder
                .error(format!("{name}_{part}.txt is missing; TU data needs it")));
        };
        self.folder.read(self.reader, file)
    }

    /// A file with a line for each graph, if there is any: that of the classes before others.
    pub fn of_graphs(&mut self) -> Result<Option<Text>> {
        let classes = self.reader.options.class_key("labels");
        let classes = classes.and_then(|key| find(&self.files, &format!("graph_{key}")));
        let of_graphs = |(part, _): &(&String, &String)| {
            part.to_lowercase().strip_prefix("graph_").is_some_and(|key| key != "indicator")
        };
        let file = classes.or_else(|| self.files.iter().find(of_graphs));
        file.map(|(_, file)| self.folder.read(self.reader, file)).transpose()
    }

    /// The part that holds `key`, such as `node_labels`, as the folder spells it.
    pub fn find(&self, owner: Owner, key: &str) -> Option<&str> {
        find(&self.files, &format!("{}_{key}", owner.noun())).map(|(part, _)| part.as_str())
    }

    /// The file of `key`, which must have a line for each of `count` nodes, edges or graphs.
    pub fn optional(&mut self, owner: Owner, key: &str, count: usize) -> Result<Option<Text>> {
        let noun = owner.noun();
        let Some((part, file)) = find(&self.files, &format!("{noun}_{key}")) else {
            return Ok(None);
        };
        let key = part.split_once('_').map_or(key, |split| split.1);
        self.reader.notes.key(owner, key, true);
        let text = self.folder.read(self.reader, file)?;
        let lines = text.lines().count();
        if lines != count {
            let other = if owner == Owner::Edge { "A" } else { "graph_indicator" };
            // A header such as pandas's `0` looks the same, and would move every class by one graph.
            let ending = match owner == Owner::Graph && lines > count {
                true => ". If the last graphs have no nodes, remove their lines",
                false => "",
            };
            let (lines, count) = (counted(lines, "line"), counted(count, noun));
            let message = format!(
                "it has {lines}, but {}_{other}.txt has {count}; it needs a line for each, and no header{ending}",
                file_name(self.prefix)
            );
            return Err(Error::new(message).at(&text.origin));
        }
        Ok(Some(text))
    }

    /// A mask over all nodes: from a node file, or else the ends of the edges that a file marks.
    pub fn mask(
        &mut self,
        key: &str,
        nodes: usize,
        arcs: &[[u32; 2]],
    ) -> Result<Option<Vec<bool>>> {
        let marks = |text: Text| -> Result<Vec<bool>> {
            let mark =
                |line| value::truth(&one_category(line)).map_err(|fault| text.error(line, fault));
            text.lines().map(mark).collect()
        };
        if let Some(text) = self.optional(Owner::Node, key, nodes)? {
            return marks(text).map(Some);
        }
        let Some(text) = self.optional(Owner::Edge, key, arcs.len())? else { return Ok(None) };
        let mut mask = vec![false; nodes];
        for (ends, _) in arcs.iter().zip(marks(text)?).filter(|arc| arc.1) {
            ends.iter().for_each(|&end| mask[end as usize] = true);
        }
        Ok(Some(mask))
    }
}

/// A few sets have several label columns, which together make the category.
pub(super) fn one_category(line: &str) -> Cow<'_, str> {
    let line = line.trim_matches(|c: char| c.is_whitespace() || matches!(c, ',' | ';' | '"'));
    if line.contains([',', ';', '\t']) {
        return value::fields(line).map(value::category).collect::<Vec<_>>().join(", ").into();
    }
    value::category(line)
}

/// The numbers of all lines, and how many each has.
pub(super) fn attributes(text: &Text) -> Result<(Vec<f32>, usize)> {
    let (mut numbers, mut width) = (Vec::new(), None);
    for line in text.lines() {
        let before = numbers.len();
        value::numbers(line, &mut numbers).map_err(|fault| text.error(line, fault))?;
        let found = numbers.len() - before;
        let expected = *width.get_or_insert(found);
        if found != expected {
            let message =
                format!("{}, where the first line has {expected}", counted(found, "number"));
            return Err(text.error(line, message));
        }
    }
    Ok((numbers, width.unwrap_or(0)))
}
