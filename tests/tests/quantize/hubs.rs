//! A shift for each row: where it is taken, and that it keeps the runtime's promises.

use graphcam::ModelFile;
use graphcam::device::{Chip, Device, Target, VerifyOptions};
use graphcam::program::Reducer;
use graphcam::quantize::compare;
use graphcam_tests::familiar::Gine;
use graphcam_tests::network::{Aggregator, Features, Layer, Network, Pooling, Readout};
use graphcam_tests::random::{Random, Sample};
use graphcam_tests::{Outcome, graphcam, repository, with_edge_data, with_row_shifts};
use rand::RngExt;
use rayon::prelude::*;

use crate::{COVERED, all, gine, relative_error, small_graphs, with_shifts};

/// Small graphs, of which every tenth has grown a hub of 2000 to 3000 leaves.
pub fn threads(random: &mut Random, count: usize) -> Vec<Sample> {
    let mut graphs = small_graphs(random, count);
    for graph in graphs.iter_mut().step_by(10) {
        let (first, nodes) = (graph.labels.len() as u32, random.0.random_range(2000..3000));
        graph.edges.extend((first..nodes).map(|leaf| [0, leaf]));
        graph.labels.resize(nodes as usize, 1);
        graph.attributes.resize(nodes as usize, [0.5, 0.25]);
        graph.directed = false;
    }
    graphs
}

/// Three layers that sum their neighbours.
pub fn summing(random: &mut Random, architecture: &str, pooling: Pooling) -> Network {
    let layers = [2, 8, 8].map(|inputs| {
        let [first, second] = [(); 2].map(|()| random.linear(inputs, 8));
        match architecture {
            "gin" => Layer::gin(Aggregator::Sum, 0.0, vec![first, random.linear(8, 8)]),
            "graphconv" => Layer::graphconv(Aggregator::Sum, first, &second),
            _ => Layer::sage(Aggregator::Sum, Some(random.linear(inputs, inputs)), first, &second),
        }
        .relu()
    });
    let features = Features { attributes: vec![Features::UNSCALED; 2], ..Features::default() };
    let (head, classes) = (random.linear(8, 2), vec!["a".into(), "b".into()]);
    Network::new(features, layers.into(), Readout::Last, pooling, &head, classes)
}

#[test]
fn hubs_leave_the_other_nodes_their_precision() {
    let random = &mut Random::new(0);
    let mut models = Vec::new();
    for architecture in ["gin", "graphconv", "sage"] {
        let poolings = [Pooling::Sum, Pooling::Mean];
        models.extend(poolings.map(|pooling| summing(random, architecture, pooling).export()));
    }
    for pooling in [Reducer::Sum, Reducer::Mean] {
        let parts = Gine { pooling: Some(pooling), head_layers: 1, ..Gine::default() };
        models.push(ModelFile::from_program(&random.gine(parts), None).unwrap());
    }
    let (calibration, new) = (with_edge_data(&threads(random, 40)), threads(random, 20));
    for (case, float) in models.into_iter().enumerate() {
        let [plain, chosen] = [Some(false), None]
            .map(|shifts| (float.clone(), with_shifts(&float, &calibration, shifts)));
        let errors = [(&plain, 1..10), (&chosen, 1..10), (&chosen, 0..1)]
            .map(|(models, graphs)| relative_error(models, &new[graphs]));
        assert!(errors[0] > 0.1 && errors[1] < 0.02 && errors[2] < 0.02, "case {case}: {errors:?}");
        let data = with_edge_data(&new);
        let loss = compare(&float, &chosen.1, &data, &all(&data)).unwrap();
        assert!(loss.class_agreement == 1.0 && loss.saturated == 0, "case {case}: {loss:?}");
        assert!(chosen.1.runtime().has_row_shifts() && chosen.1.runtime().is_integer());
    }
}

#[test]
fn a_model_that_needs_no_shifts_stays_version_1() {
    let data =
        graphcam::data::load(repository("tests/golden/v1/graphs.jsonl"), &Default::default());
    let data = data.unwrap();
    for name in ["gin", "gin-max", "graphconv", "sage", "sage-mean", "gcn", "gcn-mean"] {
        let float = ModelFile::open(repository(&format!("tests/golden/v1/{name}.gcam"))).unwrap();
        let [plain, chosen] = [Some(false), None].map(|shifts| with_shifts(&float, &data, shifts));
        assert_eq!(chosen.runtime().format_version(), 1, "{name}");
        assert!(chosen.bytes() == plain.bytes(), "{name}");
    }
}

