//! A graph with named properties, as JSON, GraphML and tables have it.

use std::collections::BTreeMap;

use super::limits;
use super::places::Places;
use super::sheet::{Fault, Sheet};
use super::text::Text;
use crate::data::{NodeId, ReadOptions, value};
use crate::wording::{listed, quoted};
use crate::{Error, Result};

pub(super) struct Record<'t> {
    /// The file that lists the nodes.
    pub text: &'t Text,
    /// The part of it that is this graph, if that is JSON.
    pub json: Option<&'t str>,
    pub ids: Vec<NodeId>,
    /// Where each node stands in that file.
    offsets: Vec<usize>,
    places: Places,
    pub node_data: Sheet,
    /// The graph's own values, each with where it stands in that file.
    pub properties: BTreeMap<String, (String, usize)>,
    /// The id that the format itself gives the graph, after what it calls that.
    pub own_id: Option<(String, String)>,
    /// The file that lists the edges.
    pub edge_text: &'t Text,
    pub edges: Vec<[u32; 2]>,
    /// Whether the file calls each edge undirected.
    pub two_way: Vec<bool>,
    /// Whether the file says that it is one.
    pub is_multigraph: bool,
    pub edge_data: Sheet,
    /// Where each edge stands. If the first has no data, no other can be at fault, or is kept.
    edge_offsets: Vec<usize>,
}

impl<'t> Record<'t> {
    pub fn new(text: &'t Text) -> Self {
        Self {
            text,
            json: None,
            ids: Vec::new(),
            offsets: Vec::new(),
            places: Places::default(),
            node_data: Sheet::default(),
            properties: BTreeMap::new(),
            own_id: None,
            edge_text: text,
            edges: Vec::new(),
            two_way: Vec::new(),
            is_multigraph: false,
            edge_data: Sheet::default(),
            edge_offsets: Vec::new(),
        }
    }

    /// Its own id, if it has one.
    pub fn name(&self) -> &str {
        self.own_id.as_ref().map_or("", |(_, name)| name)
    }

    /// Its properties, and then its own id unless one of them has that key.
    pub fn values(&self) -> impl Iterator<Item = (&String, &String)> {
        let own = self.own_id.iter().filter(|(key, _)| !self.properties.contains_key(key));
        let properties = self.properties.iter().map(|(key, (value, _))| (key, value));
        properties.chain(own.map(|(key, value)| (key, value)))
    }

    pub fn nodes(&self) -> usize {
        self.ids.len()
    }

    pub fn is_directed(&self, options: &ReadOptions) -> bool {
        options.directed.unwrap_or(self.two_way.contains(&false))
    }

    /// Whether some edges are directed and some are not.
    pub fn has_both_kinds(&self) -> bool {
        self.two_way.contains(&false) && self.two_way.contains(&true)
    }

    /// Whether `u-v` and `v-u` are two undirected edges, and not the directions of one.
    pub fn pairs_no_edges(&self) -> bool {
        self.is_multigraph && !self.two_way.contains(&false)
    }

    pub fn node(&self, id: &NodeId) -> Option<u32> {
        self.places.get(id, &self.ids)
    }

    /// See [`Places::guess`].
    #[inline]
    pub fn guess_node(&self, id: &NodeId) -> Option<u32> {
        self.places.guess(id)
    }

    pub fn add_node(&mut self, id: NodeId, offset: usize) -> Result<u32> {
        let node = self.ids.len() as u32;
        limits::check(self.ids.len() + 1, limits::NODES, "nodes in a graph")
            .map_err(|error| self.text.error_at(offset, error))?;
        if let Some(first) = self.node(&id) {
            let (id, line) =
                (quoted(&id.to_string()), self.text.line(self.offsets[first as usize]));
            let message = format!("node {id} is already on line {line}; give each node its own id");
            return Err(self.text.error_at(offset, message));
        }
        self.places.insert(&id, node);
        self.ids.push(id);
        self.offsets.push(offset);
        self.node_data.items += 1;
        Ok(node)
    }

    /// Each node's id, and where it stands in the file.
    pub fn listed(&self) -> impl Iterator<Item = (&NodeId, usize)> {
        self.ids.iter().zip(self.offsets.iter().copied())
    }

    /// Gives the edge that is added next a value.
    pub fn set_on_next_edge(&mut self, key: &str, value: &str) {
        self.edge_data.set(self.edges.len() as u32, key, value);
    }

    pub fn add_edge(&mut self, ends: [u32; 2], directed: bool, offset: usize) {
        let all_have_offsets = self.edge_offsets.len() == self.edges.len();
        if self.edges.is_empty() || all_have_offsets && !self.edge_data.columns.is_empty() {
            self.edge_offsets.push(offset);
        }
        self.edges.push(ends);
        self.two_way.push(!directed);
        self.edge_data.items += 1;
    }

    /// Takes the edges of `other`, between its own nodes of the same ids, or gives an id that it lacks.
    pub fn copy_edges<'o>(&mut self, other: &'o Self) -> Result<(), &'o NodeId> {
        let places = other.ids.iter().map(|id| self.node(id).ok_or(id));
        let places = places.collect::<Result<Vec<_>, _>>()?;
        self.edges = other.edges.iter().map(|ends| ends.map(|end| places[end as usize])).collect();
        (self.edge_text, self.edge_data) = (other.edge_text, other.edge_data.clone());
        (self.two_way, self.edge_offsets) = (other.two_way.clone(), other.edge_offsets.clone());
        Ok(())
    }

    /// Calls each node by its value of `key`.
    pub fn take_ids_from(&mut self, key: &str) -> Result<()> {
        let Some(key) = self.node_data.key(key) else {
            let (key, found) = (quoted(key), listed(self.node_data.columns.keys()));
            let message = format!("no node has the key {key} of --node-id (keys found: {found})");
            return Err(Error::new(message).at(&self.text.origin));
        };
        let (key, mut renamed) = (key.to_owned(), Self::new(self.text));
        let ids = self.node_data.complete(&key, "another --node-id");
        for (id, &offset) in ids.map_err(|fault| self.at_node(fault))?.iter().zip(&self.offsets) {
            renamed.add_node(value::node_id(id), offset)?;
        }
        (self.ids, self.places) = (renamed.ids, renamed.places);
        self.node_data.columns.remove(&key);
        Ok(())
    }

    /// An error on the line of a node.
    pub fn at_node(&self, Fault { item, message }: Fault) -> Error {
        let id = quoted(&self.ids[item].to_string());
        self.text.error_at(self.offsets[item], format!("node {id}{message}"))
    }

    pub fn at_edge(&self, Fault { item, message }: Fault) -> Error {
        let [from, to] = self.edges[item].map(|end| quoted(&self.ids[end as usize].to_string()));
        let offset = self.edge_offsets[item.min(self.edge_offsets.len() - 1)];
        self.edge_text.error_at(offset, format!("edge {from}-{to}{message}"))
    }
}
