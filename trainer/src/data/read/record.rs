//! A graph with named properties, as JSON, GraphML and tables have it. The options choose which
//! properties become features, class and ground truth.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use super::keys::find;
use super::notes::Owner;
use super::reader::Reader;
use super::text::Text;
use super::value::Commas;
use super::{limits, value};
use crate::data::graph::NodeIds;
use crate::data::{Annotated, NodeId};
use crate::wording::{counted, listed, quoted};
use crate::{Error, Result};

/// The values of one key, as text.
#[derive(Default)]
pub(super) struct Column<'t> {
    /// Sparse, since each node could bring keys of its own.
    values: Vec<(u32, Cow<'t, str>)>,
    pub default: Option<String>,
}

impl Column<'_> {
    fn by_node(&self, nodes: usize) -> Vec<Option<&str>> {
        let mut dense = vec![self.default.as_deref(); nodes];
        for (node, value) in &self.values {
            dense[*node as usize] = Some(value);
        }
        dense
    }
}

pub(super) struct Record<'t> {
    /// The file that lists the nodes.
    text: &'t Text,
    ids: Vec<NodeId>,
    /// Where each node stands in that file.
    offsets: Vec<usize>,
    places: HashMap<NodeId, u32>,
    pub columns: BTreeMap<String, Column<'t>>,
    pub properties: BTreeMap<String, String>,
    pub commas: Commas,
    two_way: Vec<[u32; 2]>,
    one_way: Vec<[u32; 2]>,
}

impl<'t> Record<'t> {
    pub fn new(text: &'t Text) -> Self {
        let (ids, offsets, places, columns, properties, commas, two_way, one_way) =
            Default::default();
        Self { text, ids, offsets, places, columns, properties, commas, two_way, one_way }
    }

    pub fn nodes(&self) -> usize {
        self.ids.len()
    }

    pub fn node(&self, id: &NodeId) -> Option<u32> {
        self.places.get(id).copied()
    }

    pub fn add_node(&mut self, id: NodeId, offset: usize) -> Result<u32> {
        let node = self.ids.len() as u32;
        limits::check(self.ids.len() + 1, limits::NODES, "nodes in a graph")
            .map_err(|error| self.text.error_at(offset, error))?;
        if let Some(first) = self.places.insert(id.clone(), node) {
            let (id, line) =
                (quoted(&id.to_string()), self.text.line(self.offsets[first as usize]));
            let message = format!("node {id} is already on line {line}; give each node its own id");
            return Err(self.text.error_at(offset, message));
        }
        self.ids.push(id);
        self.offsets.push(offset);
        Ok(node)
    }

    /// Each node's id, and where it stands in the file.
    pub fn listed(&self) -> impl Iterator<Item = (&NodeId, usize)> {
        self.ids.iter().zip(self.offsets.iter().copied())
    }

    pub fn add_edge(&mut self, ends: [u32; 2], directed: bool) {
        (if directed { &mut self.one_way } else { &mut self.two_way }).push(ends);
    }

    /// Calls each node by its value of `key`.
    pub fn take_ids_from(&mut self, key: &str) -> Result<()> {
        let Some((key, _)) = find(&self.columns, key) else {
            let (key, found) = (quoted(key), listed(self.columns.keys()));
            let message = format!("no node has the key {key} of --node-id (keys found: {found})");
            return Err(Error::new(message).at(&self.text.origin));
        };
        let (key, mut renamed) = (key.clone(), Self::new(self.text));
        for (id, &offset) in self.complete(&key, "another --node-id")?.iter().zip(&self.offsets) {
            renamed.add_node(value::node_id(id), offset)?;
        }
        (self.ids, self.places) = (renamed.ids, renamed.places);
        self.columns.remove(&key);
        Ok(())
    }

    /// An empty value counts as none.
    pub fn set(&mut self, node: u32, key: &str, value: Cow<'t, str>) {
        if value.trim().is_empty() {
            return;
        }
        match self.columns.get_mut(key) {
            Some(column) => column.values.push((node, value)),
            None => self.columns.entry(key.into()).or_default().values.push((node, value)),
        }
    }

    fn fault(&self, node: usize, message: impl std::fmt::Display) -> Error {
        let id = quoted(&self.ids[node].to_string());
        self.text.error_at(self.offsets[node], format!("node {id}{message}"))
    }

    /// The value of `key` on each node, all of which must have one.
    fn complete(&self, key: &str, way_out: &str) -> Result<Vec<&str>> {
        let values = self.columns[key].by_node(self.nodes()).into_iter().enumerate();
        let missing = format!(" has no {}; give it one, or pass {way_out}", quoted(key));
        values.map(|(node, value)| value.ok_or_else(|| self.fault(node, &missing))).collect()
    }

