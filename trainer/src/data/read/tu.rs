//! TUDataset's format: `NAME_A.txt` lists arcs between nodes that count from 1 across all graphs,
//! and each other file has a line for each node, arc or graph.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use super::folder::{Folder, file_name, split_extension};
use super::keys::find;
use super::notes::Owner;
use super::reader::Reader;
use super::text::Text;
use super::{limits, value};
use crate::data::graph::NodeIds;
use crate::data::{Annotated, NodeId};
use crate::wording::{counted, quoted};
use crate::{Error, Result};

/// `raw/MUTAG` of `raw/MUTAG_A.txt`.
pub(super) fn prefix_of(file: &str) -> Option<&str> {
    let (stem, extension) = split_extension(file);
    let prefix = stem.strip_suffix("_A").or_else(|| stem.strip_suffix("_graph_indicator"));
    prefix.filter(|_| extension == "txt")
}

/// The files of one data set.
struct Parts<'a, 'o> {
    reader: &'a mut Reader<'o>,
    folder: &'a mut Folder,
    prefix: &'a str,
    /// By the part of their name after the prefix, such as `node_labels`.
    files: BTreeMap<String, String>,
}

const OWNERS: [(Owner, &str); 3] =
    [(Owner::Node, "node"), (Owner::Edge, "edge"), (Owner::Graph, "graph")];

impl Parts<'_, '_> {
    fn required(&mut self, part: &str) -> Result<Text> {
        let Some((_, file)) = find(&self.files, part) else {
            let name = file_name(self.prefix);
            return Err(self
                .folder
                .error(format!("{name}_{part}.txt is missing; TU data needs it")));
        };
        self.folder.read(self.reader, file)
    }

    /// The file of `key`, which must have a line for each of `count` nodes, edges or graphs.
    fn optional(&mut self, owner: Owner, key: &str, count: usize) -> Result<Option<Text>> {
        let noun = OWNERS[owner as usize].1;
        let Some((part, file)) = find(&self.files, &format!("{noun}_{key}")) else {
            return Ok(None);
        };
        let key = part.split_once('_').map_or(key, |split| split.1);
        self.reader.notes.key(owner, key, true);
        let text = self.folder.read(self.reader, file)?;
        let lines = text.lines().count();
        if lines != count {
            let other = if owner == Owner::Edge { "A" } else { "graph_indicator" };
            let (lines, count) = (counted(lines, "line"), counted(count, noun));
            let message = format!(
                "it has {lines}, but {}_{other}.txt has {count}; it needs a line for each, and no header",
                file_name(self.prefix)
            );
            return Err(Error::new(message).at(&text.origin));
        }
        Ok(Some(text))
    }

