//! The model loader, and inference with whatever it accepts. Length and CRC are repaired, or no
//! mutation would get past them.

#![no_main]

use graphcam::ModelFile;
use graphcam::runtime::format::{CHECKSUM, Header};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some(header) = Header::read(input).filter(|_| input.len() >= Header::BYTES + 4) else {
        return assert!(ModelFile::from_bytes(input).is_err());
    };
    let mut bytes = input[..input.len() - 4].to_vec();
    bytes.splice(..Header::BYTES, Header { length: input.len() as u32, ..header }.bytes());
    bytes.extend(CHECKSUM.checksum(&bytes).to_le_bytes());
    let Ok(file) = ModelFile::from_bytes(&bytes) else { return };
    drop((
        file.program().map(|program| (program.to_string(), program.outline().to_string())),
        file.provenance(),
    ));
    graphcam_fuzz::run(file.runtime());
});
