//! Integer models, against their float originals.

mod hubs;
mod progress;
mod warnings;
mod wide;

use graphcam::data::{self, Dataset, ReadOptions};
use graphcam::device::{Chip, Device, Target, VerifyOptions};
use graphcam::program::{Function, Program, Reducer, Task};
use graphcam::quantize::{Options, compare, quantize};
use graphcam::{ModelFile, analysis};
use graphcam_runtime::format::{LayerRecord, tag, take};
use graphcam_tests::familiar::Gine;
use graphcam_tests::network::{Aggregator, Features, Layer, LayerKind, Network, Pooling, Readout};
use graphcam_tests::random::{Random, Sample};
use graphcam_tests::{Outcome, graphcam, models_in, public, repository, with_edge_data};

const COVERED: [&str; 4] = ["gin", "graphconv", "sage", "gcn"];

fn lines(samples: &[Sample]) -> String {
    samples.iter().map(|sample| sample.json() + "\n").collect()
}

fn dataset(samples: &[Sample]) -> Dataset {
    Dataset::from_json("random", &lines(samples)).unwrap()
}

fn all(data: &Dataset) -> Vec<usize> {
    (0..data.graphs().len()).collect()
}

fn graphs(random: &mut Random, count: usize) -> Vec<Sample> {
    (0..count).map(|_| random.graph()).collect()
}

/// Calibrated on all of `data`.
fn with_shifts(float: &ModelFile, data: &Dataset, row_shifts: Option<bool>) -> ModelFile {
    let mut options = Options::default();
    options.row_shifts = row_shifts;
    quantize(float, data, &all(data), &options).unwrap()
}

/// The float model, and the integer one.
fn pair(network: &Network, calibration: &[Sample]) -> (ModelFile, ModelFile) {
    let (float, data) = (network.export(), dataset(calibration));
    let integer = with_shifts(&float, &data, None);
    assert!(integer.runtime().is_integer());
    (float, integer)
}

/// The root mean square error of the integer model's CAM, relative to that of the float CAM itself.
fn relative_error((float, integer): &(ModelFile, ModelFile), samples: &[Sample]) -> f32 {
    let cam = |model: &ModelFile| -> Vec<_> {
        let model = model.runtime();
        samples.iter().flat_map(|sample| Outcome::of(model, sample).cam.concat()).collect()
    };
    root_mean_square_error(&cam(float), &cam(integer))
}

/// Relative to the root mean square of `float`.
fn root_mean_square_error(float: &[f32], integer: &[f32]) -> f32 {
    let errors: f32 =
        float.iter().zip(integer).map(|(float, integer)| (float - integer).powi(2)).sum();
    (errors / float.iter().map(|share| share * share).sum::<f32>().max(f32::MIN_POSITIVE)).sqrt()
}

/// One layer on these features, with a ReLU.
fn small(random: &mut Random, features: Features, layer: Layer) -> Network {
    let (head, classes) = (random.linear(layer.outputs(), 2), vec!["a".into(), "b".into()]);
    Network::new(features, vec![layer.relu()], Readout::Last, Pooling::Sum, &head, classes)
}

