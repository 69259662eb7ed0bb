//! What the Cortex-M boards share.

use core::arch::asm;

crate::registers! {
    NVIC_ENABLE: u32 = 0xE000_E100;
    NVIC_ENABLE_FROM_32: u32 = 0xE000_E104;
    NVIC_CLEAR_PENDING: u32 = 0xE000_E280;
    NVIC_CLEAR_PENDING_FROM_32: u32 = 0xE000_E284;
}

/// Lets `interrupt`, which is below 64, end a sleep. All interrupts are masked, so no handler runs.
pub fn wake_on(interrupt: u32) {
    // SAFETY: masking interrupts breaks nothing.
    unsafe { asm!("cpsid i") };
    if interrupt < 32 { NVIC_ENABLE } else { NVIC_ENABLE_FROM_32 }.write(1 << (interrupt % 32));
}

/// Sleeps until `ready`, which the `interrupt` of [`wake_on`] must announce.
pub fn sleep_until(interrupt: u32, ready: impl Fn() -> bool) {
    let clear_pending =
        if interrupt < 32 { NVIC_CLEAR_PENDING } else { NVIC_CLEAR_PENDING_FROM_32 };
    loop {
        clear_pending.write(1 << (interrupt % 32));
        if ready() {
            return;
        }
        // SAFETY: it only waits.
        unsafe { asm!("wfi") };
    }
}