    fn attributes(&self, keys: &[&str]) -> Result<Vec<f32>> {
        const WAY_OUT: &str = "--no-node-attributes";
        let columns = keys.iter().map(|key| self.complete(key, WAY_OUT));
        let columns = columns.collect::<Result<Vec<_>>>()?;
        let has_decimal_commas = self.commas == Commas::Decimal
            && columns.iter().flatten().any(|text| text.contains(',') && value::is_number(text));
        let (mut numbers, mut widths) = (Vec::new(), vec![None; keys.len()]);
        for node in 0..self.nodes() {
            for ((key, column), width) in keys.iter().zip(&columns).zip(&mut widths) {
                let fault = |fault| self.fault(node, format!(", {}: {fault}", quoted(key)));
                let before = numbers.len();
                let text = self.commas.settle(column[node].trim()).map_err(fault)?;
                if has_decimal_commas && value::may_be_grouped(column[node]) {
                    let text = quoted(&text);
                    return Err(fault(format!(
                        "{text} stands among decimal commas; write it with a comma, or without the point"
                    )));
                }
                value::numbers(&text, &mut numbers).map_err(fault)?;
                let found = numbers.len() - before;
                let expected = *width.get_or_insert(found);
                if found != expected {
                    let found = counted(found, "number");
                    return Err(fault(format!("{found}, where the first node has {expected}")));
                }
                // A GraphML default is written once, but copied to every node.
                limits::check(numbers.len(), limits::BYTES as usize / 4, "attributes")
                    .map_err(|error| fault(error.to_string()))?;
            }
        }
        Ok(numbers)
    }

    /// Nodes without a value are not marked.
    fn mask(&self, key: &str) -> Result<Vec<bool>> {
        let values = self.columns[key].by_node(self.nodes()).into_iter().enumerate();
        let marks = values.map(|(node, text)| {
            let truth = text.map_or(Ok(false), |text| value::truth(text.trim()));
            truth.map_err(|fault| self.fault(node, format!(", {}: {fault}", quoted(key))))
        });
        marks.collect()
    }
}

impl Reader<'_> {
    /// Adds `record` to the data set.
    pub(super) fn add_record(&mut self, mut record: Record<'_>) -> Result<()> {
        let options = self.options;
        let (mut edges, one_way) = (std::mem::take(&mut record.two_way), &record.one_way);
        let directed = options.directed.unwrap_or(!one_way.is_empty());
        // Where a file has both kinds, an undirected edge is two directed ones.
        if directed && !one_way.is_empty() {
            let back = edges.iter().filter(|[from, to]| from != to).map(|&[from, to]| [to, from]);
            edges.extend(back.collect::<Vec<_>>());
        }
        edges.extend(one_way);
        let graph = self.graph_of_edges(record.nodes(), &edges, directed);
        let mut graph = Annotated::new(graph.map_err(|error| error.at(&record.text.origin))?);
        record.columns.keys().for_each(|key| self.notes.key(Owner::Node, key, false));
        let mut take = |key: &str| {
            let (key, _) = find(&record.columns, key)?;
            self.notes.key(Owner::Node, key, true);
            Some(key.as_str())
        };
        if let Some(key) = options.label_key("label").and_then(&mut take) {
            let labels = record.complete(key, "--no-node-labels")?;
            graph = graph.with_labels(labels.into_iter().map(value::category));
        }
        // Gephi and d3 keep the place of a node in its picture as `x` and `y`.
        let is_layout = options.node_attributes.is_empty()
            && find(&record.columns, "y").is_some()
            && find(&record.columns, "x")
                .is_some_and(|(_, x)| x.values.iter().all(|(_, x)| value::is_number(x.trim())));
        if !is_layout {
            let keys: Vec<_> =
                options.attribute_keys("x").into_iter().filter_map(&mut take).collect();
            graph = graph.with_attributes(record.attributes(&keys)?);
        }
        for (pattern, key) in options.mask_keys() {
            if let Some(key) = take(key) {
                graph = graph.with_mask(pattern, record.mask(key)?);
            }
        }
        graph.graph.ids = NodeIds::Listed(record.ids);
        self.describe(&mut graph, &record.properties);
        self.add(graph).map_err(|error| error.at(&record.text.origin))
    }

    /// Takes the class and the name of `graph` from its properties.
    fn describe(&mut self, graph: &mut Annotated, properties: &BTreeMap<String, String>) {
        properties.keys().for_each(|key| self.notes.key(Owner::Graph, key, false));
        let mut take = |key: &str| {
            let (key, value) = find(properties, key)?;
            self.notes.key(Owner::Graph, key, true);
            Some(value.trim()).filter(|value| !value.is_empty())
        };
        if let Some(class) = take(self.options.graph_label.as_deref().unwrap_or("label")) {
            graph.class = Some(value::category(class).into());
        }
        if let Some(name) = take("name") {
            graph.graph.name = Some(name.into());
        }
    }
}
