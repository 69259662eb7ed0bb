//! For a Cortex-M0. The inputs that are not zero are listed once, and pass by eight sums in
//! registers, at a load, a product and a sum for each weight: four cycles.
//!
//! A second row would not share the load for less: `MULS` overwrites a factor, so it needs a copy.

#![allow(unsafe_code)]

use core::mem::MaybeUninit;

use crate::format::LANES;

/// The pairs of inputs that are listed at a time.
const PAIRS: usize = 16;

/// An input, and where its weights start. An input of 0 ends a list.
#[repr(C)]
struct Term(i32, *const i8);

/// Adds the products of the input in `r4` and its two weights in the word at `r5` to two sums.
macro_rules! two_sums {
    ($even:literal, $odd:literal) => {
        concat!(
            concat!("ldrsb r1, [r5, r2]\n", "muls r1, r4, r1\n", "add ", $even, ", r1\n"),
            concat!("ldrsb r1, [r5, r3]\n", "muls r1, r4, r1\n", "add ", $odd, ", r1\n"),
        )
    };
}

/// # Safety
///
/// `weights` holds the tile's words for each pair of `x`.
#[inline(always)]
pub(super) unsafe fn add(
    sums: &mut [[i32; LANES]],
    x: &[[i16; 2]],
    weights: &[u32],
    stride: usize,
) {
    let mut list = MaybeUninit::<[Term; 2 * PAIRS + 1]>::uninit();
    let (list, mut row) = (list.as_mut_ptr().cast::<Term>(), weights.as_ptr().cast::<i8>());
    for pairs in x.chunks(PAIRS) {
        let mut end = list;
        for &[first, second] in pairs {
            for (input, place) in [(first, 0), (second, 2)] {
                if input != 0 {
                    // SAFETY: the list has room for both inputs of each pair, and its end.
                    unsafe {
                        end.write(Term(input.into(), row.wrapping_add(place)));
                        end = end.add(1);
                    }
                }
            }
            row = row.wrapping_add(4 * stride);
        }
        // SAFETY: as above.
        unsafe { end.write(Term(0, row)) };
        for (group, sums) in sums.iter_mut().enumerate() {
            // SAFETY: it reads the list and the weights that the caller has promised, and writes
            // `sums`. It restores the stack, and the two registers that cannot be listed.
            unsafe {
                core::arch::asm!(
                    "push {{r1, r3, r6, r7}}",
                    "ldm r1!, {{r3-r5}}",
                    "mov r8, r3", "mov r9, r4", "mov r10, r5",
                    "ldm r1!, {{r3-r7}}",
                    "mov r11, r3", "mov r12, r4", "mov lr, r5",
                    "adds r3, r2, #1",
                    "b 3f",
                    "2:",
                    two_sums!("r8", "r9"),
                    "adds r5, #4",
                    two_sums!("r10", "r11"),
                    "adds r5, #4",
                    two_sums!("r12", "lr"),
                    "adds r5, #4",
                    two_sums!("r6", "r7"),
                    "3:",
                    "ldm r0!, {{r4, r5}}",
                    "cmp r4, #0",
                    "bne 2b",
                    "ldr r1, [sp]",
                    "mov r3, r8", "mov r4, r9", "mov r5, r10",
                    "stm r1!, {{r3-r5}}",
                    "mov r3, r11", "mov r4, r12", "mov r5, lr",
                    "stm r1!, {{r3-r7}}",
                    "pop {{r1, r3, r6, r7}}",
                    inout("r0") list => _,
                    in("r1") sums.as_mut_ptr(),
                    in("r2") group * 2 * LANES,
                    out("r4") _, out("r5") _, out("r8") _, out("r9") _, out("r10") _,
                    out("r11") _, out("r12") _, out("lr") _,
                );
            }
        }
    }
}
