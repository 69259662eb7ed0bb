//! The nodes and edges that all graphs share, as the windows of a sensor log do.

use std::collections::HashMap;

use super::graph::{Graph, NodeId};

/// A larger one is no firmware's.
const MOST_NODES: usize = 4096;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Skeleton {
    /// Their ids, in the order of the first graph.
    pub nodes: Vec<String>,
    /// `[from, to]`, by receiver and then by sender.
    pub arcs: Vec<[u32; 2]>,
}

impl Skeleton {
    /// `None` unless there are several graphs, and all have the same ids and the same edges between
    /// them, in any order.
    pub fn of(graphs: &[Graph]) -> Option<Self> {
        let [first, others @ ..] = graphs else { return None };
        if others.is_empty() || !(1..=MOST_NODES).contains(&first.nodes()) {
            return None;
        }
        let ids = Vec::from_iter((0..first.nodes()).map(|node| first.id(node)));
        let places: HashMap<&NodeId, u32> = ids.iter().zip(0..).collect();
        let arcs_of = |graph: &Graph| {
            let (arcs, mut listed) = (graph.all_arcs(), Vec::new());
            let own = (0..graph.nodes()).map(|node| places.get(&graph.id(node)).copied());
            let own = own.collect::<Option<Vec<_>>>().filter(|own| own.len() == ids.len())?;
            for (to, ends) in own.iter().zip(arcs.offsets.windows(2)) {
                let senders = &arcs.senders[ends[0] as usize..ends[1] as usize];
                listed.extend(senders.iter().map(|&from| [own[from as usize], *to]));
            }
            listed.sort_unstable_by_key(|&[from, to]| [to, from]);
            Some(listed)
        };
        let mut arcs = arcs_of(first)?;
        let is_shared = others.iter().all(|graph| arcs_of(graph).as_ref() == Some(&arcs));
        arcs.dedup();
        is_shared.then(|| Self { nodes: ids.iter().map(NodeId::to_string).collect(), arcs })
    }

    /// Whether some arc lacks its reverse.
    pub fn is_directed(&self) -> bool {
        let has = |arc| self.arcs.binary_search_by_key(&arc, |&[from, to]| [to, from]).is_ok();
        !self.arcs.iter().all(|&reversed| has(reversed))
    }
}
