//! What all versions share: the header, the sections and the checksum.

use serde::{Deserialize, Serialize};

use super::fields::shared;
use crate::Error;

pub const MAGIC: [u8; 4] = *b"GCAM";

/// Rows of weights and activations are padded with zeros to a multiple of this many channels.
pub const LANES: usize = 8;

/// The CRC-32 of zlib. It runs once, at loading, so it does without a table.
pub const CHECKSUM: crc::Crc<u32, crc::NoTable> =
    crc::Crc::<u32, crc::NoTable>::new(&crc::CRC_32_ISO_HDLC);

/// `channels`, rounded up to whole groups of lanes.
pub const fn padded(channels: usize) -> usize {
    (channels + LANES - 1) & !(LANES - 1)
}

/// The start of the file. Its fields have fixed places, so that `const fn`s can read them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    pub format: u16,
    pub arithmetic: u16,
    /// Of the whole file, checksum included.
    pub length: u32,
    /// What the size of the workspace follows from. Each version has its own meaning for them.
    pub sizes: [u16; 4],
}

impl Header {
    pub const BYTES: usize = 20;

    /// `None` unless `bytes` start with the magic number and hold a whole header.
    pub const fn read(bytes: &[u8]) -> Option<Self> {
        let Some(bytes) = bytes.first_chunk::<{ Self::BYTES }>() else { return None };
        if u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]) != u32::from_le_bytes(MAGIC)
        {
            return None;
        }
        Some(Self {
            format: u16::from_le_bytes([bytes[4], bytes[5]]),
            arithmetic: u16::from_le_bytes([bytes[6], bytes[7]]),
            length: u32::from_le_bytes([bytes[8], bytes[9], bytes[10], bytes[11]]),
            sizes: [
                u16::from_le_bytes([bytes[12], bytes[13]]),
                u16::from_le_bytes([bytes[14], bytes[15]]),
                u16::from_le_bytes([bytes[16], bytes[17]]),
                u16::from_le_bytes([bytes[18], bytes[19]]),
            ],
        })
    }

    pub fn bytes(self) -> impl Iterator<Item = u8> {
        let versions = [self.format, self.arithmetic].into_iter().flat_map(u16::to_le_bytes);
        let sizes = self.sizes.into_iter().flat_map(u16::to_le_bytes);
        MAGIC.into_iter().chain(versions).chain(self.length.to_le_bytes()).chain(sizes)
    }
}

/// Section tags. An odd tag marks an optional section, which a loader that does not know it skips.
pub mod tag {
    pub const WEIGHTS: u32 = 0;
    pub const PADDING: u32 = 1;
    pub const ENCODING: u32 = 2;
    pub const PROVENANCE: u32 = 3;
    pub const LAYERS: u32 = 4;
    pub const SELF_TEST: u32 = 5;
    pub const READOUT: u32 = 6;
    // From version 2 on.
    pub const PROGRAM: u32 = 7;
    pub const PLAN: u32 = 8;
    pub const EDGE_LABELS: u32 = 9;
    // In any version.
    pub const RANGES: u32 = 11;
    pub const SCHEMA: u32 = 13;
    pub const USER_VERSION: u32 = 15;
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Section<'a> {
    #[serde(deserialize_with = "shared")]
    pub tag: u32,
    #[serde(deserialize_with = "shared")]
    pub bytes: &'a [u8],
}

/// Decodes the first record of `bytes`, and moves `bytes` past it.
#[cfg_attr(simd, inline)]
#[cfg_attr(not(simd), inline(never))]
pub fn take<'a, T: Deserialize<'a>>(bytes: &mut &'a [u8]) -> Result<T, Error> {
    match postcard::take_from_bytes(bytes) {
        Ok((record, rest)) => {
            *bytes = rest;
            Ok(record)
        }
        // How serde reports an enum variant that it does not know.
        Err(postcard::Error::SerdeDeCustom) => Err(Error::UnknownContent),
        Err(_) => Err(Error::Malformed),
    }
}

/// The records that fill `bytes`, up to the first that does not decode.
pub fn records<'a, T: Deserialize<'a>>(mut bytes: &'a [u8]) -> impl Iterator<Item = T> + Clone {
    core::iter::from_fn(move || take(&mut bytes).ok())
}

/// Checks that `names` holds `count` strings. Their UTF-8 is left to whoever reads them.
#[inline(never)]
pub(crate) fn check_names(names: &[u8], count: u16) -> Result<(), Error> {
    if records::<&[u8]>(names).count() == count.into() { Ok(()) } else { Err(Error::Malformed) }
}

/// The first section with this tag.
#[inline(never)]
pub(crate) fn section(body: &[u8], tag: u32) -> Option<&[u8]> {
    records::<Section<'_>>(body).find(|section| section.tag == tag).map(|section| section.bytes)
}
