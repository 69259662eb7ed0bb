//! A batch gives the bits of single calls, and a host's faster paths those of the portable ones.

use std::sync::atomic::{AtomicUsize, Ordering};

use graphcam::data::Dataset;
use graphcam::{ModelFile, quantize};
use graphcam_runtime::{Explanation, Prepared};
use graphcam_tests::familiar::Gine;
use graphcam_tests::random::{ARCHITECTURES, Random, Sample};
use graphcam_tests::{with_edge_data, with_row_shifts};
use rayon::prelude::*;

fn bits(result: Explanation<'_>) -> (Vec<u32>, [bool; 3]) {
    let values = [result.logits(), result.offsets(), result.all_cam()].concat();
    let flags = [result.saturated(), result.converged(), result.out_of_range()];
    (values.into_iter().map(f32::to_bits).collect(), flags)
}

/// Graphs of all kinds that have neighbourhoods in common. A path that comes with a molecule's copy
/// keeps its colours splitting, when those of the molecule alone have long been stable.
fn relatives(random: &mut Random) -> Dataset {
    let mut graphs = vec![random.small_graph(), Sample::plain(0, &[]), Sample::plain(1, &[])];
    for most in [6, 12, 40] {
        let molecule = random.molecule(most);
        let (nodes, mut longer) = (molecule.labels.len() as u32, molecule.clone());
        longer.labels.extend([0; 12]);
        longer.attributes.extend([[0.5; 2]; 12]);
        longer.edges.extend((nodes..nodes + 11).map(|node| [node, node + 1]));
        let places = random.permutation(molecule.labels.len());
        graphs.extend([random.shuffled(molecule.renumbered(&places)), longer, molecule]);
    }
    with_edge_data(&Vec::from_iter(
        random.permutation(graphs.len()).into_iter().map(|g| graphs[g].clone()),
    ))
}

/// Returns whether the graphs ran together.
fn check(file: &ModelFile, data: &Dataset, case: &str) -> bool {
    let model = file.runtime();
    let graphs = data.graphs().iter().map(|graph| graph.view_for(model.keeps_parallel_arcs()));
    let graphs = Vec::from_iter(graphs);
    let expected = Vec::from_iter(graphs.iter().map(|&graph| {
        let workspace = &mut vec![0; model.workspace_words(graph.nodes(), graph.arcs())];
        bits(model.portable().explain(graph, workspace).expect(case))
    }));
    let mut together = true;
    for model in model.with_each_kernels() {
        let (mut prepared, case) = (Prepared::new(model), format!("{}: {case}", model.kernels()));
        let [nodes, arcs] = graphs.iter().fold([0; 2], |[n, a], g| [n + g.nodes(), a + g.arcs()]);
        let workspace =
            &mut vec![f32::NAN.to_bits(); prepared.workspace_words(graphs.len(), nodes, arcs)];
        for part in [0..graphs.len(), 3..4, 5..9] {
            let Some(results) = prepared.run_all(&graphs[part.clone()], workspace, true) else {
                together = false;
                continue;
            };
            let found = Vec::from_iter((0..).map_while(|graph| results.get(graph)).map(bits));
            assert!(found == expected[part], "{case}");
        }
        for (&graph, expected) in graphs.iter().zip(&expected) {
            let found = prepared.run(graph, workspace, true, &mut |_| {}).unwrap();
            assert!(bits(found) == *expected, "alone, {case}");
        }
    }
    let (mut runner, all) = (file.runner(), Vec::from_iter(0..graphs.len()));
    assert!(
        runner.explain_batch(data, &all, |_, result| bits(result.unwrap())) == expected,
        "{case}"
    );
    runner.predict_batch(data, &all, |graph, result| {
        let logits = result.unwrap().logits().iter().map(|logit| logit.to_bits());
        assert!(expected[graph].0.starts_with(&Vec::from_iter(logits)), "{case}");
    });
    together
}

/// The share of the `seeds` whose graphs ran together.
fn check_all(seeds: u64, model: impl Fn(&mut Random) -> ModelFile + Sync) -> f64 {
    let together = AtomicUsize::new(0);
    (0..seeds).into_par_iter().for_each(|seed| {
        let random = &mut Random::new(seed);
        let (file, data) = (model(random), relatives(random));
        // The ranges of other graphs, so that some of these lie outside.
        let file = file.with_ranges_of(&with_edge_data(&[random.molecule(9)])).unwrap();
        together.fetch_add(check(&file, &data, &format!("seed {seed}")).into(), Ordering::Relaxed);
    });
    together.into_inner() as f64 / seeds as f64
}

#[test]
fn under_random_programs() {
    let share = check_all(300, |random| ModelFile::from_program(&random.program(), None).unwrap());
    assert!(share > 0.8, "{share}");
}

#[test]
fn under_networks_of_version_1() {
    for architecture in ARCHITECTURES {
        let share = check_all(30, |random| random.network(architecture).export());
        assert_eq!(share, f64::from(architecture != "gesn"), "{architecture}");
    }
}

#[test]
fn under_a_gine_with_a_linear_head_or_a_deep_one() {
    for (tables, head_layers) in [(true, 1), (false, 2)] {
        let parts = Gine { tables, head_layers, ..Gine::default() };
        let share =
            check_all(20, |random| ModelFile::from_program(&random.gine(parts), None).unwrap());
        assert_eq!(share, 1.0);
    }
}

#[test]
fn under_integer_models_which_may_clip() {
    for shifts in [false, true] {
        let share = check_all(40, |random| {
            let graphs = [(); 8].map(|()| random.molecule(20));
            let float = match graphs[0].labels.len() % 3 {
                0 => ModelFile::from_program(&random.gine(Gine::default()), None).unwrap(),
                1 => random.network("gin").export(),
                _ => random.network("gcn").export(),
            };
            let (options, all) = (quantize::Options::default(), Vec::from_iter(0..graphs.len()));
            match shifts {
                true => with_row_shifts(&float, &graphs).unwrap(),
                false => {
                    quantize::quantize(&float, &with_edge_data(&graphs), &all, &options).unwrap()
                }
            }
        });
        assert!(share > 0.3, "{share}");
    }
}

#[test]
fn a_graph_s_fault_costs_no_other_its_result() {
    let random = &mut Random::new(1);
    let file = ModelFile::from_program(&random.gine(Gine::default()), None).unwrap();
    let mut lines = [(); 4].map(|()| random.molecule(9).json_with_edge_data());
    lines[2] =
        r#"{"directed": true, "nodes": [{"id": 0, "label": "Xe", "x": [0, 0]}], "edges": []}"#
            .into();
    let (data, mut runner) = (Dataset::from_json("set", &lines.join("\n")).unwrap(), file.runner());
    let outcome =
        |result: graphcam::Result<Explanation<'_>>| result.map(bits).map_err(|e| e.to_string());
    let graphs = [3, 2, 0, 9, 1, 3];
    let found = runner.explain_batch(&data, &graphs, |_, result| outcome(result));
    assert_eq!(found, graphs.map(|graph| outcome(runner.explain(&data, graph))));
    assert_eq!(
        Vec::from_iter(found.iter().map(Result::is_ok)),
        [true, false, true, false, true, true]
    );
    assert!(found[1].as_ref().unwrap_err().contains("Xe"), "{:?}", found[1]);
}
