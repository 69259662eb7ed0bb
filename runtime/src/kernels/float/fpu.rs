//! The inner loops for a Cortex-M with an FPU.
//!
//! They are assembly because compilers load weights one at a time, where `VLDM` takes eight in about
//! half the cycles, and spill the sums when they optimise for size. `VMLA` would halve the count
//! of instructions, but takes more cycles than the `VMUL` and `VADD` that it replaces.

#![allow(unsafe_code)]

use crate::error::{At, Fault};
use crate::format::LANES;
use crate::kernels::Aggregate;

/// Adds the products of the input in `s24` and the eight weights at `r3` to these registers.
macro_rules! eight_products {
    ($($sum:literal $weight:literal),*) => {
        concat!(
            "vldmia r3!, {{s16-s23}}\n",
            $("vmul.f32 ", $weight, ", s24, ", $weight, "\n",)*
            $("vadd.f32 ", $sum, ", ", $sum, ", ", $weight, "\n",)*
        )
    };
}

/// As the portable `sums`, for tile after tile of `y`, with a `WIDTH` of 8 or 16.
#[inline(always)]
pub(super) fn sums<const WIDTH: usize>(
    x: &[f32],
    columns: &[f32],
    stride: usize,
    y: &mut [[f32; WIDTH]],
) -> Result<(), Fault> {
    const { assert!(WIDTH <= 2 * LANES) };
    let is_sound = !x.is_empty() && !y.is_empty() && WIDTH.is_multiple_of(LANES);
    let last = x.len().checked_mul(stride).filter(|_| is_sound);
    last.and_then(|last| columns.get(last..)?.get(..y.len() * WIDTH)).ok_or(Fault::Shape)?;
    // SAFETY: it reads `x`, which is not empty, and as many floats as `y` has from each of the
    // `1 + x.len()` rows that were just measured. It writes `y`, and the registers that are listed.
    unsafe {
        core::arch::asm!(
            "5:",
            "mov {x}, {start}",
            // From here on, an input's weights are at `row + stride × x`, once `x` is past it.
            "mls {row}, {x}, {stride}, {bias}",
            "vldmia {bias}!, {{s0-s{last}}}",
            "2:",
            "ldr r3, [{x}], #4",
            "cbnz r3, 3f",
            "cmp {x}, {end}",
            "bne 2b",
            "b 4f",
            "3:",
            "vmov s24, r3",
            "mla r3, {x}, {stride}, {row}",
            eight_products!("s0" "s16", "s1" "s17", "s2" "s18", "s3" "s19", "s4" "s20", "s5" "s21", "s6" "s22", "s7" "s23"),
            ".if {last} > 7",
            eight_products!("s8" "s16", "s9" "s17", "s10" "s18", "s11" "s19", "s12" "s20", "s13" "s21", "s14" "s22", "s15" "s23"),
            ".endif",
            "cmp {x}, {end}",
            "bne 2b",
            "4:",
            "vstmia {y}!, {{s0-s{last}}}",
            "cmp {y}, {y_end}",
            "bne 5b",
            last = const WIDTH - 1,
            bias = inout(reg) columns.as_ptr() => _,
            row = out(reg) _,
            x = out(reg) _,
            start = in(reg) x.as_ptr(),
            end = in(reg) x.as_ptr_range().end,
            stride = in(reg) stride,
            y_end = in(reg) y.as_ptr_range().end,
            y = inout(reg) y.as_mut_ptr() => _,
            out("r3") _,
            out("s0") _, out("s1") _, out("s2") _, out("s3") _, out("s4") _,
            out("s5") _, out("s6") _, out("s7") _, out("s8") _, out("s9") _,
            out("s10") _, out("s11") _, out("s12") _, out("s13") _, out("s14") _,
            out("s15") _, out("s16") _, out("s17") _, out("s18") _, out("s19") _,
            out("s20") _, out("s21") _, out("s22") _, out("s23") _, out("s24") _,
            options(nostack),
        );
    }
    Ok(())
}

