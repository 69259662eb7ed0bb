//! A model in the forms that flashing tools and C compilers take.

use ihex::Record;

use crate::{Error, ModelFile, Result};

/// By which an earlier [`c_header`] is told from the user's own source.
pub(crate) const C_HEADER_START: &str = "/* The graphcam model";

/// The model as Intel HEX, to be flashed at `address`.
///
/// ```
/// use graphcam::device::{Chip, intel_hex};
///
/// let model = graphcam::ModelFile::open("../runtime/testdata/tiny.gcam")?;
/// let hex = intel_hex(&model, Chip::CortexM0.model_region().start)?;
/// assert!(hex.starts_with(":020000040001F9\n:100000004743414D"));
/// # Ok::<(), graphcam::Error>(())
/// ```
///
/// # Errors
///
/// When `address` is no multiple of 4, or the model would pass the end of a 32-bit address space.
pub fn intel_hex(model: &ModelFile, address: u32) -> Result<String> {
    const LINE: u64 = 16;
    let (mut bytes, mut address) = (model.bytes(), u64::from(address));
    if !address.is_multiple_of(4) {
        return Err(Error::new(format!(
            "weights are read in place, so a model cannot start at {address:#x}; \
             choose a multiple of 4"
        )));
    }
    if address + bytes.len() as u64 > 1 << 32 {
        return Err(Error::new(format!(
            "from {address:#x} on, the model's {} bytes pass the end of memory; \
             choose a lower address",
            bytes.len()
        )));
    }
    let mut records = Vec::new();
    while !bytes.is_empty() {
        if records.is_empty() || address as u16 == 0 {
            records.push(Record::ExtendedLinearAddress((address >> 16) as u16));
        }
        // Lines end at multiples of their length, so none crosses into the next 64 KB.
        let (line, rest) = bytes.split_at(bytes.len().min((LINE - address % LINE) as usize));
        records.push(Record::Data { offset: address as u16, value: line.to_vec() });
        (bytes, address) = (rest, address + line.len() as u64);
    }
    records.push(Record::EndOfFile);
    ihex::create_object_file_representation(&records).map_err(Error::new)
}

/// A C header that holds the model as the aligned array `NAME_bytes`, and macros that size a
/// firmware's arrays.
///
/// ```
/// let model = graphcam::ModelFile::open("../runtime/testdata/tiny.gcam")?;
/// let header = graphcam::device::c_header(&model, "tiny")?;
/// assert!(header.contains("#define TINY_CLASSES 2\n"));
/// # Ok::<(), graphcam::Error>(())
/// ```
///
/// # Errors
///
/// When `name` is no C identifier.
pub fn c_header(model: &ModelFile, name: &str) -> Result<String> {
    let is_word = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if !is_word || !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return Err(Error::new(format!(
            "{name:?} cannot name a C array; use letters, digits and _, and start with a letter"
        )));
    }
    let (model, upper) = (model.runtime(), name.to_ascii_uppercase());
    let fixed = model.workspace_words(0, 0);
    let [per_node, per_arc] =
        [model.workspace_words(1, 0), model.workspace_words(0, 1)].map(|words| words - fixed);
    let line = |bytes: &[u8]| -> String {
        let numbers: String = bytes.iter().map(|byte| format!(" {byte:#04x},")).collect();
        format!("   {numbers}\n")
    };
    let lines: String = model.bytes().chunks(16).map(line).collect();
    let (checksum, length) = (model.checksum(), model.bytes().len());
    let (classes, attributes, edge_attributes) =
        (model.classes(), model.attributes(), model.edge_attributes());
    Ok(format!(
        "\
{C_HEADER_START} with the checksum {checksum:08x}, written by `graphcam embed`.
 * Include it in one source file: each that uses the array gets a copy. */

#ifndef {upper}_GCAM_H
#define {upper}_GCAM_H

#include <stdint.h>

#define {upper}_CLASSES {classes}
#define {upper}_ATTRIBUTES {attributes}
#define {upper}_EDGE_ATTRIBUTES {edge_attributes}

/* The uint32_t words of workspace for every graph up to this size. An edge is two arcs. */
#define {upper}_WORKSPACE_WORDS(nodes, arcs) ({fixed}ul + {per_node}ul * (nodes) + {per_arc}ul * (arcs))

#ifdef __cplusplus
alignas(32)
#else
_Alignas(32)
#endif
static const uint8_t {name}_bytes[{length}] = {{
{lines}}};

#endif
"
    ))
}
