//! Test examples that training has met under another number.
//!
//! Two graphs are the same if the Weisfeiler–Lehman test, with all node and edge data, cannot tell
//! them apart. That holds however their nodes are numbered, and no model can tell them apart either.

use std::collections::HashMap;

use rayon::prelude::*;

use super::wl::hashed::{mix, of_numbers, refined};
use crate::data::examples::Group;
use crate::data::{Dataset, Graph, Level};

/// No model has more layers. Without a limit, a long path would take quadratic time.
const MOST_ROUNDS: usize = 64;
/// Public sets of small graphs have some repeats by chance. From this share on they decide a score.
const TELLING_SHARE: f64 = 0.25;

/// For each example, a number that only its repeats share.
pub(crate) struct Repeats<'d> {
    data: &'d Dataset,
    keys: Vec<u64>,
}

impl<'d> Repeats<'d> {
    pub fn of(data: &'d Dataset) -> Self {
        let keys = data.graphs().par_iter().flat_map_iter(|graph| {
            let colours = colours(graph);
            let whole = colours.iter().fold(0_u64, |sum, &colour| sum.wrapping_add(mix(0, colour)));
            match data.level {
                Level::Graph => vec![whole],
                Level::Node => colours.into_iter().map(|colour| mix(whole, colour)).collect(),
            }
        });
        Self { data, keys: keys.collect() }
    }

    /// Those of `test` that repeat none of `seen`. A node repeats the same node in a copy of its
    /// graph, and not the nodes that are like it in its own.
    pub fn new_among(&self, test: &[usize], seen: &[usize]) -> Vec<usize> {
        let located = |examples| {
            let groups = Group::all(self.data, examples);
            let each = groups.iter().flat_map(|group| group.examples().map(|at| (at, group.graph)));
            Vec::from_iter(each)
        };
        // The first and the last graph that has each key.
        let mut graphs = HashMap::new();
        for (example, graph) in located(seen) {
            graphs.entry(self.keys[example]).or_insert([graph; 2])[1] = graph;
        }
        let is_new = |&(example, graph): &(usize, usize)| {
            graphs.get(&self.keys[example]).is_none_or(|&ends| ends == [graph; 2])
        };
        located(test).into_iter().filter(is_new).map(|(example, _)| example).collect()
    }
}

/// How many of the test examples are repeats.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Overlap {
    pub repeated: usize,
    pub tested: usize,
}

impl Overlap {
    pub fn sentence(self, noun: &str) -> String {
        let verb = if self.repeated == 1 { "stands" } else { "stand" };
        format!("{} of {} test {noun}s also {verb} in the training set", self.repeated, self.tested)
    }

    /// `None` while there are too few to decide a score.
    pub fn warning(self, noun: &str) -> Option<String> {
        let tells = self.repeated > 0 && self.repeated as f64 >= TELLING_SHARE * self.tested as f64;
        tells.then(|| {
            format!(
                "{}, as duplicates that no model can tell apart, so memory alone can raise the \
                 test score; unless new data repeats as often, keep one of each",
                self.sentence(noun)
            )
        })
    }
}

/// Each node's colour, one round after the last that split any.
fn colours(graph: &Graph) -> Vec<u64> {
    let (nodes, arcs) = (graph.nodes(), graph.all_arcs());
    let row = |numbers: &[f32], item: usize, items: usize| {
        let width = numbers.len() / items;
        of_numbers(numbers[item * width..][..width].iter().copied())
    };
    let code = |label: Option<&graphcam_runtime::Label>| label.map_or(0, |l| l.code() as u64);
    let start = |node| mix(row(&graph.attributes, node, nodes), code(graph.labels.get(node)));
    let carried = |arc| {
        let [attributes, weight] =
            [arcs.attributes, arcs.weights].map(|numbers| row(numbers, arc, arcs.senders.len()));
        mix(mix(attributes, weight), code(arcs.labels.get(arc)))
    };
    let carried: Vec<_> = (0..arcs.senders.len()).map(carried).collect();
    let mut colours: Vec<_> = (0..nodes).map(start).collect();
    let mut count = distinct(&colours);
    for _ in 0..MOST_ROUNDS {
        colours = refined(arcs, &carried, &colours);
        if std::mem::replace(&mut count, distinct(&colours)) == count {
            break;
        }
    }
    colours
}

fn distinct(colours: &[u64]) -> usize {
    let mut sorted = colours.to_vec();
    sorted.sort_unstable();
    sorted.chunk_by(u64::eq).count()
}
