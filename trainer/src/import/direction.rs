//! Whether the model was trained on one-way arcs. TUDataset keeps them, while graphcam's readers
//! add their reverses unless a model says otherwise.

use std::borrow::Cow;

use graphcam_runtime::Direction;

use super::check::{Check, same_arcs};
use crate::data::{Dataset, Graph};
use crate::{Error, Result};

/// What the data and the check's batch show of the arcs in training.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Arcs {
    /// No graph has a one-way arc.
    Symmetric,
    /// The batch has one-way arcs.
    OneWay,
    /// The data has, and no batch shows what became of them.
    PresumedOneWay,
    /// The data has, and the batch has their reverses too.
    MadeTwoWay,
}

impl Arcs {
    pub fn of(like: Option<&Dataset>, check: Option<&Check>) -> Result<Self> {
        let graphs = like.map_or(&[][..], Dataset::graphs);
        let batch = check.map_or(&[][..], |check| check.data.graphs());
        let is_in = |graphs: &[Graph], graph: &Graph| graphs.iter().any(|g| same_arcs(g, graph));
        let strangers = || batch.iter().filter(|graph| !is_in(graphs, graph));
        if batch.iter().any(has_one_way_arc) {
            let doubled = strangers().any(|graph| is_in(graphs, &two_way(graph)));
            return match like.filter(|_| doubled) {
                Some(like) => Err(Error::difference(
                    "the check's batch has one-way arcs, to which the reverses were added here; \
                     nothing was written. Read this data with --directed",
                )
                .at(like.origin())),
                None => Ok(Self::OneWay),
            };
        }
        let doubled: Vec<_> = graphs.iter().filter(|g| has_one_way_arc(g)).map(two_way).collect();
        Ok(if doubled.is_empty() {
            Self::Symmetric
        } else if strangers().any(|graph| is_in(&doubled, graph)) {
            Self::MadeTwoWay
        } else {
            Self::PresumedOneWay
        })
    }

    pub fn are_one_way(self) -> bool {
        match self {
            Self::OneWay | Self::PresumedOneWay => true,
            Self::Symmetric | Self::MadeTwoWay => false,
        }
    }

    /// `data` as training saw it.
    pub fn apply(self, data: &Dataset) -> Cow<'_, Dataset> {
        let mut data = Cow::Borrowed(data);
        if self == Self::MadeTwoWay {
            for graph in &mut data.to_mut().graphs {
                let both = two_way(graph);
                (graph.offsets, graph.neighbours) = (both.offsets, both.neighbours);
            }
        }
        data
    }

    pub fn warning(self) -> Option<&'static str> {
        match self {
            Self::Symmetric | Self::OneWay => None,
            Self::PresumedOneWay => Some(
                "the data has one-way arcs, which the model is taken to have seen as they are, as \
                 TUDataset gives them; after ToUndirected, pass --undirected. --check FILE tells \
                 which, if its batch has such a graph",
            ),
            Self::MadeTwoWay => Some(
                "the check's batch has the reverse of each one-way arc, as after ToUndirected; \
                 give --undirected to every command that reads directed graphs for this model",
            ),
        }
    }
}

/// `OneHotDegree` counts the arcs that leave a node, and the runtime those that reach it. Fails
/// where that matters, unless a `confirmed` batch shows `in_degree=True`.
pub(super) fn check_degrees(data: &Dataset, confirmed: Option<&Check>) -> Result<()> {
    let shown = confirmed.is_some_and(|check| check.data.graphs().iter().any(is_unbalanced));
    match data.graphs().iter().position(is_unbalanced).filter(|_| !shown) {
        Some(index) => Err(Error::new(
            "its arcs are one-way, and OneHotDegree counts those that leave a node, where graphcam \
             counts those that reach it. After ToUndirected, pass --undirected; for in_degree=True, \
             show it with --like and a --check that has this graph; or else give graphcam the \
             finished features as node attributes",
        )
        .at(data.place(index))),
        None => Ok(()),
    }
}

fn is_unbalanced(graph: &Graph) -> bool {
    let mut leaving = vec![0; graph.nodes()];
    graph.neighbours.iter().for_each(|&sender| leaving[sender as usize] += 1);
    leaving.iter().enumerate().any(|(node, &count)| count != graph.neighbours(node).len())
}

fn has_one_way_arc(graph: &Graph) -> bool {
    graph.edges().any(|[from, to]| graph.neighbours(from as usize).binary_search(&to).is_err())
}

fn two_way(graph: &Graph) -> Graph {
    Graph::from_edges(graph.nodes(), &Vec::from_iter(graph.edges()), Direction::Undirected)
        .expect("the edges are a graph's own")
}
