//! The integer inner loop with the DSP instructions of the Cortex-M4 and M7.

#![allow(unsafe_code)]

use crate::format::LANES;
use crate::tensor::PairWeights;

/// As the portable `accumulate`, at two multiply-adds an instruction.
#[inline(always)]
pub(super) fn accumulate(sums: &mut [[i32; LANES]], inputs: [i16; 2], weights: &[PairWeights]) {
    let inputs: u32 = bytemuck::cast(inputs);
    for (sums, words) in sums.iter_mut().zip(weights) {
        for ([even, odd], &word) in sums.as_chunks_mut().0.iter_mut().zip(words) {
            // SAFETY: these instructions touch only their registers and the unused Q flag.
            unsafe {
                core::arch::asm!(
                    "sxtb16 {unpacked}, {word}",
                    "smlad {even}, {inputs}, {unpacked}, {even}",
                    "sxtb16 {word}, {word}, ror #8",
                    "smlad {odd}, {inputs}, {word}, {odd}",
                    word = inout(reg) word => _,
                    unpacked = out(reg) _,
                    inputs = in(reg) inputs,
                    even = inout(reg) *even,
                    odd = inout(reg) *odd,
                    options(pure, nomem, nostack),
                );
            }
        }
    }
}
