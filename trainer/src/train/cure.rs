//! Counter-examples for a fit: its graphs, rewired so that the degrees stay and the motif goes. A
//! model that counts edges or hubs cannot tell them from the originals.

use rand::Rng;
use rayon::prelude::*;

use super::problem::{Problem, Stream};
use super::split::Split;
use crate::analysis::{mean, measure};
use crate::data::seeded::Seeded;
use crate::data::targets::Truth;
use crate::data::{Dataset, Graph, Level, Rewirer};
use crate::wording::{self, counted, listed, quoted};
use crate::{Error, ModelFile, Result};

/// A graph is given up when this many of its rewirings have failed.
const MOST_FAILURES: usize = 3;

/// What was made for one fit.
#[derive(Clone, Debug)]
pub(crate) struct CounterExamples {
    /// The class that they get.
    pub class: String,
    /// How many were trained on.
    pub trained_on: usize,
    /// The training graphs of the other classes that gave none, and all those.
    pub unbroken: [usize; 2],
    /// Those of the validation graphs.
    pub validation: Dataset,
}

impl CounterExamples {
    /// The share of those of the validation graphs that `model` puts in another class.
    pub fn fooled(&self, model: &ModelFile) -> Result<Option<f64>> {
        let all = Vec::from_iter(0..self.validation.graphs().len());
        if all.is_empty() {
            return Ok(None);
        }
        Ok(measure(model, &self.validation, &all)?.accuracy.map(|right| 1.0 - right))
    }
}

/// A problem's data and split, with counter-examples after its own graphs and in no test.
pub(super) struct Cure {
    pub data: Dataset,
    pub split: Split,
    pub made: CounterExamples,
}

impl Cure {
    /// With so many `copies` of each graph. With 0 the split stays as it is, and each validation
    /// graph is rewired once, to measure the model by.
    pub fn new(problem: &Problem<'_, '_>, copies: usize) -> Result<Self> {
        let Problem { data, split, .. } = *problem;
        let refuse = |error: Error| error.at(data.origin());
        let classes = classes(problem).map_err(refuse)?;
        let (class, exemplar) = counter_class(problem, classes).map_err(refuse)?;
        let seed = problem.random(Stream::Rewiring).next_u64();
        let rewire = |part: &[usize], copies| -> Vec<Vec<Graph>> {
            let others = part.par_iter().filter(|&&index| classes[index] != Some(class));
            let each = |&index: &usize| {
                rewirings(&data.graphs()[index], copies, seed.wrapping_add(index as u64))
            };
            others.map(each).collect()
        };
        let [train, validation] =
            [&split.train, &split.validation].map(|part| rewire(part, copies.max(1)));
        let unbroken = [train.iter().filter(|made| made.is_empty()).count(), train.len()];
        let name = &problem.goal.names[class];
        if unbroken[0] == unbroken[1] {
            return Err(refuse(Error::new(format!(
                "no rewiring that keeps the degrees breaks the motif of any of the {} outside the \
                 class {}. A motif needs edges, at most a few hundred, and cycles or node labels \
                 that set it apart from the rest of its graph; mark such a one, choose another \
                 --counter-class, or leave out --counter-examples",
                counted(train.len(), "training graph"),
                quoted(name)
            ))));
        }

        let [train, validation] = [train, validation].map(|each| each.concat());
        let made = CounterExamples {
            class: name.clone(),
            trained_on: if copies > 0 { train.len() } else { 0 },
            unbroken,
            validation: data.with_more(&[], exemplar, validation.clone()),
        };
        let (all, mut split) = (Vec::from_iter(0..data.graphs().len()), split.clone());
        let mut more = Vec::new();
        if copies > 0 {
            for (part, graphs) in [(&mut split.train, train), (&mut split.validation, validation)] {
                part.extend((all.len() + more.len()..).take(graphs.len()));
                more.extend(graphs);
            }
        }
        Ok(Self { data: data.with_more(&all, exemplar, more), split, made })
    }
}

/// Each graph has its own `seed`, so that the threads and the other graphs change nothing.
fn rewirings(graph: &Graph, copies: usize, seed: u64) -> Vec<Graph> {
    let Some(rewirer) = Rewirer::new(graph) else { return Vec::new() };
    let (mut random, mut made, mut failures) = (Seeded::new(seed), Vec::new(), 0);
    while made.len() < copies && failures < MOST_FAILURES {
        match rewirer.rewired(&mut random) {
            Some(rewired) => made.push(rewired),
            None => failures += 1,
        }
    }
    made
}

/// The class of each graph, if the problem is one that counter-examples suit.
fn classes<'p>(problem: &'p Problem<'_, '_>) -> Result<&'p [Option<usize>]> {
    let data = problem.data;
    let (Truth::Classes(classes), Level::Graph) = (&problem.goal.truth, data.level) else {
        return Err(Error::new(
            "a rewired graph has a known answer only where whole graphs are put in classes; give \
             --task classify at --level graph, or leave out --counter-examples",
        ));
    };
    if data.featurizer().is_some() {
        return Err(Error::new(
            "a rewired molecule would have ring and aromaticity columns that are no longer true, and \
             a model would learn to spot those; leave out --counter-examples, and add real molecules \
             that lack the group",
        ));
    }
    if problem.graphs.iter().all(|graph| graph.marked_edges() == 0) {
        return Err(Error::new(
            "--counter-examples breaks the edges between the nodes of a marked motif, and no training \
             graph has any; give those nodes a \"gt\" of 1, or name another key with --node-gt",
        ));
    }
    Ok(classes)
}

/// The class that stands for the motif's absence, and one of its training graphs. Unless it is named,
/// it has the fewest marked edges, and among more than two classes none at all.
fn counter_class(problem: &Problem<'_, '_>, classes: &[Option<usize>]) -> Result<(usize, usize)> {
    let (names, train) = (&problem.goal.names, &problem.split.train);
    let members = |class| train.iter().copied().filter(move |&index| classes[index] == Some(class));
    let class = match &problem.settings.counter_class {
        Some(name) => wording::find("class", name, names.iter().map(String::as_str))?,
        None => {
            let edges = |index: usize| problem.data.graphs()[index].marked_edges() as f64;
            let marked = |class| Some((mean(&Vec::from_iter(members(class).map(edges)))?, class));
            let mut marked = Vec::from_iter((0..names.len()).filter_map(marked));
            marked.sort_by(|a, b| a.0.total_cmp(&b.0));
            match marked[..] {
                [(least, class), (next, _), ref rest @ ..]
                    if least < next && (rest.is_empty() || least == 0.0) =>
                {
                    class
                }
                _ => {
                    return Err(Error::new(format!(
                        "the masks do not tell which class a graph without its motif has; name one \
                         of {} with --counter-class",
                        listed(names)
                    )));
                }
            }
        }
    };
    let exemplar = members(class).next().ok_or_else(|| {
        let name = quoted(&names[class]);
        Error::new(format!(
            "no training graph has the class {name}; choose another --counter-class"
        ))
    })?;
    Ok((class, exemplar))
}
