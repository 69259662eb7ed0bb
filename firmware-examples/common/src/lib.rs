//! The firmware that answers `graphcam verify`. A board adds a [`Uart`], a [`Clock`] and a
//! `memory.x`, and calls [`run`].

#![no_std]

#[cfg(target_arch = "arm")]
pub mod cortex_m;
mod memory;
mod meter;
#[cfg(target_arch = "arm")]
pub mod mps;
mod register;
mod uart;

use embedded_io::Write;
use graphcam_protocol::Server;
use graphcam_runtime::{Error, Model};
pub use meter::Clock;
pub use register::Register;
pub use uart::Uart;

/// Loads the model from its region of flash, runs its self-test, and answers the host for ever.
///
/// # Safety
///
/// Call it once, with interrupts off: it takes the `WORKSPACE` region, and paints the free stack.
pub unsafe fn run(uart: impl Uart, clock: impl Clock) -> ! {
    // SAFETY: as the caller promises.
    let workspace = unsafe {
        memory::paint_stack();
        memory::workspace()
    };
    let model = Model::from_region(memory::model());
    let mut server = Server::with_meter(model, workspace, meter::BoardMeter(clock));

    let mut port = uart::Port(uart);
    let Ok(()) = port.write_all(match server.self_test() {
        Ok(_) => b"graphcam: self-test passed\r\n",
        Err(Error::NoSelfTest) => b"graphcam: model loaded; it has no self-test\r\n",
        Err(Error::SelfTestFailed { .. }) => b"graphcam: self-test FAILED\r\n",
        Err(_) => b"graphcam: the model cannot run; `graphcam verify` says why\r\n",
    });
    loop {
        let Ok(()) = server.serve(&mut port);
    }
}

/// The host reports the silence.
#[panic_handler]
fn halt(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        core::hint::spin_loop();
    }
}
