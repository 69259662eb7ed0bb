//! Ctrl-C.

use super::output;
use crate::{Error, Result, files};

/// What a shell reports of a program that Ctrl-C has ended.
const STATUS: i32 = 130;

/// Calls `handler` on a thread of its own for each Ctrl-C from now on.
pub(super) fn on_ctrl_c(handler: impl FnMut() + Send + 'static) -> Result<()> {
    ctrlc::set_handler(handler).map_err(Error::new)
}

/// Ends the program with `farewell`, as soon as no file is half written.
pub(super) fn quit(farewell: &str) -> ! {
    let _no_drafts = files::pause_writing();
    output::BARS.suspend(|| {
        output::under_no_bar(format_args!("note: {farewell}"));
        quit_at_once()
    })
}

pub(super) fn quit_at_once() -> ! {
    // `std::process::exit` would run libtorch's destructors under the threads that still use it.
    signal_hook::low_level::exit(STATUS)
}
