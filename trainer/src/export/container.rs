//! The file's frame: header, sections and checksum.

use graphcam_runtime::format::{CHECKSUM, Header, Section, records, tag};
use graphcam_runtime::{ARITHMETIC_VERSION, Model};

use crate::compile::encode;
use crate::{Error, Result};

/// Sections that are read in place start at a multiple of this, which suits AVX2.
const ALIGNMENT: usize = 32;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u8; 64]);

/// Bytes from which the runtime can read weights in place. The weights start [`ALIGNMENT`] bytes
/// into a file, and as many bytes before the file put them on a cache line, which suits AVX-512.
#[derive(Clone)]
pub(crate) struct AlignedBytes {
    lines: Vec<CacheLine>,
    end: usize,
}

impl AlignedBytes {
    pub fn new(bytes: &[u8]) -> Self {
        let end = ALIGNMENT + bytes.len();
        let mut lines = vec![CacheLine([0; _]); end.div_ceil(size_of::<CacheLine>())];
        bytemuck::cast_slice_mut(&mut lines)[ALIGNMENT..end].copy_from_slice(bytes);
        Self { lines, end }
    }

    pub fn get(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.lines)[ALIGNMENT..self.end]
    }
}

/// A whole file of these sections.
pub(super) fn assemble(version: u16, sections: &[Section<'_>]) -> Result<Vec<u8>> {
    let mut file = vec![0; Header::BYTES];
    for section in sections {
        let encoded = encode(section);
        let start = file.len() + encoded.len() - section.bytes.len();
        if matches!(section.tag, tag::WEIGHTS | tag::SELF_TEST | tag::PLAN)
            && !start.is_multiple_of(ALIGNMENT)
        {
            // A padding section takes two bytes of its own.
            let zeros = vec![0; (start + 2).next_multiple_of(ALIGNMENT) - (start + 2)];
            file.extend(encode(&Section { tag: tag::PADDING, bytes: &zeros }));
        }
        file.extend(encoded);
    }
    let sizes =
        graphcam_runtime::header_sizes(version, &AlignedBytes::new(&file).get()[Header::BYTES..]).map_err(|_| Error::new("the runtime cannot hold the model: a row has over 65,535 channels, or over 128 values are needed at one time"))?;
    let length = u32::try_from(file.len() + 4).map_err(|_| Error::new("the model is over 4 GB"))?;
    let header = Header { format: version, arithmetic: ARITHMETIC_VERSION, length, sizes };
    file.splice(..Header::BYTES, header.bytes());
    file.extend(CHECKSUM.checksum(&file).to_le_bytes());
    Ok(file)
}

/// The file of `model` with one optional section replaced, added or, for `None`, removed.
pub(crate) fn with_section(model: &Model<'_>, tag: u32, bytes: Option<&[u8]>) -> Result<Vec<u8>> {
    let file = model.bytes();
    let kept = records::<Section<'_>>(&file[Header::BYTES..file.len() - 4])
        .filter(|section| section.tag != tag && section.tag != tag::PADDING);
    assemble(
        model.format_version(),
        &kept.chain(bytes.map(|bytes| Section { tag, bytes })).collect::<Vec<_>>(),
    )
}
