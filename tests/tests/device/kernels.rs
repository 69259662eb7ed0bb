//! The kernels that chips have of their own.

use std::process::Command;

use graphcam::device::{Device, Target, VerifyOptions};
use graphcam::program::{Builder, Features, Output, Reducer};
use graphcam::{ModelFile, quantize};
use graphcam_tests::network::{Aggregator, Layer, Network, Pooling, Readout};
use graphcam_tests::random::{ATTRIBUTES, Random, Sample};
use graphcam_tests::{repository, with_edge_data, with_row_shifts};
use rayon::prelude::*;

use crate::chips::CHIPS;

fn features() -> Features {
    Features { attributes: vec![Features::UNSCALED; ATTRIBUTES], ..Features::default() }
}

/// A graph whose nodes all differ, by up to `reach`.
fn measured(random: &mut Random, nodes: u32, reach: f32) -> Sample {
    let edges = Vec::from_iter((2..nodes).map(|node| [node, node / 3]));
    let values = random.linear(nodes as usize, ATTRIBUTES).weight * reach * (nodes as f32).sqrt();
    let attributes = values.column_iter().map(|values| [values[0], values[1]]).collect();
    Sample { attributes, ..Sample::plain(nodes as usize, &edges) }
}

/// On each chip, with so few nodes and so many that rows go alone, in groups and with some left over.
/// Returns whether any value was clipped.
fn check(float: &ModelFile, shifts: bool, random: &mut Random, case: &str) -> bool {
    let calibration = [(); 8].map(|()| measured(random, 9, 1.0));
    let (all, mut options) = (Vec::from_iter(0..8), quantize::Options::default());
    options.row_shifts = Some(false);
    let model = match shifts {
        true => with_row_shifts(float, &calibration).unwrap(),
        false => quantize::quantize(float, &with_edge_data(&calibration), &all, &options).unwrap(),
    };
    let graphs = [(3, 1.0), (4, 1.0), (7, 1.0), (8, 1.0), (6, 40.0)];
    let data = with_edge_data(&graphs.map(|(nodes, reach)| measured(random, nodes, reach)));
    for chip in CHIPS {
        let mut device = Device::emulate(Target::Chip(chip), &model, None).unwrap();
        let found = device.verify(&model, &data, &VerifyOptions::default()).unwrap();
        assert!(found.graphs >= 2 && found.mismatches == 0, "{case} on {chip:?}: {found:?}");
        assert!(found.stack_bytes.unwrap() <= 4096, "{case} on {chip:?}: {found:?}");
    }
    model.runner().explain(&data, 4).unwrap().saturated()
}

#[test]
fn integer_layers_of_any_width_give_the_hosts_bits_and_clip_alike() {
    let widths = [[1, 5], [7, 9], [16, 17], [24, 33], [40, 128], [130, 131]];
    widths.into_par_iter().enumerate().for_each(|(seed, [hidden, width])| {
        let random = &mut Random::new(seed as u64);
        let mlp = vec![random.linear(ATTRIBUTES, hidden), random.linear(hidden, width)];
        let layers = vec![
            Layer::gin(Aggregator::Sum, [0.0, -0.4][seed % 2], mlp),
            Layer::gin(Aggregator::Max, 0.0, vec![random.linear(width, width)]),
            Layer::graphconv(Aggregator::Sum, random.linear(width, 8), &random.linear(width, 8)),
        ];
        let (head, classes) = (random.linear(8, 2), vec!["a".into(), "b".into()]);
        let float = Network::new(features(), layers, Readout::Last, Pooling::Sum, &head, classes);
        assert!(check(&float.export(), false, random, &format!("width {width}")));
        if width == 33 {
            check(&float.export(), true, random, "row shifts");
        }
    });
}

/// Its calls go deepest.
#[test]
fn a_fused_integer_layer_of_version_2_stays_within_the_stack() {
    let (random, mut p) = (&mut Random::new(0), Builder::new(features().into()));
    let x = p.features();
    let sum = p.gcn(graphcam::program::Normalisation::Mean, x);
    let h = p.linear(sum, &random.linear(ATTRIBUTES, 16).relu());
    let pooled = p.pool(Reducer::Max, h);
    let logits = p.linear(pooled, &random.linear(16, 1));
    let program = p.finish(Output::classes(logits, vec!["a".into()])).unwrap();
    let float = ModelFile::from_program(&program, None).unwrap();
    assert_eq!(float.runtime().format_version(), 2);
    for shifts in [false, true] {
        check(&float, shifts, random, "version 2");
    }
}

/// It would lower the count of instructions, and raise that of cycles.
#[test]
fn no_cortex_m4_or_m33_multiplies_and_adds_floats_in_one_instruction() {
    for chip in ["cortex-m4", "cortex-m33"] {
        let image = repository(&format!("target/firmware/{chip}.elf"));
        let listing = Command::new("arm-none-eabi-objdump").arg("-d").arg(image).output().unwrap();
        let listing = String::from_utf8(listing.stdout).unwrap();
        assert!(listing.contains("vmul.f32") && listing.contains("smlad"), "{chip}");
        for joined in ["vmla.f32", "vmls.f32", "vfma.f32", "vfms.f32"] {
            assert!(!listing.contains(joined), "{chip} has {joined}");
        }
    }
}
