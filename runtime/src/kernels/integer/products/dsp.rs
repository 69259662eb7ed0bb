//! With the DSP extension: eight sums stay in registers, and an `SMLAD` is two multiply-adds.

#![allow(unsafe_code)]

use crate::format::LANES;

/// Adds the products of the pair in `r8` and a word of weights to two sums.
macro_rules! two_sums {
    ($word:literal, $even:literal, $odd:literal) => {
        concat!(
            concat!("sxtb16 r11, ", $word, "\n"),
            concat!("smlad ", $even, ", r8, r11, ", $even, "\n"),
            concat!("sxtb16 r11, ", $word, ", ror #8\n"),
            concat!("smlad ", $odd, ", r8, r11, ", $odd, "\n"),
        )
    };
}

/// # Safety
///
/// `x` is not empty, and `weights` holds the tile's words for each of its pairs.
#[inline(always)]
pub(super) unsafe fn add(
    sums: &mut [[i32; LANES]],
    x: &[[i16; 2]],
    weights: &[u32],
    stride: usize,
) {
    for (group, sums) in sums.iter_mut().enumerate() {
        // SAFETY: it reads what the caller has promised, and writes `sums`. It restores the stack,
        // and the two registers that cannot be listed.
        unsafe {
            core::arch::asm!(
                "push {{r0-r2, r6, r7, r8}}",
                "ldm r2, {{r0-r7}}",
                "2:",
                "ldr r8, [lr], #4",
                "cmp r8, #0",
                "beq 3f",
                "ldrd r9, r10, [r12]",
                two_sums!("r9", "r0", "r1"),
                two_sums!("r10", "r2", "r3"),
                "ldrd r9, r10, [r12, #8]",
                two_sums!("r9", "r4", "r5"),
                two_sums!("r10", "r6", "r7"),
                "3:",
                "ldrd r9, r10, [sp]",
                "add r12, r9",
                "cmp lr, r10",
                "bne 2b",
                "ldr r8, [sp, #8]",
                "stm r8, {{r0-r7}}",
                "pop {{r0-r2, r6, r7, r8}}",
                in("r0") 4 * stride,
                in("r1") x.as_ptr_range().end,
                in("r2") sums.as_mut_ptr(),
                inout("r12") weights.as_ptr().add(group * LANES / 2) => _,
                inout("lr") x.as_ptr() => _,
                out("r3") _, out("r4") _, out("r5") _, out("r9") _, out("r10") _, out("r11") _,
            );
        }
    }
}
