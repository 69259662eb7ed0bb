//! `tiny-edges.gcam` and `tiny-nodes.gcam` in `runtime/testdata`: version 2 models that are small
//! enough for pencil and paper. The tests of the C and JS interfaces run them too.

use graphcam::ModelFile;
use graphcam::program::{
    Arcs, Builder, Domain, EdgeFeatures, End, Features, Function, Inputs, Linear, Link, Output,
    Program, Reducer, Task, Value,
};
use graphcam_runtime::{
    Direction, EdgeList, Error, Explanation, Graph, Label, Model, include_model,
};

use crate::tiny_model::TINY;

pub const EDGES: &[u8] = include_model!("../../../runtime/testdata/tiny-edges.gcam");
const NODES: &[u8] = include_model!("../../../runtime/testdata/tiny-nodes.gcam");

/// `h_v = Σ (order × weight + attribute) × size_u`, where C, N and O have the sizes 1, 2 and 4.
fn layer() -> (Builder, Value) {
    let nodes =
        Features { labels: ["C", "N", "O"].map(String::from).into(), ..Features::default() };
    let labels = ["single", "double"].map(String::from).into();
    let edges = EdgeFeatures { attributes: 1, labels, weights: true };
    let mut p = Builder::new(Inputs { nodes, edges, parallel_arcs: true });
    let features = p.features();
    p.layer("input", features);
    let size = p.linear(features, &Linear::new(1, 3, &[1.0, 2.0, 4.0], None));
    let (label, orders) =
        (p.label(Domain::Arc), p.tensor(Linear::new(1, 2, &[1.0, 2.0], None).weight));
    let (order, weight) = (p.lookup(label, orders), p.weight());
    let (weighed, attribute) = (p.mul(order, weight), p.attributes(Domain::Arc, 0..1));
    let (strength, sent) = (p.add(weighed, attribute), p.gather(End::Sender, size));
    let messages = p.mul(strength, sent);
    let h = p.reduce(Reducer::Sum, messages, Arcs::INCOMING);
    p.layer("bonds", h);
    (p, h)
}

/// `2 relu(Σ h − 1) + 0.5`
fn energy() -> Program {
    let (mut p, h) = layer();
    let pooled = p.pool(Reducer::Sum, h);
    let hidden = p.linear(pooled, &Linear::new(1, 1, &[1.0], Some(&[-1.0])));
    let hidden = p.unary(Function::Relu, hidden);
    let value = p.linear(hidden, &Linear::new(1, 1, &[2.0], Some(&[0.5])));
    let names = vec!["energy".into()];
    p.finish(Output { value, task: Task::Regress, link: Link::None, names }).unwrap()
}

/// `[h, 6 − h]` for each node.
fn roles() -> Program {
    let (mut p, h) = layer();
    let value = p.linear(h, &Linear::new(2, 1, &[1.0, -1.0], Some(&[0.0, 6.0])));
    p.finish(Output::classes(value, vec!["centre".into(), "rim".into()])).unwrap()
}

const BONDS: [Label; 2] = [Label::named("double"), Label::named("single")];

/// `O=C-N`, with the carbon first.
fn amide() -> EdgeList<'static> {
    EdgeList::new(&[[0, 1], [2, 0]], Direction::Undirected)
        .with_labels(&BONDS)
        .with_attributes(&[0.25, 0.0])
        .with_weights(&[0.5, 1.0])
}

