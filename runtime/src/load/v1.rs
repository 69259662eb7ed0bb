//! Version 1: a chain of fused layers, any of which a linear head may read.
//!
//! The layers take turns with two tables, so only two are ever in memory.

use super::body::Body;
use crate::Error;
use crate::stages::{
    Layers, Pass, Room, Rooms, Stage, check_layer, take_layer, without_fused_loops,
};

/// Checks that each step takes what the one before gives, and gives the header's sizes.
#[cfg_attr(feature = "program", inline(never))]
pub(super) fn check(body: &Body<'_>) -> Result<[u16; 4], Error> {
    if !cfg!(fused) {
        return Err(without_fused_loops(body.layers));
    }
    let (tensors, classes) = (body.tensors, body.bias.len());
    let (mut width, mut head) = (body.encoding.width(), tensors.chain(body.input_head));
    let (mut embedding, mut message, mut scratch) = (classes, 0, 0);
    let mut records = body.layers;
    if width == 0 {
        return Err(Error::Malformed);
    }
    loop {
        embedding = embedding.max(width);
        if !head.is_empty() && head.check_single(width)? != classes {
            return Err(Error::Malformed);
        }
        if records.is_empty() {
            break;
        }
        let layer = take_layer(&mut records, tensors)?;
        let shape = check_layer(&layer, tensors.integer, width)?;
        (width, head) = (shape.outputs, layer.head);
        (message, scratch) = (message.max(shape.message), scratch.max(shape.scratch));
    }
    let words = |channels| u16::try_from(tensors.row_words(channels)).map_err(|_| Error::Malformed);
    Ok([classes as u16, words(embedding)?, words(message)?, words(scratch)?])
}

/// Beside version 2 it has a stack frame of its own, which the other then does not pay for.
#[cfg_attr(all(feature = "program", not(simd)), inline(never))]
#[cfg_attr(any(not(feature = "program"), simd), inline(always))]
pub(super) fn run_stages<'w>(body: &Body<'w>, pass: &mut Pass<'w, '_>) -> Result<(), Error> {
    let [_, words, message, _] = body.sizes.map(usize::from);
    let (mut input, mut output) = (Room { offset: 0, words }, Room { offset: words, words });
    let messages = Room { offset: 2 * words, words: message };
    let mut rows = Stage::Encode { encoding: &body.encoding, to: input }.run(pass)?;
    let mut head = body.tensors.chain(body.input_head);
    let mut layers = Layers::new(body.layers, body.tensors, pass);
    #[cfg(feature = "batch")]
    let mut decoded_head = None;
    #[cfg(not(feature = "batch"))]
    let decoded_head = None;
    loop {
        Stage::Observe { table: input, rows }.run(pass)?;
        if !head.is_empty() {
            let (head, pooling) = (&decoded_head.map_or_else(|| head.pop(), Ok)?, body.pooling);
            Stage::Share { head, pooling, input, spare: output }.run(pass)?;
        }
        if layers.is_empty() {
            return Ok(());
        }
        let room = &mut None;
        let layer = layers.pop(room)?;
        let rooms = Rooms { input, width: rows.width, output, messages, spare: input };
        rows = Stage::Fused { layer, rooms }.run(pass)?;
        (head, input, output) = (layer.head, output, input);
        #[cfg(feature = "batch")]
        (decoded_head = layer.decoded_head);
    }
}