    /// A mask over all nodes: from a node file, or else the ends of the edges that a file marks.
    fn mask(&mut self, key: &str, nodes: usize, arcs: &[[u32; 2]]) -> Result<Option<Vec<bool>>> {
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

/// Which graph each node is in.
struct Membership {
    /// The indicator's number for each graph, ascending.
    numbers: Vec<i64>,
    /// The nodes of each graph.
    members: Vec<Vec<u32>>,
    /// Each node's graph, and its place there.
    places: Vec<[u32; 2]>,
}

impl Membership {
    fn read(text: &Text) -> Result<Self> {
        let number = |line| whole_numbers(text, line, "the number of a node's graph").map(|[n]| n);
        let of_node = text.lines().map(number).collect::<Result<Vec<_>>>()?;
        let runs = of_node.chunk_by(|a, b| a == b).map(|run| run[0]);
        let numbers = Vec::from_iter(runs.collect::<BTreeSet<_>>());
        limits::check(numbers.len(), limits::GRAPHS, "graphs").map_err(|e| e.at(&text.origin))?;
        let mut members = vec![Vec::new(); numbers.len()];
        let places = of_node.iter().zip(0..).map(|(number, node)| {
            let graph = numbers.partition_point(|other| other < number);
            members[graph].push(node);
            [graph as u32, members[graph].len() as u32 - 1]
        });
        let places = places.collect();
        Ok(Self { numbers, members, places })
    }

    /// The arcs of the file, between nodes counted from 0 across all graphs.
    fn arcs(&self, text: &Text) -> Result<Vec<[u32; 2]>> {
        let nodes = self.places.len();
        let arc = |line| {
            let [from, to] = whole_numbers(text, line, "an edge as \"from, to\"")?;
            if let Some(id) = [from, to].into_iter().find(|id| !(1..=nodes as i64).contains(id)) {
                let message = format!(
                    "there is no node {id}; ids count from 1 to {nodes}, the lines of the graph indicator"
                );
                return Err(text.error(line, message));
            }
            let arc = [from, to].map(|id| id as u32 - 1);
            let [a, b] = arc.map(|node| self.numbers[self.places[node as usize][0] as usize]);
            if a != b {
                return Err(text
                    .error(line, format!("edge {from}-{to} joins graphs {a} and {b}; {ACROSS}")));
            }
            Ok(arc)
        };
        let arcs = text.lines().map(arc).collect::<Result<Vec<_>>>()?;
        self.check_ids_go_on(text, &arcs)?;
        Ok(arcs)
    }

    /// If ids restart in each graph and the first graph is the largest, no edge joins two graphs:
    /// they all land in the first.
    fn check_ids_go_on(&self, text: &Text, arcs: &[[u32; 2]]) -> Result<()> {
        let all_in_first = arcs.iter().all(|arc| self.places[arc[0] as usize][0] == 0);
        if !all_in_first
            || arcs.is_empty()
            || self.members.iter().skip(1).all(|nodes| nodes.len() < 2)
        {
            return Ok(());
        }
        let restart = arcs
            .windows(2)
            .position(|pair| pair[1][0] == 0 && pair[1] <= pair[0] && pair[0][0] > 0);
        let mut seen = BTreeSet::new();
        let repeat = arcs.iter().position(|arc| !seen.insert(arc));
        // One graph with edges among graphs without any is odd, but lists its arcs only once.
        match repeat.or(restart.filter(|_| self.members.len() > 2).map(|place| place + 1)) {
            Some(place) => {
                let graphs = self.members.len();
                let message = format!(
                    "node ids seem to start again here, and all edges of {graphs} graphs fall into the first; {ACROSS}"
                );
                Err(text.error(text.lines().nth(place).unwrap_or_default(), message))
            }
            None => Ok(()),
        }
    }
}

const ACROSS: &str = "node ids must count across the whole data set";

fn whole_numbers<const N: usize>(text: &Text, line: &str, role: &str) -> Result<[i64; N]> {
    let mut fields = value::fields(line);
    let numbers = [(); N].map(|()| fields.next().and_then(value::whole));
    if numbers.contains(&None) || fields.next().is_some() {
        return Err(text.error(line, format!("expected {role}, not {}", quoted(line))));
    }
    Ok(numbers.map(Option::unwrap_or_default))
}

/// A few sets have several label columns, which together make the category.
fn one_category(line: &str) -> Cow<'_, str> {
    let line = line.trim_matches(|c: char| c.is_whitespace() || matches!(c, ',' | ';' | '"'));
    if line.contains([',', ';', '\t']) {
        return value::fields(line).map(value::category).collect::<Vec<_>>().join(", ").into();
    }
    value::category(line)
}

/// The numbers of all lines, and how many each has.
fn attributes(text: &Text) -> Result<(Vec<f32>, usize)> {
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

pub(super) fn read(reader: &mut Reader<'_>, folder: &mut Folder, prefix: &str) -> Result<()> {
    let options = reader.options;
    reader.name = file_name(prefix).into();
    let files = folder.files.iter().filter_map(|file| {
        let (stem, extension) = split_extension(file);
        let part = stem.strip_prefix(prefix)?.strip_prefix('_').filter(|_| extension == "txt")?;
        Some((part.to_owned(), file.clone()))
    });
    let files: BTreeMap<_, _> = files.collect();
    for (noun, key) in files.keys().filter_map(|part| part.split_once('_')) {
        if let Some((owner, _)) = OWNERS.iter().find(|owner| owner.1 == noun) {
            // `edge_gt` beside `node_gt` says the same again.
            let is_used = key == "indicator" || key == "gt" && options.node_gt.is_none();
            reader.notes.key(*owner, key, is_used);
        }
    }
    let mut parts = Parts { reader, folder, prefix, files };
    let membership = Membership::read(&parts.required("graph_indicator")?)?;
    let arcs = membership.arcs(&parts.required("A")?)?;
    let (nodes, graphs) = (membership.places.len(), membership.members.len());

    let classes =
        parts.optional(Owner::Graph, options.graph_label.as_deref().unwrap_or("labels"), graphs)?;
    let mut classes = classes.iter().flat_map(Text::lines).map(one_category);
    let labels = options.label_key("labels").map(|key| parts.optional(Owner::Node, key, nodes));
    let labels = labels.transpose()?.flatten();
    let labels: Vec<_> = labels.iter().flat_map(Text::lines).map(one_category).collect();
    let mut blocks = Vec::new();
    for key in options.attribute_keys("attributes") {
        blocks
            .extend(parts.optional(Owner::Node, key, nodes)?.as_ref().map(attributes).transpose()?);
    }
    let mut masks = Vec::new();
    for (pattern, key) in options.mask_keys() {
        masks.extend(parts.mask(key, nodes, &arcs)?.map(|mask| (pattern, mask)));
    }

    let (mut arcs_of, mut loops) = (vec![Vec::new(); graphs], BTreeSet::new());
    for arc in arcs {
        let [[graph, from], [_, to]] = arc.map(|node| membership.places[node as usize]);
        if from == to {
            loops.insert(arc[0]);
        } else {
            arcs_of[graph as usize].push([from, to]);
        }
    }
    reader.notes.loops_dropped += loops.len();
    for (members, arcs) in membership.members.iter().zip(arcs_of) {
        let mut graph =
            reader.graph_of_arcs(members.len(), &arcs).map_err(|error| folder.error(error))?;
        graph.ids = ids(members);
        let members = || members.iter().map(|&node| node as usize);
        let rows = members().flat_map(|node| {
            blocks.iter().flat_map(move |(numbers, width)| &numbers[node * width..][..*width])
        });
        let mut graph = Annotated::new(graph)
            .with_labels(members().filter_map(|node| labels.get(node)))
            .with_attributes(rows.copied().collect::<Vec<_>>());
        for (pattern, mask) in &masks {
            graph = graph.with_mask(pattern, members().map(|node| mask[node]).collect::<Vec<_>>());
        }
        graph.class = classes.next().map(String::from);
        reader.add(graph)?;
    }
    Ok(())
}

fn ids(members: &[u32]) -> NodeIds {
    let id = |node: u32| i64::from(node) + 1;
    match *members {
        [first, .., last] if (last - first) as usize >= members.len() => {
            NodeIds::Listed(members.iter().map(|&node| NodeId::Number(id(node))).collect())
        }
        _ => NodeIds::CountedFrom(members.first().copied().map_or(1, id)),
    }
}
