//! The program section of version 2. Only the host reads it, to print and to quantise a model.

use graphcam_runtime::Model;
use graphcam_runtime::format::{Link, padded, tag};
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::compile::{WeightsSection, encode};
use crate::program::{Inputs, Instruction, Layer, Output, Program, TensorId, Value};

#[derive(Serialize, Deserialize)]
struct StoredProgram {
    instructions: Vec<Instruction>,
    tensors: Vec<StoredTensor>,
    layers: Vec<Layer>,
    output: Value,
    link: Link,
}

#[derive(Serialize, Deserialize)]
struct StoredTensor {
    rows: u16,
    columns: u32,
    /// Where its padded columns lie, in words from the start of the weights. An integer model has
    /// no floats for its matrices.
    offset: Option<u32>,
}

/// Gives the section. Tensors that the stages have not stored are added to `weights`.
pub(super) fn store_program(
    program: &Program,
    integer: bool,
    weights: &mut WeightsSection,
) -> Result<Vec<u8>> {
    let tensors = program.tensors.iter().enumerate().map(|(index, matrix)| {
        let offset = match weights.tensors.get(&TensorId(index)) {
            None if matrix.len() == 1 => Some(weights.constant(matrix.as_slice(), None)?),
            None if !integer => Some(weights.matrix(matrix, TensorId(index))?),
            stored => stored.copied(),
        };
        Ok(StoredTensor { rows: matrix.nrows() as u16, columns: matrix.ncols() as u32, offset })
    });
    Ok(encode(&StoredProgram {
        tensors: tensors.collect::<Result<_>>()?,
        instructions: program.instructions.clone(),
        layers: program.layers.clone(),
        output: program.output.value,
        link: program.output.link,
    }))
}

/// The program as the section has it, unchecked. `None` if it is missing or does not decode.
pub(super) fn stored_program(model: &Model<'_>, inputs: Inputs) -> Option<Program> {
    let stored: StoredProgram = postcard::from_bytes(model.section(tag::PROGRAM)?).ok()?;
    let floats: &[f32] = bytemuck::try_cast_slice(model.section(tag::WEIGHTS)?).ok()?;
    // Every number takes a byte of the file, but for constants that are stored once and named often.
    let mut allowance = 16 * model.bytes().len();
    let tensors = stored.tensors.iter().map(|tensor| {
        let (rows, columns) = (usize::from(tensor.rows), tensor.columns as usize);
        allowance = allowance.checked_sub(rows.max(1) * columns)?;
        let Some(offset) = tensor.offset else { return Some(DMatrix::zeros(rows, columns)) };
        let numbers = floats.get(offset as usize..)?.get(..padded(rows) * columns)?;
        Some(DMatrix::from_fn(rows, columns, |row, column| numbers[column * padded(rows) + row]))
    });
    let (tensors, names) =
        (tensors.collect::<Option<_>>()?, model.class_names().map(String::from).collect());
    let output = Output { value: stored.output, task: model.task(), link: stored.link, names };
    Some(Program {
        inputs,
        instructions: stored.instructions,
        tensors,
        layers: stored.layers,
        output,
    })
}
