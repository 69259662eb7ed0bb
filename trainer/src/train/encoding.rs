//! Choosing a model's features from its data.

use graphcam_chem::{Columns, Featurizer};

use super::choices::Features;
use super::settings::Settings;
use crate::architectures::{EdgeUse, Encoding, Entry, Fitting, NodeInput};
use crate::data::{Dataset, Graph};
use crate::program::{self, EdgeFeatures, Inputs};
use crate::{Error, Result};

/// A whole number from this on is taken for a quantity, and gets no table.
const LARGEST_TABLE: f32 = 1024.0;

/// Whether the labels of `data` pick rows of a table, because they are too many for one-hot columns.
/// Those take memory for each node and label, and in a PNA weights for each pair of labels. But
/// format version 1 holds them, so whoever asks for them by name gets more.
pub(crate) fn table_of_labels(data: &Dataset, settings: &Settings) -> bool {
    match settings.features {
        Features::Auto => data.labels.len() > 256,
        Features::Label | Features::LabelAndAttributes => data.labels.len() > 1024,
        Features::Constant | Features::Degree | Features::Attributes | Features::Embedded => false,
    }
}

/// The encoding that `settings` ask for. Its vocabularies, tables and degrees come from all of
/// `data`, so that held-out graphs can be read; its scaling comes from the graphs `train` alone.
pub(super) fn choose(data: &Dataset, train: &[&Graph], settings: &Settings) -> Result<Encoding> {
    if let Some(featurizer) = data.featurizer()
        && matches!(settings.features, Features::Auto | Features::Embedded)
        && let Fitting::Gradient = settings.architecture.definition().fitting
    {
        return Ok(of_molecules(featurizer, edge_features(data, settings)?, train));
    }
    let (edges, embedded) =
        (edge_features(data, settings)?, settings.features == Features::Embedded);
    let entries = |width: usize, numbers: fn(&Graph) -> &[f32], tables: bool| {
        let entry = |index| {
            let all = column(data.graphs().iter(), numbers, index, width);
            let is_index = |x: f32| x.fract() == 0.0 && (0.0..LARGEST_TABLE).contains(&x);
            match tables && all.clone().all(is_index) {
                true => Entry::Table(all.fold(0.0, f32::max) as usize + 1),
                false => Entry::Scaled(standardising(column(
                    train.iter().copied(),
                    numbers,
                    index,
                    width,
                ))),
            }
        };
        Vec::from_iter((0..width).map(entry))
    };
    let attributes = entries(edges.attributes, |graph| graph.all_arcs().attributes, embedded);
    let weight = entries(edges.weights.into(), |graph| graph.all_arcs().weights, false);
    let mut nodes = node_features(data, train, settings)?;
    let input = if embedded {
        NodeInput::Embedded(entries(data.attributes, |graph| &graph.attributes, true))
    } else if table_of_labels(data, settings) {
        let raw = vec![program::Features::UNSCALED; nodes.attributes.len()];
        NodeInput::Tabled(std::mem::replace(&mut nodes.attributes, raw))
    } else {
        NodeInput::Encoded
    };
    Ok(Encoding {
        nodes: input,
        edges: [attributes, weight].concat(),
        inputs: Inputs { nodes, parallel_arcs: !edges.is_empty(), edges },
    })
}

/// A table for each column, with a row for each value that the featurizer can give.
fn of_molecules(featurizer: Featurizer, edges: EdgeFeatures, train: &[&Graph]) -> Encoding {
    let tables = |sizes: &[usize], numbers: fn(&Graph) -> &[f32]| {
        let entry = |(index, &size)| {
            let values = column(train.iter().copied(), numbers, index, sizes.len());
            Entry::Coded { size, met: values.fold(0, |met, value| met | 1 << value as u32) }
        };
        Vec::from_iter(sizes.iter().enumerate().map(entry))
    };
    let mut atoms = tables(&featurizer.columns.atom_sizes(), |graph| &graph.attributes);
    if !featurizer.chirality {
        atoms[Columns::CHIRALITY] = Entry::Unused;
    }
    let attributes = vec![program::Features::UNSCALED; atoms.len()];
    let bonds = &featurizer.columns.bond_sizes()[..edges.attributes];
    Encoding {
        nodes: NodeInput::Embedded(atoms),
        edges: tables(bonds, |graph| graph.all_arcs().attributes),
        inputs: Inputs {
            nodes: program::Features { attributes, ..program::Features::default() },
            parallel_arcs: !edges.is_empty(),
            edges,
        },
    }
}

fn edge_features(data: &Dataset, settings: &Settings) -> Result<EdgeFeatures> {
    let architecture = settings.architecture;
    let (features, lack) = match architecture.definition().edges {
        EdgeUse::Weights if settings.edge_weights => {
            let lack = "its edges have no weights; name their key with --edge-weight, or leave out \
                        --edge-weights";
            let features = EdgeFeatures { weights: data.edge_weights, ..EdgeFeatures::default() };
            (features, Some(lack.to_owned()))
        }
        EdgeUse::Nothing | EdgeUse::Weights => return Ok(EdgeFeatures::default()),
        EdgeUse::Features { required } => {
            if let Some(problem) = &data.edge_problem {
                return Err(Error::new(problem));
            }
            let (attributes, labels) = (data.edge_attributes, data.edge_labels.clone());
            let lack = format!(
                "--arch {architecture} learns from edge data, and these edges have none; name its \
                 key with --edge-label or --edge-attributes, or choose another --arch"
            );
            (
                EdgeFeatures { attributes, labels, weights: data.edge_weights },
                required.then_some(lack),
            )
        }
    };
    match lack.filter(|_| features.is_empty()) {
        Some(lack) => {
            Err(data.edge_problem.as_ref().map_or(Error::new(lack).at(data.origin()), Error::new))
        }
        None => Ok(features),
    }
}

fn node_features(
    data: &Dataset,
    train: &[&Graph],
    settings: &Settings,
) -> Result<program::Features> {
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
        Features::Embedded => {
            (data.attributes > 0, !data.labels.is_empty() || data.attributes == 0)
        }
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

    let mut features = program::Features::default();
    if labels {
        features.labels.clone_from(&data.labels);
    }
    if settings.features == Features::Embedded {
        features.attributes = vec![program::Features::UNSCALED; data.attributes];
    } else if attributes && uniform.is_none() {
        let values = |index| {
            column(train.iter().copied(), |graph| &graph.attributes, index, data.attributes)
        };
        features.attributes =
            (0..data.attributes).map(|index| standardising(values(index))).collect();
    }
    let counts = (settings.architecture.definition().counts_neighbours)(&settings.design());
    let blind = settings.features == Features::Auto && !counts;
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

/// Column `index` of the rows of `width` that `numbers` finds in each graph.
fn column<'g>(
    graphs: impl Iterator<Item = &'g Graph> + Clone,
    numbers: fn(&Graph) -> &[f32],
    index: usize,
    width: usize,
) -> impl Iterator<Item = f32> + Clone {
    graphs.flat_map(move |graph| numbers(graph).iter().skip(index).step_by(width).copied())
}

/// The `[offset, factor]` that give `values` mean 0 and variance 1.
pub(super) fn standardising(values: impl Iterator<Item = f32> + Clone) -> [f32; 2] {
    let values = values.map(f64::from);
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
}
