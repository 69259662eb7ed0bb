//! Arm's MPS3 with the AN547 image: a Cortex-M55, which stays in its secure state.

#![no_std]
#![no_main]

use common::mps::{self, Board};

const BOARD: Board =
    Board { hertz: 32_000_000, uart: 0x5930_3000, receive_interrupt: 33, fpga: 0x5930_2000 };

#[cortex_m_rt::entry]
fn main() -> ! {
    // SAFETY: this is the only call, and the addresses are from the image's manual.
    unsafe { mps::run(BOARD) }
}
