//! Models whose only use is to show the runtime's own embeddings, so that those of training and of
//! calibration cannot drift from a device's.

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
    let mut body = Builder::new(Inputs { edges: EdgeFeatures::default(), ..inputs.clone() });
    let features = body.features();
    body.layer("input", features);
    let each = probe(body)?.map_graphs(graphs, |runner, graph| {
        let mut values = Vec::new();
        runner.explain_observed(data, graph, &mut |rows| {
            values.extend((0..rows.nodes()).flat_map(|node| rows.of_node(node)))
        })?;
        Ok(values)
    })?;
    let (values, width) = (each.concat(), inputs.nodes.width());
    Ok(DMatrix::from_vec(width, values.len() / width, values))
}
