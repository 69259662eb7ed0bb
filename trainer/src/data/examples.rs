//! Where the examples are: a graph is one, or at node level each of its nodes.

use std::collections::BTreeMap;

use super::dataset::Dataset;
use super::options::Level;
use crate::{Error, Result};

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
        Self::at(data.level, data, examples)
    }

    fn at(level: Level, data: &Dataset, examples: &[usize]) -> Vec<Self> {
        match level {
            Level::Graph => examples
                .iter()
                .map(|&graph| Self { graph, first: graph, places: vec![0] })
                .collect(),
            Level::Node => {
                let (ranges, mut groups) = (data.examples_at(level), BTreeMap::new());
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

    /// `examples` by graph, if there are some and all exist. At node `level` they are nodes, however
    /// the data was read.
    pub(crate) fn groups(&self, level: Level, examples: &[usize]) -> Result<Vec<Group>> {
        let (noun, count) = (level.noun(), self.examples_at(level).last().map_or(0, |all| all.end));
        let message = match examples.iter().find(|&&example| example >= count) {
            Some(example) => {
                format!("there is no {noun} {example} among its {count}, counted from 0")
            }
            None if examples.is_empty() => format!("there is no {noun} to evaluate"),
            None => return Ok(Group::at(level, self, examples)),
        };
        Err(Error::new(message).at(self.origin()))
    }

    /// Where `example` is, for a message.
    pub(crate) fn place_of_example(&self, example: usize) -> String {
        match self.level {
            Level::Graph => self.place(example),
            Level::Node => format!("{}: node {example}, counted over all graphs", self.origin),
        }
    }
}
