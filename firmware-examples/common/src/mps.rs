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

crate::registers! {
    SYSTICK_CONTROL: u32 = 0xE000_E010;
    SYSTICK_RELOAD: u32 = 0xE000_E014;
    SYSTICK_VALUE: u32 = 0xE000_E018;
}

/// The FPGA's counter has 32 bits, but runs freely, so it may be a tick off. SysTick starts on the
/// instant, and gives the lower 24.
struct Counter(Register);

impl Clock for Counter {
    fn start(&mut self) {
        const ON_THE_CORE_CLOCK: u32 = 0b101;
        self.0.write(0);
        SYSTICK_RELOAD.write(0xFF_FFFF);
        SYSTICK_VALUE.write(0);
        SYSTICK_CONTROL.write(ON_THE_CORE_CLOCK);
    }

    fn ticks(&mut self) -> u64 {
        let (fine, rough) = (SYSTICK_VALUE.read().wrapping_neg(), self.0.read());
        SYSTICK_CONTROL.write(0);
        rough.wrapping_add_signed((fine.wrapping_sub(rough) << 8) as i32 >> 8).into()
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
