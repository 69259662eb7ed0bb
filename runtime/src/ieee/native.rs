//! The processor's own floats.

macro_rules! inlined {
    ($($(#[$doc:meta])* $name:ident($($argument:ident: $kind:ty),*) -> $result:ty = $body:expr;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub(crate) fn $name($($argument: $kind),*) -> $result {
            $body
        }
    )*};
}

inlined! {
    add(a: f32, b: f32) -> f32 = a + b;
    sub(a: f32, b: f32) -> f32 = a - b;
    mul(a: f32, b: f32) -> f32 = a * b;
    div(a: f32, b: f32) -> f32 = a / b;
    less(a: f32, b: f32) -> bool = a < b;
    at_most(a: f32, b: f32) -> bool = a <= b;
    equal(a: f32, b: f32) -> bool = a == b;
    is_nan(x: f32) -> bool = x.is_nan();
    is_finite(x: f32) -> bool = x.is_finite();
    from_count(count: usize) -> f32 = count as f32;
    from_i32(whole: i32) -> f32 = whole as f32;
    from_i64(whole: i64) -> f32 = whole as f32;
    /// Towards zero, and held to the range.
    to_i32(x: f32) -> i32 = x as i32;
}

/// Never inlined: libm's SSE instruction is a hundred times slower in the midst of AVX code.
#[inline(never)]
pub(crate) fn square_root(x: f32) -> f32 {
    libm::sqrtf(x)
}

/// A program or a library can turn them off.
pub(crate) fn keeps_subnormals() -> bool {
    let least = core::hint::black_box(f32::from_bits(1));
    (least + least).to_bits() == 2
}
