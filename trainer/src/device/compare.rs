//! Holding a device's bits against the host's, and tracing a mismatch to its layer.

use graphcam_runtime::{ARITHMETIC_VERSION, Model};

use super::peer::{Answer, Identity, Packed, Peer, Values};
use super::{Mismatch, Verification};
use crate::data::Dataset;
use crate::{Error, ModelFile, Result, Runner};

/// What [`Device::verify`](super::Device::verify) compares.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct VerifyOptions {
    /// Take only this many graphs, from the first on.
    pub limit: Option<usize>,
    /// Go on although the device holds another model or has another arithmetic version.
    pub compare_anyway: bool,
}

pub(super) fn verify(
    peer: &mut dyn Peer,
    model: &ModelFile,
    data: &Dataset,
    options: &VerifyOptions,
    progress: &mut dyn FnMut(),
) -> Result<Verification> {
    let (model, identity, earlier_retries) = (model.runtime(), peer.identity(), peer.retries());
    if !options.compare_anyway {
        check_identity(identity, &model)?;
    }
    let mut runner = Runner::new(model);
    let mut found = Verification { self_test: identity.self_test, ..Verification::default() };
    for (index, graph) in data.graphs().iter().enumerate().take(options.limit.unwrap_or(usize::MAX))
    {
        let result = runner.explain(data, index)?;
        let expected = [result.logits(), result.all_cam()].concat();
        let flags = (result.saturated(), !result.converged());
        let graph = &Packed::new(&model, graph);
        let answer = peer.explain(graph)?;
        progress();
        let symptom = match answer {
            Answer::TooLarge => {
                found.skipped += 1;
                found.skipped_graphs.push(index);
                continue;
            }
            Answer::Refused(error) => Some(Symptom::new(format!("the device says \"{error}\""))),
            Answer::Values(values) => {
                record_cost(&mut found, &values);
                let other_flags = (values.saturated, values.unconverged) != flags;
                Symptom::between(&expected, &values.values, "logits and CAM values").or_else(|| {
                    other_flags
                        .then(|| Symptom::new("only one side reports saturation or convergence"))
                })
            }
        };
        found.graphs += 1;
        let Some(symptom) = symptom else { continue };
        found.mismatches += 1;
        if found.first_mismatch.is_none() {
            let mut layers = Vec::new();
            runner.explain_observed(data, index, &mut |embeddings| {
                layers.push(
                    (0..embeddings.nodes()).flat_map(|node| embeddings.of_node(node)).collect(),
                );
            })?;
            found.first_mismatch =
                Some(Mismatch { graph: index, ..trace(peer, graph, &layers, symptom)? });
        }
    }
    found.retries = peer.retries() - earlier_retries;
    Ok(found)
}

fn check_identity(device: Identity, model: &Model<'_>) -> Result<()> {
    let problem = if device.checksum != model.checksum() {
        format!(
            "the device holds another model (checksum {:08x}, where this one has {:08x}); \
             flash this one with `graphcam embed`",
            device.checksum,
            model.checksum()
        )
    } else if device.arithmetic != ARITHMETIC_VERSION {
        format!(
            "the device has arithmetic version {} and this program {ARITHMETIC_VERSION}, so their \
             bits may differ without any fault; build both from one release",
            device.arithmetic
        )
    } else {
        return Ok(());
    };
    Err(Error::difference(format!("{problem}, or see where they part with --compare-anyway")))
}

fn record_cost(found: &mut Verification, values: &Values) {
    if let Some(count) = values.instructions {
        found.instructions.get_or_insert_default().push(count);
    }
    if let Some(count) = values.cycles {
        found.cycles.get_or_insert_default().push(count);
    }
    found.workspace_bytes = found.workspace_bytes.max(values.workspace_bytes);
    found.stack_bytes = found.stack_bytes.max(values.stack_bytes);
    found.ram_bytes =
        found.workspace_bytes.zip(found.stack_bytes).map(|(words, stack)| words + stack);
}

/// How two runs of values differ.
struct Symptom {
    largest: Option<f64>,
    words: String,
}

impl Symptom {
    fn new(words: impl Into<String>) -> Self {
        Self { largest: None, words: words.into() }
    }

    fn between(host: &[f32], device: &[f32], noun: &str) -> Option<Self> {
        let total = host.len();
        if device.len() != total {
            return Some(Self::new(format!(
                "the device gives {} {noun} for {total}",
                device.len()
            )));
        }
        let unlike = host.iter().zip(device).filter(|(a, b)| a.to_bits() != b.to_bits());
        let distance = |(a, b): (&f32, &f32)| (f64::from(*a) - f64::from(*b)).abs();
        let worst = unlike.clone().max_by(|a, b| distance(*a).total_cmp(&distance(*b)))?;
        let (count, largest) = (unlike.count(), distance(worst));
        let words = format!(
            "{count} of {total} {noun} {}, by up to {largest:.2e} (host {:?}, device {:?})",
            if count == 1 { "differs" } else { "differ" },
            worst.0,
            worst.1
        );
        Some(Self { largest: Some(largest), words })
    }
}

/// Finds the first of the host's `layers` that the device computes otherwise.
fn trace(
    peer: &mut dyn Peer,
    graph: &Packed,
    layers: &[Vec<f32>],
    result: Symptom,
) -> Result<Mismatch> {
    let mut mismatch = Mismatch { difference: result.largest, ..Mismatch::default() };
    for (layer, host) in layers.iter().enumerate() {
        let Answer::Values(device) = peer.embeddings(graph, layer)? else {
            return Ok(Mismatch { description: result.words, ..mismatch });
        };
        if let Some(symptom) = Symptom::between(host, &device.values, "values") {
            let name = if layer == 0 { "0, the input features".into() } else { layer.to_string() };
            mismatch.description = format!(
                "the first layer that differs is layer {name}, where {}; in the end {}",
                symptom.words, result.words
            );
            return Ok(Mismatch { layer: Some(layer), difference: symptom.largest, ..mismatch });
        }
    }
    mismatch.description = format!("every layer agrees, but in the readout {}", result.words);
    Ok(mismatch)
}
