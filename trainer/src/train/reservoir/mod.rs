//! Fitting a reservoir: its layers stay random, and a ridge regression reads the runtime's own
//! embeddings. Classes and labels are fitted to ±1.

mod ridge;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use graphcam_runtime::format;
use nalgebra::DMatrix;
use ridge::Ridge;

use super::outcome::{Expected, Fit, Stop};
use super::problem::Problem;
use super::progress::Work;
use super::settings::Settings;
use crate::architectures::{Pooling, Readout};
use crate::data::Level;
use crate::data::examples::Group;
use crate::data::targets::Truth;
use crate::model::probe;
use crate::program::Linear;
use crate::{Error, ModelFile, Result};

/// The readout's solve is cubic in its channels: this many take minutes.
const MOST_CHANNELS: usize = 4096;
/// Targets are a matrix with a number for each example and output, so only this many share one.
const OUTPUTS_AT_ONCE: usize = 64;

pub(super) fn fit<'d>(problem: &Problem<'d, '_>) -> Result<Fit<'d>> {
    let began = Instant::now();
    let Settings { layers, hidden, readout, .. } = *problem.settings;
    let input = if readout == Readout::Concat { problem.encoding.width(hidden) } else { 0 };
    if input + layers * hidden > MOST_CHANNELS {
        return Err(Error::new(format!(
            "a GESN holds at most {MOST_CHANNELS} channels in all; lower --hidden or --layers"
        )));
    }
    let mut draft = problem.body()?;
    let groups = Group::all(problem.data, &problem.split.train);
    let rows = embeddings(problem, &probe((*draft).clone())?, &groups)?;
    (problem.watcher)(Work::Solving);
    let read = draft.readout(problem.data.level);
    let width = draft[read].width;
    let inputs = DMatrix::from_row_slice(rows.len() / width, width, &rows);
    let head = solve(problem, &inputs, &Vec::from_iter(groups.iter().flat_map(Group::examples)));
    let head = draft.chain(read, &[head]);
    let output = problem.goal.output(&mut draft, head);
    let (program, ledger) = draft.finish(output)?;
    Ok(Fit {
        epochs: 0,
        kept_epoch: 0,
        stop: Stop::Solved,
        seconds: began.elapsed().as_secs_f64(),
        data: problem.data,
        graphs: problem.graphs.clone(),
        provenance: problem.provenance(ledger.norms(&program)),
        program,
        // The embeddings were the runtime's own, so there is nothing to compare.
        expected: Expected::default(),
        counter_examples: None,
    })
}

/// What the head reads, example after example.
fn embeddings(problem: &Problem<'_, '_>, body: &ModelFile, groups: &[Group]) -> Result<Vec<f64>> {
    let (data, Settings { layers, readout, pooling, .. }) = (problem.data, problem.settings);
    let reads = |layer| *readout == Readout::Concat || layer == *layers;
    // `Settings::check` has refused the other poolings.
    let pooling =
        if *pooling == Pooling::Mean { format::Pooling::Mean } else { format::Pooling::Sum };
    let begun = AtomicUsize::new(0);
    let each = body.map_graphs(&Vec::from_iter(0..groups.len()), |runner, group| {
        (problem.watcher)(Work::Graphs([begun.fetch_add(1, Ordering::Relaxed), groups.len()]));
        let Group { graph, ref places, .. } = groups[group];
        match data.level {
            Level::Graph => Ok(runner.pooled(data, graph, pooling, reads)?.0),
            Level::Node => {
                let mut rows = vec![Vec::new(); places.len()];
                runner.explain_observed(data, graph, &mut |seen| {
                    for (row, &node) in rows.iter_mut().zip(places).filter(|_| reads(seen.layer()))
                    {
                        row.extend(seen.of_node(node).map(f64::from));
                    }
                })?;
                Ok(rows.concat())
            }
        }
    })?;
    Ok(each.concat())
}

/// The head for a row of `inputs` for each example. Outputs that miss the same values share a solve.
fn solve(problem: &Problem<'_, '_>, inputs: &DMatrix<f64>, examples: &[usize]) -> Linear {
    let (goal, width) = (&problem.goal, problem.goal.names.len());
    let target = |row: usize, output| {
        let value = f64::from(goal.truth.value(examples[row], output, width));
        match goal.truth {
            Truth::Classes(_) | Truth::Marks(_) => 2.0 * value - 1.0,
            Truth::Numbers(_) => {
                (value - f64::from(goal.scales[output][0])) / f64::from(goal.scales[output][1])
            }
        }
    };
    let mut outputs_by_rows = BTreeMap::<Vec<_>, Vec<_>>::new();
    for output in 0..width {
        let known = (0..examples.len()).filter(|&row| !target(row, output).is_nan());
        outputs_by_rows.entry(known.collect()).or_default().push(output);
    }
    let mut head = Linear::new(width, inputs.ncols(), &vec![0.0; width * inputs.ncols()], None);
    for (rows, outputs) in outputs_by_rows {
        let ridge = Ridge::new(inputs.select_rows(&rows), problem.settings.ridge);
        for outputs in outputs.chunks(OUTPUTS_AT_ONCE) {
            let target = |row: usize, place: usize| target(rows[row], outputs[place]);
            let part = ridge.solve(DMatrix::from_fn(rows.len(), outputs.len(), target));
            for (place, &output) in outputs.iter().enumerate() {
                head.weight.set_row(output, &part.weight.row(place));
                head.bias[output] = part.bias[place];
            }
        }
    }
    head
}
