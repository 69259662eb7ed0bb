//! The RP2040 as the emulator rp2040js has it. A real one also needs a second-stage boot loader, its
//! clocks and its pins: there, add `graphcam_protocol::Server` to a project of your HAL.

#![no_std]
#![no_main]

mod flushing;

use common::{Clock, Uart, cortex_m, registers};

registers! {
    UART_DATA: u32 = 0x4003_4000;
    UART_FLAGS: u32 = 0x4003_4018;
    UART_CONTROL: u32 = 0x4003_4030;
    UART_ENABLE_INTERRUPTS: u32 = 0x4003_4038;
    // The emulator's own: see trainer/src/device/rp2040.mjs.
    METER_CYCLES: u32 = 0x4007_0000;
    METER_INSTRUCTIONS: u32 = 0x4007_0004;
}

const UART_INTERRUPT: u32 = 20;

struct Uart0;

impl Uart for Uart0 {
    fn receive(&mut self) -> u8 {
        const NOTHING_RECEIVED: u32 = 1 << 4;
        cortex_m::sleep_until(UART_INTERRUPT, || UART_FLAGS.read() & NOTHING_RECEIVED == 0);
        UART_DATA.read() as u8
    }

    fn send(&mut self, byte: u8) {
        const NO_ROOM: u32 = 1 << 5;
        while UART_FLAGS.read() & NO_ROOM != 0 {}
        UART_DATA.write(byte.into());
    }
}

struct Meter;

impl Clock for Meter {
    fn start(&mut self) {
        METER_CYCLES.write(0);
    }

    /// The cycles, and in the upper half the instructions.
    fn ticks(&mut self) -> u64 {
        u64::from(METER_CYCLES.read()) | u64::from(METER_INSTRUCTIONS.read()) << 32
    }
}

#[cortex_m_rt::entry]
fn main() -> ! {
    const ENABLED_BOTH_WAYS: u32 = 0x301;
    const ON_RECEIVED: u32 = 1 << 4;
    assert!(flushing::is_in_force());
    UART_CONTROL.write(ENABLED_BOTH_WAYS);
    UART_ENABLE_INTERRUPTS.write(ON_RECEIVED);
    cortex_m::wake_on(UART_INTERRUPT);
    // SAFETY: this is the only call, and `wake_on` has masked interrupts.
    unsafe { common::run(Uart0, Meter) }
}
