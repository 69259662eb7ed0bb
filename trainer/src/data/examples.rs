//! Where the examples are: a graph is one, or at node level each of its nodes.

use std::collections::BTreeMap;

use super::dataset::Dataset;
use super::options::Level;

/// Some examples of one graph.
#[derive(Clone, Debug)]
pub(crate) struct Group {
    pub graph: usize,
    /// The graph's first example.
    first: usize,
    /// Of the examples within the graph: its nodes, or 0 for the graph itself.
    pub places: Vec<usize>,
}

impl Group {
    /// Graphs keep their order, and nodes come graph by graph.
    pub fn all(data: &Dataset, examples: &[usize]) -> Vec<Self> {
        match data.level {
            Level::Graph => examples
                .iter()
                .map(|&graph| Self { graph, first: graph, places: vec![0] })
                .collect(),
            Level::Node => {
                let (ranges, mut groups) = (data.examples_by_graph(), BTreeMap::new());
                for &example in examples {
                    let graph = ranges.partition_point(|range| range.end <= example);
                    let first = ranges[graph].start;
                    let new = || Self { graph, first, places: Vec::new() };
                    groups.entry(graph).or_insert_with(new).places.push(example - first);
                }
                groups.into_values().collect()
            }
        }
    }

    pub fn examples(&self) -> impl Iterator<Item = usize> {
        self.places.iter().map(|place| self.first + place)
    }
}

impl Dataset {
    pub(crate) fn examples(&self) -> usize {
        self.examples_by_graph().last().map_or(0, |range| range.end)
    }

    /// Where `example` is, for a message.
    pub(crate) fn place_of_example(&self, example: usize) -> String {
        match self.level {
            Level::Graph => self.place(example),
            Level::Node => format!("{}: node {example}, counted over all graphs", self.origin),
        }
    }
}
