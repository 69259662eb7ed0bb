//! Arm's MPS2 with the AN505 image: a Cortex-M33, which stays in its secure state.

#![no_std]
#![no_main]

use common::mps::{self, Board};

const BOARD: Board =
    Board { hertz: 20_000_000, uart: 0x5020_0000, receive_interrupt: 32, fpga: 0x5030_2000 };

#[cortex_m_rt::entry]
fn main() -> ! {
    // SAFETY: this is the only call, and the addresses are from the image's manual.
    unsafe { mps::run(BOARD) }
}
