//! A file that is not a sound model is refused, and nothing in a file can cause a panic.

use std::mem::offset_of;

use graphcam::ModelFile;
use graphcam_runtime::format::{CHECKSUM, Header, PlanRecord, plan, tag};
use graphcam_runtime::{Error, Model};
use graphcam_tests::familiar::Gine;
use graphcam_tests::random::Random;
use graphcam_tests::{Outcome, graphcam, models_in, repository, with_row_shifts};
use rand::RngExt;

use crate::tiny_edges::EDGES;
use crate::tiny_model::TINY;

/// Calls `work` with the result of loading `bytes` from an aligned copy.
fn load<T>(bytes: &[u8], work: impl FnOnce(Result<Model<'_>, Error>) -> T) -> T {
    let mut words = vec![0_u32; bytes.len().div_ceil(4)];
    let copy = &mut bytemuck::cast_slice_mut(&mut words)[..bytes.len()];
    copy.copy_from_slice(bytes);
    work(Model::from_bytes(copy))
}

fn error_of(bytes: &[u8]) -> Error {
    load(bytes, |model| model.expect_err("a refusal"))
}

/// `file` after `change`, with its length and checksum repaired.
fn resealed(file: &[u8], change: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut bytes = file[..file.len() - 4].to_vec();
    change(&mut bytes);
    let length = bytes.len() as u32 + 4;
    bytes[8..12].copy_from_slice(&length.to_le_bytes());
    bytes.extend(CHECKSUM.checksum(&bytes).to_le_bytes());
    bytes
}

#[test]
fn every_truncation_and_every_flipped_bit_is_refused() {
    let (_, file) = models_in("tests/golden/v1")
        .into_iter()
        .min_by_key(|(_, file)| file.bytes().len())
        .unwrap();
    for file in [TINY, EDGES, file.bytes()] {
        for length in 0..file.len() {
            let error = error_of(&file[..length]);
            assert!(if length < 4 {
                error == Error::NotAModel
            } else {
                error.to_string().contains("truncated")
            });
        }
        for bit in 0..8 * file.len() {
            let mut flipped = file.to_vec();
            flipped[bit / 8] ^= 1 << (bit % 8);
            match (bit / 8, error_of(&flipped)) {
                (0..4, Error::NotAModel)
                | (8..12, Error::WrongLength { .. })
                | (_, Error::Damaged) => {}
                (byte, error) => panic!("byte {byte}: {error}"),
            }
        }
    }
}

#[test]
fn what_a_newer_release_wrote_says_to_upgrade() {
    let newer = error_of(&resealed(TINY, |bytes| bytes[4] = 3));
    assert_eq!(newer, Error::NewerFormat { version: 3 });
    let required_section = error_of(&resealed(TINY, |bytes| bytes.extend([100, 1, 0])));
    let layers = Model::from_bytes(TINY).unwrap().section(tag::LAYERS).unwrap();
    let kind = layers.as_ptr() as usize - TINY.as_ptr() as usize;
    let layer_kind = error_of(&resealed(TINY, |bytes| bytes[kind] = 99));
    assert_eq!([required_section, layer_kind], [Error::UnknownContent; 2]);
    for error in [newer, layer_kind] {
        assert!(error.to_string().ends_with("upgrade graphcam"), "{error}");
    }
}

#[test]
fn so_does_a_stage_a_step_or_a_flag_that_is_unknown() {
    let model = Model::from_bytes(EDGES).unwrap();
    let place = |record: *const u8| record as usize - EDGES.as_ptr() as usize;
    let (stages, steps) = model.stages();
    let flags = place(model.section(tag::PLAN).unwrap().as_ptr()) + offset_of!(PlanRecord, flags);
    for byte in [
        place((&raw const stages[0].kind).cast()),
        place((&raw const steps[0].op).cast()),
        flags + 1,
    ] {
        assert_eq!(error_of(&resealed(EDGES, |bytes| bytes[byte] = 200)), Error::UnknownContent);
    }
}

#[test]
fn an_unknown_optional_section_is_skipped() {
    let graph = Random::new(0).graph();
    let extended = resealed(TINY, |bytes| bytes.extend([101, 2, 7, 7]));
    let [plain, extended] =
        [TINY, &extended].map(|file| load(file, |model| Outcome::of(model.unwrap(), &graph)));
    assert_eq!(plain.bits(), extended.bits());
}

#[test]
fn a_weight_that_the_kernels_cannot_take_is_refused() {
    for weight in [f32::NAN, f32::NEG_INFINITY, -0.0] {
        let file = resealed(TINY, |bytes| bytes[32..36].copy_from_slice(&weight.to_le_bytes()));
        assert_eq!(error_of(&file), Error::Malformed, "{weight}");
    }
}

#[test]
fn padding_that_is_not_zero_is_refused() {
    // The weights start at 32, with 2 biases in a row of 8.
    assert_eq!(error_of(&resealed(TINY, |bytes| bytes[32 + 4 * 2] = 1)), Error::Malformed);
    load(&resealed(TINY, |bytes| bytes[32 + 4] = 1), |model| assert!(model.is_ok()));

    // Its first step has 7 inputs and 32 outputs. After a unit, the biases and the rescalings,
    // these bytes are the first output's weights from inputs 6 and 7.
    let integer = std::fs::read(repository("models/mutag-gin3-int8.gcam")).unwrap();
    let last_pair = 32 + 4 * (1 + 2 * 32) + 6 * 32;
    load(&resealed(&integer, |bytes| bytes[last_pair] ^= 1), |model| assert!(model.is_ok()));
    assert_eq!(error_of(&resealed(&integer, |bytes| bytes[last_pair + 2] = 1)), Error::Malformed);
}

/// A GIN of fused layers, or a GINE of steps, with a shift for each row.
fn shifted(random: &mut Random, fused: bool) -> ModelFile {
    let program =
        if fused { random.network("gin").program() } else { random.gine(Gine::default()) };
    let float = ModelFile::from_program(&program, None).unwrap();
    with_row_shifts(&float, &[(); 5].map(|()| random.small_graph())).unwrap()
}

#[test]
fn shifted_steps_need_their_flag_and_finite_numbers_and_take_any_weights() {
    let random = &mut Random::new(0);
    for fused in [true, false] {
        let (file, graph) = (shifted(random, fused), random.small_graph());
        let (bytes, model) = (file.bytes(), file.runtime());
        let start = |tag| model.section(tag).unwrap().as_ptr() as usize - bytes.as_ptr() as usize;
        let flags = start(tag::PLAN) + offset_of!(PlanRecord, flags);
        let unflagged = resealed(bytes, |bytes| bytes[flags] &= !(plan::SHIFTS as u8));
        assert_eq!(error_of(&unflagged), Error::Malformed);
        if fused {
            let scale = start(tag::WEIGHTS) + 4;
            let nan =
                |bytes: &mut Vec<u8>| bytes[scale..][..4].copy_from_slice(&f32::NAN.to_le_bytes());
            assert_eq!(error_of(&resealed(bytes, nan)), Error::Malformed);
        }

        let (length, mut ran) = (model.section(tag::WEIGHTS).unwrap().len(), 0);
        for _ in 0..1000 {
            let changed = resealed(bytes, |bytes| {
                for _ in 0..8 {
                    bytes[start(tag::WEIGHTS) + random.0.random_range(0..length)] =
                        random.0.random();
                }
            });
            let Ok(file) = ModelFile::from_bytes(&changed) else { continue };
            let model = file.runtime();
            graph.with_view_for(&model, |view| {
                let workspace = &mut vec![0; model.workspace_words(view.nodes(), view.arcs())];
                match model.explain(view, workspace) {
                    Ok(result) => {
                        assert!(result.logits().iter().all(|logit| logit.is_finite()));
                        ran += 1;
                    }
                    Err(error) => assert_ne!(error, Error::Malformed),
                }
            });
        }
        assert!(ran > 250, "too few changes left a model to run: {ran}");
    }
}

#[test]
fn a_model_must_be_aligned_and_a_region_may_be_longer() {
    let mut words = vec![u32::MAX; TINY.len()];
    let flash: &mut [u8] = bytemuck::cast_slice_mut(&mut words);
    assert_eq!(Model::from_region(flash).unwrap_err(), Error::NotAModel);
    flash[1..][..TINY.len()].copy_from_slice(TINY);
    assert_eq!(Model::from_region(&flash[1..]).unwrap_err(), Error::Misaligned);
    flash[..TINY.len()].copy_from_slice(TINY);
    assert_eq!(Model::from_region(flash).unwrap().bytes(), TINY);
}

#[test]
fn a_resealed_change_gives_an_error_or_a_finite_result() {
    let mut random = Random::new(1);
    let bare = |file: ModelFile| {
        file.with_section(tag::SELF_TEST, None)?.with_section(tag::PROVENANCE, None)
    };
    let golden: Vec<_> =
        models_in("tests/golden/v1").into_iter().map(|(_, file)| bare(file).unwrap()).collect();
    let (mut refused, mut ran) = (0, 0);
    for case in 0..4000 {
        let file = golden[case % golden.len()].bytes();
        let changed = resealed(file, |bytes| {
            // Mostly in the records, which follow the weights.
            let first = if case % 4 == 0 { Header::BYTES - 8 } else { bytes.len() - 150 };
            let place = random.0.random_range(first..bytes.len());
            bytes[place] = random.0.random::<u8>() >> random.0.random_range(0..8);
        });
        let Ok(file) = ModelFile::from_bytes(&changed) else {
            refused += 1;
            continue;
        };
        assert!(
            file.program().ok().is_none_or(|program| !program.outline().to_string().is_empty())
        );
        random.graph().with_view(|view| {
            let model = file.runtime();
            match model
                .explain(view, &mut vec![0; model.workspace_words(view.nodes(), view.arcs())])
            {
                Ok(result) => {
                    assert!(
                        result
                            .logits()
                            .iter()
                            .chain(result.all_cam())
                            .all(|value| value.is_finite())
                    );
                    ran += 1;
                }
                Err(error) => {
                    assert_ne!(error, Error::Malformed, "case {case}: loading must find that")
                }
            }
        });
    }
    assert!(refused > 500 && ran > 500, "{refused} refused, {ran} ran");
}

/// The loader must see to it that no step reads what no step wrote.
#[test]
fn a_resealed_change_to_a_plan_gives_an_error_or_a_result_of_the_graph_alone() {
    let (mut refused, mut ran) = (0, 0);
    for seed in 0..240 {
        let random = &mut Random::new(seed);
        let file = match seed {
            ..200 => ModelFile::from_program(&random.program(), None).unwrap(),
            _ => shifted(random, seed % 2 == 0),
        };
        let graph = random.small_graph();
        let Some(plan) = file.runtime().section(tag::PLAN) else { continue };
        let start = plan.as_ptr() as usize - file.bytes().as_ptr() as usize;
        for case in 0..100 {
            let changed = resealed(file.bytes(), |bytes| {
                let byte = &mut bytes[start + random.0.random_range(0..plan.len())];
                *byte = byte.wrapping_add([1, 2, 8, 16, 248, 255][case % 6]);
            });
            let Ok(file) = ModelFile::from_bytes(&changed) else {
                refused += 1;
                continue;
            };
            let model = file.runtime();
            let [clean, dirty] = [0.0, 3.5_f32].map(|litter| {
                graph.with_view_for(&model, |view| {
                    let words = model.workspace_words(view.nodes(), view.arcs());
                    let workspace = &mut vec![litter.to_bits(); words];
                    model.explain(view, workspace).map(|result| Outcome::from(result).bits())
                })
            });
            assert_eq!(clean, dirty, "seed {seed}, case {case}");
            assert_ne!(clean, Err(Error::Malformed), "seed {seed}, case {case}");
            ran += usize::from(clean.is_ok());
        }
    }
    assert!(refused > 5000 && ran > 1000, "{refused} refused, {ran} ran");
}

#[test]
fn commands_name_a_bad_model_and_leave_their_output_alone() {
    let folder = tempfile::tempdir().unwrap();
    let (model, picture) = (folder.path().join("m.gcam"), folder.path().join("why.svg"));
    let mut damaged = TINY.to_vec();
    damaged[40] ^= 1;
    std::fs::write(&picture, "earlier").unwrap();
    for (bytes, cause) in
        [(&TINY[..100], "truncated"), (&damaged, "damaged"), (b"PK", "not a graphcam model")]
    {
        std::fs::write(&model, bytes).unwrap();
        graphcam!("explain", model, "ba2grid", "--graph", "0", "--svg", picture)
            .fails(2, &["m.gcam: ", cause]);
        graphcam!("inspect", model).fails(2, &["m.gcam: ", cause]);
        assert_eq!(std::fs::read_to_string(&picture).unwrap(), "earlier");
    }
}
