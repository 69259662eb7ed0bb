//! Frames: `0x00, COBS(version, sequence, message, CRC-32), 0x00`.
//!
//! COBS leaves no zero inside a frame, so the first zero ends whatever noise came before it.

use graphcam_runtime::format::CHECKSUM;
use serde::Serialize;

/// The version of the protocol, which every frame carries.
pub const VERSION: u8 = 1;

/// The most bytes in a frame before COBS.
const CONTENTS: usize = 144;

/// The most bytes in a frame on the wire: COBS adds one, and there are two zeros.
pub const BYTES: usize = CONTENTS + 3;

/// A frame whose checksum is right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame<'a> {
    /// The sender's protocol version.
    pub version: u8,
    /// Chosen by the host for each request, and repeated in the replies.
    pub sequence: u16,
    /// A postcard message.
    pub message: &'a [u8],
}

/// Writes a frame into `buffer`. Every request and reply fits; what does not gives no bytes.
pub fn encode<'b>(
    sequence: u16,
    message: &impl Serialize,
    buffer: &'b mut [u8; BYTES],
) -> &'b [u8] {
    let mut contents = [0; CONTENTS];
    let head = (VERSION, sequence.to_le_bytes());
    let Ok(written) = postcard::to_slice(&(head, message), &mut contents[..CONTENTS - 4]) else {
        return &[];
    };
    let (length, checksum) = (written.len(), CHECKSUM.checksum(written));
    contents[length..][..4].copy_from_slice(&checksum.to_le_bytes());
    let length = cobs::try_encode_including_sentinels(&contents[..length + 4], buffer);
    &buffer[..length.unwrap_or(0)]
}

/// Finds the sound frames in a stream of bytes.
#[derive(Debug)]
pub struct Receiver {
    bytes: [u8; BYTES],
    /// Goes on counting when `bytes` is full, so that an overlong frame is dropped whole.
    length: usize,
}

impl Default for Receiver {
    fn default() -> Self {
        Self { bytes: [0; BYTES], length: 0 }
    }
}

impl Receiver {
    /// Takes the next byte, and gives the frame that it completes.
    pub fn push(&mut self, byte: u8) -> Option<Frame<'_>> {
        if byte != 0 {
            if let Some(slot) = self.bytes.get_mut(self.length) {
                *slot = byte;
            }
            self.length = self.length.saturating_add(1);
            return None;
        }
        let bytes = self.bytes.get_mut(..core::mem::take(&mut self.length))?;
        let length = cobs::decode_in_place(bytes).ok()?;
        let (contents, checksum) = bytes.get(..length)?.split_last_chunk()?;
        let &[version, low, high, ref message @ ..] = contents else { return None };
        let frame = Frame { version, sequence: u16::from_le_bytes([low, high]), message };
        (CHECKSUM.checksum(contents) == u32::from_le_bytes(*checksum)).then_some(frame)
    }
}
