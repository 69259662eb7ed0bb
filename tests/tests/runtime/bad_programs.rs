//! The verifier names the operation at fault, and passes nothing that export cannot take.

use graphcam::ModelFile;
use graphcam::program::{Domain, Op, Program, TensorId, Value};
use graphcam_tests::familiar::Gine;
use graphcam_tests::random::Random;
use rand::RngExt;

type Change<'c> = &'c dyn Fn(&mut Program);

#[test]
fn a_fault_is_named_with_its_operation() {
    let sound = Random::new(0).gine(Gine::default());
    let place =
        |name: &str| sound.values().find(|&value| sound[value].op.name() == name).unwrap().0;
    let (dense, relu) = (place("dense"), place("relu"));
    let Op::Dense { affine, .. } = sound[Value(dense)].op else { unreachable!() };
    let read =
        |program: &mut Program, value| *program.instructions[relu].op.parts_mut().0[0] = value;
    let cases: [(Change<'_>, &str); 8] = [
        (&|p| p.instructions[dense].width = 0, "(dense): a row has 1 to 65,535 channels"),
        (&|p| p.instructions[dense].width = 15, "(dense): its 15 channels do not fit"),
        (&|p| p.tensors[affine.weight.0][3] = f32::NAN, "(dense): a weight is infinite or NaN"),
        (&|p| p.tensors.truncate(1), "(lookup): it names a tensor that does not exist"),
        (&|p| read(p, Value(relu)), "(relu): it reads a later operation"),
        (&|p| read(p, p.layers[0].value), "(relu): it takes a row for each arc"),
        (&|p| p.inputs.parallel_arcs = false, "must keep parallel arcs"),
        (&|p| drop(p.output.names.pop()), "3 outputs, and names for 2"),
    ];
    for (change, cause) in cases {
        let mut program = sound.clone();
        change(&mut program);
        let error = ModelFile::from_program(&program, None).unwrap_err().to_string();
        assert!(error.contains(cause), "no {cause:?} in {error:?}");
    }
}

#[test]
fn a_changed_program_is_refused_or_else_exports() {
    let (mut refused, mut exported) = (0, 0);
    for seed in 0..1500 {
        let random = &mut Random::new(seed);
        let mut program = random.program();
        let (count, tensors) = (program.instructions.len(), program.tensors.len());
        let other = program.instructions[random.0.random_range(0..count)].op.clone();
        let changed = &mut program.instructions[random.0.random_range(0..count)];
        match seed % 5 {
            0 => changed.width = random.0.random_range(0..17),
            1 => changed.domain = [Domain::Node, Domain::Arc, Domain::Graph][seed as usize % 3],
            2 => changed.op = other,
            _ => {
                let (values, named) = changed.op.parts_mut();
                for value in values.into_iter().take(1) {
                    *value = Value(random.0.random_range(0..=value.0 + 2));
                }
                for tensor in named.into_iter().take(1) {
                    *tensor = TensorId(random.0.random_range(0..=tensors));
                }
            }
        }
        if program.check().is_err() {
            refused += 1;
        } else if let Err(error) = ModelFile::from_program(&program, None) {
            panic!("seed {seed}: {error}\n{program}");
        } else {
            exported += 1;
        }
    }
    assert!(refused > 500 && exported > 100, "{refused} refused, {exported} exported");
}
