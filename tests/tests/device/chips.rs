//! `verify --emulate` on each chip.

use std::path::Path;

use graphcam::device::{Chip, Device, Target, Verification, VerifyOptions};
use graphcam::{ModelFile, data};
use graphcam_tests::network::{Aggregator, Features, Layer, Network, Pooling, Readout};
use graphcam_tests::random::{ARCHITECTURES, Random, Sample};
use graphcam_tests::{graphcam, models_in, public, repository, with_edge_data};
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::{Files, path, tiny};

pub const CHIPS: [Chip; 6] =
    [Chip::CortexM4, Chip::CortexM0, Chip::Riscv32, Chip::CortexM33, Chip::CortexM55, Chip::Rp2040];

/// Through the library, which spares the many cases a start of the program each.
fn verify_on(chip: Chip, model: &ModelFile, data: &Path, limit: usize) -> Verification {
    let data = data::load(data, &data::ReadOptions::default()).unwrap();
    let mut options = VerifyOptions::default();
    options.limit = Some(limit);
    let mut device = Device::emulate(Target::Chip(chip), model, None).unwrap();
    device.verify(model, &data, &options).unwrap()
}

fn counts(report: &Value) -> [u64; 3] {
    ["graphs", "skipped", "mismatches"].map(|key| report[key].as_u64().unwrap())
}

/// Three GIN layers on the degree.
fn three_layers() -> Network {
    let mut random = Random::new(3);
    let layers =
        [4, 8, 8].map(|inputs| Layer::gin(Aggregator::Sum, 0.0, vec![random.linear(inputs, 8)]));
    let features = Features { degrees: 4, ..Features::default() };
    let (classifier, classes) = (random.linear(8, 2), vec!["a".into(), "b".into()]);
    Network::new(features, layers.into(), Readout::Last, Pooling::Sum, &classifier, classes)
}

#[test]
fn every_shipped_model_gives_the_hosts_bits_on_every_chip() {
    let files = Files::new();
    for (path, model) in models_in("models") {
        // The graphs are made here, since some of the models' own data is not always at hand.
        let runtime = model.runtime();
        let labels: Vec<_> = runtime.label_names().collect();
        let is_of_molecules = model.provenance().unwrap().featurizer.is_some();
        let mut random = Random::new(2);
        let graphs = std::iter::repeat_with(|| random.graph());
        let lines = graphs.filter(|graph| (8..=16).contains(&graph.labels.len())).take(4).map(|graph| {
            let mut json: Value = serde_json::from_str(&graph.json()).unwrap();
            for (index, node) in json["nodes"].as_array_mut().unwrap().iter_mut().enumerate() {
                *node = json!({"id": index, "label": labels.get(graph.labels[index]).unwrap_or(&"none")});
                if runtime.attributes() > 0 {
                    // An atom's attributes pick rows of tables.
                    let x = if is_of_molecules { (index % 2) as f32 } else { graph.attributes[index][0] };
                    node["x"] = json!(vec![x; runtime.attributes()]);
                }
            }
            for (index, edge) in json["edges"].as_array_mut().unwrap().iter_mut().enumerate() {
                if let Some(bond) = runtime.edge_label_names().nth(index % runtime.edge_labels().max(1)) {
                    edge["label"] = json!(bond);
                }
                if runtime.edge_attributes() > 0 {
                    edge["x"] = json!(vec![index % 2; runtime.edge_attributes()]);
                }
            }
            json["multigraph"] = json!(runtime.keeps_parallel_arcs());
            format!("{json}\n")
        });
        let data = files.path("graphs.jsonl");
        std::fs::write(&data, lines.collect::<String>()).unwrap();
        CHIPS.into_par_iter().for_each(|chip| {
            let found = verify_on(chip, &model, &data, 4);
            let counts = [found.graphs, found.skipped, found.mismatches];
            assert_eq!(counts, [4, 0, 0], "{} on {chip:?}: {found:?}", path.display());
            // The allowance of `inspect`'s memory plan.
            assert!((500..=4096).contains(&found.stack_bytes.unwrap()), "{found:?}");
        });
    }
}

#[test]
fn random_networks_of_every_architecture_give_the_hosts_bits() {
    let files = Files::new();
    let data = files.random_graphs(6);
    for (seed, architecture) in (0..).zip(ARCHITECTURES.iter().chain(&["mixed"]).cycle().take(21)) {
        let model = Random::new(seed).network(architecture).export();
        // Soft float is slow to emulate.
        let (chip, limit) = if seed < 14 { (Chip::CortexM4, 6) } else { (Chip::Riscv32, 1) };
        let found = verify_on(chip, &model, &data, limit);
        let counts = [found.graphs, found.skipped, found.mismatches];
        assert_eq!(counts, [limit, 0, 0], "{architecture}, seed {seed}: {found:?}");
    }
}

