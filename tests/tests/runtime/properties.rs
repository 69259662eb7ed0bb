//! The design's promises, on seeded random graphs and networks of every architecture.

use graphcam_runtime::Model;
use graphcam_tests::network::Network;
use graphcam_tests::random::{ARCHITECTURES, Random, Sample};
use graphcam_tests::{Outcome, reference};
use rand::seq::SliceRandom;

fn for_each_case(check: impl Fn(&Network, Model<'_>, &Sample, &mut Random, &str)) {
    for architecture in ARCHITECTURES.into_iter().chain(["mixed"]) {
        for seed in 0..40 {
            let mut random = Random::new(seed);
            let network = random.network(architecture);
            let file = network.export();
            let model = file.runtime();
            for graph in 0..3 {
                let case = format!("{architecture}, seed {seed}, graph {graph}");
                check(&network, model, &random.graph(), &mut random, &case);
            }
        }
    }
}

#[test]
fn agrees_with_the_f64_reference() {
    for_each_case(|network, model, graph, _, case| {
        let found = Outcome::of(model, graph);
        let (logits, cam) = reference::explain(network, graph);
        let peak = cam.iter().flatten().fold(1.0, |peak, share| share.abs().max(peak));
        for (class, cam) in cam.iter().enumerate() {
            let scale = cam.iter().map(|share| share.abs()).sum::<f64>().max(1.0);
            assert!(
                (f64::from(found.logits[class]) - logits[class]).abs() <= 2e-5 * scale,
                "{case}"
            );
            for (&found, expected) in found.cam[class].iter().zip(cam) {
                assert!(
                    (f64::from(found) - expected).abs() <= 2e-5 * peak,
                    "{case}: {found} for {expected}"
                );
            }
        }
    });
}

#[test]
fn cam_and_bias_add_up_to_the_logit() {
    for_each_case(|_, model, graph, _, case| {
        let Outcome { logits, cam } = Outcome::of(model, graph);
        for ((cam, &bias), logit) in cam.iter().zip(model.bias()).zip(logits) {
            let terms = cam.iter().chain([&bias]).map(|&term| f64::from(term));
            let scale = terms.clone().map(f64::abs).sum::<f64>().max(1.0);
            assert!((terms.sum::<f64>() - f64::from(logit)).abs() <= 1e-6 * scale, "{case}");
        }
    });
}

#[test]
fn simd_gives_the_portable_bits() {
    for_each_case(|_, model, graph, _, case| {
        let expected = Outcome::of(model.portable(), graph).bits();
        for model in model.with_each_kernels() {
            assert_eq!(Outcome::of(model, graph).bits(), expected, "{case}, {}", model.kernels());
        }
    });
}

#[test]
fn renumbering_nodes_and_shuffling_edges_change_no_bit() {
    for_each_case(|_, model, graph, random, case| {
        let places = random.permutation(graph.labels.len());
        let mut moved = graph.renumbered(&places);
        moved.edges.shuffle(&mut random.0);
        let mut found = Outcome::of(model, &moved);
        for cam in &mut found.cam {
            *cam = places.iter().map(|&place| cam[place]).collect();
        }
        assert_eq!(found.bits(), Outcome::of(model, graph).bits(), "{case}");
    });
}

#[test]
fn the_stated_workspace_is_exact_and_its_contents_do_not_matter() {
    for_each_case(|_, model, graph, _, case| {
        let expected = Outcome::of(model, graph);
        graph.with_view(|view| {
            let words = model.workspace_words(view.nodes(), view.arcs());
            assert_eq!(
                words,
                graphcam_runtime::workspace_words(model.bytes(), view.nodes(), view.arcs())
            );
            let mut workspace = vec![f32::NAN.to_bits(); words];
            let result = model.explain(view, &mut workspace).unwrap();
            assert_eq!(Outcome::from(result).bits(), expected.bits(), "{case}");
            assert_eq!(
                model.predict(view, &mut workspace).unwrap().logits(),
                expected.logits,
                "{case}"
            );
            let error = model.explain(view, &mut workspace[1..]).unwrap_err();
            let (needed, given) = (4 * words, 4 * words - 4);
            assert_eq!(error, graphcam_runtime::Error::WorkspaceTooSmall { needed, given });
        });
    });
}

#[test]
fn a_file_reads_back_as_its_network() {
    for seed in 0..40 {
        let network = Random::new(seed).network("mixed");
        let file = network.export();
        assert_eq!(
            (file.runtime().format_version(), Network::of(&file)),
            (1, network),
            "seed {seed}"
        );
        let again = graphcam::ModelFile::from_program(&file.program().unwrap(), None).unwrap();
        assert!(again.bytes() == file.bytes(), "seed {seed}");
    }
}

#[test]
fn simd_gives_the_portable_bits_on_both_sides_of_32_nodes() {
    let file = Random::new(0).network("gin").export();
    for nodes in 30..35 {
        let strip = (2..nodes).flat_map(|node: u32| [[node - 1, node], [node - 2, node]]);
        let graph = Sample::plain(nodes as usize, &Vec::from_iter(strip));
        let [tuned, portable] = [file.runtime(), file.runtime().portable()];
        assert_eq!(Outcome::of(tuned, &graph).bits(), Outcome::of(portable, &graph).bits());
    }
}
