//! Board set-up for the BBC micro:bit v1: an nRF51822, whose Cortex-M0 has 16 KB of RAM and no FPU.

#![no_std]
#![no_main]

use common::{Clock, Uart, cortex_m, registers};

registers! {
    CLOCK_START_CRYSTAL: u32 = 0x4000_0000;
    UART_START_RECEIVING: u32 = 0x4000_2000;
    UART_START_SENDING: u32 = 0x4000_2008;
    UART_RECEIVED: u32 = 0x4000_2108;
    UART_SENT: u32 = 0x4000_211C;
    UART_ENABLE_INTERRUPTS: u32 = 0x4000_2304;
    UART_ENABLE: u32 = 0x4000_2500;
    UART_SEND_PIN: u32 = 0x4000_250C;
    UART_RECEIVE_PIN: u32 = 0x4000_2514;
    UART_RECEIVE_DATA: u32 = 0x4000_2518;
    UART_SEND_DATA: u32 = 0x4000_251C;
    UART_BAUD_RATE: u32 = 0x4000_2524;
    TIMER_START: u32 = 0x4000_8000;
    TIMER_STOP: u32 = 0x4000_8004;
    TIMER_CLEAR: u32 = 0x4000_800C;
    TIMER_CAPTURE: u32 = 0x4000_8040;
    TIMER_BIT_MODE: u32 = 0x4000_8508;
    TIMER_PRESCALER: u32 = 0x4000_8510;
    TIMER_CAPTURED: u32 = 0x4000_8540;
    GPIO_SET: u32 = 0x5000_0508;
    GPIO_MAKE_OUTPUT: u32 = 0x5000_0518;
    GPIO_CONFIGURE_RECEIVE_PIN: u32 = 0x5000_0700 + 4 * RECEIVE_PIN as usize;
}

/// The pins that lead to the USB interface chip.
const SEND_PIN: u32 = 24;
const RECEIVE_PIN: u32 = 25;

const UART_INTERRUPT: u32 = 2;

struct Uart0;

impl Uart0 {
    fn new() -> Self {
        const ENABLED: u32 = 4;
        const BAUD_115200: u32 = 0x01D7_E000;
        const ON_RECEIVED: u32 = 1 << 2;
        const CONNECTED_INPUT: u32 = 0;
        GPIO_SET.write(1 << SEND_PIN);
        GPIO_MAKE_OUTPUT.write(1 << SEND_PIN);
        GPIO_CONFIGURE_RECEIVE_PIN.write(CONNECTED_INPUT);
        UART_SEND_PIN.write(SEND_PIN);
        UART_RECEIVE_PIN.write(RECEIVE_PIN);
        UART_BAUD_RATE.write(BAUD_115200);
        UART_ENABLE.write(ENABLED);
        UART_ENABLE_INTERRUPTS.write(ON_RECEIVED);
        UART_START_RECEIVING.write(1);
        UART_START_SENDING.write(1);
        Self
    }
}

impl Uart for Uart0 {
    fn receive(&mut self) -> u8 {
        cortex_m::sleep_until(UART_INTERRUPT, || UART_RECEIVED.read() != 0);
        UART_RECEIVED.write(0);
        UART_RECEIVE_DATA.read() as u8
    }

    fn send(&mut self, byte: u8) {
        UART_SEND_DATA.write(byte.into());
        while UART_SENT.read() == 0 {}
        UART_SENT.write(0);
    }
}

struct Timer0;

impl Clock for Timer0 {
    fn start(&mut self) {
        const BITS_32: u32 = 3;
        TIMER_BIT_MODE.write(BITS_32);
        TIMER_PRESCALER.write(0);
        TIMER_CLEAR.write(1);
        TIMER_START.write(1);
    }

    fn ticks(&mut self) -> u64 {
        TIMER_CAPTURE.write(1);
        TIMER_STOP.write(1);
        TIMER_CAPTURED.read().into()
    }
}

#[cortex_m_rt::entry]
fn main() -> ! {
    // The internal oscillator is too inexact for a UART.
    CLOCK_START_CRYSTAL.write(1);
    cortex_m::wake_on(UART_INTERRUPT);
    // SAFETY: this is the only call, and `wake_on` has masked interrupts.
    unsafe { common::run(Uart0::new(), Timer0) }
}