#[test]
fn random_networks_stay_close_on_new_graphs_and_renumbering_changes_no_bit() {
    for (seed, architecture) in (0..60).zip(COVERED.into_iter().cycle()) {
        let mut random = Random::new(seed);
        let models = pair(&random.network(architecture), &graphs(&mut random, 40));
        let samples = graphs(&mut random, 8);
        let error = relative_error(&models, &samples);
        assert!(error < 0.02, "{architecture}, seed {seed}: {error}");
        for sample in samples {
            let places = random.permutation(sample.labels.len());
            let model = models.1.runtime();
            let moved =
                Outcome::of(model, &sample.renumbered(&places)).numbered_back(&model, &places);
            assert_eq!(
                moved.bits(),
                Outcome::of(models.1.runtime(), &sample).bits(),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn attributes_of_very_different_sizes_keep_their_precision() {
    let mut random = Random::new(1);
    let mut linear = random.linear(5, 16);
    linear.weight.column_mut(0).scale_mut(1e-5);
    linear.weight.column_mut(1).scale_mut(1e4);
    let labels = graphcam_tests::random::LABELS.map(String::from).to_vec();
    let features =
        Features { attributes: vec![[0.0, 1e5], [0.0, 1e-4]], labels, ..Features::default() };
    let network = small(&mut random, features, Layer::gin(Aggregator::Sum, 0.0, vec![linear]));
    let error = relative_error(&pair(&network, &graphs(&mut random, 40)), &graphs(&mut random, 10));
    assert!(error < 0.005, "{error}");
}

fn star(leaves: u32) -> Sample {
    Sample::plain(leaves as usize + 1, &(1..=leaves).map(|leaf| [0, leaf]).collect::<Vec<_>>())
}

#[test]
fn a_graph_beyond_the_headroom_is_reported_as_saturated() {
    let mut random = Random::new(2);
    let features = Features { constants: 1, constant: 1.0, ..Features::default() };
    let layer = Layer::graphconv(Aggregator::Sum, random.linear(1, 8), &random.linear(1, 8));
    let network = small(&mut random, features, layer);
    let (float, integer) = pair(&network, &[star(2), star(5)]);
    let data = dataset(&[star(5), star(12), star(500)]);
    let mut runner = integer.runner();
    assert_eq!(
        [0, 1, 2].map(|graph| runner.explain(&data, graph).unwrap().saturated()),
        [false, false, true]
    );
    assert_eq!(compare(&float, &integer, &data, &all(&data)).unwrap().saturated, 1);

    let mut options = Options::default();
    options.headroom = 256.0;
    let roomy = quantize(&float, &data, &[0], &options).unwrap();
    assert_eq!(compare(&float, &roomy, &data, &all(&data)).unwrap().saturated, 0);
    // Calibrated on a hub, the aggregate is shifted and the node's own half is not.
    let hubs = [star(1), star(3000), star(700)];
    let integer = with_shifts(&float, &dataset(&hubs), Some(false));
    let models = (float, integer);
    let layer: LayerRecord<'_> =
        take(&mut models.1.runtime().section(tag::LAYERS).unwrap()).unwrap();
    assert!(layer.fixed_point.shift > 4);
    assert!(relative_error(&models, &hubs) < 0.01);
}

#[test]
fn dead_layers_and_the_least_calibration_give_a_sound_model() {
    let mut random = Random::new(3);
    let features = Features { attributes: vec![[0.5, 1.0]; 2], ..Features::default() };
    let mut dead = random.linear(2, 4);
    dead.weight.fill(0.0);
    dead.bias.fill(-1.0);
    let layer = Layer::gin(Aggregator::Max, 0.0, vec![dead, random.linear(4, 8)]);
    let models = pair(&small(&mut random, features, layer), &[star(0)]);
    assert!(relative_error(&models, &[star(3)]) < 0.001);
}

#[test]
fn random_integer_networks_give_the_same_bits_on_every_chip() {
    for (seed, architecture) in (100..108).zip(COVERED.into_iter().cycle()) {
        let mut random = Random::new(seed);
        // Calibration on one small graph leaves some of the others to saturate.
        let calibration = if seed < 104 { graphs(&mut random, 20) } else { vec![star(1)] };
        let (_, integer) = pair(&random.network(architecture), &calibration);
        let mut samples = graphs(&mut random, 20);
        samples.retain(|sample| sample.labels.len() <= 20);
        let data = dataset(&samples);
        for chip in [Chip::CortexM4, Chip::CortexM0, Chip::Riscv32] {
            let mut device = Device::emulate(Target::Chip(chip), &integer, None).unwrap();
            let found = device.verify(&integer, &data, &VerifyOptions::default()).unwrap();
            assert_eq!(
                (found.graphs, found.mismatches),
                (samples.len(), 0),
                "seed {seed} on {chip:?}"
            );
        }
    }
}

fn small_graphs(random: &mut Random, count: usize) -> Vec<Sample> {
    (0..count).map(|_| random.small_graph()).collect()
}

/// As [`pair`], for a program.
fn quantized(program: &Program, calibration: &[Sample]) -> graphcam::Result<[ModelFile; 2]> {
    let (float, data) = (ModelFile::from_program(program, None)?, with_edge_data(calibration));
    let integer = quantize(&float, &data, &all(&data), &Options::default())?;
    assert!(integer.runtime().is_integer());
    Ok([float, integer])
}

/// Every combination of its parts, in turn.
fn gine(seed: u64) -> Gine {
    let poolings = [Some(Reducer::Sum), Some(Reducer::Mean), None];
    Gine {
        tables: seed & 1 == 0,
        residual: seed & 2 == 0,
        head_layers: if seed & 4 == 0 { 3 } else { 1 },
        pooling: poolings[seed as usize % 3],
        task: if seed.is_multiple_of(5) { Task::Regress } else { Task::Classify },
        ..Gine::default()
    }
}

#[test]
fn gine_with_tables_residuals_and_relu_heads_stays_close_on_new_graphs() {
    for seed in 0..24 {
        let (random, parts) = (&mut Random::new(seed), gine(seed));
        let models = quantized(&random.gine(parts), &small_graphs(random, 60)).unwrap();
        let samples = small_graphs(random, 20);
        let [float, integer] = models.each_ref().map(|model| {
            Vec::from_iter(samples.iter().map(|graph| Outcome::of(model.runtime(), graph)))
        });
        let error = |part: fn(&Outcome) -> Vec<f32>| {
            let [a, b] = [&float, &integer].map(|all| Vec::from_iter(all.iter().flat_map(part)));
            root_mean_square_error(&a, &b)
        };
        let [logits, cam] = [error(|all| all.logits.clone()), error(|all| all.cam.concat())];
        // Where a ReLU of the head flips, CAM jumps.
        let allowed = if parts.head_layers > 1 { 0.1 } else { 0.02 };
        assert!(logits < 0.02 && cam < allowed, "{parts:?}: {logits}, {cam}");
        assert!(models[1].bytes().len() < models[0].bytes().len(), "{parts:?}");
    }
}

#[test]
fn integer_gines_give_the_same_bits_on_every_target() {
    for seed in 0..6 {
        let random = &mut Random::new(seed);
        // Calibration on one small graph leaves some of the others to saturate.
        let calibration = if seed < 4 { small_graphs(random, 20) } else { vec![star(1)] };
        let [_, integer] = quantized(&random.gine(gine(seed)), &calibration).unwrap();
        let data = with_edge_data(&small_graphs(random, 8));
        let chips = [Chip::CortexM4, Chip::CortexM0, Chip::Riscv32].map(Target::Chip);
        for target in chips.into_iter().chain([Target::Wasm]) {
            let mut device = Device::emulate(target, &integer, None).unwrap();
            let found = device.verify(&integer, &data, &VerifyOptions::default()).unwrap();
            assert_eq!((found.graphs, found.mismatches), (8, 0), "seed {seed} on {target:?}");
        }
    }
}

#[test]
fn an_operation_without_an_integer_form_is_refused_by_its_name() {
    let random = &mut Random::new(0);
    let calibration = small_graphs(random, 5);
    for (activation, name) in [(Function::Gelu, "gelu"), (Function::Tanh, "tanh")] {
        let program = random.gine(Gine { activation, ..Gine::default() });
        let error = quantized(&program, &calibration).unwrap_err().to_string();
        assert!(
            error.contains(&format!(
                "from layer 1 on, the model has operations without an integer form: {name}."
            )),
            "{error}"
        );
    }
    let mut done = 0;
    for seed in 0..300 {
        let program = Random::new(seed).program();
        let Err(error) = quantized(&program, &calibration) else {
            done += 1;
            continue;
        };
        let error = error.to_string();
        let (_, names) = error.split_once("integer form: ").unwrap_or_else(|| panic!("{error}"));
        // As `inspect --program` prints it, after the passes.
        let program = ModelFile::from_program(&program, None).unwrap().program().unwrap();
        let first = names.split([' ', ',', '.']).next().unwrap();
        assert!(
            program.values().any(|value| program[value].op.name() == first),
            "{error}\n{program}"
        );
    }
    assert!(done > 0);
}

/// Holds each shipped float model that was trained on `data` to the targets. Returns their number.
fn shipped_models_meet_the_targets(data: &Dataset) -> usize {
    let mut count = 0;
    for (path, float) in models_in("models") {
        let program = float.program().unwrap();
        let covered = program.layer_kinds().iter().all(|kind| COVERED.contains(kind));
        let (Ok(test), true) =
            (analysis::test_graphs(&float, data), covered && !float.runtime().is_integer())
        else {
            continue;
        };
        let training: Vec<_> =
            all(data).into_iter().filter(|graph| !test.contains(graph)).collect();
        let integer = quantize(&float, data, &training, &Options::default()).unwrap();
        let loss = compare(&float, &integer, data, &test).unwrap();
        let context = format!("{}: {loss:?}", path.display());
        assert!(loss.class_agreement >= 0.98 && loss.saturated == 0, "{context}");
        assert!(
            loss.cam_rank_correlation.unwrap() > 0.99 && !loss.plausibility.is_empty(),
            "{context}"
        );
        assert!(
            loss.plausibility.values().all(|both| (both.float - both.integer).abs() <= 0.01),
            "{context}"
        );
        if program.layers.len() == 4 && program[program.layers[3].value].width == 32 {
            assert!(2 * loss.model_bytes.float >= 5 * loss.model_bytes.integer, "{context}");
        }
        count += 1;
    }
    count
}

#[test]
fn the_ba2grid_models_meet_the_targets() {
    assert!(
        shipped_models_meet_the_targets(&data::load("ba2grid", &ReadOptions::default()).unwrap())
            >= 2
    );
}

#[test]
#[cfg_attr(not(public_data), ignore = "needs GRAPHCAM_DATA")]
fn the_mutag_model_meets_the_targets() {
    assert!(
        shipped_models_meet_the_targets(
            &data::load(public("data/tu/MUTAG"), &ReadOptions::default()).unwrap()
        ) >= 1
    );
}

#[test]
fn the_command_calibrates_on_the_training_graphs_and_keeps_the_split() {
    let folder = tempfile::tempdir().unwrap();
    let (float, out) = (repository("models/ba2grid-gin1.gcam"), folder.path().join("integer.gcam"));
    let report =
        graphcam!("quantize", float, "--calibrate", "ba2grid", "--out", out, "--json").json();
    assert_eq!((&report["calibration_graphs"], &report["graphs"]), (&1600.into(), &400.into()));
    assert_eq!(report["model_bytes"]["integer"], out.metadata().unwrap().len());
    for (model, kind) in [(&float, "float"), (&out, "integer")] {
        let scores = graphcam!("eval", model, "ba2grid", "--split", "test", "--json").json();
        assert_eq!(scores["accuracy"], report["accuracy"][kind]);
        assert_eq!(scores["plausibility"]["motif"]["mean"], report["plausibility"]["motif"][kind]);
    }
    let [before, after] =
        [&float, &out].map(|path| ModelFile::open(path).unwrap().provenance().unwrap());
    assert_eq!((after.norms, after.seed), (before.norms, before.seed));
    graphcam!("quantize", out, "--calibrate", "ba2grid", "--out", out)
        .fails(2, &["integer model already"]);
}

#[test]
fn the_comparison_sees_a_model_that_is_wrong() {
    let data = data::load("ba2grid", &ReadOptions::default()).unwrap();
    let float = ModelFile::open(repository("models/ba2grid-gin1.gcam")).unwrap();
    let mut opposite = Network::of(&float);
    opposite.bias.iter_mut().for_each(|bias| *bias = -*bias);
    opposite.layers[0].head.as_mut().unwrap().weight.neg_mut();
    let loss = compare(&float, &opposite.export(), &data, &all(&data)[..50]).unwrap();
    assert_eq!(loss.class_agreement, 0.0);
    assert!(
        loss.cam_rank_correlation.unwrap() < -0.999 && loss.probability_change > 0.9,
        "{loss:?}"
    );
}

#[test]
fn what_has_no_integer_form_is_refused_and_graphs_need_no_classes() {
    let folder = tempfile::tempdir().unwrap();
    let [model, data, out] =
        ["float.gcam", "graphs.jsonl", "out.gcam"].map(|name| folder.path().join(name));
    let mut random = Random::new(4);
    std::fs::write(&data, lines(&graphs(&mut random, 5))).unwrap();
    let run = |network: &Network, headroom| {
        network.export().save(&model).unwrap();
        graphcam!("quantize", model, "--calibrate", data, "--out", out, "--headroom", headroom)
    };
    run(&random.network("pna"), "4")
        .fails(2, &["float.gcam: from layer 1 on", "moments", "PNA", "GIN, GINE, GraphConv"]);
    run(&random.network("gesn"), "4").fails(2, &["reservoir", "GESN"]);
    let mut gin = random.network("gin");
    run(&gin, "0.5").fails(2, &["from 1 to 256"]);
    run(&gin, "NaN").fails(2, &["from 1 to 256"]);
    assert!(!out.exists());
    let printed = run(&gin, "4").ok();
    assert!(printed.stdout.contains("accuracy              unknown"), "{printed:?}");
    assert!(printed.stderr.contains("compared on the calibration graphs"), "{printed:?}");
    gin.layers[0].kind = LayerKind::Gin { aggregator: Aggregator::Sum, epsilon: 9.0 };
    run(&gin, "4").fails(2, &["1 + ε"]);
}
