//! Integer models, for chips without an FPU: 8-bit weights and 16-bit activations.
//!
//! ```
//! use graphcam::quantize::{Options, compare, quantize};
//! use graphcam::{ModelFile, data};
//!
//! let float = ModelFile::open("../models/ba2grid-gin1.gcam")?;
//! let data = data::load("ba2grid", &data::ReadOptions::default())?;
//! let graphs: Vec<_> = (0..data.graphs().len()).collect();
//! let integer = quantize(&float, &data, &graphs[..500], &Options::default())?;
//! assert!(compare(&float, &integer, &data, &graphs[500..])?.class_agreement > 0.98);
//! # Ok::<(), graphcam::Error>(())
//! ```

mod calibration;
mod cause;
mod fixed;
mod loss;
mod moments;
mod progress;
mod readings;
mod rounding;
mod rows;
mod rules;
mod shifted;
pub(crate) mod split;
mod values;
mod walk;

use calibration::Calibration;
pub use cause::Cause;
pub(crate) use cause::{LEAST_AGREEMENT, LEAST_CAM_CORRELATION};
pub(crate) use loss::compare_with_progress;
pub use loss::{Both, Loss, compare};
use progress::{Progress, SILENT};
use readings::{Departure, read};
use rules::{Rule, rules};

use crate::compile::{Flow, Fusing, lower};
use crate::data::Dataset;
use crate::export::write;
use crate::program::Program;
use crate::{Error, ModelFile, Result};

/// How [`quantize`] chooses the integers.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// How many times larger than in calibration a value may grow before it is clipped: from 1 to
    /// 256. Each doubling costs a bit of precision.
    pub headroom: f64,
    /// Whether each row of activations gets a shift of its own, which takes format version 2 and more
    /// time and memory. With `None` it does only if the model loses too much on the calibration graphs
    /// without shifts, and less than half of that with them.
    pub row_shifts: Option<bool>,
}

impl Default for Options {
    fn default() -> Self {
        Self { headroom: 4.0, row_shifts: None }
    }
}

/// The integer form of a float model, calibrated on the listed `graphs` of `data`.
///
/// It keeps the record of training, with its test split. A self-test is dropped, as its results
/// are the float model's.
///
/// # Errors
///
/// When the model is an integer one already or has an operation without an integer form, there is
/// no graph with a node, or the model cannot run on a graph.
pub fn quantize(
    model: &ModelFile,
    data: &Dataset,
    graphs: &[usize],
    options: &Options,
) -> Result<ModelFile> {
    quantize_with_progress(model, data, graphs, options, SILENT)
}

pub(crate) fn quantize_with_progress(
    model: &ModelFile,
    data: &Dataset,
    graphs: &[usize],
    options: &Options,
    progress: Progress<'_>,
) -> Result<ModelFile> {
    let (program, float, rules) = quantisable(model)?;
    if !(1.0..=256.0).contains(&options.headroom) {
        return Err(Error::new(format!(
            "the headroom must be from 1 to 256, not {}",
            options.headroom
        )));
    }
    let mut graphs = graphs.to_vec();
    graphs.retain(|&graph| data.graphs().get(graph).is_none_or(|graph| graph.nodes() > 0));
    if graphs.is_empty() {
        return Err(Error::new("there is no graph with a node to calibrate on").at(data.origin()));
    }
    // Whatever the model cannot read is found here, and said in the runtime's words.
    let originals = read(model, data, &graphs, ("running the float model", progress))?;
    let calibration = Calibration::new(data, &graphs, &program.inputs);
    let mut provenance = model.provenance()?;
    let separator = if provenance.origin.is_empty() { "" } else { ", " };
    provenance.origin += &format!("{separator}quantised on {}", data.name());
    let file = |flow: Flow| {
        ModelFile::from_bytes(&write(&program, &flow, Some(&provenance))?)?.in_place_of(model)
    };
    let fixed = || file(fixed::convert(&float, &rules, &calibration, options.headroom, progress)?);
    let shifted = || file(shifted::convert(&float, &rules, &calibration, progress)?);
    if let Some(wanted) = options.row_shifts {
        return if wanted { shifted() } else { fixed() };
    }

    let shortfall = |integer: &ModelFile, step| -> Result<f64> {
        let readings = read(integer, data, &graphs, (step, progress))?;
        Ok(Departure::between(model, &originals, &readings).shortfall())
    };
    let fixed = fixed()?;
    let lost = shortfall(&fixed, "trying the integer model")?;
    if lost <= 1.0 {
        return Ok(fixed);
    }
    // Version 2 cannot hold the widest rows that version 1 can.
    let Ok(shifted) = shifted() else { return Ok(fixed) };
    Ok(if shortfall(&shifted, "trying row shifts")? < lost / 2.0 { shifted } else { fixed })
}

/// Fails unless the model can be quantised.
pub(crate) fn check(model: &ModelFile) -> Result<()> {
    quantisable(model).map(drop)
}

fn quantisable(model: &ModelFile) -> Result<(Program, Flow, Vec<Rule>)> {
    if model.runtime().is_integer() {
        return Err(Error::new("it is an integer model already; give the float model"));
    }
    let program = model.program()?;
    let flow = lower(&program, Fusing::On);
    let rules = rules(&flow)?;
    Ok((program, flow, rules))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_step_is_reported_from_its_start_to_its_end() {
        let model = ModelFile::open("../models/ba2grid-gin1.gcam").unwrap();
        let data = crate::data::load("ba2grid", &Default::default()).unwrap();
        let (graphs, calls) = (Vec::from_iter(0..50), std::sync::Mutex::new(Vec::new()));
        let keep = |step, done, total| calls.lock().unwrap().push((step, done, total));
        quantize_with_progress(&model, &data, &graphs, &Options::default(), &keep).unwrap();
        let calls = calls.into_inner().unwrap();
        let steps = Vec::from_iter(calls.chunk_by(|a, b| a.0 == b.0));
        assert_eq!(steps.len(), 3);
        for step in steps {
            assert!(
                step[0].1 == 0 && step.iter().any(|(_, done, total)| done == total),
                "{step:?}"
            );
        }
    }
}
