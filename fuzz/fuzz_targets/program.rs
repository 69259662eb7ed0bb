//! The verifier of programs. The input is a list of operations in postcard. Each that passes is kept,
//! and the program that results must export, and run.

#![no_main]

use graphcam::ModelFile;
use graphcam::program::{
    Builder, Domain, EdgeFeatures, Features, Inputs, Instruction, Layer, Linear, Output, Program,
    Value,
};

/// Longer and wider programs only take more time.
const MOST_OPERATIONS: usize = 48;
const MOST_CHANNELS: usize = 64;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (mut program, mut rest) = (start(), input);
    while !rest.is_empty() && program.instructions.len() < MOST_OPERATIONS {
        let Ok(((instruction, ends_layer), tail)) =
            postcard::take_from_bytes::<(Instruction, u8)>(rest)
        else {
            rest = &rest[1..];
            continue;
        };
        rest = tail;
        let (value, Instruction { domain, width, .. }) =
            (Value(program.instructions.len()), &instruction);
        let (domain, width) = (*domain, *width);
        program.instructions.push(instruction);
        if program.check().is_err() || width > MOST_CHANNELS {
            program.instructions.pop();
        } else if domain != Domain::Arc {
            program.output = Output::classes(value, vec![String::new(); width]);
            if domain == Domain::Node && ends_layer % 2 == 1 {
                program.layers.push(Layer { kind: "any".into(), value });
            }
        }
    }
    for file in [ModelFile::from_program(&program, None), ModelFile::unfused(&program)] {
        match file {
            Ok(file) => graphcam_fuzz::run(file.runtime()),
            // Folding may overflow. But so small a program passes no limit of the loader.
            Err(error) => assert!(!error.to_string().contains("cannot hold"), "{error}\n{program}"),
        }
    }
});

/// The features of the nodes, and a tensor of each shape up to 4 by 4 for operations to name.
fn start() -> Program {
    let labels = || ["a", "b"].map(String::from).to_vec();
    let nodes = Features {
        attributes: vec![Features::UNSCALED; 2],
        labels: labels(),
        ..Features::default()
    };
    let edges = EdgeFeatures { attributes: 2, labels: labels(), weights: true };
    let mut p = Builder::new(Inputs { nodes, edges, parallel_arcs: true });
    for (rows, columns) in (0..16).map(|shape| (1 + shape % 4, 1 + shape / 4)) {
        let numbers = Vec::from_iter((0..rows * columns).map(|i| 0.75 - 0.2 * i as f32));
        p.tensor(Linear::new(rows, columns, &numbers, None).weight);
    }
    let features = p.features();
    p.layer("input", features);
    p.finish(Output::classes(features, vec![String::new(); 4])).expect("a sound program")
}
