//! The groups of nodes with one colour, and the balls around them.

use foldhash::HashMap;
use rayon::prelude::*;

use super::kinds::Kinds;
use super::weighed::Weighed;
use crate::data::{Dataset, Surroundings};

/// A ball around a hub is no substructure. It stops at the last radius that has at most so many nodes.
const MOST_NODES: usize = 48;

/// One ball.
#[derive(Clone, Copy)]
pub(super) struct Occurrence<'c> {
    pub graph: usize,
    /// The centre is the first. They count on through all graphs.
    pub nodes: &'c [u32],
}

#[derive(Default)]
pub(super) struct Candidate {
    pub radius: usize,
    /// The graph of every occurrence, ascending.
    pub hosts: Vec<u32>,
    /// For each that is [weighed](Weighed::counts): its graph, and where it ends in `balls`.
    ends: Vec<(u32, usize)>,
    balls: Vec<u32>,
    /// The nodes of all occurrences, each once.
    pub cover: Vec<u32>,
}

impl Candidate {
    pub fn occurrences(&self) -> impl ExactSizeIterator<Item = Occurrence<'_>> + Clone {
        self.ends.iter().enumerate().map(|(place, &(graph, end))| {
            let start = place.checked_sub(1).map_or(0, |before| self.ends[before].1);
            Occurrence { graph: graph as usize, nodes: &self.balls[start..end] }
        })
    }
}

/// The colours of up to this `radius` that occur in at `least` so many graphs, smaller radii first.
pub(super) fn candidates(
    data: &Dataset,
    weighed: &Weighed,
    kinds: &Kinds,
    radius: usize,
    least: usize,
) -> Vec<Candidate> {
    let colours: Vec<_> =
        data.graphs().par_iter().map(|graph| kinds.colours(graph, radius)).collect();
    let mut all = Vec::new();
    // For each radius, the place of each colour's candidate.
    let places = (0..=radius).map(|radius| {
        // The last graph that had each colour, and the number of those.
        let (mut seen, mut places) = (HashMap::default(), HashMap::default());
        for (graph, colours) in colours.iter().enumerate() {
            for &colour in &colours[radius] {
                let (last, count) = seen.entry(colour).or_insert((usize::MAX, 0));
                if std::mem::replace(last, graph) != graph {
                    *count += 1;
                    if *count == least {
                        places.insert(colour, all.len());
                        all.push(Candidate { radius, ..Candidate::default() });
                    }
                }
            }
        }
        places
    });
    let places = Vec::from_iter(places);
    for (index, (graph, colours)) in data.graphs().iter().zip(&colours).enumerate() {
        let mut surroundings = Surroundings::of(graph);
        for node in 0..graph.nodes() {
            let own =
                places.iter().zip(colours).map_while(|(all, own)| all.get(&own[node]).copied());
            let own = Vec::from_iter(own);
            let ball = surroundings.ball(node, own.len().saturating_sub(1), MOST_NODES);
            for place in own {
                let Candidate { radius, hosts, ends, balls, .. } = &mut all[place];
                hosts.push(index as u32);
                if weighed.counts(index) {
                    let first = weighed.firsts[index] as u32;
                    balls.extend(ball.within(*radius).iter().map(|node| first + node));
                    ends.push((index as u32, balls.len()));
                }
            }
        }
    }
    all.retain(|candidate| !candidate.ends.is_empty());
    all.par_iter_mut().for_each(|Candidate { balls, cover, .. }| {
        cover.clone_from(balls);
        cover.sort_unstable();
        cover.dedup();
        cover.shrink_to_fit();
    });
    all
}
