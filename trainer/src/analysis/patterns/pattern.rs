//! The figures of one pattern, and its example.

use std::collections::BTreeMap;

use super::candidates::{Candidate, Occurrence};
use super::dictionary::{Example, Pattern, PatternOptions};
use super::kinds::Grouping;
use super::weighed::Weighed;
use crate::analysis::methods::{Game, Scene};
use crate::analysis::statistics::{mean, standard_deviation};
use crate::data::seeded::Seeded;
use crate::data::{Dataset, Element, Graph, Surroundings};
use crate::wording::counted;
use crate::{Result, Runner};

/// The most graphs from which a pattern is removed.
const REMOVALS: usize = 200;

pub(super) struct Describer<'a> {
    pub data: &'a Dataset,
    pub weighed: &'a Weighed,
    pub grouping: Grouping,
    /// For each graph, whether it truly has the class.
    pub belongs: &'a [Option<bool>],
    pub options: &'a PatternOptions,
}

/// The part of `answers` that is yes.
pub(super) fn part(answers: impl Iterator<Item = bool>) -> Option<f64> {
    mean(&Vec::from_iter(answers.map(f64::from)))
}

/// Atoms may differ in what no string shows, such as their hybridisation. Their surroundings do show.
pub(super) fn tell_apart(patterns: &mut [Pattern], data: &Dataset) {
    let all = Vec::from_iter(patterns.iter().map(|pattern| pattern.description.clone()));
    for Pattern { description, example, radius, .. } in patterns {
        let (graph, centre) = (&data.graphs()[example.places.0], example.places.1[0]);
        if all.iter().filter(|other| *other == description).count() > 1
            && let Some(molecule) = graph.molecule()
        {
            let wider = Surroundings::of(graph).ball(centre, *radius + 1, usize::MAX);
            *description += &format!(", as in {}", molecule.fragment(&wider.nodes, true));
        }
    }
}

