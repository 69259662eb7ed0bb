//! What the targets for models and programs share.

use graphcam::runtime::{Error, Graph, Label, Model};

/// A triangle with a self-loop, and an isolated node.
const OFFSETS: [u32; 5] = [0, 3, 5, 7, 7];
const NEIGHBOURS: [u32; 7] = [0, 1, 2, 0, 2, 0, 1];
const NODES: usize = OFFSETS.len() - 1;
const ARCS: usize = NEIGHBOURS.len();

/// Runs `model` on a graph that has all it reads. No bit may depend on the kernels, on the size of
/// the workspace, or on what that held before.
pub fn run(model: Model<'_>) {
    let labels = |names: &mut dyn Iterator<Item = &str>, count| -> Vec<_> {
        Vec::from_iter(names.map(Label::named)).into_iter().cycle().take(count).collect()
    };
    let numbers = |count| Vec::from_iter((0..count).map(|i| (i % 5) as f32 / 2.0));
    let (node_labels, arc_labels) =
        (labels(&mut model.label_names(), NODES), labels(&mut model.edge_label_names(), ARCS));
    let [attributes, arc_attributes, weights] =
        [NODES * model.attributes(), ARCS * model.edge_attributes(), ARCS].map(numbers);
    let graph = Graph::new(&OFFSETS, &NEIGHBOURS).expect("sound lists");
    let graph = graph.with_labels(&node_labels).with_attributes(&attributes);
    let graph = graph.with_arc_labels(&arc_labels).with_arc_attributes(&arc_attributes);
    let graph = graph.with_arc_weights(&weights);

    let expected = bits(model.portable(), graph, vec![0; model.workspace_words(NODES, ARCS)]);
    for model in model.with_each_kernels() {
        let littered = vec![3.5_f32.to_bits(); model.fastest_workspace_words(NODES, ARCS)];
        assert_eq!(bits(model, graph, littered), expected);
    }
    let _ = model.self_test(&mut vec![0; 1 << 12]);
}

fn bits(model: Model<'_>, graph: Graph<'_>, mut workspace: Vec<u32>) -> Option<Vec<u32>> {
    let result = model.explain(graph, &mut workspace);
    assert_ne!(result.as_ref().err(), Some(&Error::Malformed), "loading must find that");
    let result = result.ok()?;
    let values = [result.logits(), result.all_cam(), result.offsets()].concat();
    assert!(values.iter().all(|value| value.is_finite()));
    Some(values.into_iter().map(f32::to_bits).collect())
}
