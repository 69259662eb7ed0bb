//! The messages. Their bytes are stable, and `docs/protocol.md` specifies them; these Rust types
//! are public only for the `graphcam` crate. postcard numbers variants by position, so new ones go
//! at the end.
//!
//! Every request can be repeated without harm, which is all the recovery that the link needs.

#![allow(missing_docs)]

use graphcam_runtime::format::CHECKSUM;
use serde::{Deserialize, Serialize};

/// The most words in one message.
pub const PIECE: usize = 24;

/// Part of a run of words.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Piece {
    pub offset: u32,
    pub words: heapless::Vec<u32, PIECE>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Request {
    /// Answered by [`Reply::Hello`].
    Hello,
    /// Stores part of a packed graph. Answered by [`Reply::Stored`].
    Store(Piece),
    /// Answered by any number of [`Reply::Values`], then [`Reply::Done`].
    Run(Run),
    /// Answered by [`Reply::Calibration`].
    Calibrate,
    /// As [`Request::Run`], for a graph in the long form, which has parallel arcs and edge data.
    RunLong(Run),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    /// The length of the packed graph.
    pub words: u32,
    /// Its [`checksum`], by which a device notices that a reset has cost it the graph.
    pub checksum: u32,
    /// Asks for the embeddings after this layer, in place of logits and CAM.
    pub layer: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reply {
    Hello(Hello),
    Stored,
    Values(Piece),
    Done(Done),
    Calibration {
        instructions: u32,
        ticks: u64,
    },
    /// The memory does not hold the graph that [`Run`] names.
    GraphLost,
    /// The number of a [`Status`](crate::Status).
    Failed(u8),
    /// The request has another version, or is of a kind that this device does not know.
    NotUnderstood,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hello {
    pub arithmetic: u16,
    /// The model's checksum, or the [`Status`](crate::Status) with which it failed to load.
    pub model: Result<u32, u8>,
    /// The [`Status`](crate::Status) of the model's self-test.
    pub self_test: u8,
    /// What a packed graph and its workspace share.
    pub memory_words: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Done {
    /// The number of values that were sent.
    pub values: u32,
    pub saturated: bool,
    pub converged: bool,
    pub workspace_bytes: u32,
    /// The deepest that the stack has been since boot; 0 if not measured.
    pub stack_bytes: u32,
    /// What checking and explaining the graph took; 0 if not measured.
    pub ticks: u64,
}

/// The CRC-32 of the little-endian bytes of `words`.
pub fn checksum(words: &[u32]) -> u32 {
    CHECKSUM.checksum(bytemuck::cast_slice(words))
}
