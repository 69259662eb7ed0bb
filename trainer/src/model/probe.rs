//! Models whose only use is to show the runtime's own embeddings, so that those of training and of
//! calibration cannot drift from a device's.

use graphcam_runtime::Embeddings;
use nalgebra::DMatrix;

use super::file::ModelFile;
use crate::Result;
use crate::data::Dataset;
use crate::program::{Builder, Domain, EdgeFeatures, Inputs, Op, Output};

/// The layers of `body`, under a head that reads nothing.
pub(crate) fn probe(mut body: Builder) -> Result<ModelFile> {
    let zero = body.vector(&[0.0]);
    let logit = body.push(Op::Constant(zero), Domain::Graph, 1);
    ModelFile::from_program(&body.finish(Output::classes(logit, vec![String::new()]))?, None)
}

/// A column of features for each node of `graphs`.
pub(crate) fn features_of(
    inputs: &Inputs,
    data: &Dataset,
    graphs: &[usize],
) -> Result<DMatrix<f32>> {
    let values = feature_rows(inputs, data, graphs, |nodes, node, values| {
        values.extend(nodes.of_node(node));
    })?;
    let width = inputs.nodes.width();
    Ok(DMatrix::from_vec(width, values.len() / width, values))
}

/// What `keep` adds to a list for each node of `graphs`, given the features of its graph.
pub(crate) fn feature_rows<T: Send>(
    inputs: &Inputs,
    data: &Dataset,
    graphs: &[usize],
    keep: impl Fn(&Embeddings<'_>, usize, &mut Vec<T>) + Sync,
) -> Result<Vec<T>> {
    let mut body = Builder::new(Inputs { edges: EdgeFeatures::default(), ..inputs.clone() });
    let features = body.features();
    body.layer("input", features);
    let each = probe(body)?.map_graphs(graphs, |runner, graph| {
        let mut kept = Vec::new();
        runner.explain_observed(data, graph, &mut |nodes| {
            (0..nodes.nodes()).for_each(|node| keep(nodes, node, &mut kept));
        })?;
        Ok(kept)
    })?;
    Ok(each.into_iter().flatten().collect())
}
