//! An integer model that is far from its original is called so, with the likely cause.

use graphcam::ModelFile;
use graphcam::program::Task;
use graphcam_tests::graphcam;
use graphcam_tests::network::{Linear, Network, Pooling, Readout};
use graphcam_tests::random::{Random, Sample};
use graphcam_tests::{Outcome, network::Features};
use serde_json::Value;

use crate::hubs::{summing, threads};
use crate::{lines, small_graphs};

/// The report, once stderr is known to carry the same warning.
fn report(model: &ModelFile, [calibration, other]: [&[Sample]; 2], row_shifts: &str) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let [float, first, second, out] =
        ["float.gcam", "a.jsonl", "b.jsonl", "out.gcam"].map(|name| folder.path().join(name));
    model.save(&float).unwrap();
    std::fs::write(&first, lines(calibration)).unwrap();
    std::fs::write(&second, lines(other)).unwrap();
    let run = graphcam!(
        "quantize",
        float,
        "--calibrate",
        first,
        "--compare",
        second,
        "--out",
        out,
        "--json",
        "--row-shifts",
        row_shifts
    );
    let (stderr, report) = (run.stderr.clone(), run.json());
    let said = stderr.lines().find_map(|line| line.strip_prefix("warning: "));
    assert_eq!(said, report["warning"].as_str(), "{stderr}");
    assert_eq!(said.is_some(), report["likely_cause"].is_string());
    report
}

/// Moves the bias so that half of `graphs` fall into each class.
fn balanced(mut network: Network, graphs: &[Sample]) -> Network {
    let model = network.export();
    let logits = graphs.iter().map(|graph| Outcome::of(model.runtime(), graph).logits);
    let mut margins = Vec::from_iter(logits.map(|logits| logits[0] - logits[1]));
    margins.sort_by(f32::total_cmp);
    network.bias[1] += margins[graphs.len() / 2 - 1].midpoint(margins[graphs.len() / 2]);
    network
}

#[track_caller]
fn assert_disagrees(report: &Value, cause: &str, remedy: &str) {
    assert!(report["class_agreement"].as_f64().unwrap() < 0.95, "{report}");
    assert_eq!(report["likely_cause"], cause, "{report}");
    let warning = report["warning"].as_str().unwrap();
    assert!(warning.contains("class agreement") && warning.contains(remedy), "{warning}");
}

#[test]
fn hubs_are_named_and_the_remedy_helps() {
    let random = &mut Random::new(0);
    let (calibration, new) = (threads(random, 30), small_graphs(random, 40));
    let network = balanced(summing(random, "gin", Pooling::Sum), &new);
    let run = |row_shifts| report(&network.export(), [&calibration, &new], row_shifts);
    let (plain, chosen) = (run("never"), run("auto"));
    assert_disagrees(&plain, "hubs", "--row-shifts always");
    assert!(chosen["warning"].is_null() && chosen["row_shifts"] == true, "{chosen}");
    assert_eq!([&plain["format_version"], &chosen["format_version"]], [1, 2]);

    let mut regression = network.program();
    (regression.output.task, regression.output.link) =
        (Task::Regress, graphcam::program::Link::None);
    let regression = ModelFile::from_program(&regression, None).unwrap();
    assert_eq!(report(&regression, [&calibration, &new], "never")["likely_cause"], "hubs");
}

#[test]
fn clipping_is_named_and_the_remedy_helps() {
    let random = &mut Random::new(0);
    let (calibration, new) =
        (small_graphs(random, 30), Vec::from_iter((1..=20).map(|size| crate::star(50 * size))));
    let model = balanced(summing(random, "gin", Pooling::Sum), &new).export();
    assert_disagrees(&report(&model, [&calibration, &new], "auto"), "clipping", "--headroom");
    assert!(report(&model, [&calibration, &new], "always")["warning"].is_null());
}

#[test]
fn ties_are_told_from_coarse_weights() {
    let random = &mut Random::new(0);
    let graphs = Vec::from_iter((0..60).map(|_| {
        let x = random.linear(1, 1).weight[0];
        Sample { attributes: vec![[x, 0.0]], ..Sample::plain(1, &[]) }
    }));
    // Two outputs that 16 bits cannot tell apart.
    for (size, cause, remedy) in [(1.0, "ties", "undecided"), (1e6, "weights", "8-bit")] {
        let head = Linear::new(2, 2, &[size, 0.0, size * 1.000002, 0.0], None);
        let features = Features { attributes: vec![Features::UNSCALED; 2], ..Features::default() };
        let classes = vec!["a".into(), "b".into()];
        let network = Network::new(features, vec![], Readout::Last, Pooling::Sum, &head, classes);
        assert_disagrees(&report(&network.export(), [&graphs, &graphs], "never"), cause, remedy);
    }
}

#[test]
fn it_says_on_which_chip_the_integer_model_is_the_slower() {
    let (folder, float) =
        (tempfile::tempdir().unwrap(), graphcam_tests::repository("models/ba2grid-sage3.gcam"));
    let (data, integer) = (folder.path().join("data"), folder.path().join("integer.gcam"));
    graphcam!("generate", "ba2grid", "--graphs=20", "--out", data).ok();
    let run = graphcam!("quantize", float, "--calibrate", data, "--out", integer, "--json");
    let (notes, report) = (run.stderr.clone(), run.json());
    assert_eq!(report["instructions"].as_array().unwrap().len(), 2);
    assert_eq!(report["slower_on"], serde_json::json!(["cortex-m4"]));
    for pace in report["instructions"].as_array().unwrap() {
        let chip = pace["chip"].as_str().unwrap();
        let [float, integer] = [&float, &integer].map(|model| {
            let found = graphcam!("verify", model, data, "--emulate", chip, "--json").json();
            serde_json::from_value::<Vec<u64>>(found["instructions"].clone()).unwrap()
        });
        let mut pairs = float.iter().zip(&integer);
        assert!(
            pairs.any(|(&float, &integer)| pace["float"] == float && pace["integer"] == integer)
        );
        let is_slower = integer.iter().sum::<u64>() > float.iter().sum();
        assert_eq!(report["slower_on"].as_array().unwrap().contains(&pace["chip"]), is_slower);
        assert_eq!(notes.contains(&format!("on {chip} (")), is_slower, "{notes}");
    }

    let mut without_qemu = std::process::Command::new(env!("CARGO_BIN_EXE_graphcam-under-test"));
    without_qemu
        .env("PATH", "")
        .arg("quantize")
        .arg(float)
        .arg("--calibrate")
        .arg(data)
        .arg("--out")
        .arg(integer);
    let notes = graphcam_tests::Run::of(&mut without_qemu).ok().stderr;
    assert!(notes.contains("may be the slower one") && notes.contains("install QEMU"), "{notes}");
}