impl Describer<'_> {
    /// With no merged candidates, and no variance.
    pub fn pattern(&self, runner: &mut Runner<'_>, candidate: &Candidate) -> Result<Pattern> {
        let Self { data, weighed, .. } = *self;
        let graphs = Vec::from_iter(candidate.hosts.chunk_by(u32::eq).map(|same| same[0] as usize));
        let occurrences = Vec::from_iter(candidate.occurrences());
        let shares = Vec::from_iter(occurrences.iter().map(|&it| weighed.total(it.nodes)));
        let [share, spread] =
            [mean(&shares), standard_deviation(&shares)].map(|x| x.unwrap_or(0.0));
        let [logit_change, margin_change] = self.changes(runner, &occurrences)?;
        let typical = self.typical(&occurrences, &shares);
        let (graph, nodes) = (&data.graphs()[typical.graph], self.places(typical));
        let atoms = Vec::from_iter(nodes.iter().map(|&node| node as u32));
        let molecule = graph.molecule();
        let with_ends = molecule.as_ref().map(|molecule| molecule.fragment(&atoms, true));
        let ends = &weighed.firsts[typical.graph..];
        Ok(Pattern {
            radius: candidate.radius,
            description: with_ends.unwrap_or_else(|| self.in_words(graph, &nodes)),
            smiles: molecule.map(|molecule| molecule.fragment(&atoms, false)),
            count: candidate.hosts.len(),
            graphs: graphs.len(),
            share,
            spread,
            in_class: part(graphs.iter().filter_map(|&at| *self.belongs.get(at)?)),
            predicted: part(graphs.iter().map(|&at| weighed.is_given[at])).unwrap_or(0.0),
            logit_change,
            margin_change,
            merged: 0,
            variance_explained: None,
            example: Example {
                graph: data.number(typical.graph),
                centre: graph.id(nodes[0]),
                nodes: nodes.iter().map(|&node| graph.id(node)).collect(),
                contrast: weighed.contrast[ends[0]..ends[1]].to_vec(),
                places: (typical.graph, nodes),
            },
        })
    }

    /// Of its nodes in its own graph.
    fn places(&self, occurrence: Occurrence<'_>) -> Vec<usize> {
        let first = self.weighed.firsts[occurrence.graph];
        occurrence.nodes.iter().map(|&node| node as usize - first).collect()
    }

    /// The mean change of the logit and of the margin, when one occurrence is removed from its graph.
    fn changes(&self, runner: &mut Runner<'_>, occurrences: &[Occurrence<'_>]) -> Result<[f64; 2]> {
        let (mut random, stance) = (Seeded::new(0), self.weighed.stance);
        let by_graph = occurrences.chunk_by(|a, b| a.graph == b.graph);
        let mut sample = Vec::from_iter(by_graph.map(|own| own[random.below(own.len())]));
        random.shuffle(&mut sample);
        let mut changes = [Vec::new(), Vec::new()];
        for occurrence in sample.into_iter().take(REMOVALS) {
            let scene = Scene::new(&self.data.graphs()[occurrence.graph], None, None);
            let (game, gone) = (Game::new(&scene, runner, Element::Node), self.places(occurrence));
            let both = game.play(
                runner,
                2,
                |trial, node| trial == 0 || !gone.contains(&node),
                |p| [p.logits()[stance.class].into(), stance.margin(p.logits())],
            );
            let both = both.map_err(|error| error.at(self.data.place(occurrence.graph)))?;
            (0..2).for_each(|kind| changes[kind].push(both[1][kind] - both[0][kind]));
        }
        Ok(changes.map(|all| mean(&all).unwrap_or(0.0)))
    }

    /// One of the commonest size, in a rather small graph of the side that is sought, whose share
    /// and whose strongest node are as near as can be to their means.
    fn typical<'c>(&self, occurrences: &[Occurrence<'c>], shares: &[f64]) -> Occurrence<'c> {
        let Self { data, weighed, .. } = *self;
        let mut sizes = BTreeMap::<usize, usize>::new();
        occurrences.iter().for_each(|it| *sizes.entry(it.nodes.len()).or_default() += 1);
        let host = |it: &Occurrence<'_>| data.graphs()[it.graph].nodes();
        let small = *Vec::from_iter(occurrences.iter().map(host))
            .select_nth_unstable(occurrences.len() / 4)
            .1;
        let peak = |it: &Occurrence<'_>| {
            it.nodes
                .iter()
                .map(|&node| weighed.excess[node as usize].into())
                .fold(f64::MIN, f64::max)
        };
        let peaks = Vec::from_iter(occurrences.iter().map(peak));
        let [share, peak] = [shares, &peaks].map(|all| mean(all).unwrap_or(0.0));
        let demerits = |&place: &usize| {
            let it = &occurrences[place];
            let is_disputed = self.belongs.get(it.graph) == Some(&Some(weighed.sign < 0.0));
            let distance = (shares[place] - share).abs() + (peaks[place] - peak).abs();
            (
                std::cmp::Reverse(sizes[&it.nodes.len()]),
                [!weighed.is_sought(it.graph), is_disputed, host(it) > small],
                // The bits of floats without a sign are in their order.
                distance.to_bits(),
            )
        };
        occurrences[(0..occurrences.len()).min_by_key(demerits).expect("a candidate occurs")]
    }

    /// `N with C, O×2`, or `9 nodes, 12 edges, centre of degree 4`.
    fn in_words(&self, graph: &Graph, nodes: &[usize]) -> String {
        let name = |node: usize| match self.grouping {
            Grouping::Identity => Some(graph.id(node).to_string()),
            Grouping::Features | Grouping::Label | Grouping::Structure => {
                let own = self.data.label_name(*graph.labels.get(node)?)?;
                Some(self.options.label_names.get(own).map_or(own, String::as_str).into())
            }
        };
        let Some(centre) = name(nodes[0]).filter(|_| self.data.labels.len() != 1) else {
            let edges = graph.induced(&|node| nodes.contains(&node)).edges().count();
            return match (nodes.len(), graph.neighbours(nodes[0]).len()) {
                (1, _) => "1 node".into(),
                (count, degree) => {
                    format!("{count} nodes, {}, centre of degree {degree}", counted(edges, "edge"))
                }
            };
        };
        let noun = if self.grouping == Grouping::Identity { "node" } else { "label" };
        let centre =
            if centre.parse::<f64>().is_ok() { format!("{noun} {centre}") } else { centre };
        let mut others = Vec::from_iter(nodes[1..].iter().filter_map(|&node| name(node)));
        others.sort();
        let others = others.chunk_by(String::eq).map(|same| match same.len() {
            1 => same[0].clone(),
            count => format!("{}×{count}", same[0]),
        });
        match Vec::from_iter(others).join(", ") {
            others if others.is_empty() => centre,
            others => format!("{centre} with {others}"),
        }
    }
}
