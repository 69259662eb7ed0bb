//! The dense step and the sum of neighbours with Helium, the vector extension of the Cortex-M55.
//! Only integers use it: its floats flush subnormal numbers.

#![allow(unsafe_code)]

use core::arch::asm;
use core::mem::MaybeUninit;

use crate::error::{At, Fault};
use crate::format::{FixedPoint, padded};
use crate::kernels::{Machine, Rows};
use crate::tensor::Dense;

/// The rows that pass by each loaded weight.
const ROWS: usize = 4;

/// The outputs whose sums wait on the stack.
const TILE: usize = 32;

/// Runs `work`, and notes whether a vector instruction in it clipped a value.
#[inline(always)]
fn watched<T>(machine: &mut Machine, work: impl FnOnce() -> T) -> T {
    const CLIPPED: u32 = 1 << 27;
    let status: u32;
    // SAFETY: it clears a flag that no function has to keep.
    unsafe {
        asm!("vmrs {0}, fpscr", "bic {0}, {1}", "vmsr fpscr, {0}", out(reg) _, const CLIPPED)
    };
    let result = work();
    // SAFETY: it reads a register.
    unsafe { asm!("vmrs {}, fpscr", out(reg) status) };
    machine.saturated |= status & CLIPPED != 0;
    result
}

/// Adds the products of eight inputs of each row that is named to its two sums. `$load` gathers a
/// word from each of four pairs of inputs: its even bytes are one output's weights, and its odd bytes
/// the next one's.
macro_rules! eight_inputs {
    ($load:literal; $($row:literal $even:literal $odd:literal),+) => {
        concat!(
            $load, " q0, [q5]\n",
            "vadd.i32 q5, q5, q4\n",
            "vmovlt.s8 q1, q0\n",
            "vmovlb.s8 q0, q0\n",
            $(
                "vldrh.u16 q2, [", $row, "], #16\n",
                "vmlava.s16 ", $even, ", q2, q0\n",
                "vmlava.s16 ", $odd, ", q2, q1\n",
            )+
        )
    };
}

/// Writes the sums of a [`Job`] to a line of the tile for each row that is named: the register with its
/// inputs, its two sums, and its line. The last gather reads nothing past the last pair, and gives
/// zeros there.
macro_rules! products {
    ($job:expr; $($row:literal $even:literal $odd:literal $line:literal),+) => {
        asm!(
            "push {{r6, r7}}",
            "push {{r0-r5, r11}}",
            "movs r6, #0",
            "vidup.u32 q3, r6, #1",
            "vmul.i32 q3, q3, r8",
            "vadd.i32 q3, q3, r10",
            "lsl r8, #2",
            "vdup.32 q4, r8",
            "vmov.i32 q6, #4",
            "2:",
            "add r5, r9",
            $(concat!("ldrd ", $even, ", ", $odd, ", [r5]"),)+
            "ldm sp, {{r1, r3, r5, r7, r11}}",
            "vmov q5, q3",
            "subs r11, #8",
            "blt 4f",
            "3:",
            eight_inputs!("vldrw.u32"; $($row $even $odd),+),
            eight_inputs!("vldrw.u32"; $($row $even $odd),+),
            "subs r11, #8",
            "bge 3b",
            "4:",
            "adds r11, #8",
            "beq 7f",
            "6:",
            "vctp.32 r11",
            "vpst",
            eight_inputs!("vldrwt.u32"; $($row $even $odd),+),
            "subs r11, #4",
            "bgt 6b",
            "7:",
            $(concat!("strd ", $even, ", ", $odd, ", [r9, #{line} * ", $line, "]"),)+
            "add r9, #8",
            "vadd.i32 q3, q3, q6",
            "ldrd r5, r0, [sp, #20]",
            "cmp r9, r0",
            "bne 2b",
            "add sp, #28",
            "pop {{r6, r7}}",
            line = const 4 * TILE,
            inout("r0") $job.x => _,
            inout("r1") $job.x.wrapping_add($job.x_stride) => _,
            inout("r2") $job.x.wrapping_add(2 * $job.x_stride) => _,
            inout("r3") $job.x.wrapping_add(3 * $job.x_stride) => _,
            inout("r4") $job.pairs => _,
            inout("r5") $job.bias.expose_provenance().wrapping_sub($job.tile.addr()) => _,
            inout("r11") $job.tile.add($job.width) => _,
            inout("r8") 2 * $job.stride => _,
            inout("r9") $job.tile => _,
            inout("r10") $job.weights => _,
            out("r12") _, out("lr") _,
            out("d0") _, out("d1") _, out("d2") _, out("d3") _, out("d4") _, out("d5") _, out("d6") _,
            out("d7") _, out("d8") _, out("d9") _, out("d10") _, out("d11") _, out("d12") _, out("d13") _,
        )
    };
}

/// Some rows' products with `width` outputs' weights, which go to `tile`.
struct Job {
    x: *const i16,
    x_stride: usize,
    pairs: usize,
    bias: *const i32,
    weights: *const u32,
    stride: usize,
    tile: *mut i32,
    width: usize,
}

