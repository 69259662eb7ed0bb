//! The program that the tracer hands over.

use graphcam::program::{
    EdgeFeatures, Features, Inputs, Instruction, Layer, Link, Output, Program, Task, Value,
};
use graphcam::{ModelFile, Provenance};
use nalgebra::DMatrix;
use numpy::PyReadonlyArray2;
use pyo3::prelude::*;

use crate::errors::{bad_value, exception};

#[derive(serde::Deserialize)]
struct Traced {
    instructions: Vec<Instruction>,
    layers: Vec<Layer>,
    output: Value,
    link: Link,
    task: Task,
    names: Vec<String>,
    edge_weights: bool,
    node_columns: Vec<String>,
    edge_columns: Vec<String>,
    provenance: Provenance,
}

pub fn compile(
    py: Python<'_>,
    json: &str,
    tensors: &[PyReadonlyArray2<f32>],
) -> PyResult<ModelFile> {
    let Traced {
        instructions,
        layers,
        output,
        link,
        task,
        names,
        edge_weights,
        node_columns,
        edge_columns,
        provenance,
    } = serde_json::from_str(json).map_err(bad_value)?;
    let [nodes, edges] = [&provenance.node_fields, &provenance.edge_fields]
        .map(|fields| fields.iter().map(|field| field.width).sum());
    let tensors = tensors.iter().map(|tensor| {
        let tensor = tensor.as_array();
        DMatrix::from_fn(tensor.nrows(), tensor.ncols(), |row, column| tensor[[row, column]])
    });
    let program = Program {
        inputs: Inputs {
            nodes: Features { attributes: vec![Features::UNSCALED; nodes], ..Features::default() },
            edges: EdgeFeatures { attributes: edges, labels: Vec::new(), weights: edge_weights },
            parallel_arcs: true,
        },
        instructions,
        tensors: tensors.collect(),
        layers,
        output: Output { value: output, task, link, names },
    };
    let model = || {
        ModelFile::from_program(&program, Some(&provenance))?
            .with_columns(node_columns, edge_columns)
    };
    py.detach(model).map_err(exception)
}
