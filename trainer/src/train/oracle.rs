//! The architectures that read edge data, against PyTorch Geometric's layers with the same weights.

use graphcam_runtime::Direction;
use nalgebra::DMatrix;
use serde::Deserialize;

use super::problem::Problem;
use super::{Settings, Split};
use crate::ModelFile;
use crate::architectures::Entry;
use crate::data::{Annotated, Dataset};
use crate::program::Features;

#[derive(Deserialize)]
struct Oracle {
    graphs: Vec<StoredGraph>,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct StoredGraph {
    x: Vec<Vec<f32>>,
    arcs: Vec<[u32; 2]>,
    /// An attribute and a weight for each arc.
    edge_data: Vec<[f32; 2]>,
}

#[derive(Deserialize)]
struct Case {
    settings: Settings,
    /// By rows, in the order in which the architecture draws them.
    tensors: Vec<Vec<Vec<f32>>>,
    logits: Vec<[f32; 2]>,
}

fn dataset(graphs: &[StoredGraph]) -> Dataset {
    let graphs = graphs.iter().enumerate().map(|(index, graph)| {
        let column = |at: usize| Vec::from_iter(graph.edge_data.iter().map(|row| row[at]));
        Annotated::from_edges(graph.x.len(), &graph.arcs, Direction::Directed)
            .unwrap()
            .with_attributes(graph.x.concat())
            .with_edge_attributes(column(0))
            .with_edge_weights(column(1))
            .with_class((index % 2).to_string())
    });
    Dataset::from_graphs("oracle", graphs).unwrap()
}

/// With the weights of `case`, on inputs that are not standardised.
fn model(data: &Dataset, case: &Case) -> ModelFile {
    let split = Split::new((0..data.graphs().len()).collect(), Vec::new(), Vec::new());
    let mut problem = Problem::new(data, &case.settings, &split).unwrap();
    problem.encoding.inputs.nodes.attributes.fill(Features::UNSCALED);
    problem.encoding.edges.fill(Entry::Scaled(Features::UNSCALED));
    let (mut program, ledger) = problem.untrained().unwrap();
    assert_eq!(ledger.learned.len(), case.tensors.len());
    for (&id, rows) in ledger.learned.iter().zip(&case.tensors) {
        let tensor = DMatrix::from_row_slice(rows.len(), rows[0].len(), &rows.concat());
        program.tensors[id.0].copy_from(&tensor);
    }
    ModelFile::from_program(&program, None).unwrap()
}

#[test]
fn layers_with_edge_data_give_the_logits_of_pytorch_geometric() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/oracle/edge_layers.json");
    let oracle: Oracle = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let data = dataset(&oracle.graphs);
    for case in &oracle.cases {
        let model = model(&data, case);
        for (graph, expected) in case.logits.iter().enumerate() {
            let found = model.runner().explain(&data, graph).unwrap().logits().to_vec();
            assert!(
                (0..2).all(|class| (found[class] - expected[class]).abs() < 1e-5),
                "{found:?} for {expected:?} on graph {graph} of {:?}",
                case.settings
            );
        }
    }
}
