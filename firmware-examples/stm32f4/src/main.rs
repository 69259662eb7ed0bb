//! Board set-up for an STM32F407 on its internal oscillator, with USART2 on the pins PA2 and PA3.

#![no_std]
#![no_main]

use common::{Uart, cortex_m, registers};

registers! {
    UART_STATE: u32 = 0x4000_4400;
    UART_DATA: u32 = 0x4000_4404;
    UART_DIVISOR: u32 = 0x4000_4408;
    UART_CONTROL: u32 = 0x4000_440C;
    PORT_A_MODE: u32 = 0x4002_0000;
    PORT_A_FUNCTION: u32 = 0x4002_0020;
    CLOCK_ENABLE_AHB1: u32 = 0x4002_3830;
    CLOCK_ENABLE_APB1: u32 = 0x4002_3840;
}

const HERTZ: u32 = 16_000_000;
const UART_INTERRUPT: u32 = 38;

/// Bits of the UART's state. The first also enables its interrupt.
const RECEIVED: u32 = 1 << 5;
const CAN_SEND: u32 = 1 << 7;

struct Usart2;

impl Usart2 {
    fn new() -> Self {
        const PORT_A: u32 = 1 << 0;
        const USART2: u32 = 1 << 17;
        const ENABLED_BOTH_WAYS: u32 = 1 << 13 | 1 << 3 | 1 << 2;
        CLOCK_ENABLE_AHB1.write(CLOCK_ENABLE_AHB1.read() | PORT_A);
        CLOCK_ENABLE_APB1.write(CLOCK_ENABLE_APB1.read() | USART2);
        // Pins 2 and 3 take their alternate function 7.
        PORT_A_MODE.write(PORT_A_MODE.read() | 0b10_10 << 4);
        PORT_A_FUNCTION.write(0x77 << 8);
        UART_DIVISOR.write(HERTZ.div_ceil(115_200));
        UART_CONTROL.write(ENABLED_BOTH_WAYS | RECEIVED);
        Self
    }
}

impl Uart for Usart2 {
    fn receive(&mut self) -> u8 {
        cortex_m::sleep_until(UART_INTERRUPT, || UART_STATE.read() & RECEIVED != 0);
        UART_DATA.read() as u8
    }

    fn send(&mut self, byte: u8) {
        while UART_STATE.read() & CAN_SEND == 0 {}
        UART_DATA.write(byte.into());
    }
}

#[cortex_m_rt::entry]
fn main() -> ! {
    cortex_m::wake_on(UART_INTERRUPT);
    // SAFETY: this is the only call, and `wake_on` has masked interrupts.
    unsafe { common::run(Usart2::new(), ()) }
}
