//! A linear head on a sum or a mean of the nodes, and with it the explanation.
//!
//! ```text
//! cam[c][v] = Σ_l head_l[c] · h_v^l        (divided by the number of nodes under mean pooling)
//! logit[c]  = bias[c] + Σ_v cam[c][v]
//! ```
//!
//! A readout of the last layer has one head. A concatenating readout has one for each layer, so
//! that no layer's embeddings need to be kept.

use super::pass::{Pass, Room, table};
use super::update::project;
use crate::error::{At, Fault};
use crate::format::{Pooling, padded};
use crate::ieee::{add, div, from_count, is_finite};
use crate::kernels::{Number, pool};
use crate::tensor::Dense;

/// Adds what `head` reads in `input` to the logits, and to CAM if that is wanted.
#[inline(never)]
pub(super) fn run<N: Number>(
    pass: &mut Pass<'_, '_>,
    head: &Dense<'_>,
    pooling: Pooling,
    input: &Room,
    spare: &Room,
) -> Result<(), Fault> {
    project::<N>(pass, head, input, spare)?;
    pass.machine.vectorised(
        #[inline(always)]
        || {
            #[cfg(native_simd)]
            if pass.colours.graph.nodes() <= FEW {
                let outputs = table::<N>(pass.memory, pass.colours.graph.nodes(), *spare)?;
                let results = [&mut *pass.logits, pass.cam];
                return by_nodes(
                    head,
                    pooling,
                    outputs,
                    pass.colours.of_nodes(),
                    results,
                    &mut [0.0; FEW],
                );
            }
            spread::<N>(pass, head, pooling, spare)
        },
    )
}

/// So few nodes are pooled soonest one by one, in a list of fixed length.
#[cfg(any(native_simd, feature = "batch"))]
pub(super) const FEW: usize = 32;

/// As [`spread`], for the nodes that have these `colours`. Past them, `shares` holds zeros.
#[cfg(any(native_simd, feature = "batch"))]
#[inline(always)]
pub(super) fn by_nodes<N: Number>(
    head: &Dense<'_>,
    pooling: Pooling,
    outputs: &[N],
    colours: &[u32],
    [logits, cam]: [&mut [f32]; 2],
    shares: &mut [f32],
) -> Result<(), Fault> {
    let (nodes, mut carries) = (colours.len(), 0);
    for (class, logit) in logits.iter_mut().enumerate() {
        let mut cam = cam.span_mut(class * nodes, nodes).unwrap_or_default().iter_mut();
        for (share, &colour) in shares.iter_mut().zip(colours) {
            *share = outputs.at(colour as usize * padded(head.outputs) + class)?.real(head.unit());
            match pooling {
                Pooling::Sum => {}
                Pooling::Mean => *share = div(*share, from_count(nodes)),
            }
            if let Some(cam) = cam.next() {
                *cam = add(*cam, *share);
                carries |= crate::kernels::carry(*cam);
            }
        }
        // A share that is not finite leaves the sum so.
        let sum = match shares.first_chunk::<{ FEW * 3 / 4 }>() {
            Some(fewer) if nodes <= fewer.len() => pool(fewer, &[]),
            _ => pool(shares, &[]),
        };
        *logit = add(*logit, sum);
        carries |= crate::kernels::carry(*logit);
    }
    if carries < 0 { Err(Fault::NonFinite) } else { Ok(()) }
}

/// Pools the outputs of `head`, which are in `room` by colour, and gives each node its own.
#[inline(always)]
fn spread<N: Number>(
    Pass { colours, memory, logits, cam, .. }: &mut Pass<'_, '_>,
    head: &Dense<'_>,
    pooling: Pooling,
    room: &Room,
) -> Result<(), Fault> {
    let outputs = table::<N>(memory, colours.graph.nodes(), *room)?;
    let (colours, sizes, shares) = colours.with_sizes()?;
    let mut finite = true;
    for (class, logit) in logits.iter_mut().enumerate() {
        for (colour, share) in shares.iter_mut().enumerate() {
            *share = outputs.at(colour * padded(head.outputs) + class)?.real(head.unit());
            match pooling {
                Pooling::Sum => {}
                Pooling::Mean => *share = div(*share, from_count(colours.len())),
            }
            finite &= is_finite(*share);
        }
        *logit = add(*logit, pool(shares, sizes));
        finite &= is_finite(*logit);
        let cam = cam.span_mut(class * colours.len(), colours.len()).unwrap_or_default();
        for (cam, &colour) in cam.iter_mut().zip(colours) {
            *cam = add(*cam, shares.at(colour as usize)?);
            finite &= is_finite(*cam);
        }
    }
    if finite { Ok(()) } else { Err(Fault::NonFinite) }
}
