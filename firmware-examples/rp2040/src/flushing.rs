//! The application's floats. The Pico SDK and rp2040-hal put the boot ROM's routines in place of the
//! compiler's, and those flush subnormal numbers to zero. The emulator has no ROM, so these do.

use core::hint::black_box;

fn flushed(x: f32) -> f32 {
    let is_small = x.to_bits() << 1 >> 24 == 0;
    f32::from_bits(x.to_bits() & if black_box(is_small) { 1 << 31 } else { u32::MAX })
}

/// Doubles round a float's sum, product and quotient rightly. It is hidden from the compiler, which
/// would turn them back into floats, and each routine into a call of itself.
fn wide(x: f32) -> f64 {
    black_box(flushed(x).into())
}

macro_rules! routines {
    ($($name:ident $operator:tt)*; $($test:ident $relation:tt)*) => {
        $(#[unsafe(no_mangle)]
        extern "aapcs" fn $name(a: f32, b: f32) -> f32 {
            flushed((wide(a) $operator wide(b)) as f32)
        })*
        $(#[unsafe(no_mangle)]
        extern "aapcs" fn $test(a: f32, b: f32) -> i32 {
            (wide(a) $relation wide(b)).into()
        })*
    };
}

routines! {
    __aeabi_fadd + __aeabi_fsub - __aeabi_fmul * __aeabi_fdiv /;
    __aeabi_fcmpeq == __aeabi_fcmplt < __aeabi_fcmple <= __aeabi_fcmpge >= __aeabi_fcmpgt >
}

/// Whether the linker has taken these routines.
pub fn is_in_force() -> bool {
    let [least, one] = black_box([f32::from_bits(1), 1.0]);
    black_box(least + least).to_bits() == 0 && black_box(least * one).to_bits() == 0
}