#[test]
fn random_programs_give_the_hosts_bits_on_every_chip_and_in_webassembly() {
    (0..60).into_par_iter().for_each(|seed| {
        let random = &mut Random::new(seed);
        let program = random.program();
        let model = ModelFile::from_program(&program, None).unwrap();
        // The micro:bit has room only for the smallest graphs under the widest programs.
        let mut graphs = [(); 3].map(|()| random.small_graph());
        graphs[0] = Sample { directed: true, ..Sample::plain(3, &[[0, 1], [2, 1], [2, 2]]) };
        let data = with_edge_data(&graphs);
        let chips = CHIPS[..3].iter().chain([&CHIPS[3 + seed as usize % 3]]);
        for target in chips.copied().map(Target::Chip).chain([Target::Wasm]) {
            let mut device = Device::emulate(target, &model, None).unwrap();
            let found = device.verify(&model, &data, &VerifyOptions::default()).unwrap();
            let case = format!("seed {seed} on {target:?}: {found:?}\n{program}");
            assert_eq!(found.mismatches, 0, "{case}");
            assert!(found.skipped == 0 || target == Target::Chip(Chip::CortexM0), "{case}");
            assert!(found.stack_bytes.is_none_or(|bytes| bytes <= 4096), "{case}");
        }
    });
}

#[test]
#[cfg_attr(not(public_data), ignore = "needs GRAPHCAM_DATA")]
fn a_gin_of_3_by_32_explains_all_of_mutag_on_the_micro_bit_in_12_kb() {
    let (model, data) = (repository("models/mutag-gin3.gcam"), public("data/tu/MUTAG"));
    let report = graphcam!("verify", model, data, "--emulate", "cortex-m0", "--json").json();
    assert_eq!(counts(&report), [188, 0, 0]);
    assert!(report["ram_bytes"].as_u64().unwrap() <= 12 * 1024, "{}", report["ram_bytes"]);
}

#[test]
#[cfg_attr(not(public_data), ignore = "needs GRAPHCAM_DATA")]
fn a_gine_of_3_by_32_and_a_gat_explain_all_of_mutag_in_16_kb() {
    for model in ["models/mutag-gine3.gcam", "models/mutag-gat3.gcam"] {
        let (model, data) = (repository(model), public("data/tu/MUTAG"));
        let report = graphcam!("verify", model, data, "--emulate", "cortex-m4", "--json").json();
        assert_eq!(counts(&report), [188, 0, 0]);
        assert!(report["ram_bytes"].as_u64().unwrap() <= 16 * 1024, "{}", report["ram_bytes"]);
    }
}

/// The RP2040's firmware starts only if its own floats flush subnormal numbers.
#[test]
fn subnormal_numbers_survive_on_every_chip() {
    let mut random = Random::new(4);
    let mut small = |inputs, outputs| {
        let mut linear = random.linear(inputs, outputs);
        linear.bias *= 1e-40;
        linear
    };
    let layers = vec![
        Layer::gin(Aggregator::Max, 0.5, vec![small(2, 32)]),
        Layer::gin(Aggregator::Mean, 0.0, vec![small(32, 32)]),
    ];
    let features = Features { attributes: vec![[0.0, 1.0]; 2], ..Features::default() };
    let classes = vec!["a".into(), "b".into()];
    let float =
        Network::new(features, layers, Readout::Last, Pooling::Mean, &small(32, 2), classes)
            .export();
    let nodes = (0..5).map(|id| json!({"id": id, "x": [1e-40 * f64::from(id), 3e-41]}));
    let graph = json!({"nodes": Vec::from_iter(nodes), "edges": [[0, 1], [1, 2], [1, 3], [3, 4]]});
    let files = Files::new();
    std::fs::write(files.path("small.json"), graph.to_string()).unwrap();
    let data = data::load(files.path("small.json"), &Default::default()).unwrap();
    assert!(float.runner().explain(&data, 0).unwrap().all_cam().iter().all(|x| x.is_subnormal()));
    for chip in CHIPS {
        let found = verify_on(chip, &float, &files.path("small.json"), 1);
        assert_eq!([found.graphs, found.mismatches], [1, 0], "{chip:?}: {found:?}");
    }
}

#[test]
fn the_rp2040_alone_has_cycles_and_its_instructions_are_a_cortex_m0_s() {
    let model = repository("models/ba2grid-gin3-int8.gcam");
    let report = |chip| {
        graphcam!("verify", model, "ba2grid", "--emulate", chip, "--limit=1", "--json").json()
    };
    let (rp2040, micro_bit) = (report("rp2040"), report("cortex-m0"));
    let [cycles, instructions, under_qemu] =
        [&rp2040["cycles"], &rp2040["instructions"], &micro_bit["instructions"]]
            .map(|counts| counts[0].as_f64().unwrap());
    assert!((instructions / under_qemu - 1.0).abs() < 0.01, "{instructions} {under_qemu}");
    assert!((1.2..2.0).contains(&(cycles / instructions)), "{cycles} {instructions}");
    assert!(micro_bit.get("cycles").is_none());
}

