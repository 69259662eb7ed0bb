//! Many rows through a dense step, with the DSP extension.
//!
//! Two outputs' weights are widened once, into a strip on the stack, and all rows pass by it, two at
//! a time. So a weight is read from flash once, and its `SXTB16` is shared by all rows.

#![allow(unsafe_code)]

use crate::error::{At, Fault};
use crate::format::{Rescale, padded};
use crate::kernels::Rows;
use crate::tensor::Dense;

/// The most inputs that a strip holds.
const INPUTS: usize = 128;

/// Fewer do not repay the widening.
pub(super) const LEAST_ROWS: usize = 4;

/// The status register's Q flag.
pub(super) const SATURATED: u32 = 1 << 27;

/// A strip is the biases, twice; a word of each output for each pair of inputs; and this.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct End {
    factors: [i32; 2],
    floor: i32,
    /// In bytes, from the end of a row's inputs to the start of the next row but one.
    x_step: usize,
    y: usize,
    y_stride: usize,
    x_end: usize,
    start: usize,
}

const END_WORDS: usize = size_of::<End>() / 4;

/// The factor with which one `SMMULR` rescales a sum, if there is one.
#[inline(always)]
fn factor(Rescale { multiplier, shift }: Rescale) -> Option<i32> {
    let factor = (i32::from(multiplier) << 16).wrapping_shr(shift.into());
    (multiplier == 0 || (1..=16).contains(&shift)).then_some(factor)
}

/// Adds the products of four inputs of two rows and two outputs to `r0` to `r3`.
macro_rules! four_inputs {
    () => {
        "ldm r10!, {{r4-r7}}
        ldrd r8, r9, [r11], #8
        smlad r0, r8, r4, r0
        smlad r1, r8, r5, r1
        smlad r0, r9, r6, r0
        smlad r1, r9, r7, r1
        ldrd r8, r9, [r12], #8
        smlad r2, r8, r4, r2
        smlad r3, r8, r5, r3
        smlad r2, r9, r6, r2
        smlad r3, r9, r7, r3"
    };
}

/// Returns how many of the first rows it has done. That is none if a value had to be clipped or a
/// sum wrapped, as the processor has one flag for both.
#[inline(never)]
pub(super) fn dense(
    dense: &Dense<'_>,
    input: Rows<'_, i16>,
    count: usize,
    output: &mut [i16],
) -> Result<usize, Fault> {
    let (inputs, stride, count) = (padded(dense.inputs), padded(dense.outputs), count & !1);
    let x = input.values.span(0, count * input.stride)?.as_ptr_range();
    let y = output.span_mut(0, count * stride)?.as_mut_ptr();
    let is_aligned = (x.start.addr() | y.addr() | input.stride << 1) % 4 == 0;
    if count == 0 || !(1..=INPUTS.min(input.stride)).contains(&inputs) || !is_aligned {
        return Ok(0);
    }
    let parameters = dense.integers()?;
    // Past the last input the weights stay zero, so the padding of a row may hold anything.
    let mut strip = [0_u32; 4 + INPUTS + END_WORDS];
    let columns = parameters.bias.as_chunks().0.iter().zip(parameters.rescale.as_chunks().0);
    for (column, (&[even, odd], &[first, second])) in columns.enumerate() {
        let (Some(first), Some(second)) = (factor(first), factor(second)) else { return Ok(0) };
        *strip.first_chunk_mut().ok_or(Fault::Shape)? = [even, odd, even, odd].map(|b| b as u32);
        let end = End {
            factors: [first, second],
            floor: dense.activation.floor(),
            x_step: 4 * input.stride - 2 * inputs,
            y: y.wrapping_add(2 * column).expose_provenance(),
            y_stride: 2 * stride,
            x_end: x.end.addr(),
            start: 0,
        };
        let place = strip.span_mut(4 + inputs, END_WORDS)?.first_chunk_mut().ok_or(Fault::Shape)?;
        *place = bytemuck::cast::<_, [u32; END_WORDS]>(end);
        let start = strip.as_mut_ptr();
        let flags: u32;
        // SAFETY: `weights` has a row of `stride / 2` words for each pair of inputs, of which there
        // is one at least. `x` and `y` were measured, and are aligned. It restores the stack, and
        // the two registers that cannot be listed.
        unsafe {
            core::arch::asm!(
                "push {{r6, r7}}",
                "str r10, [lr, #28]",
                "add r3, r10, #16",
                "2:",
                "ldr r5, [r0]",
                "add r0, r1",
                "sxtb16 r4, r5",
                "sxtb16 r5, r5, ror #8",
                "stm r3!, {{r4, r5}}",
                "subs r2, #1",
                "bne 2b",
                "msr APSR_nzcvq, r2",
                "3:",
                "ldm r10!, {{r0-r3}}",
                "4:",
                four_inputs!(),
                four_inputs!(),
                "cmp r10, lr",
                "bne 4b",
                "ldm r10, {{r4-r9}}",
                "cbnz r6, 5f",
                "bic r0, r0, r0, asr #31", "bic r1, r1, r1, asr #31",
                "bic r2, r2, r2, asr #31", "bic r3, r3, r3, asr #31",
                "5:",
                "smmulr r0, r0, r4", "smmulr r1, r1, r5", "smmulr r2, r2, r4", "smmulr r3, r3, r5",
                "ssat r0, #16, r0", "ssat r1, #16, r1", "ssat r2, #16, r2", "ssat r3, #16, r3",
                "pkhbt r0, r0, r1, lsl #16",
                "pkhbt r2, r2, r3, lsl #16",
                "str r0, [r8]",
                "str r2, [r8, r9]",
                "add r8, r8, r9, lsl #1",
                "str r8, [lr, #16]",
                "add r11, r7",
                "add r12, r7",
                "ldrd r0, r10, [lr, #24]",
                "cmp r11, r0",
                "bne 3b",
                "mrs r0, APSR",
                "pop {{r6, r7}}",
                inout("r0") parameters.weights.as_ptr().add(column) => flags,
                inout("r1") 2 * stride => _,
                inout("r2") dense.inputs.div_ceil(2) => _,
                inout("r10") start => _,
                inout("r11") x.start => _,
                inout("r12") x.start.add(input.stride) => _,
                in("lr") start.add(4 + inputs),
                out("r3") _, out("r4") _, out("r5") _, out("r8") _, out("r9") _,
            );
        }
        if flags & SATURATED != 0 {
            return Ok(0);
        }
    }
    Ok(count)
}
