//! Nodes or arcs that no weights can tell apart share a colour, and each colour is computed once.
//!
//! These are the colours of Weisfeiler and Lehman, over the whole data set, and refined an
//! operation at a time. They are coarser where an operation sees less: a mean sees only
//! proportions, and a maximum only a set.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::lists::Lists;
use crate::data::{ArcsRef, Dataset};
use crate::program::{Arcs, Domain, End, Loops};

/// What a reduction sees of the arcs of one colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Weighing {
    Count,
    Share,
    Presence,
}

/// What a value has rows for: the colours of a partition. Arcs can go by the colours of one `end`,
/// and nodes and arcs by that of their graph, so gathering and broadcasting move nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Space {
    pub partition: usize,
    pub end: Option<End>,
}

/// What tells the colours of a partition apart.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Recipe {
    /// Nothing: there is one colour.
    Alike,
    /// Each element has its own.
    Distinct(Domain),
    /// What is read from a node. Scaling makes no difference.
    Nodes { attributes: usize, labels: bool, max_degree: usize },
    /// What is read from an arc, and whether it is an added self-loop.
    ArcData { attributes: usize, labels: bool, weights: bool },
    /// The colours in each of these.
    Join(Domain, Vec<Space>),
    /// The colours of a node's arcs.
    Reduce(Arcs, Weighing, Space),
}

impl Recipe {
    pub fn domain(&self) -> Domain {
        match *self {
            Self::Alike => Domain::Graph,
            Self::Nodes { .. } | Self::Reduce(..) => Domain::Node,
            Self::ArcData { .. } => Domain::Arc,
            Self::Distinct(domain) | Self::Join(domain, _) => domain,
        }
    }

    fn sources(&mut self) -> &mut [Space] {
        match self {
            Self::Alike | Self::Distinct(_) | Self::Nodes { .. } | Self::ArcData { .. } => &mut [],
            Self::Join(_, spaces) => spaces,
            Self::Reduce(.., space) => std::slice::from_mut(space),
        }
    }
}

/// The graphs as a program sees them. A graph's arcs are its own, and then a self-loop for each node.
#[derive(Clone, Copy)]
pub(super) struct View<'d> {
    pub data: &'d Dataset,
    pub parallel_arcs: bool,
}

impl<'d> View<'d> {
    pub fn arcs(self, graph: usize) -> ArcsRef<'d> {
        let graph = &self.data.graphs()[graph];
        if self.parallel_arcs { graph.all_arcs() } else { graph.merged_arcs() }
    }

    fn count(self, graph: usize, domain: Domain) -> usize {
        let nodes = self.data.graphs()[graph].nodes();
        match domain {
            Domain::Graph => 1,
            Domain::Node => nodes,
            Domain::Arc => self.arcs(graph).senders.len() + nodes,
        }
    }

    /// That end of each arc.
    fn ends(self, graph: usize, end: End) -> Vec<u32> {
        let (arcs, mut ends) =
            (self.arcs(graph), Vec::with_capacity(self.count(graph, Domain::Arc)));
        match end {
            End::Sender => ends.extend_from_slice(arcs.senders),
            End::Receiver => {
                arcs.offsets[1..]
                    .iter()
                    .zip(0..)
                    .for_each(|(&end, node)| ends.resize(end as usize, node));
            }
        }
        ends.extend(0..arcs.offsets.len() as u32 - 1);
        ends
    }
}

#[derive(Debug)]
pub(super) struct Partition {
    /// Its place among all that the data set has needed.
    id: usize,
    pub domain: Domain,
    /// For each colour, an element that has it, as `[graph, element]`.
    pub examples: Vec<[u32; 2]>,
    /// Of a join: for each colour, its colour in each source.
    pub sources: Vec<u32>,
    /// Of a reduction: for each colour, the weighed colours of its arcs.
    pub terms: Lists,
    /// For each graph, the colour of each element.
    colours: Vec<Vec<u32>>,
}

impl Partition {
    /// The colour of each element of `domain` in `graph`.
    pub fn colours(
        &self,
        view: View<'_>,
        graph: usize,
        domain: Domain,
        end: Option<End>,
    ) -> Cow<'_, [u32]> {
        let own = &self.colours[graph];
        match end {
            Some(end) => view.ends(graph, end).into_iter().map(|node| own[node as usize]).collect(),
            None if self.domain == domain => own.into(),
            None => vec![own[0]; view.count(graph, domain)].into(),
        }
    }

    /// For each graph, how many of its own elements of `domain` have each colour.
    pub fn census(&self, view: View<'_>, domain: Domain, end: Option<End>) -> Lists {
        let mut census = Lists::default();
        for graph in 0..self.colours.len() {
            let mut colours = self.colours(view, graph, domain, end).into_owned();
            if domain == Domain::Arc {
                colours.truncate(view.arcs(graph).senders.len());
            }
            colours.sort_unstable();
            census.push(colours.chunk_by(u32::eq).map(|run| (run[0], run.len() as f32)));
        }
        census
    }

    /// Gives one colour to the elements with the same signature, if they may `share`.
    fn new(id: usize, view: View<'_>, recipe: &Recipe, earlier: &[Arc<Self>], share: bool) -> Self {
        let (examples, sources, terms, colours) = Default::default();
        let mut new = Self { id, domain: recipe.domain(), examples, sources, terms, colours };
        let mut known = HashMap::<Box<[u32]>, u32>::new();
        for graph in 0..view.data.graphs().len() {
            let mut colours = Vec::with_capacity(view.count(graph, new.domain));
            signatures(view, graph, recipe, earlier, &mut |words| {
                let element = colours.len() as u32;
                colours.push(known.get(words).copied().unwrap_or_else(|| {
                    let colour = new.examples.len() as u32;
                    if share {
                        known.insert(words.into(), colour);
                    }
                    new.examples.push([graph as u32, element]);
                    if let Recipe::Join(..) = recipe {
                        new.sources.extend_from_slice(words);
                    } else if let Recipe::Reduce(..) = recipe {
                        let pairs = words.as_chunks().0.iter();
                        new.terms.push(pairs.map(|&[colour, bits]| (colour, f32::from_bits(bits))));
                    }
                    colour
                }));
            });
            new.colours.push(colours);
        }
        new
    }
}