#[test]
fn one_changed_weight_is_refused_and_then_traced_to_its_layer() {
    let files = Files::new();
    let model = files.model("host.gcam", &three_layers().export());
    // Only a node of degree 3 reads the changed weight of layer 1, and only the star has one.
    let data = files.graphs(&[path(3), Sample::plain(4, &[[0, 1], [0, 2], [0, 3]])]);
    let verify = |change: &dyn Fn(&mut Network), flag: &str| {
        let mut network = three_layers();
        change(&mut network);
        let other = files.model("device.gcam", &network.export());
        graphcam!("verify", model, data, "--emulate", "cortex-m4", "--device-model", other, flag)
    };

    let first = |network: &mut Network| network.layers[0].update[0].weight[(5, 3)] += 0.25;
    verify(&first, "--json").fails(1, &["holds another model", "--compare-anyway"]);
    let run = verify(&first, "--compare-anyway");
    let run =
        run.fails(1, &["graph 1: the first layer that differs is layer 1", "4 of 32", "2.50e-1"]);
    assert!(run.stdout.starts_with("2 graphs compared bit for bit: 1 mismatch, 0 skipped"));

    let third = |network: &mut Network| network.layers[2].update[0].weight[(0, 0)] += 1e-4;
    verify(&third, "--compare-anyway").fails(1, &["graph 0", "is layer 3"]);
    verify(&|network| network.bias[1] += 0.5, "--compare-anyway")
        .fails(1, &["graph 0: every layer agrees", "1 of 8", "5.00e-1"]);
}

#[test]
fn graphs_beyond_capacity_are_counted_and_never_pass() {
    let files = Files::new();
    // For the micro:bit, the workspace of the one is too large, and the other itself.
    let data = files.graphs(&[path(200), path(1000), path(5)]);
    let report = graphcam!("verify", tiny(), data, "--emulate", "cortex-m0", "--json").json();
    assert_eq!((counts(&report), &report["skipped_graphs"]), ([1, 2, 0], &json!([0, 1])));
    for (limit, cause) in [("2", "no graph fits"), ("0", "no graph was chosen")] {
        graphcam!("verify", tiny(), data, "--emulate", "cortex-m0", "--limit", limit)
            .fails(1, &[cause]);
    }
}

#[test]
fn instructions_repeat_exactly_and_grow_with_the_graph() {
    let files = Files::new();
    let data = files.graphs(&[path(20), path(40), path(60), path(20)]);
    for chip in CHIPS.map(Chip::name) {
        let report = graphcam!("verify", tiny(), data, "--emulate", chip, "--json").json();
        let [a, b, c, again]: [u64; 4] =
            serde_json::from_value(report["instructions"].clone()).unwrap();
        assert_eq!(a, again, "{chip}");
        assert!(a < b && (b - a).abs_diff(c - b) < (b - a) / 10, "{chip}: {a}, {b}, {c}");
        let plan =
            graphcam!("inspect", tiny(), "--max-nodes", "60", "--max-edges", "59", "--json").json();
        let [workspace, stack] =
            [&plan["workspace_bytes"], &report["stack_bytes"]].map(|bytes| bytes.as_u64().unwrap());
        assert_eq!(report["ram_bytes"], workspace + stack);
    }
}

#[test]
fn a_missing_or_wrong_image_is_named() {
    let files = Files::new();
    let (data, folder) = (files.graphs(&[path(2)]), files.path(""));
    let verify =
        || graphcam!("verify", tiny(), data, "--emulate", "cortex-m4", "--firmware", folder);
    verify().fails(2, &["holds no cortex-m4.elf", "cargo xtask firmware"]);
    std::fs::write(files.path("cortex-m4.elf"), "text").unwrap();
    verify().fails(2, &["no ELF file"]);
    std::fs::copy(repository("target/firmware/riscv32.elf"), files.path("cortex-m4.elf")).unwrap();
    verify().fails(2, &["QEMU stopped", "built for this chip"]);
}

#[cfg(target_os = "linux")]
#[test]
fn qemu_does_not_outlive_a_program_that_is_killed() {
    use std::time::{Duration, Instant};

    fn wait_for<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
        let began = Instant::now();
        loop {
            if let Some(found) = found() {
                return found;
            }
            assert!(began.elapsed() < Duration::from_secs(60), "still waiting for {what}");
            std::thread::sleep(Duration::from_millis(10));
        }
    }
    // Each process's id, with its name, state and parent.
    let status = |id: &str| std::fs::read_to_string(format!("/proc/{id}/stat")).unwrap_or_default();
    let mut program = std::process::Command::new(env!("CARGO_BIN_EXE_graphcam-under-test"));
    program.arg("verify").arg(repository("models/ba2grid-gin3.gcam"));
    let mut program = program.args(["ba2grid", "--emulate", "cortex-m0"]).spawn().unwrap();
    let parent = program.id().to_string();
    let child = |name: &str| {
        let ids = std::fs::read_dir("/proc")
            .unwrap()
            .filter_map(|entry| entry.ok()?.file_name().into_string().ok());
        ids.into_iter().find(|id| {
            let status = status(id);
            status.contains(name) && status.split(' ').nth(3) == Some(&parent)
        })
    };
    let qemu = wait_for("QEMU and its guard", || child("(sh)").and(child("(qemu")));
    program.kill().and_then(|()| program.wait()).unwrap();
    wait_for("QEMU to end", || {
        matches!(status(&qemu).split(' ').nth(2), None | Some("Z")).then_some(())
    });
}