fn run<T>(
    model: &[u8],
    edges: EdgeList<'_>,
    read: impl FnOnce(Explanation<'_>) -> T,
) -> Result<T, Error> {
    let (mut storage, atoms) = ([0; 64], ["C", "O", "N"].map(Label::named));
    let graph = edges.build(3, &mut storage)?.with_labels(&atoms);
    Model::from_bytes(model)?.explain(graph, &mut [0; 1024]).map(read)
}

#[test]
fn the_writer_gives_the_stored_bytes() {
    for (program, stored) in [(energy(), EDGES), (roles(), NODES)] {
        assert_eq!(ModelFile::from_program(&program, None).unwrap().bytes(), stored);
    }
}

#[test]
fn they_compute_what_pencil_and_paper_do() {
    // The bonds have the strengths 1.25 and 1, so h is [7, 1.25, 1].
    run(EDGES, amide(), |result| {
        assert_eq!((result.logits(), result.offsets()), (&[17.0][..], &[-1.5][..]));
        assert_eq!((result.cam(0), result.is_exact()), (&[14.0, 2.5, 2.0][..], false));
        assert_eq!(result.probabilities().count(), 0);
    })
    .unwrap();
    run(NODES, amide(), |result| {
        assert_eq!(result.logits(), [7.0, -1.0, 1.25, 4.75, 1.0, 5.0]);
        let classes = [0, 1, 2, 3].map(|node| Some(result.of_node(node)?.class()));
        assert_eq!((classes, result.all_cam()), ([Some(0), Some(1), Some(1), None], &[][..]));
    })
    .unwrap();
}

#[test]
fn a_parallel_edge_counts_twice_or_is_refused() {
    let twice = EdgeList::new(&[[0, 1], [1, 0]], Direction::Undirected)
        .with_labels(&BONDS)
        .with_attributes(&[0.0; 2])
        .with_weights(&[1.0; 2]);
    assert_eq!(run(EDGES, twice, |result| result.cam(0).to_vec()), Ok(vec![24.0, 6.0, 0.0]));
    assert_eq!(run(TINY, twice, |_| ()), Err(Error::ParallelArcs));
    // A model that reads no edge data passes over it.
    assert_eq!(run(TINY, amide(), |result| result.cam(0).len()), Ok(3));
}

#[test]
fn edge_data_must_be_whole_known_and_finite() {
    let error = |edges| run(EDGES, edges, |_| ()).unwrap_err();
    let triple = Label::named("triple");
    let unknown = [BONDS[0], triple];
    assert_eq!(
        error(amide().with_labels(&[])),
        Error::WrongEdgeLabelCount { expected: 4, found: 0 }
    );
    assert_eq!(
        error(amide().with_labels(&BONDS[..1])),
        Error::WrongEdgeLabelCount { expected: 2, found: 1 }
    );
    assert_eq!(
        error(amide().with_weights(&[])),
        Error::WrongEdgeWeightCount { expected: 4, found: 0 }
    );
    assert_eq!(
        error(amide().with_attributes(&[0.0; 4])),
        Error::WrongEdgeAttributeCount { per_edge: 1, found: 8 }
    );
    assert_eq!(
        error(amide().with_labels(&unknown)),
        Error::UnknownEdgeLabel { arc: 1, label: triple }
    );
    for edges in
        [amide().with_weights(&[f32::NAN, 1.0]), amide().with_attributes(&[f32::INFINITY, 0.0])]
    {
        assert_eq!(error(edges), Error::NonFiniteEdgeInput { arc: 0 });
    }
    assert!(matches!(error(amide().with_weights(&[f32::MAX; 2])), Error::NonFiniteResult { .. }));
}

#[test]
fn an_attribute_that_is_no_row_of_its_table_is_refused() {
    let nodes = Features { attributes: vec![Features::UNSCALED], ..Features::default() };
    let mut p =
        Builder::new(Inputs { nodes, edges: EdgeFeatures::default(), parallel_arcs: false });
    let index = p.attributes(Domain::Node, 0..1);
    let table = p.tensor(Linear::new(1, 2, &[3.0, 5.0], None).weight);
    let h = p.lookup(index, table);
    p.layer("input", h);
    let program = p.finish(Output::classes(h, vec!["a".into()])).unwrap();
    let file = ModelFile::from_program(&program, None).unwrap();
    let logits = |attributes: [f32; 2]| {
        let graph = Graph::new(&[0, 0, 0], &[]).unwrap().with_attributes(&attributes);
        file.runtime().predict(graph, &mut [0; 256]).map(|result| result.logits().to_vec())
    };
    assert_eq!(logits([1.0, -0.0]), Ok(vec![5.0, 3.0]));
    for index in [2.0, -1.0, 0.5, 1e30] {
        assert_eq!(logits([0.0, index]), Err(Error::NotInTable { node: 1, rows: 2 }), "{index}");
    }
}

#[test]
fn nodes_that_share_a_maximum_share_its_part_of_the_logit() {
    let nodes = Features { attributes: vec![Features::UNSCALED; 2], ..Features::default() };
    let mut p =
        Builder::new(Inputs { nodes, edges: EdgeFeatures::default(), parallel_arcs: false });
    let h = p.features();
    p.layer("input", h);
    let pooled = p.pool(Reducer::Max, h);
    let value = p.linear(pooled, &Linear::new(1, 2, &[1.0, 10.0], Some(&[0.5])));
    let program = p.finish(Output::classes(value, vec!["a".into()])).unwrap();
    let file = ModelFile::from_program(&program, None).unwrap();
    let attributes = [[6.0, 0.0], [6.0, 2.0], [1.0, 1.0], [6.0, 0.0]];
    let graph = Graph::new(&[0; 5], &[]).unwrap().with_attributes(attributes.as_flattened());
    let workspace = &mut [0; 1024];
    let result = file.runtime().explain(graph, workspace).unwrap();
    assert_eq!((result.logits(), result.offsets()), (&[26.5][..], &[0.5][..]));
    assert_eq!(result.cam(0), [2.0, 22.0, 0.0, 2.0]);
}