/// Calls `sign` with the words that decide the colour of each element of `graph`, in order.
fn signatures(
    view: View<'_>,
    graph: usize,
    recipe: &Recipe,
    earlier: &[Arc<Partition>],
    sign: &mut dyn FnMut(&[u32]),
) {
    let (own, arcs) = (&view.data.graphs()[graph], view.arcs(graph));
    let (count, mut words) = (view.count(graph, recipe.domain()), Vec::new());
    let mut each = |write: &mut dyn FnMut(usize, &mut Vec<u32>)| {
        for element in 0..count {
            words.clear();
            write(element, &mut words);
            sign(&words);
        }
    };
    let colours =
        |space: &Space, domain| earlier[space.partition].colours(view, graph, domain, space.end);
    match *recipe {
        Recipe::Alike => each(&mut |_, _| {}),
        Recipe::Distinct(_) => {
            each(&mut |element, words| words.extend([graph as u32, element as u32]))
        }
        Recipe::Nodes { attributes, labels, max_degree } => each(&mut |node, words| {
            words.extend(
                own.attributes[node * attributes..][..attributes].iter().map(|x| x.to_bits()),
            );
            words.extend(labels.then(|| own.labels[node].code() as u32));
            words.push(arcs.into_node(node).len().min(max_degree) as u32);
        }),
        Recipe::ArcData { attributes, labels, weights } => each(&mut |arc, words| {
            if arc < arcs.senders.len() {
                words.extend(
                    arcs.attributes[arc * attributes..][..attributes].iter().map(|x| x.to_bits()),
                );
                words.push(if labels { arcs.labels[arc].code() as u32 } else { 0 });
                words.extend(weights.then(|| arcs.weights[arc].to_bits()));
            }
        }),
        Recipe::Join(domain, ref spaces) => {
            let sources: Vec<_> = spaces.iter().map(|space| colours(space, domain)).collect();
            each(&mut |element, words| words.extend(sources.iter().map(|source| source[element])));
        }
        Recipe::Reduce(Arcs { end, loops }, weighing, ref space) => {
            let [senders, receivers] =
                [End::Sender, End::Receiver].map(|end| view.ends(graph, end));
            let owners = match end {
                End::Sender => &senders,
                End::Receiver => &receivers,
            };
            let [between, given, added] = match loops {
                Loops::Kept => [true, true, false],
                Loops::Dropped => [true, false, false],
                Loops::Added => [true, true, true],
                Loops::Replaced => [true, false, true],
                Loops::Only => [false, true, false],
            };
            let taken = (0..owners.len()).filter(|&arc| match senders[arc] == receivers[arc] {
                true if arc >= arcs.senders.len() => added,
                true => given,
                false => between,
            });
            let colours = colours(space, Domain::Arc);
            let mut pairs: Vec<_> = taken.map(|arc| (owners[arc], colours[arc])).collect();
            pairs.sort_unstable();
            let mut lists = pairs.chunk_by(|a, b| a.0 == b.0).peekable();
            each(&mut |node, words| {
                let list = lists.next_if(|list| list[0].0 as usize == node).unwrap_or_default();
                for run in list.chunk_by(|a, b| a == b) {
                    let weight = match weighing {
                        Weighing::Count => run.len() as f32,
                        Weighing::Share => (run.len() as f64 / list.len() as f64) as f32,
                        Weighing::Presence => 1.0,
                    };
                    words.extend([run[0].1, weight.to_bits()]);
                }
            });
        }
    }
}

/// The partitions that earlier fits on one data set have needed.
#[derive(Debug, Default)]
pub(in crate::train) struct Colourings {
    known: Mutex<HashMap<(Recipe, bool), Arc<Partition>>>,
    /// Gives every element a colour of its own, which makes training the plain computation.
    plain: bool,
}

impl Colourings {
    #[cfg(test)]
    pub(super) fn plain() -> Self {
        Self { plain: true, ..Self::default() }
    }

    /// The partition of `recipe`, whose sources are places in `earlier`.
    pub(super) fn get(
        &self,
        view: View<'_>,
        recipe: &Recipe,
        earlier: &[Arc<Partition>],
    ) -> Arc<Partition> {
        let mut key = recipe.clone();
        key.sources().iter_mut().for_each(|space| space.partition = earlier[space.partition].id);
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let (id, share) = (known.len(), !self.plain || *recipe == Recipe::Alike);
        let new = || Arc::new(Partition::new(id, view, recipe, earlier, share));
        known.entry((key, view.parallel_arcs)).or_insert_with(new).clone()
    }
}
