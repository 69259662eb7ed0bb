//! The C API. The doc comments here become `include/graphcam.h`, whose opening comment states what
//! every function asks of its pointers.

#![no_std]
#![allow(clippy::missing_safety_doc, reason = "the header states one contract for all functions")]

#[cfg(feature = "edges")]
mod edges;
mod explain;
mod graph;
mod model;
mod outliers;
mod pointers;
mod server;

use core::ffi::c_char;

use graphcam_protocol::Status;

/// A status in a few words. Any number will do.
#[unsafe(no_mangle)]
pub extern "C" fn graphcam_status_text(status: i32) -> *const c_char {
    Status::describe(status).as_ptr()
}

#[panic_handler]
fn halt(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        core::hint::spin_loop();
    }
}
