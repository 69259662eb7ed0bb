//! These need the package that `cargo xtask firmware` makes.

use graphcam::data::{self, ReadOptions};
use graphcam::device::{Device, Target, VerifyOptions};
use graphcam_tests::random::{ARCHITECTURES, Random};
use graphcam_tests::{graphcam, repository};

use crate::graphs;

#[test]
fn every_architecture_gives_the_hosts_bits() {
    let mut random = Random::new(11);
    let (_folder, path) = graphs((0..40).map(|_| random.graph().json()));
    let data = data::load(path, &ReadOptions::default()).unwrap();
    for architecture in ARCHITECTURES.into_iter().chain(["mixed"; 3]) {
        let model = random.network(architecture).export();
        let mut device = Device::emulate(Target::Wasm, &model, None).unwrap();
        let found = device.verify(&model, &data, &VerifyOptions::default()).unwrap();
        assert_eq!((found.graphs, found.mismatches), (40, 0), "{architecture}: {found:?}");
    }
}

#[test]
fn another_model_is_noticed_and_traced_to_its_layer() {
    let [one, three] = [1, 3].map(|layers| repository(&format!("models/ba2grid-gin{layers}.gcam")));
    let verify = |last| {
        graphcam!(
            "verify",
            three,
            "ba2grid",
            "--emulate=wasm",
            "--limit=2",
            "--device-model",
            one,
            last
        )
    };
    verify("--json").fails(1, &["holds another model"]);
    verify("--compare-anyway").fails(1, &["graph 0", "the first layer that differs is layer 1"]);
}

#[test]
fn a_broken_package_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("wasm")).unwrap();
    let model = repository("models/ba2grid-gin1.gcam");
    graphcam!("verify", model, "ba2grid", "--emulate", "wasm", "--firmware", folder.path())
        .fails(2, &["Node stopped", "cargo xtask firmware"]);
}
