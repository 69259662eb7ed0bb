//! Cutting a flow into stages.
//!
//! Work stays in the order of the flow, and joins the stage before it wherever it can. What an arc
//! needs is computed inside each loop that wants it; only an arc's state, which outlives a round of
//! message passing, is stored.

use std::collections::{BTreeMap, BTreeSet};

use graphcam_runtime::format::{StageKind, flag};

use super::flow::{Flow, Id, Work};
use crate::program::{Domain, End};

pub(super) enum Entry {
    Item(Id),
    /// A loop over arcs that gives these reductions, or this arc state.
    Loop {
        flags: u8,
        results: Vec<Id>,
    },
}

pub(super) enum Stage {
    Chain(StageKind, Vec<Entry>),
    /// An item that is a stage by itself.
    Single(Id),
}

pub(super) struct Schedule {
    pub stages: Vec<Stage>,
    /// The stage that gives each value. Constants have none, nor do arc values that are not stored.
    pub home: BTreeMap<Id, usize>,
}

/// The end of a loop's arcs at which its own node is not.
pub(super) fn far_end(flags: u8) -> End {
    if flags & flag::OUTGOING == 0 { End::Sender } else { End::Receiver }
}

impl Schedule {
    pub fn of(flow: &Flow) -> Self {
        let states = arc_states(flow);
        let mut schedule = Self { stages: Vec::new(), home: BTreeMap::new() };
        for (id, item) in flow.items.iter().enumerate() {
            match (&item.work, item.domain) {
                (Work::Constant(..), _) => continue,
                (_, Domain::Arc) => {
                    let Some(&flags) = states.get(&id) else { continue };
                    let entry = Entry::Loop { flags, results: vec![id] };
                    schedule.stages.push(Stage::Chain(StageKind::MapArcs, vec![entry]));
                }
                (&Work::Reduce { flags, .. }, _) => schedule.reduce(flow, id, flags),
                (
                    Work::Step { .. }
                    | Work::Concat
                    | Work::Dense(_)
                    | Work::Transposed(_)
                    | Work::Lookup(_),
                    domain,
                ) => match (schedule.stages.last_mut(), domain) {
                    (Some(Stage::Chain(StageKind::MapGraph, entries)), Domain::Graph)
                    | (
                        Some(Stage::Chain(StageKind::MapColours | StageKind::Convolve, entries)),
                        Domain::Node,
                    ) => {
                        entries.push(Entry::Item(id));
                    }
                    (_, Domain::Graph) => schedule
                        .stages
                        .push(Stage::Chain(StageKind::MapGraph, vec![Entry::Item(id)])),
                    _ => schedule
                        .stages
                        .push(Stage::Chain(StageKind::MapColours, vec![Entry::Item(id)])),
                },
                _ => schedule.stages.push(Stage::Single(id)),
            }
            schedule.home.insert(id, schedule.stages.len() - 1);
        }
        schedule
    }

    /// The arc values that a loop has to compute or gather to have `results`, in order.
    pub fn body(&self, flow: &Flow, results: &[Id]) -> BTreeSet<Id> {
        let (mut body, mut open) = (BTreeSet::new(), results.to_vec());
        while let Some(id) = open.pop() {
            if body.insert(id) && !matches!(flow[id].work, Work::Gather(_)) {
                let is_computed = |&&input: &&Id| {
                    flow[input].domain == Domain::Arc && !self.home.contains_key(&input)
                };
                open.extend(flow[id].inputs.iter().filter(is_computed));
            }
        }
        body
    }

