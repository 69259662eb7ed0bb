//! The design's promises, on seeded random programs.

use std::collections::BTreeSet;

use graphcam::ModelFile;
use graphcam::program::{Builder, Features, Inputs, Normalisation, Output, Program};
use graphcam_runtime::format::{Op, StageKind};
use graphcam_tests::Outcome;
use graphcam_tests::interpreter::Interpreter;
use graphcam_tests::random::{ATTRIBUTES, Random, Sample};
use rayon::prelude::*;

const PROGRAMS: u64 = 300;

fn export(program: &Program) -> ModelFile {
    ModelFile::from_program(program, None).unwrap_or_else(|error| panic!("{error}\n{program}"))
}

/// Each program meets a graph of any kind, and a directed one whose nodes and edges are all alike,
/// on which wrong colours cannot hide.
fn for_each_case(check: impl Fn(&Program, &ModelFile, &Sample, &mut Random, &str) + Sync) {
    (0..PROGRAMS).into_par_iter().for_each(|seed| {
        let random = &mut Random::new(seed);
        let program = random.program();
        let (file, [varied, other]) = (export(&program), [(); 2].map(|()| random.small_graph()));
        let alike = Sample { directed: true, ..Sample::plain(other.labels.len(), &other.edges) };
        for (name, graph) in [("varied", varied), ("alike", alike)] {
            check(
                &program,
                &file,
                &graph,
                random,
                &format!("seed {seed}, {name} graph\n{program}"),
            );
        }
    });
}

/// Holds logits and CAM against the interpreter's, allowing for what rounding does to that.
fn assert_follows(program: &Program, file: &ModelFile, graph: &Sample, case: &str) {
    let found = Outcome::of(file.runtime(), graph);
    let [mut exact, rounded] =
        [false, true].map(|rounded| Interpreter::run(program, graph, rounded));
    let logits = exact.logits();
    let noise = logits.iter().zip(rounded.logits()).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
    let allowed =
        3e-5 * logits.iter().fold(1.0, |size, logit| logit.abs().max(size)) + 50.0 * noise;
    assert_eq!(found.logits.len(), logits.len(), "{case}");
    for (&found, expected) in found.logits.iter().zip(&logits) {
        assert!(
            (f64::from(found) - expected).abs() <= allowed,
            "logit {found} for {expected}: {case}"
        );
    }
    if file.runtime().is_node_level() {
        return assert!(found.cam.concat().is_empty(), "{case}");
    }
    for (node, shares) in exact.cam().into_iter().enumerate() {
        for (cam, share) in found.cam.iter().zip(shares) {
            let allowed = allowed + 1e-4 * share.value.abs() + share.doubt;
            assert!(
                (f64::from(cam[node]) - share.value).abs() <= allowed,
                "CAM {} for {share:?}: {case}",
                cam[node]
            );
        }
    }
}

#[test]
fn logits_follow_the_f64_interpreter_and_cam_its_finite_differences() {
    for_each_case(|program, file, graph, _, case| assert_follows(program, file, graph, case));
}

#[test]
fn so_do_they_without_any_pass_or_fused_loop() {
    for_each_case(|program, fused, graph, _, case| {
        let unfused = ModelFile::unfused(program).unwrap_or_else(|error| panic!("{error}: {case}"));
        assert_follows(program, &unfused, graph, case);
        let [fused, unfused] =
            [fused, &unfused].map(|file| Outcome::of(file.runtime(), graph).logits);
        let size = fused.iter().fold(1.0, |size, logit| logit.abs().max(size));
        assert!(
            fused.iter().zip(&unfused).all(|(a, b)| (a - b).abs() <= 1e-4 * size),
            "{fused:?}, {unfused:?}: {case}"
        );
    });
}