/// An aggregate that is the sum of one neighbour or more, and of the node itself with a weight of 1.
#[inline(always)]
pub(super) fn plain_sum(aggregate: &Aggregate<'_, f32>, output: &mut [f32]) -> Result<(), Fault> {
    let Aggregate { rows, neighbours, own, .. } = *aggregate;
    let last = neighbours.iter().fold(own.unwrap_or(0), |last, &row| last.max(row as usize));
    let output = output.span_mut(0, rows.stride)?;
    let is_inside = rows.values.len().checked_div(rows.stride).is_some_and(|count| last < count);
    if !is_inside || !rows.stride.is_multiple_of(LANES) || neighbours.is_empty() {
        return Err(Fault::Shape);
    }
    // SAFETY: the last row that it reads was measured, and `output` is a row of whole groups.
    unsafe {
        core::arch::asm!(
            "2:",
            "mov {next}, {neighbours}",
            "ldr {row}, [{next}], #4",
            "mla {row}, {row}, {stride}, {values}",
            "vldmia {row}, {{s0-s7}}",
            "b 4f",
            "3:",
            "mla {row}, {row}, {stride}, {values}",
            "vldmia {row}, {{s8-s15}}",
            "vadd.f32 s0, s0, s8", "vadd.f32 s1, s1, s9", "vadd.f32 s2, s2, s10",
            "vadd.f32 s3, s3, s11", "vadd.f32 s4, s4, s12", "vadd.f32 s5, s5, s13",
            "vadd.f32 s6, s6, s14", "vadd.f32 s7, s7, s15",
            "4:",
            "cmp {next}, {last}",
            "itt lo",
            "ldrlo {row}, [{next}], #4",
            "blo 3b",
            // After the neighbours comes the node itself, if `end` is past them.
            "mov {row}, {own}",
            "adds {next}, #4",
            "cmp {next}, {end}",
            "beq 3b",
            "vstmia {y}!, {{s0-s7}}",
            "adds {values}, #32",
            "cmp {y}, {y_end}",
            "bne 2b",
            row = out(reg) _,
            next = out(reg) _,
            neighbours = in(reg) neighbours.as_ptr(),
            last = in(reg) neighbours.as_ptr_range().end,
            end = in(reg) neighbours.as_ptr_range().end.wrapping_add(own.is_some().into()),
            own = in(reg) own.unwrap_or(0),
            values = inout(reg) rows.values.as_ptr() => _,
            stride = in(reg) size_of_val(output),
            y = inout(reg) output.as_mut_ptr() => _,
            y_end = in(reg) output.as_ptr_range().end,
            out("s0") _, out("s1") _, out("s2") _, out("s3") _, out("s4") _, out("s5") _,
            out("s6") _, out("s7") _, out("s8") _, out("s9") _, out("s10") _, out("s11") _,
            out("s12") _, out("s13") _, out("s14") _, out("s15") _,
            options(nostack),
        );
    }
    Ok(())
}

/// Applies a ReLU if there is one, and returns whether all of `y` was finite.
#[inline(always)]
pub(super) fn activate(relu: bool, y: &mut [[f32; 4]]) -> bool {
    let mut carries = 0_u32;
    if !y.is_empty() {
        // SAFETY: it reads and writes `y`.
        unsafe {
            core::arch::asm!(
                "2:",
                "ldm {y}!, {{r0-r3}}",
                // Past the sign, one more in the exponent carries out only if it is all ones.
                "cmn {one}, r0, lsl #1", "adc {carries}, {carries}, #0",
                "cmn {one}, r1, lsl #1", "adc {carries}, {carries}, #0",
                "cmn {one}, r2, lsl #1", "adc {carries}, {carries}, #0",
                "cmn {one}, r3, lsl #1", "adc {carries}, {carries}, #0",
                "cbz r4, 3f",
                "bic r0, r0, r0, asr #31", "bic r1, r1, r1, asr #31",
                "bic r2, r2, r2, asr #31", "bic r3, r3, r3, asr #31",
                "stmdb {y}, {{r0-r3}}",
                "3:",
                "cmp {y}, {end}",
                "bne 2b",
                y = inout(reg) y.as_mut_ptr() => _,
                end = in(reg) y.as_ptr_range().end,
                one = in(reg) 1 << 24,
                carries = inout(reg) carries,
                in("r4") u32::from(relu),
                out("r0") _, out("r1") _, out("r2") _, out("r3") _,
                options(nostack),
            );
        }
    }
    carries == 0
}
