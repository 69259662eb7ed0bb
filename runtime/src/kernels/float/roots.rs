//! Square roots.

#[cfg(simd)]
use super::simd;
use crate::ieee::square_root;
use crate::kernels::Machine;

/// IEEE 754 fixes every bit of a square root, so each processor can take it in its own way.
#[inline(always)]
#[cfg_attr(not(simd), allow(unused_variables))]
pub(in crate::kernels) fn square_roots(machine: Machine, values: &mut [f32; crate::format::LANES]) {
    #[cfg(simd)]
    if machine.has_simd() {
        return simd::square_roots(machine, values);
    }
    values
        .iter_mut()
        .filter(|value| value.to_bits() != 0)
        .for_each(|value| *value = square_root(*value));
}