/// Returns how many of the first rows it has done.
#[inline(never)]
pub(super) fn dense(
    machine: &mut Machine,
    dense: &Dense<'_>,
    input: Rows<'_, i16>,
    count: usize,
    output: &mut [i16],
) -> Result<usize, Fault> {
    let (stride, pairs) = (padded(dense.outputs), dense.inputs.div_ceil(2));
    if pairs == 0 || input.stride < padded(dense.inputs) {
        return Ok(0);
    }
    let parameters = dense.integers()?;
    let x = input.values.span(0, count * input.stride)?.as_ptr();
    let y = output.span_mut(0, count * stride)?.as_mut_ptr();
    let mut tile = MaybeUninit::<[[i32; TILE]; ROWS]>::uninit();
    let tile = tile.as_mut_ptr().cast::<i32>();
    watched(machine, || {
        for first in (0..stride).step_by(TILE) {
            let (width, mut row) = (TILE.min(stride - first), 0);
            while row < count {
                let rows = if count - row >= ROWS { ROWS } else { 1 };
                // SAFETY: `x` and `y` were measured, and `parameters` has `stride` outputs and
                // `pairs` rows of weights. The first block fills what the second reads of the tile.
                // It restores the stack, and the two registers that cannot be listed.
                unsafe {
                    let job = Job {
                        x: x.add(row * input.stride),
                        x_stride: input.stride,
                        pairs,
                        bias: parameters.bias.as_ptr().add(first),
                        weights: parameters.weights.as_ptr().add(first / 2),
                        stride,
                        tile,
                        width,
                    };
                    if rows == ROWS {
                        products!(job; "r1" "r0" "r2" 0, "r3" "r4" "r6" 1, "r5" "r8" "r10" 2, "r7" "r12" "lr" 3);
                    } else {
                        products!(job; "r1" "r0" "r2" 0);
                    }
                    asm!(
                        "vdup.32 q1, {a}",
                        "2:",
                        // The multipliers go to the upper halves, and the shifts turn rightwards.
                        "vldrw.u32 q3, [{rescale}], #16",
                        "vshl.i32 q2, q3, #16",
                        "vshl.i32 q3, q3, #11",
                        "vshr.u32 q3, q3, #27",
                        "vneg.s32 q3, q3",
                        "mov {a}, {tile}",
                        "mov r0, {y}",
                        "dls lr, {rows}",
                        "3:",
                        "vldrw.u32 q0, [{a}], #{line}",
                        "vmax.s32 q0, q0, q1",
                        "vmulh.s32 q0, q0, q2",
                        "vrshl.s32 q0, q0, q3",
                        "vqmovnb.s32 q0, q0",
                        "vstrh.32 q0, [r0]",
                        "add r0, {stride}",
                        "le lr, 3b",
                        "adds {tile}, #16",
                        "adds {y}, #8",
                        "subs {width}, #4",
                        "bne 2b",
                        line = const 4 * TILE,
                        a = inout(reg) dense.activation.floor() => _,
                        rescale = inout(reg) parameters.rescale.as_ptr().add(first) => _,
                        tile = inout(reg) tile => _,
                        y = inout(reg) y.add(row * stride + first) => _,
                        width = inout(reg) width => _,
                        rows = in(reg) rows,
                        stride = in(reg) 2 * stride,
                        out("r0") _, out("lr") _,
                        out("d0") _, out("d1") _, out("d2") _, out("d3") _, out("d4") _, out("d5") _,
                        out("d6") _, out("d7") _,
                        options(nostack),
                    );
                }
                row += rows;
            }
        }
    });
    Ok(count)
}

/// `output = clip(round(Σ values[neighbour] + own_weight × values[own], shift))`
///
/// # Safety
///
/// `values` holds those rows, which are as long as `output`: whole groups of lanes, and one at least.
#[inline(always)]
pub(super) unsafe fn sum(
    machine: &mut Machine,
    values: *const i16,
    (neighbours, own): (&[u32], usize),
    FixedPoint { shift, own_weight }: FixedPoint,
    output: &mut [i16],
) {
    // SAFETY: as the caller promises.
    watched(machine, || unsafe {
        asm!(
            "vdup.32 q3, {a}",
            "2:",
            "mla r0, {own}, {stride}, {values}",
            "vldrh.s32 q0, [r0]",
            "vldrh.s32 q1, [r0, #8]",
            "vmul.i32 q0, q0, {weight}",
            "vmul.i32 q1, q1, {weight}",
            "vrshr.s32 q0, q0, #{bits}",
            "vrshr.s32 q1, q1, #{bits}",
            "mov {a}, {neighbours}",
            "wls lr, {count}, 4f",
            "3:",
            "ldr r0, [{a}], #4",
            "mla r0, r0, {stride}, {values}",
            "vldrh.s32 q2, [r0]",
            "vadd.i32 q0, q0, q2",
            "vldrh.s32 q2, [r0, #8]",
            "vadd.i32 q1, q1, q2",
            "le lr, 3b",
            "4:",
            "vrshl.s32 q0, q0, q3",
            "vrshl.s32 q1, q1, q3",
            "vqmovnb.s32 q0, q0",
            "vstrh.32 q0, [r1], #8",
            "vqmovnb.s32 q1, q1",
            "vstrh.32 q1, [r1], #8",
            "add {values}, #16",
            "cmp r1, {end}",
            "bne 2b",
            bits = const FixedPoint::ONE.ilog2(),
            a = inout(reg) -i32::from(shift) => _,
            own = in(reg) own,
            weight = in(reg) i32::from(own_weight),
            values = inout(reg) values => _,
            stride = in(reg) size_of_val(output),
            neighbours = in(reg) neighbours.as_ptr(),
            count = in(reg) neighbours.len(),
            end = in(reg) output.as_ptr_range().end,
            inout("r1") output.as_mut_ptr() => _,
            out("r0") _, out("lr") _,
            out("d0") _, out("d1") _, out("d2") _, out("d3") _,
            out("d4") _, out("d5") _, out("d6") _, out("d7") _,
            options(nostack),
        );
    });
}
