//! Running a model on one graph many times, each time without some of its nodes or edges.

use graphcam_runtime::Prediction;
use rayon::prelude::*;

use crate::data::{Cut, Cutter, Element, Graph, Surroundings};
use crate::{Error, Result, Runner};

/// Nodes and arcs, over all runs for one graph. That takes a core a few minutes.
const MOST_WORK: u64 = 10_000_000_000;
/// The same for one batch, whose parts of the graph share most of their neighbourhoods.
const BATCH_WORK: usize = 1 << 14;
/// A larger graph is cropped to what the explained node can see. A smaller one is not, so that its
/// sums keep their order, and their last bits.
const MOST_UNCROPPED: usize = 1000;

/// One prediction's graph, and what of it can matter.
pub(in crate::analysis) struct Scene<'g> {
    pub graph: &'g Graph,
    /// Whose prediction it is, under a node-level model.
    pub node: Option<usize>,
    /// Each node's distance from that, if the model sees so far. Empty if it sees all.
    hops: Vec<Option<usize>>,
    radius: usize,
    cropped: Option<Graph>,
}

impl<'g> Scene<'g> {
    /// `radius` is [how far a node sees](crate::program::Program::radius).
    pub fn new(graph: &'g Graph, node: Option<usize>, radius: Option<usize>) -> Self {
        let mut scene = Self { graph, node, hops: Vec::new(), radius: 0, cropped: None };
        if let Some((node, radius)) = node.zip(radius) {
            let ball = Surroundings::of(graph).ball(node, radius, usize::MAX);
            let mut hops = vec![None; graph.nodes()];
            for (place, &near) in ball.nodes.iter().enumerate() {
                hops[near as usize] = Some(ball.ends.partition_point(|&end| end <= place));
            }
            let crop = || graph.induced(&|node| hops[node].is_some());
            scene.cropped = (graph.nodes() > MOST_UNCROPPED).then(crop);
            (scene.hops, scene.radius) = (hops, radius);
        }
        scene
    }

    fn sees(&self, node: usize) -> bool {
        self.hops.get(node).is_none_or(Option::is_some)
    }

    fn sees_edge(&self, ends: [u32; 2]) -> bool {
        let hops = ends.map(|end| self.hops.get(end as usize).copied().flatten());
        self.hops.is_empty() || hops.into_iter().flatten().any(|hops| hops < self.radius)
    }
}

/// The *players* are the nodes or the edges that may be removed.
pub(in crate::analysis) struct Game<'s> {
    cutter: Cutter<'s>,
    element: Element,
    /// The explained node, as the cutter counts.
    node: Option<usize>,
    /// For each of the cutter's nodes or edges.
    player_of: Vec<Option<usize>>,
    /// Each player's place among the nodes or edges of the whole graph.
    pub places: Vec<usize>,
    /// The number of those.
    pub all: usize,
    size: usize,
}

impl<'s> Game<'s> {
    pub fn new(scene: &'s Scene<'_>, runner: &Runner<'_>, element: Element) -> Self {
        let (whole, graph) = (scene.graph, scene.cropped.as_ref().unwrap_or(scene.graph));
        let is_kept = |node: usize| scene.cropped.is_none() || scene.sees(node);
        // For each node or edge of the whole graph: whether the cutter has it, and whether it plays.
        let roles: Vec<_> = match element {
            Element::Node => (0..whole.nodes())
                .map(|node| (is_kept(node), scene.sees(node) && scene.node != Some(node)))
                .collect(),
            Element::Edge => whole
                .edges()
                .map(|ends| (ends.iter().all(|&end| is_kept(end as usize)), scene.sees_edge(ends)))
                .collect(),
        };
        let (mut players, kept) = (0.., roles.iter().filter(|(is_kept, _)| *is_kept));
        Self {
            cutter: Cutter::new(graph, runner.model().keeps_parallel_arcs()),
            element,
            node: scene.node.map(|node| (0..node).filter(|&before| is_kept(before)).count()),
            player_of: kept.map(|(_, plays)| plays.then(|| players.next())?).collect(),
            places: (0..roles.len()).filter(|&place| roles[place].1).collect(),
            all: roles.len(),
            size: 1 + graph.nodes() + graph.arcs(),
        }
    }

    pub fn players(&self) -> usize {
        self.places.len()
    }

    /// Fails if so many `runs` would take too long.
    pub fn admit(&self, runs: usize, remedy: &str) -> Result<()> {
        if (runs as u64).saturating_mul(self.size as u64) <= MOST_WORK {
            return Ok(());
        }
        Err(Error::new(format!(
            "it would take {runs} runs on {} nodes and arcs, and the limit of their product is \
             {MOST_WORK:e}; {remedy}",
            self.size - 1
        )))
    }

    /// What `read` makes of the prediction in each of so many `trials`, where `keeps(trial, player)`
    /// says who stays.
    pub fn play<T: Send>(
        &self,
        runner: &mut Runner<'_>,
        trials: usize,
        keeps: impl Fn(usize, usize) -> bool + Sync,
        read: impl Fn(&Prediction<'_>) -> T + Sync,
    ) -> Result<Vec<T>> {
        let length = (BATCH_WORK / self.size).max(1);
        let batch = |runner: &mut Runner<'_>, cuts: &mut Vec<Cut>, first: usize| {
            cuts.resize_with(length.min(trials - first), Cut::new);
            for (trial, cut) in (first..).zip(&mut *cuts) {
                let stays = |of, place: usize| {
                    of != self.element || self.player_of[place].is_none_or(|who| keeps(trial, who))
                };
                let (node, edge) = (Element::Node, Element::Edge);
                self.cutter.cut(|place| stays(node, place), |place| stays(edge, place), cut);
            }
            runner.predict_views(&Vec::from_iter(cuts.iter().map(Cut::view)), |place, all| {
                let own = self.node.and_then(|node| all.of_node(cuts[place].number_of(node)?));
                read(&own.unwrap_or(all))
            })
        };
        let firsts = (0..trials.div_ceil(length)).map(|number| number * length);
        // A runner of its own pays only for a thread that has several batches.
        let batches: Result<Vec<_>> = if firsts.len() < 8 {
            let cuts = &mut Vec::new();
            firsts.map(|first| batch(runner, cuts, first)).collect()
        } else {
            let start = || (runner.clone(), Vec::new());
            let firsts = Vec::from_iter(firsts).into_par_iter().with_min_len(4);
            firsts.map_init(start, |(runner, cuts), first| batch(runner, cuts, first)).collect()
        };
        let fault = |error| Error::new(format!("the model fails on a part of it: {error}"));
        Ok(batches.map_err(fault)?.into_iter().flatten().collect())
    }
}
