//! The ends of edges that wait for their nodes to be looked up.
//!
//! Among a million nodes, each look-up waits for memory. Many in a row wait at the same time.

use super::super::places::Places;
use super::super::text::Text;
use super::nodes::Graphs;
use crate::Result;
use crate::data::NodeId;

const MOST_WAITING: usize = 128;

pub(super) struct End {
    pub id: NodeId,
    pub graph: usize,
    /// Its place among the ends of that graph's edges.
    pub place: usize,
    pub offset: usize,
}

pub(super) struct Ends<'t> {
    /// The file that lists the edges.
    text: &'t Text,
    /// Whether an id that is new makes a node. Otherwise it is a fault.
    adds_nodes: bool,
    pub waiting: Vec<End>,
}

impl<'t> Ends<'t> {
    pub fn new(text: &'t Text, adds_nodes: bool) -> Self {
        Self { text, adds_nodes, waiting: Vec::new() }
    }

    pub fn is_full(&self) -> bool {
        self.waiting.len() >= MOST_WAITING
    }

    /// Writes the nodes of the waiting ends into their edges. After a fault it gives the same again.
    pub fn settle(&mut self, graphs: &mut Graphs<'_>) -> Result<()> {
        let guess = |end: &End| graphs.records[end.graph].guess_node(&end.id);
        let mut known = Vec::from_iter(self.waiting.iter().map(guess));
        for (guess, end) in known.iter_mut().zip(&self.waiting) {
            *guess = guess
                .filter(|&node| Places::is_right(node, &end.id, &graphs.records[end.graph].ids));
        }
        for (known, &End { ref id, graph, place, offset }) in known.into_iter().zip(&self.waiting) {
            let record = &mut graphs.records[graph];
            let node = match known.or_else(|| record.node(id)) {
                Some(node) => node,
                None if self.adds_nodes => record.add_node(id.clone(), offset)?,
                None => return Err(self.text.error_at(offset, graphs.stranger(id))),
            };
            // A row with a fault has no edge.
            if let Some(end) = record.edges.as_flattened_mut().get_mut(place) {
                *end = node;
            }
        }
        self.waiting.clear();
        Ok(())
    }
}
