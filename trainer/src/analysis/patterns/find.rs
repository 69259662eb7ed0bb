//! From a model and its data to the dictionary.

use graphcam_runtime::Task;

use super::candidates::{Candidate, candidates};
use super::dictionary::{Dictionary, PatternOptions};
use super::kinds::{Grouping, Kinds};
use super::pattern::{Describer, part, tell_apart};
use super::selection::select;
use super::weighed::{Stance, Weighed};
use crate::analysis::absence::known_by_absence;
use crate::analysis::contrast::Contrast;
use crate::analysis::selection::truth_for;
use crate::analysis::statistics::standard_deviation;
use crate::data::Dataset;
use crate::wording::find;
use crate::{Error, ModelFile, Result};

const MOST_PATTERNS: usize = 1000;
/// Few neighbourhoods that are wider occur twice.
const MOST_RADIUS: usize = 8;
/// The radius for a reservoir, which sees its whole graph in one layer.
const RESERVOIR_RADIUS: usize = 3;

/// The substructures that drive one class over all graphs of `data`, which need no ground truth and
/// no targets.
///
/// ```
/// let model = graphcam::ModelFile::open("../models/ba2grid-gin3.gcam")?;
/// let data = graphcam::data::load("ba2grid", &Default::default())?;
/// let found = graphcam::analysis::find_patterns(&model, &data, &Default::default())?;
/// assert!(found.patterns[0].in_class > Some(0.95), "it is a piece of the grid");
/// # Ok::<(), graphcam::Error>(())
/// ```
///
/// # Errors
///
/// When the model has no CAM or cannot run on a graph, or an option is out of its range.
pub fn find_patterns(
    model: &ModelFile,
    data: &Dataset,
    options: &PatternOptions,
) -> Result<Dictionary> {
    let (runtime, count) = (model.runtime(), data.graphs().len());
    let (task, class) = (runtime.task(), options.class.unwrap_or(runtime.classes() - 1));
    Contrast::check(task, runtime.classes(), Some(class), options.versus)?;
    check(model, count, options)?;
    for label in options.label_names.keys() {
        find("node label", label, data.labels.iter().map(String::as_str))?;
    }
    let is_reservoir = model.program().is_ok_and(|program| program.layer_kinds().contains(&"gesn"));
    let depth = if is_reservoir { RESERVOIR_RADIUS } else { runtime.layers().min(MOST_RADIUS) };
    let least = options.min_graphs.unwrap_or(count.div_ceil(500).max(2).min(count));

    let (kinds, stance) =
        (Kinds::of(&runtime, data), Stance { task, class, versus: options.versus });
    let weighed = Weighed::of(model, data, &kinds, stance, options.against)?;
    let mut all = candidates(data, &weighed, &kinds, options.radius.unwrap_or(depth), least);
    // What speaks less against the class than others do is a finding only if nothing speaks for it.
    let speaks = |candidate: &Candidate| weighed.sign * weighed.total(&candidate.cover) > 0.0;
    if kinds.grouping == Grouping::Features && all.iter().any(speaks) {
        all.retain(speaks);
    }
    let findings = select(&all, &weighed.excess, options.top);

    let belongs = options.belongs.clone().unwrap_or_else(|| belongs(model, data, class));
    let describer =
        Describer { data, weighed: &weighed, grouping: kinds.grouping, belongs: &belongs, options };
    let leads = Vec::from_iter(findings.iter().map(|finding| finding.lead));
    let mut patterns =
        model.map_graphs(&leads, |runner, lead| describer.pattern(runner, &all[lead]))?;
    tell_apart(&mut patterns, data);
    let variance = |values: &[f64]| standard_deviation(values).unwrap_or(0.0).powi(2);
    let (whole, mut rest) = (variance(&weighed.margins), weighed.margins.clone());
    let explained = |rest: &[f64]| (whole > 0.0).then(|| 1.0 - variance(rest) / whole);
    for (pattern, finding) in patterns.iter_mut().zip(&findings) {
        for &node in &finding.nodes {
            let graph = weighed.firsts.partition_point(|&first| first <= node as usize) - 1;
            rest[graph] -= weighed.sign * f64::from(weighed.excess[node as usize]);
        }
        (pattern.merged, pattern.variance_explained) = (finding.merged, explained(&rest));
    }

    let names = Vec::from_iter(runtime.class_names().map(String::from));
    let is_rival = |&other: &usize| {
        task == Task::Classify
            && other != class
            && options.versus.is_none_or(|named| named == other)
    };
    let covered: usize = findings.iter().map(|finding| finding.nodes.len()).sum();
    Ok(Dictionary {
        class: names[class].clone(),
        versus: (0..names.len()).filter(is_rival).map(|other| names[other].clone()).collect(),
        against: options.against,
        graphs: count,
        in_class: part(belongs.iter().flatten().copied()),
        grouped_by: kinds.grouping,
        measured_edges: kinds.has_measured_edges,
        exact: runtime.is_exact(),
        by_absence: known_by_absence(model, data).contains(&class),
        covered: covered as f64 / weighed.contrast.len().max(1) as f64,
        variance_explained: explained(&rest),
        patterns,
        label_names: options.label_names.clone(),
    })
}

fn check(model: &ModelFile, graphs: usize, options: &PatternOptions) -> Result<()> {
    let message = if model.runtime().is_node_level() {
        "a node-level model has no CAM to rank patterns by; explain its nodes by occlusion".into()
    } else if graphs == 0 {
        "there is no graph to find patterns in".into()
    } else if !(1..=MOST_PATTERNS).contains(&options.top) {
        format!("ask for 1 to {MOST_PATTERNS} patterns, not {}", options.top)
    } else if options.radius > Some(MOST_RADIUS) {
        format!("the radius must be from 0 to {MOST_RADIUS}")
    } else if options.min_graphs.is_some_and(|least| !(1..=graphs).contains(&least)) {
        format!("a pattern's least number of graphs must be from 1 to {graphs}, which are all")
    } else if options.belongs.as_ref().is_some_and(|belongs| belongs.len() != graphs) {
        format!("there must be a target for each of the {graphs} graphs")
    } else {
        return Ok(());
    };
    Err(Error::new(message))
}

/// Whether each graph has `class`. Empty unless the data has the model's classes or labels.
fn belongs(model: &ModelFile, data: &Dataset, class: usize) -> Vec<Option<bool>> {
    match truth_for(model, data) {
        Ok((names, truth)) if truth.task() != Task::Regress => (0..data.graphs().len())
            .map(|graph| truth.value(graph, class, names.len()))
            .map(|value| (!value.is_nan()).then_some(value == 1.0))
            .collect(),
        _ => Vec::new(),
    }
}
