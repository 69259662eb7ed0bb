//! From a layer's record to the fused loop that runs it.

use super::convolve::{self, Convolution, Own};
#[cfg(feature = "gesn")]
use super::gesn;
use super::layer::{Fused, Layer, Shape, Written};
use super::pass::{Pass, Rooms};
#[cfg(feature = "pna")]
use super::pna;
use crate::Error;
use crate::error::Fault;
use crate::format::{Aggregator, LayerKind, LayerRecord, take};
use crate::ieee::add;
use crate::kernels::Number;
use crate::tensor::{Tensors, check_floats};

/// Why a build without any fused loop refuses the first of `records`. It then links no decoder.
#[inline(never)]
pub(crate) fn without_fused_loops(records: &[u8]) -> Error {
    // By the variants of `LayerKind`.
    const FEATURES: &[&str] = &["gin", "graphconv", "graphconv", "gcn", "pna", "gesn"];
    let kind = records.first().copied().unwrap_or(0);
    FEATURES
        .get(usize::from(kind))
        .map_or(Error::UnknownContent, |&feature| Error::Unsupported { feature })
}

#[cfg_attr(x86_simd, inline(always))]
#[cfg_attr(not(x86_simd), inline(never))]
pub(crate) fn take_layer<'a>(
    records: &mut &'a [u8],
    tensors: Tensors<'a>,
) -> Result<Fused<'a>, Error> {
    let LayerRecord { kind, fixed_point, message, update, head } = take(records)?;
    let [message, update, head] = [message, update, head].map(|steps| tensors.chain(steps));
    let layer = Layer {
        fixed_point,
        message,
        update,
        #[cfg(feature = "batch")]
        decoded_update: None,
    };
    Ok(Fused {
        kind,
        layer,
        head,
        #[cfg(feature = "batch")]
        decoded_head: None,
    })
}

/// The layers of a model, one after another.
pub(crate) struct Layers<'a> {
    records: &'a [u8],
    tensors: Tensors<'a>,
    #[cfg(feature = "batch")]
    decoded: Option<&'a [Fused<'a>]>,
}

impl<'a> Layers<'a> {
    #[inline(always)]
    #[cfg_attr(not(feature = "batch"), allow(unused_variables))]
    pub fn new(records: &'a [u8], tensors: Tensors<'a>, pass: &Pass<'a, '_>) -> Self {
        Self {
            records,
            tensors,
            #[cfg(feature = "batch")]
            decoded: pass.decoded.map(|decoded| decoded.layers.as_slice()),
        }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        #[cfg(feature = "batch")]
        if let Some(decoded) = self.decoded {
            return decoded.is_empty();
        }
        self.records.is_empty()
    }

    /// Takes the first, which must exist. Unless a host has decoded it, it does so into `room`.
    #[inline(always)]
    pub fn pop<'r>(&mut self, room: &'r mut Option<Fused<'a>>) -> Result<&'r Fused<'a>, Error> {
        #[cfg(feature = "batch")]
        if let Some(decoded) = &mut self.decoded {
            return decoded.split_off_first().ok_or(Error::Malformed);
        }
        Ok(room.insert(take_layer(&mut self.records, self.tensors)?))
    }
}

/// Checks a layer that is given `inputs` channels.
pub(crate) fn check_layer(fused: &Fused<'_>, integer: bool, inputs: usize) -> Result<Shape, Error> {
    let (off, layer) = (|feature| Err(Error::Unsupported { feature }), &fused.layer);
    match &fused.kind {
        LayerKind::Gin { .. } if !cfg!(feature = "gin") => off("gin"),
        LayerKind::Gin { epsilon, .. } => {
            check_floats(&[*epsilon]).and_then(|()| convolve::check_plain(layer, 0, inputs))
        }
        LayerKind::GraphConv { .. } | LayerKind::Sage { .. } if !cfg!(feature = "graphconv") => {
            off("graphconv")
        }
        LayerKind::Sage { .. } if !layer.message.is_empty() => {
            let message = layer.message.check_single(inputs)?;
            Ok(Shape { message, ..convolve::check(layer, inputs, message)? })
        }
        LayerKind::GraphConv { .. } | LayerKind::Sage { .. } => {
            convolve::check_plain(layer, inputs, inputs)
        }
        LayerKind::Gcn { .. } if !cfg!(feature = "gcn") => off("gcn"),
        LayerKind::Gcn { .. } => convolve::check_plain(layer, 0, inputs),
        LayerKind::Pna(_) | LayerKind::Gesn { .. } if integer => Err(Error::UnknownContent),
        #[cfg(feature = "pna")]
        LayerKind::Pna(pna) => pna::check(layer, inputs, pna),
        #[cfg(not(feature = "pna"))]
        LayerKind::Pna(_) => off("pna"),
        #[cfg(feature = "gesn")]
        LayerKind::Gesn { tolerance, .. } => gesn::check(layer, inputs, *tolerance),
        #[cfg(not(feature = "gesn"))]
        LayerKind::Gesn { .. } => off("gesn"),
    }
}

#[inline(always)]
pub(super) fn run<N: Number>(
    Fused { kind, layer, .. }: &Fused<'_>,
    rooms: &Rooms,
    pass: &mut Pass<'_, '_>,
) -> Result<Written, Fault> {
    let (aggregator, own) = match *kind {
        LayerKind::Gin { aggregator, epsilon } if cfg!(feature = "gin") => {
            // An integer layer has its weight in `fixed_point`, and takes no floating-point step.
            (aggregator, Own::Added { weight: if N::INTEGER { 0.0 } else { add(1.0, epsilon) } })
        }
        LayerKind::GraphConv { aggregator } | LayerKind::Sage { aggregator }
            if cfg!(feature = "graphconv") =>
        {
            (aggregator, Own::Concatenated)
        }
        LayerKind::Gcn { normalisation } if cfg!(feature = "gcn") => {
            (Aggregator::Sum, Own::AsNeighbour(normalisation))
        }
        #[cfg(feature = "pna")]
        LayerKind::Pna(ref pna) => return pna::run(layer, rooms, pass, pna),
        #[cfg(feature = "gesn")]
        LayerKind::Gesn { max_iterations, tolerance } => {
            return gesn::run(layer, rooms, pass, max_iterations, tolerance);
        }
        // Loading has refused what this build leaves out.
        _ => return Err(Fault::Shape),
    };
    Convolution { aggregator, own, messages: None }
        .prepared::<N>(layer, rooms, pass)?
        .run::<N>(layer, rooms, pass)
}