/// A float model of each kind in turn, or a random program, and its form with shifts if it has one.
fn shifted(seed: u64, random: &mut Random) -> Option<(ModelFile, ModelFile)> {
    let program = match (seed % 6, seed / 6) {
        (kind @ 0..4, _) if seed < 60 => random.network(COVERED[kind as usize]).program(),
        (kind, round) if seed < 60 => random.gine(gine(2 * round + kind % 2)),
        _ => random.program(),
    };
    let float = ModelFile::from_program(&program, None).unwrap();
    let integer = with_row_shifts(&float, &small_graphs(random, 40));
    assert!(integer.is_ok() || seed >= 60, "seed {seed}: {integer:?}");
    Some((float, integer.ok()?))
}

#[test]
fn shifted_models_stay_close_and_no_bit_depends_on_numbering_or_workspace() {
    let cases = (0..360).into_par_iter().filter_map(|seed| {
        let random = &mut Random::new(seed);
        let (float, integer) = shifted(seed, random)?;
        let (model, samples) = (integer.runtime(), small_graphs(random, 8));
        let [old, new] = [float.runtime(), model].map(|model| {
            Vec::from_iter(samples.iter().flat_map(|graph| Outcome::of(model, graph).logits))
        });
        let error = crate::root_mean_square_error(&old, &new);
        assert!(error < 0.02, "seed {seed}: {error}");
        for graph in samples {
            let places = random.permutation(graph.labels.len());
            let moved = random.shuffled(graph.renumbered(&places));
            let found = moved.with_view_for(&model, |view| {
                let words =
                    graphcam_runtime::workspace_words(model.bytes(), view.nodes(), view.arcs());
                let workspace = &mut vec![f32::NAN.to_bits(); words];
                Outcome::from(model.portable().explain(view, workspace).unwrap())
            });
            let found = found.numbered_back(&model, &places);
            assert_eq!(found.bits(), Outcome::of(model, &graph).bits(), "seed {seed}");
        }
        Some(())
    });
    assert!(cases.count() > 60);
}

#[test]
fn shifted_models_give_the_same_bits_on_every_target() {
    (0..12).into_par_iter().for_each(|seed| {
        let random = &mut Random::new(seed);
        let (_, integer) = shifted(seed, random).unwrap();
        let mut graphs = small_graphs(random, 5);
        graphs.extend([crate::star(2), crate::star(3000)]);
        let data = with_edge_data(&graphs);
        let chips = [Chip::CortexM4, Chip::CortexM0, Chip::Riscv32].map(Target::Chip);
        for target in chips.into_iter().chain([Target::Wasm]) {
            let mut device = Device::emulate(target, &integer, None).unwrap();
            let found = device.verify(&integer, &data, &VerifyOptions::default()).unwrap();
            let case = format!("seed {seed} on {target:?}: {found:?}");
            assert!(found.graphs > 0 && found.mismatches == 0, "{case}");
            assert!(found.skipped == 0 || target == Target::Chip(Chip::CortexM0), "{case}");
            assert!(found.stack_bytes.is_none_or(|bytes| bytes <= 4096), "{case}");
        }
    });
}

#[test]
fn inspect_names_the_shifts_and_their_feature() {
    let model = repository("tests/golden/v2/gin-shifts.gcam");
    let report = graphcam!("inspect", model, "--json").json();
    assert_eq!((&report["integer"], &report["row_shifts"]), (&true.into(), &true.into()));
    assert_eq!(
        report["cargo_features"],
        serde_json::json!(["integer", "gin", "program", "shifts"])
    );
    assert!(graphcam!("inspect", model).ok().stdout.contains("a shift for each row"));
}

#[test]
#[cfg(feature = "torch")]
#[cfg_attr(not(public_data), ignore = "needs GRAPHCAM_DATA")]
fn a_gin_on_reddit_keeps_its_classes_and_its_cam() {
    let folder = tempfile::tempdir().unwrap();
    let [float, out] = ["float.gcam", "integer.gcam"].map(|name| folder.path().join(name));
    let data = graphcam_tests::public("data/gin/REDDIT-BINARY");
    graphcam!("train", data, "--epochs", "20", "--out", float).ok();
    let report = graphcam!("quantize", float, "--calibrate", data, "--out", out, "--json").json();
    assert!(report["split"] == "test" && report["row_shifts"] == true, "{report}");
    for figure in ["class_agreement", "cam_rank_correlation"] {
        assert!(report[figure].as_f64().unwrap() >= 0.98, "{report}");
    }
}
