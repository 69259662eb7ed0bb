//! Nodes that no weights can tell apart share a colour, and each colour is computed once.
//!
//! These are the colours of Weisfeiler and Lehman, over the whole data set. They are coarser where
//! a layer sees less: a mean sees only proportions, and a maximum only a set.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use crate::data::Dataset;
use crate::train::network::Features;

/// A colour, and how much of it.
pub(super) type Term = (u32, f32);

/// Lists of terms, end to end.
#[derive(Debug, Default)]
pub(super) struct Lists {
    ends: Vec<usize>,
    pub terms: Vec<Term>,
}

impl Lists {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn get(&self, list: usize) -> &[Term] {
        &self.terms[list.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[list]]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[Term]> {
        (0..self.len()).map(|list| self.get(list))
    }

    /// For each term, its list.
    pub fn owners(&self) -> Vec<u32> {
        let mut owners = Vec::with_capacity(self.terms.len());
        self.ends.iter().zip(0..).for_each(|(&end, list)| owners.resize(end, list));
        owners
    }

    /// The same lists and weights, with each term's place for its colour.
    pub fn numbered(&self) -> Self {
        let terms = (0..).zip(&self.terms).map(|(place, term)| (place, term.1)).collect();
        Self { ends: self.ends.clone(), terms }
    }

    pub fn push(&mut self, terms: impl IntoIterator<Item = Term>) {
        self.terms.extend(terms);
        self.ends.push(self.terms.len());
    }
}

/// How a layer weighs the nodes that send to a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Weighing {
    Count,
    Share,
    Presence,
    /// GCN's forms, in which a node sends to itself exactly once.
    ClosedShare,
    ClosedSymmetric,
}

/// The colours after some number of layers.
#[derive(Debug, Default)]
pub(super) struct Round {
    /// For each colour, a node that has it, as `[graph, node]`.
    pub examples: Vec<[u32; 2]>,
    /// For each colour, what its nodes had in the round before. Round 0 has none.
    pub own: Vec<u32>,
    /// For each colour, the weighed colours of the round before that send to it.
    pub neighbours: Lists,
    /// For each graph, how many nodes have each colour.
    pub graphs: Lists,
    /// For each graph, the colour of each node.
    nodes: Vec<Vec<u32>>,
}

impl Round {
    /// Gives one colour to the nodes for which `sign` writes the same words, and calls `found`
    /// with the words of each new colour.
    fn of(
        data: &Dataset,
        mut sign: impl FnMut(usize, usize, &mut Vec<u32>),
        mut found: impl FnMut(&mut Self, &[u32]),
    ) -> Self {
        let (mut round, mut words) = (Self::default(), Vec::new());
        let mut known = HashMap::<Box<[u32]>, u32>::new();
        for (index, graph) in data.graphs().iter().enumerate() {
            let colour = |node| {
                words.clear();
                sign(index, node, &mut words);
                known.get(&words[..]).copied().unwrap_or_else(|| {
                    known.insert(words[..].into(), round.examples.len() as u32);
                    round.examples.push([index as u32, node as u32]);
                    found(&mut round, &words);
                    round.examples.len() as u32 - 1
                })
            };
            let colours: Vec<_> = (0..graph.nodes()).map(colour).collect();
            let mut sorted = colours.clone();
            sorted.sort_unstable();
            round.graphs.push(sorted.chunk_by(u32::eq).map(|run| (run[0], run.len() as f32)));
            round.nodes.push(colours);
        }
        round
    }

    fn first(data: &Dataset, reads: Reads) -> Self {
        let sign = |graph: usize, node: usize, words: &mut Vec<u32>| {
            let graph = &data.graphs()[graph];
            let attributes = &graph.attributes[node * reads.attributes..][..reads.attributes];
            words.extend(attributes.iter().map(|value| value.to_bits()));
            words.extend(reads.labels.then(|| graph.labels[node].code() as u32));
            words.push(graph.neighbours(node).len().min(reads.max_degree) as u32);
        };
        Self::of(data, sign, |_, _| {})
    }

    /// A colour for every node, which makes training the plain computation.
    #[cfg(test)]
    pub fn all_distinct(data: &Dataset) -> Self {
        Self::of(data, |graph, node, words| words.extend([graph as u32, node as u32]), |_, _| {})
    }

    pub fn refined(&self, data: &Dataset, weighing: Weighing) -> Self {
        let mut senders = Vec::new();
        let sign = |graph: usize, node: usize, words: &mut Vec<u32>| {
            let (colours, graph) = (&self.nodes[graph], &data.graphs()[graph]);
            let lacks_loop = |node| graph.neighbours(node).binary_search(&(node as u32)).is_err();
            let sender = |node: usize| match weighing {
                Weighing::ClosedSymmetric => {
                    (colours[node], graph.neighbours(node).len() + usize::from(lacks_loop(node)))
                }
                _ => (colours[node], 1),
            };
            senders.clear();
            senders.extend(graph.neighbours(node).iter().map(|&from| sender(from as usize)));
            if matches!(weighing, Weighing::ClosedShare | Weighing::ClosedSymmetric) {
                senders.extend(lacks_loop(node).then(|| sender(node)));
            }
            senders.sort_unstable();
            words.push(colours[node]);
            for run in senders.chunk_by(|a, b| a.0 == b.0) {
                let weight = match weighing {
                    Weighing::Count => run.len() as f64,
                    Weighing::Share | Weighing::ClosedShare => {
                        run.len() as f64 / senders.len() as f64
                    }
                    Weighing::Presence => 1.0,
                    Weighing::ClosedSymmetric => {
                        let products =
                            run.iter().map(|(_, degree)| (degree * senders.len()) as f64);
                        products.map(|product| product.sqrt().recip()).sum()
                    }
                };
                words.extend([run[0].0, (weight as f32).to_bits()]);
            }
        };
        Self::of(data, sign, |round, words| {
            round.own.push(words[0]);
            let terms = words[1..].as_chunks().0.iter();
            round.neighbours.push(terms.map(|&[colour, weight]| (colour, f32::from_bits(weight))));
        })
    }
}

/// What the features read from a node. Their scaling makes no difference to the colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Reads {
    attributes: usize,
    labels: bool,
    max_degree: usize,
}

/// The rounds that earlier fits on one data set have needed.
#[derive(Debug, Default)]
pub(in crate::train) struct Colourings(Mutex<HashMap<(Reads, Weighing), Rounds>>);

/// From round 0 on.
pub(super) type Rounds = Vec<Arc<Round>>;

impl Colourings {
    /// Rounds 0 to `layers`.
    pub(super) fn get(
        &self,
        data: &Dataset,
        features: &Features,
        weighing: Weighing,
        layers: usize,
    ) -> Rounds {
        let reads = Reads {
            attributes: features.attributes.len(),
            labels: !features.labels.is_empty(),
            max_degree: features.degrees.saturating_sub(1),
        };
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let rounds = known.entry((reads, weighing)).or_default();
        while rounds.len() <= layers {
            rounds.push(Arc::new(match rounds.last() {
                Some(last) => last.refined(data, weighing),
                None => Round::first(data, reads),
            }));
        }
        rounds[..=layers].to_vec()
    }
}
