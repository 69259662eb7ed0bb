//! What the SIMD kernels need of an instruction set.

/// A vector of floats.
///
/// Every method needs a processor with the instructions, and a pointer must reach
/// [`COUNT`](Self::COUNT) floats. Each is one or two intrinsics with no other condition.
pub(super) trait Lanes: Copy {
    const COUNT: usize;

    unsafe fn load(from: *const f32) -> Self;

    /// Reads no further than the padding of the `channels` that are left in a row. Only a vector
    /// that is wider than [`LANES`](crate::format::LANES) could.
    #[inline(always)]
    unsafe fn load_channels(from: *const f32, _channels: usize) -> Self {
        // SAFETY: the padding makes a whole vector.
        unsafe { Self::load(from) }
    }

    unsafe fn store(self, to: *mut f32);

    unsafe fn splat(value: f32) -> Self;

    unsafe fn add(self, other: Self) -> Self;

    unsafe fn sub(self, other: Self) -> Self;

    unsafe fn mul(self, other: Self) -> Self;

    unsafe fn or(self, other: Self) -> Self;

    unsafe fn sqrt(self) -> Self;

    /// `if x > 0 { x } else { 0 }`
    unsafe fn relu(self) -> Self;

    /// A bit for each lane that has any bit set.
    unsafe fn nonzero(self) -> u32;

    /// The same for 32 lanes, whose vectors `from` gives by their first lane.
    #[inline(always)]
    unsafe fn nonzero_of_32(from: impl Fn(usize) -> Self) -> u32 {
        let mut bits = 0;
        for lane in (0..32).step_by(Self::COUNT) {
            // SAFETY: as the caller promises.
            bits |= unsafe { from(lane).nonzero() } << lane;
        }
        bits
    }
}
