//! The sum of neighbours with the DSP extension, four channels at a time.

#![allow(unsafe_code)]

use crate::format::FixedPoint;
use crate::kernels::Machine;

/// `output = clip(round(Σ values[neighbour] + own_weight × values[own], shift))`
///
/// # Safety
///
/// `values` holds those rows, which are as long as `output`: whole groups of lanes, and one at
/// least. Both start at a multiple of 4.
#[inline(always)]
pub(super) unsafe fn sum(
    machine: &mut Machine,
    values: *const i16,
    (neighbours, own): (&[u32], usize),
    FixedPoint { shift, own_weight }: FixedPoint,
    output: &mut [i16],
) {
    let flags: u32;
    // SAFETY: as the caller promises. It restores the stack, and the two registers that cannot be
    // listed.
    unsafe {
        core::arch::asm!(
            "push {{r0-r7}}",
            "movs r0, #0",
            "msr APSR_nzcvq, r0",
            "2:",
            "ldm sp, {{r0-r2, r6, r7}}",
            "add r0, r8",
            "ldrd r4, r5, [r0]",
            "mov r3, #{half}",
            "smlabb r0, r4, r1, r3",
            "smlatb r4, r4, r1, r3",
            "smlatb r3, r5, r1, r3",
            "smulbb r5, r5, r1",
            "add r5, #{half}",
            "add r0, r2, r0, asr #{bits}",
            "add r1, r2, r4, asr #{bits}",
            "add r3, r2, r3, asr #{bits}",
            "add r2, r2, r5, asr #{bits}",
            "cbz r7, 4f",
            "3:",
            "ldr r4, [r6], #4",
            "mla r4, r4, r9, r8",
            "ldrd r4, r5, [r4]",
            "sxtah r0, r0, r4",
            "sxtah r1, r1, r4, ror #16",
            "sxtah r2, r2, r5",
            "sxtah r3, r3, r5, ror #16",
            "subs r7, #1",
            "bne 3b",
            "4:",
            "asr r0, r10", "asr r1, r10", "asr r2, r10", "asr r3, r10",
            "ssat r0, #16, r0", "ssat r1, #16, r1", "ssat r2, #16, r2", "ssat r3, #16, r3",
            "pkhbt r0, r0, r1, lsl #16",
            "pkhbt r2, r2, r3, lsl #16",
            "stm r11!, {{r0, r2}}",
            "add r8, #8",
            "cmp r11, r12",
            "bne 2b",
            "mrs r8, APSR",
            "pop {{r0-r7}}",
            half = const FixedPoint::ONE / 2,
            bits = const FixedPoint::ONE.ilog2(),
            in("r0") own * size_of_val(output),
            in("r1") i32::from(own_weight),
            in("r2") 1_u32.wrapping_shl(shift.into()) >> 1,
            in("r3") neighbours.as_ptr(),
            in("r4") neighbours.len(),
            inout("r8") values => flags,
            in("r9") size_of_val(output),
            in("r10") u32::from(shift),
            inout("r11") output.as_mut_ptr() => _,
            in("r12") output.as_ptr_range().end,
        );
    }
    machine.saturated |= flags & super::strips::SATURATED != 0;
}
