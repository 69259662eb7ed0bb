//! From candidates to findings, each of which has its nodes to itself.
//!
//! The next finding is the candidate with the greatest *gain*, `(Σ excess)² / nodes`, over the nodes
//! that no finding has yet: what it carries, times what it carries for each node. A ball that is wider
//! than its cause loses by the second, and a colour that is narrower than its cause by the first.

use rayon::prelude::*;

use super::candidates::Candidate;

/// A wider view of the best candidate has at least this part of its excess, and of its gain.
const MOST_OF_IT: f64 = 0.6;
/// It shows over so many times as much in one occurrence.
const MORE: f64 = 1.25;

pub(super) struct Finding {
    /// The candidate that stands for it.
    pub lead: usize,
    /// The number of other candidates that describe the same.
    pub merged: usize,
    pub nodes: Vec<u32>,
}

/// Of some nodes that no finding has.
#[derive(Clone, Copy)]
struct Free {
    excess: f64,
    nodes: f64,
}

impl Free {
    fn strength(self) -> f64 {
        self.excess / self.nodes
    }

    fn gain(self) -> f64 {
        if self.excess > 0.0 { self.excess * self.strength() } else { 0.0 }
    }
}

struct Selection<'a> {
    excess: &'a [f32],
    /// The finding that has each node.
    owners: Vec<Option<u32>>,
}

/// At most `top` findings, best first. `excess` has a number for each node.
pub(super) fn select(candidates: &[Candidate], excess: &[f32], top: usize) -> Vec<Finding> {
    let mut state = Selection { excess, owners: vec![None; excess.len()] };
    let (mut live, mut findings) = (Vec::from_iter(0..candidates.len()), Vec::new());
    for number in 0..top as u32 {
        let Some((lead, strength)) = state.next(candidates, &live) else { break };
        let mut finding = Finding { lead, merged: 0, nodes: Vec::new() };
        state.claim(number, &candidates[lead].cover, &mut finding);
        live.retain(|&other| other != lead);

        let votes = state.all_votes(candidates, &live, number);
        for (&other, _) in live.iter().zip(&votes).filter(|(_, [for_this, _])| *for_this) {
            // The lead misses the occurrences whose surroundings are unusual. One that is much
            // weaker or stronger is something else.
            for occurrence in candidates[other].occurrences() {
                if (0.5..2.0).contains(&(state.free(occurrence.nodes.iter()).strength() / strength))
                {
                    state.claim(number, occurrence.nodes, &mut finding);
                }
            }
        }
        // With those it may have taken in more.
        let votes = state.all_votes(candidates, &live, number);
        finding.merged = votes.iter().filter(|[for_this, _]| *for_this).count();
        let mut votes = votes.iter();
        live.retain(|_| votes.next().is_some_and(|[_, for_any]| !for_any));
        findings.push(finding);
    }
    findings
}

impl Selection<'_> {
    /// The lead of the next finding, and its strength. Of the best candidate and the wider views of
    /// it, that is the one that shows the most at once: a nitro group, and not one of its oxygens.
    fn next(&self, candidates: &[Candidate], live: &[usize]) -> Option<(usize, f64)> {
        let all = live.par_iter().map(|&at| (at, self.free(candidates[at].cover.iter())));
        // Of equals the first wins, and `max_by` takes the last.
        let all: Vec<_> = all.rev().filter(|(_, free)| free.gain() > 0.0).collect();
        let &(best, its) = all.iter().max_by(|a, b| a.1.gain().total_cmp(&b.1.gain()))?;
        let is_view = |&&(at, free): &&(usize, Free)| {
            let has = |node: &&u32| candidates[best].cover.binary_search(node).is_ok();
            free.gain() >= MOST_OF_IT * its.gain()
                && self.free(candidates[at].cover.iter().filter(has)).excess
                    >= MOST_OF_IT * its.excess
        };
        let shown =
            |&(at, free): &(usize, Free)| free.excess / candidates[at].occurrences().len() as f64;
        let views = all.iter().filter(is_view).filter(|it| shown(it) > MORE * shown(&(best, its)));
        let lead =
            views.max_by(|a, b| shown(a).total_cmp(&shown(b))).copied().unwrap_or((best, its));
        Some((lead.0, lead.1.strength()))
    }

    fn free<'n>(&self, nodes: impl Iterator<Item = &'n u32>) -> Free {
        let free = nodes.filter(|&&node| self.owners[node as usize].is_none());
        free.fold(Free { excess: 0.0, nodes: 0.0 }, |Free { excess, nodes }, &node| Free {
            excess: excess + f64::from(self.excess[node as usize]),
            nodes: nodes + 1.0,
        })
    }

    fn claim(&mut self, number: u32, nodes: &[u32], finding: &mut Finding) {
        for &node in nodes {
            if self.owners[node as usize].is_none() {
                self.owners[node as usize] = Some(number);
                finding.nodes.push(node);
            }
        }
    }

    fn all_votes(&self, candidates: &[Candidate], live: &[usize], number: u32) -> Vec<[bool; 2]> {
        live.par_iter().map(|&at| self.votes(&candidates[at], number)).collect()
    }

    /// Whether most occurrences of `candidate` have most of what speaks in them on the nodes of
    /// finding `number`; and whether on those of any finding.
    fn votes(&self, candidate: &Candidate, number: u32) -> [bool; 2] {
        let mut votes = [0; 2];
        for occurrence in candidate.occurrences() {
            let (mut all, mut owned) = (0.0, [0.0; 2]);
            for &node in occurrence.nodes {
                let (excess, owner) =
                    (self.excess[node as usize].max(0.0), self.owners[node as usize]);
                all += excess;
                owned[0] += if owner == Some(number) { excess } else { 0.0 };
                owned[1] += if owner.is_some() { excess } else { 0.0 };
            }
            (0..2).for_each(|kind| votes[kind] += usize::from(2.0 * owned[kind] > all));
        }
        votes.map(|votes| 2 * votes > candidate.occurrences().len())
    }
}
