//! [`Session`] as a WebAssembly module. The caller asks for [`room`], writes its request there, and
//! calls [`answer`].

use std::cell::RefCell;

use graphcam::explorer::Session;

thread_local! {
    static SESSION: RefCell<Session> = RefCell::default();
    /// The request, and then the answer.
    static BYTES: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// The address of so many `bytes`.
#[unsafe(no_mangle)]
pub extern "C" fn room(bytes: usize) -> *mut u8 {
    BYTES.set(vec![0; bytes]);
    BYTES.with_borrow_mut(Vec::as_mut_ptr)
}

/// The address of the answer, which is JSON; or of `!` and a sentence for the user.
#[unsafe(no_mangle)]
pub extern "C" fn answer() -> *const u8 {
    let answer = SESSION.with_borrow_mut(|session| session.answer(&BYTES.take()));
    BYTES.set(answer.unwrap_or_else(|error| format!("!{error}")).into());
    BYTES.with_borrow(Vec::as_ptr)
}

/// The bytes of that answer.
#[unsafe(no_mangle)]
pub extern "C" fn length() -> usize {
    BYTES.with_borrow(Vec::len)
}