    fn reduce(&mut self, flow: &Flow, id: Id, flags: u8) {
        let last = self.stages.len().wrapping_sub(1);
        // What it gathers that the last stage gives, and from which end.
        let gathered = self.body(flow, &[id]).into_iter().filter_map(|arc| match flow[arc].work {
            Work::Gather(end) if self.home[&flow[arc].inputs[0]] == last => {
                Some((flow[arc].inputs[0], end))
            }
            _ => None,
        });
        let gathered: Vec<_> = gathered.collect();
        let own_loop = Entry::Loop { flags, results: vec![id] };
        match self.stages.last_mut() {
            // A stage has its own node's rows at hand, but not yet those of other nodes.
            Some(Stage::Chain(kind @ (StageKind::MapColours | StageKind::Convolve), entries))
                if gathered.iter().all(|&(_, end)| end != far_end(flags)) =>
            {
                *kind = StageKind::Convolve;
                let earlier = entries.iter_mut().rev().find_map(|entry| match entry {
                    Entry::Loop { flags, results } => Some((*flags, results)),
                    Entry::Item(_) => None,
                });
                match earlier {
                    Some((same, results))
                        if same == flags && gathered.iter().all(|&(node, _)| node < results[0]) =>
                    {
                        results.push(id);
                    }
                    _ => entries.push(own_loop),
                }
            }
            _ => self.stages.push(Stage::Chain(StageKind::Convolve, vec![own_loop])),
        }
    }

    /// The values that a stage takes from other stages.
    pub fn reads(&self, flow: &Flow, stage: usize) -> BTreeSet<Id> {
        let items = match &self.stages[stage] {
            Stage::Single(id) => vec![*id],
            Stage::Chain(_, entries) => {
                Vec::from_iter(entries.iter().flat_map(|entry| match entry {
                    Entry::Item(id) => BTreeSet::from([*id]),
                    Entry::Loop { results, .. } => self.body(flow, results),
                }))
            }
        };
        let inputs = items.into_iter().flat_map(|id| flow[id].inputs.iter().copied());
        inputs.filter(|input| self.home.get(input).is_some_and(|&home| home != stage)).collect()
    }
}

/// The arc values that are stored, each with the arcs on which it is wanted. They are those that
/// depend on nodes and serve several rounds, where they part ways.
fn arc_states(flow: &Flow) -> BTreeMap<Id, u8> {
    // The rounds of message passing behind a node's or the graph's value; for an arc's, behind what
    // it has from its receiver and from its sender, if anything.
    let mut rounds: Vec<[Option<usize>; 2]> = Vec::new();
    for item in &flow.items {
        let of_inputs =
            |end: usize| item.inputs.iter().filter_map(|&input| rounds[input][end]).max();
        let of_arcs = |end: usize| {
            let arcs = item.inputs.iter().filter(|&&input| flow[input].domain == Domain::Arc);
            arcs.filter_map(|&input| rounds[input][end]).max()
        };
        rounds.push(match (&item.work, item.domain) {
            (&Work::Gather(end), _) => {
                [End::Receiver, End::Sender].map(|each| of_inputs(0).filter(|_| each == end))
            }
            (_, Domain::Arc) => [0, 1].map(of_arcs),
            (&Work::Reduce { flags, .. }, _) => {
                let far = far_end(flags) as usize;
                [of_arcs(far).map(|round| round + 1).max(of_arcs(1 - far)).max(Some(1)); 2]
            }
            (Work::Fused(_), _) => [of_inputs(0).map(|round| round + 1); 2],
            _ => [of_inputs(0).or(Some(0)); 2],
        });
    }
    // For each arc value: the rounds that want it, their arcs, and the fewest rounds of any reader.
    let mut wanted = BTreeMap::<Id, (BTreeSet<Option<usize>>, u8, usize)>::new();
    let mut states = BTreeMap::new();
    for (id, item) in flow.items.iter().enumerate().rev() {
        let (served, arcs) = match (&item.work, wanted.remove(&id)) {
            (&Work::Reduce { flags, .. }, _) => {
                (BTreeSet::from([rounds[id][0]]), flags & !flag::OUTGOING)
            }
            (Work::Gather(_), _) | (_, None) => continue,
            (_, Some((served, arcs, fewest))) => {
                if served.len() > fewest && rounds[id] != [None; 2] {
                    states.insert(id, arcs);
                }
                (served, arcs)
            }
        };
        for &input in item.inputs.iter().filter(|&&input| flow[input].domain == Domain::Arc) {
            let entry = wanted.entry(input).or_insert((BTreeSet::new(), 0, usize::MAX));
            entry.0.extend(&served);
            (entry.1, entry.2) = (entry.1 | arcs, entry.2.min(served.len()));
        }
    }
    states
}
