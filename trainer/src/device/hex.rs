//! A model in the form that flashing tools take.

use ihex::Record;

use crate::{Error, ModelFile, Result};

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
