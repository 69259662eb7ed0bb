//! The golden models' self-tests, which hold bits from x86-64. This needs nothing but the runtime,
//! so it can run for any target with `std`.

use graphcam_runtime::Model;

#[test]
fn the_golden_models_give_their_stored_bits() {
    for version in ["v1", "v2"] {
        check(&format!("{}/../tests/golden/{version}", env!("CARGO_MANIFEST_DIR")));
    }
}

fn check(folder: &str) {
    let mut models = 0;
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.extension().is_none_or(|extension| extension != "gcam") {
            continue;
        }
        let bytes = std::fs::read(&path).unwrap();
        let mut words = vec![0_u32; bytes.len().div_ceil(4)];
        bytemuck::cast_slice_mut(&mut words)[..bytes.len()].copy_from_slice(&bytes);
        let model = Model::from_region(bytemuck::cast_slice(&words)).unwrap();
        if cfg!(target_arch = "aarch64") {
            assert_eq!(model.kernels(), "neon");
        }
        for model in model.with_each_kernels() {
            let graphs = model.self_test(&mut vec![0; 1 << 16]);
            assert!(
                matches!(graphs, Ok(1..)),
                "{}, {}: {graphs:?}",
                path.display(),
                model.kernels()
            );
        }
        models += 1;
    }
    assert!(models > 0);
}
