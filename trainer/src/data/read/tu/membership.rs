//! The graph indicator, and the arcs that are held against it.

use std::collections::BTreeSet;

use super::super::limits;
use super::super::text::Text;
use crate::Result;
use crate::data::value;
use crate::wording::quoted;

/// Which graph each node is in.
pub(super) struct Membership {
    /// The indicator's number for each graph, ascending.
    pub numbers: Vec<i64>,
    /// The nodes of each graph.
    pub members: Vec<Vec<u32>>,
    /// Each node's graph, and its place there.
    pub places: Vec<[u32; 2]>,
}

impl Membership {
    pub fn read(text: &Text) -> Result<Self> {
        let number = |line| whole_numbers(text, line, "the number of a node's graph").map(|[n]| n);
        let of_node = text.lines().map(number).collect::<Result<Vec<_>>>()?;
        let runs = of_node.chunk_by(|a, b| a == b).map(|run| run[0]);
        let numbers = Vec::from_iter(runs.collect::<BTreeSet<_>>());
        limits::check(numbers.len(), limits::GRAPHS, "graphs").map_err(|e| e.at(&text.origin))?;
        let mut members = vec![Vec::new(); numbers.len()];
        let places = of_node.iter().zip(0..).map(|(number, node)| {
            let graph = numbers.partition_point(|other| other < number);
            members[graph].push(node);
            [graph as u32, members[graph].len() as u32 - 1]
        });
        let places = places.collect();
        Ok(Self { numbers, members, places })
    }

    /// Makes a graph of each number from 1 to `graphs`, among which the indicator's all lie.
    pub fn spread(&mut self, graphs: usize) {
        let place = |graph: usize| self.numbers[graph] as usize - 1;
        let mut members = vec![Vec::new(); graphs];
        for (graph, nodes) in self.members.drain(..).enumerate() {
            members[place(graph)] = nodes;
        }
        self.places.iter_mut().for_each(|[graph, _]| *graph = place(*graph as usize) as u32);
        (self.members, self.numbers) = (members, (1..=graphs as i64).collect());
    }

    /// The arcs of the file, between nodes counted from 0 across all graphs.
    pub fn arcs(&self, text: &Text) -> Result<Vec<[u32; 2]>> {
        let nodes = self.places.len();
        let arc = |line| {
            let [from, to] = whole_numbers(text, line, "an edge as \"from, to\"")?;
            if let Some(id) = [from, to].into_iter().find(|id| !(1..=nodes as i64).contains(id)) {
                let message = format!(
                    "there is no node {id}; ids count from 1 to {nodes}, the lines of the graph indicator"
                );
                return Err(text.error(line, message));
            }
            let arc = [from, to].map(|id| id as u32 - 1);
            let [a, b] = arc.map(|node| self.numbers[self.places[node as usize][0] as usize]);
            if a != b {
                return Err(text
                    .error(line, format!("edge {from}-{to} joins graphs {a} and {b}; {ACROSS}")));
            }
            Ok(arc)
        };
        let arcs = text.lines().map(arc).collect::<Result<Vec<_>>>()?;
        self.check_ids_go_on(text, &arcs)?;
        Ok(arcs)
    }

    /// If ids restart in each graph and the first graph is the largest, no edge joins two graphs:
    /// they all land in the first.
    fn check_ids_go_on(&self, text: &Text, arcs: &[[u32; 2]]) -> Result<()> {
        let all_in_first = arcs.iter().all(|arc| self.places[arc[0] as usize][0] == 0);
        if !all_in_first
            || arcs.is_empty()
            || self.members.iter().skip(1).all(|nodes| nodes.len() < 2)
        {
            return Ok(());
        }
        let restart = arcs
            .windows(2)
            .position(|pair| pair[1][0] == 0 && pair[1] <= pair[0] && pair[0][0] > 0);
        let mut seen = BTreeSet::new();
        let repeat = arcs.iter().position(|arc| !seen.insert(arc));
        // One graph with edges among graphs without any is odd, but lists its arcs only once.
        match repeat.or(restart.filter(|_| self.members.len() > 2).map(|place| place + 1)) {
            Some(place) => {
                let graphs = self.members.len();
                let message = format!(
                    "node ids seem to start again here, and all edges of {graphs} graphs fall into the first; {ACROSS}"
                );
                Err(text.error(text.lines().nth(place).unwrap_or_default(), message))
            }
            None => Ok(()),
        }
    }
}

const ACROSS: &str = "node ids must count across the whole data set";

fn whole_numbers<const N: usize>(text: &Text, line: &str, role: &str) -> Result<[i64; N]> {
    let mut fields = value::fields(line);
    let numbers = [(); N].map(|()| fields.next().and_then(value::whole));
    if numbers.contains(&None) || fields.next().is_some() {
        return Err(text.error(line, format!("expected {role}, not {}", quoted(line))));
    }
    Ok(numbers.map(Option::unwrap_or_default))
}
