//! Arm's MPS2 and MPS3 boards, whose images have the same UART and counter at different addresses.

use crate::{Clock, Register, Uart, cortex_m};

/// What an image's manual says.
pub struct Board {
    pub hertz: u32,
    pub uart: usize,
    pub receive_interrupt: u32,
    /// Where the registers of "FPGA I/O" start.
    pub fpga: usize,
}

/// Bits of the UART's state, control and interrupt registers.
const SEND: u32 = 1 << 0;
const RECEIVE: u32 = 1 << 1;
const INTERRUPT_ON_RECEIVE: u32 = 1 << 3;

struct Uart0 {
    data: Register,
    state: Register,
    clear_interrupt: Register,
    interrupt: u32,
}

impl Uart for Uart0 {
    fn receive(&mut self) -> u8 {
        cortex_m::sleep_until(self.interrupt, || self.state.read() & RECEIVE != 0);
        self.clear_interrupt.write(RECEIVE);
        self.data.read() as u8
    }

    fn send(&mut self, byte: u8) {
        while self.state.read() & SEND != 0 {}
        self.data.write(byte.into());
    }
}

struct Counter(Register);

impl Clock for Counter {
    fn start(&mut self) {
        self.0.write(0);
    }

    fn ticks(&mut self) -> u64 {
        self.0.read().into()
    }
}

/// Sets the board up, and calls [`run`](crate::run).
///
/// # Safety
///
/// Call it once, with the addresses of the board that it runs on.
pub unsafe fn run(board: Board) -> ! {
    // SAFETY: as the caller promises.
    let [data, state, control, clear_interrupt, divisor] =
        [0, 4, 8, 12, 16].map(|offset| unsafe { Register::at(board.uart + offset) });
    divisor.write(board.hertz / 115_200);
    control.write(SEND | RECEIVE | INTERRUPT_ON_RECEIVE);
    cortex_m::wake_on(board.receive_interrupt);
    let uart = Uart0 { data, state, clear_interrupt, interrupt: board.receive_interrupt };
    // SAFETY: as the caller promises, and `wake_on` has masked interrupts.
    unsafe { crate::run(uart, Counter(Register::at(board.fpga + 0x18))) }
}
