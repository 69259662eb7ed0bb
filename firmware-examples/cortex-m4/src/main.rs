//! Arm's MPS2 with the AN386 image: a Cortex-M4F.

#![no_std]
#![no_main]

use common::mps::{self, Board};

const BOARD: Board =
    Board { hertz: 25_000_000, uart: 0x4000_4000, receive_interrupt: 0, fpga: 0x4002_8000 };

#[cortex_m_rt::entry]
fn main() -> ! {
    // SAFETY: this is the only call, and the addresses are from the image's manual.
    unsafe { mps::run(BOARD) }
}
