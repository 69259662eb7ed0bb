//! Choosing a model's features from its data.

use super::{Features, Settings};
use crate::data::Dataset;
use crate::train::network;
use crate::{Error, Result};

/// The encoding that `settings` ask for. Its vocabulary and its degrees come from all of `data`,
/// so that held-out graphs can be read; its scaling comes from the graphs `train` alone.
pub(super) fn choose(
    data: &Dataset,
    train: &[usize],
    settings: &Settings,
) -> Result<network::Features> {
    let mut values = data.graphs().iter().flat_map(|graph| &graph.attributes).peekable();
    let first = values.peek().map(|&&value| value);
    let uniform = first.filter(|&first| values.all(|&value| value == first));
    let rows = || data.graphs().iter().flat_map(|g| g.attributes.chunks(data.attributes.max(1)));
    let varied = rows().zip(rows().skip(1)).any(|(row, next)| row != next);

    let (attributes, labels) = match settings.features {
        Features::Auto => (varied, data.labels.len() > 1),
        Features::Label => (false, true),
        Features::Attributes => (true, false),
        Features::LabelAndAttributes => (true, true),
        Features::Constant | Features::Degree => (false, false),
    };
    for (missing, what) in [
        (attributes && data.attributes == 0, "attributes"),
        (labels && data.labels.is_empty(), "labels"),
    ] {
        if missing {
            let message = format!(
                "its nodes have no {what}; name their key with --node-{}, or choose --features auto",
                if what == "labels" { "label" } else { what }
            );
            return Err(Error::new(message).at(data.origin()));
        }
    }

    let mut features = network::Features::default();
    if labels {
        features.labels.clone_from(&data.labels);
    }
    if attributes && uniform.is_none() {
        features.attributes = scaling(data, train);
    }
    let blind = settings.features == Features::Auto && !settings.counts_neighbours();
    if settings.features == Features::Degree || blind && features.width() == 0 {
        let degrees = data.graphs().iter().flat_map(|graph| graph.offsets.windows(2));
        let highest = degrees.map(|ends| (ends[1] - ends[0]) as usize).max().unwrap_or(0);
        features.degrees = highest.min(settings.max_degree) + 1;
    } else if features.width() == 0 {
        // Held in the model, these need not be sent to a device with every node.
        (features.constants, features.constant) = match uniform {
            Some(value) if (1e-3..=1e3).contains(&value.abs()) => (data.attributes, value),
            _ => (1, 1.0),
        };
    }
    Ok(features)
}

/// For each attribute, what gives it mean 0 and variance 1 over the nodes of `train`.
fn scaling(data: &Dataset, train: &[usize]) -> Vec<[f32; 2]> {
    let column = |column| {
        let graphs = train.iter().map(|&graph| &data.graphs()[graph].attributes);
        let values = graphs.flat_map(|values| values.iter().skip(column).step_by(data.attributes));
        let values = values.map(|&value| f64::from(value));
        let count = values.clone().count().max(1) as f64;
        let mean = values.clone().sum::<f64>() / count;
        let deviation = (values.map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt();
        let factor = deviation.recip() as f32;
        if factor.is_normal() && deviation > mean.abs() * f64::from(f32::EPSILON) {
            [mean as f32, factor]
        } else {
            // A constant stays a constant, of a size that a layer can use.
            [0.0, mean.abs().max(1.0).recip() as f32]
        }
    };
    (0..data.attributes).map(column).collect()
}
