//! From the bytes of a file to stages, and the check that they fit together.

mod body;
mod v1;
#[cfg(feature = "program")]
mod v2;

pub(crate) use body::Body;

use crate::Error;
use crate::stages::{Pass, check_layer, take_layer};
use crate::tensor::Tensors;

/// The sections of a file of this `version`, once all in them is known to be sound.
pub(crate) fn checked(version: u16, sections: &[u8]) -> Result<Body<'_>, Error> {
    let mut body = Body::read(version, sections)?;
    #[cfg(feature = "shifts")]
    if body.has(crate::format::plan::SHIFTS) {
        body.tensors = Tensors::new(body.tensors.words, body.tensors.integer, true);
    }
    #[cfg(feature = "program")]
    if let Some(plan) = &body.plan {
        body.sizes = v2::check(&body, plan)?;
        return Ok(body);
    }
    body.sizes = v1::check(&body)?;
    Ok(body)
}

/// The sizes that belong in the header of a file with these sections, which are checked on the way.
pub fn header_sizes(version: u16, sections: &[u8]) -> Result<[u16; 4], Error> {
    Ok(checked(version, sections)?.sizes)
}

/// The words of scratch that these layer records need, with these weights.
pub fn fused_scratch_words<'a>(
    mut layers: &'a [u8],
    words: &'a [u32],
    integer: bool,
    shifted: bool,
) -> Result<usize, Error> {
    let (tensors, mut most) = (Tensors::new(words, integer, shifted), 0);
    while !layers.is_empty() {
        let fused = take_layer(&mut layers, tensors)?;
        let shape = check_layer(&fused, tensors.has_integer_weights(), fused.inputs()?)?;
        most = most.max(2 * tensors.row_words(shape.scratch));
    }
    Ok(most)
}

/// What a host decodes once. `body` has been checked.
#[cfg(feature = "batch")]
pub(crate) fn decoded<'m>(body: &Body<'m>) -> crate::stages::Decoded<'m> {
    use alloc::vec::Vec;

    let (mut records, mut layers) = (body.layers, Vec::new());
    while let Ok(fused) = take_layer(&mut records, body.tensors) {
        layers.push(fused.decoded());
    }
    let parting = body.plan.as_ref().map_or(Ok(None), v2::parting);
    let iterates = |kind: &_| matches!(kind, &crate::format::LayerKind::Gesn { .. });
    let takes_batches = parting.is_ok() && !layers.iter().any(|fused| iterates(&fused.kind));
    crate::stages::Decoded { layers, parting: parting.unwrap_or_default(), takes_batches }
}

/// Decodes each stage as its turn comes, so that a model of any depth takes no RAM.
#[inline(always)]
pub(crate) fn run_stages<'w>(body: &Body<'w>, pass: &mut Pass<'w, '_>) -> Result<(), Error> {
    #[cfg(feature = "program")]
    if let Some(plan) = &body.plan {
        return v2::run_stages(body, plan, pass);
    }
    // Loading has refused version 1 otherwise.
    if cfg!(fused) { v1::run_stages(body, pass) } else { Err(Error::Malformed) }
}
