//! The nodes near a node, whatever the direction of the edges.

use super::graph::Graph;

pub(crate) struct Surroundings {
    offsets: Vec<usize>,
    neighbours: Vec<u32>,
    seen: Vec<bool>,
}

/// Nodes, nearest first.
#[derive(Default)]
pub(crate) struct Ball {
    pub nodes: Vec<u32>,
    /// For each radius from 0, the number of nodes within it.
    pub ends: Vec<usize>,
}

impl Ball {
    /// All of it, if it is not as wide as `radius`.
    pub fn within(&self, radius: usize) -> &[u32] {
        &self.nodes[..self.ends.get(radius).copied().unwrap_or(self.nodes.len())]
    }
}

impl Surroundings {
    pub fn of(graph: &Graph) -> Self {
        let mut pairs = Vec::from_iter(graph.edges().flat_map(|[a, b]| [[a, b], [b, a]]));
        pairs.sort_unstable();
        let start = |node| pairs.partition_point(|pair| (pair[0] as usize) < node);
        Self {
            offsets: (0..=graph.nodes()).map(start).collect(),
            neighbours: pairs.iter().map(|pair| pair[1]).collect(),
            seen: vec![false; graph.nodes()],
        }
    }

    /// The ball of this `radius`, or else the widest that has at `most` so many nodes.
    pub fn ball(&mut self, centre: usize, radius: usize, most: usize) -> Ball {
        let (mut nodes, mut ends, mut rim) = (vec![centre as u32], vec![1], 0..1);
        self.seen[centre] = true;
        while ends.len() <= radius && !rim.is_empty() && nodes.len() <= most {
            for place in rim.clone() {
                let node = nodes[place] as usize;
                let all = self.neighbours[self.offsets[node]..self.offsets[node + 1]].iter();
                let new =
                    all.filter(|&&next| !std::mem::replace(&mut self.seen[next as usize], true));
                nodes.extend(new.take(most.saturating_add(1).saturating_sub(nodes.len())));
            }
            rim = rim.end..nodes.len();
            ends.extend((nodes.len() <= most).then_some(nodes.len()));
        }
        nodes.iter().for_each(|&node| self.seen[node as usize] = false);
        nodes.truncate(ends[ends.len() - 1]);
        Ball { nodes, ends }
    }
}

#[test]
fn a_ball_follows_arcs_both_ways_and_ends_before_a_crowd() {
    let edges = [[1, 0], [1, 2], [3, 2], [2, 4], [2, 5]];
    let graph = Graph::from_edges(7, &edges, graphcam_runtime::Direction::Directed).unwrap();
    let mut near = Surroundings::of(&graph);
    assert_eq!(near.ball(0, 9, 5).nodes, [0, 1, 2]);
    assert_eq!(near.ball(0, 9, 6).nodes, [0, 1, 2, 3, 4, 5]);
    assert_eq!(near.ball(3, 2, usize::MAX).within(1), [3, 2]);
}