#[test]
fn a_fused_gcn_counts_one_of_several_self_loops() {
    // Nodes 0 and 3 have as many arcs, from nodes that look alike, and differ in their self-loops.
    let edges =
        [[0, 0], [0, 0], [0, 0], [0, 1], [1, 2], [2, 3], [3, 3], [3, 4], [3, 4], [5, 5], [5, 5]];
    for normalisation in [Normalisation::Mean, Normalisation::Symmetric] {
        let random = &mut Random::new(0);
        let nodes =
            Features { attributes: vec![Features::UNSCALED; ATTRIBUTES], ..Features::default() };
        let mut p = Builder::new(Inputs { parallel_arcs: true, ..nodes.into() });
        let mut h = p.features();
        for inputs in [ATTRIBUTES, 8, 8, 8] {
            let sum = p.gcn(normalisation, h);
            h = p.linear(sum, &random.linear(inputs, 8).relu());
        }
        let logits = p.linear(h, &random.linear(8, 1));
        let program = p.finish(Output::classes(logits, vec!["a".into()])).unwrap();
        let (file, graph) = (export(&program), Sample::plain(6, &edges));
        let stages = file.runtime().stages().0.iter();
        assert_eq!(stages.filter(|stage| stage.kind == StageKind::Fused).count(), 4);
        assert_follows(&program, &file, &graph, &format!("{normalisation:?}"));
    }
}

#[test]
fn the_programs_reach_every_stage_and_every_float_step() {
    let (mut stages, mut steps) = (BTreeSet::new(), BTreeSet::new());
    for seed in 0..PROGRAMS {
        let file = export(&Random::new(seed).program());
        stages.extend(file.runtime().stages().0.iter().map(|stage| stage.kind as u8));
        steps.extend(file.runtime().stages().1.iter().map(|step| step.op as u8));
    }
    assert_eq!(stages, (0..=StageKind::Attribute as u8).collect());
    assert_eq!(steps, (0..Op::Blend as u8).collect());
}

#[test]
fn no_bit_depends_on_the_kernels_the_workspace_or_any_numbering() {
    for_each_case(|_, file, graph, random, case| {
        let (model, expected) = (file.runtime(), Outcome::of(file.runtime().portable(), graph));
        for model in model.with_each_kernels() {
            assert_eq!(
                Outcome::of(model, graph).bits(),
                expected.bits(),
                "{}: {case}",
                model.kernels()
            );
        }
        graph.with_view_for(&model, |view| {
            let words = graphcam_runtime::workspace_words(model.bytes(), view.nodes(), view.arcs());
            let mut workspace = vec![f32::NAN.to_bits(); words];
            assert_eq!(
                Outcome::from(model.explain(view, &mut workspace).unwrap()).bits(),
                expected.bits(),
                "{case}"
            );
            assert_eq!(
                model.predict(view, &mut workspace).unwrap().logits(),
                expected.logits,
                "{case}"
            );
            assert!(model.explain(view, &mut workspace[1..]).is_err(), "{case}");
        });

        let places = random.permutation(graph.labels.len());
        let moved = Outcome::of(model, &random.shuffled(graph.renumbered(&places)));
        let moved = moved.numbered_back(&model, &places);
        assert_eq!(moved.bits(), expected.bits(), "{case}");
    });
}

#[test]
fn a_linear_head_s_offset_is_its_bias_and_any_other_s_the_remainder() {
    for_each_case(|_, file, graph, _, case| {
        let model = file.runtime();
        graph.with_view_for(&model, |view| {
            let workspace = &mut vec![0; model.workspace_words(view.nodes(), view.arcs())];
            let result = model.explain(view, workspace).unwrap();
            assert!(!result.is_exact() || result.offsets() == model.bias(), "{case}");
            assert_eq!(
                result.offsets().len(),
                if model.is_node_level() { 0 } else { model.classes() }
            );
            for (output, (offset, logit)) in
                result.offsets().iter().zip(result.logits()).enumerate()
            {
                let terms = result.cam(output).iter().chain([offset]);
                let size = terms.clone().fold(1.0, |size, term| size + term.abs());
                assert!((terms.sum::<f32>() - logit).abs() <= 1e-5 * size, "{case}");
            }
        });
    });
}

#[test]
fn a_graph_without_nodes_runs() {
    for seed in 0..PROGRAMS {
        let program = Random::new(seed).program();
        assert_follows(
            &program,
            &export(&program),
            &Sample::plain(0, &[]),
            &format!("seed {seed}\n{program}"),
        );
    }
}

#[test]
fn a_file_gives_back_a_program_that_computes_the_same() {
    for seed in 0..PROGRAMS {
        let random = &mut Random::new(seed);
        let (file, graph) = (export(&random.program()), random.small_graph());
        assert_follows(&file.program().unwrap(), &file, &graph, &format!("seed {seed}"));
    }
}
