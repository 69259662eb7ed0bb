//! From C's pointers to references, with the checks that can be made.
//!
//! Each function needs its pointer to be null, misaligned, or valid for as long as the result lives.

use core::mem::MaybeUninit;
use core::slice;

use graphcam_protocol::Status;

/// Lets a function's body use `?`.
pub fn status(body: impl FnOnce() -> Result<(), Status>) -> Status {
    body().err().unwrap_or(Status::Ok)
}

fn check<T>(pointer: *const T, count: usize) -> Result<(), Status> {
    if pointer.is_null() || count > isize::MAX as usize / size_of::<T>() {
        Err(Status::BadArgument)
    } else if pointer.is_aligned() {
        Ok(())
    } else {
        Err(Status::Misaligned)
    }
}

/// An empty array may be null.
pub unsafe fn array<'a, T>(pointer: *const T, count: usize) -> Result<&'a [T], Status> {
    if count == 0 {
        return Ok(&[]);
    }
    // SAFETY: by `check` and the caller's promise.
    check(pointer, count).map(|()| unsafe { slice::from_raw_parts(pointer, count) })
}

/// An empty array may be null.
pub unsafe fn array_mut<'a, T>(pointer: *mut T, count: usize) -> Result<&'a mut [T], Status> {
    if count == 0 {
        return Ok(&mut []);
    }
    // SAFETY: by `check` and the caller's promise.
    check(pointer, count).map(|()| unsafe { slice::from_raw_parts_mut(pointer, count) })
}

/// A place for a result.
pub unsafe fn output<'a, T>(pointer: *mut T) -> Result<&'a mut MaybeUninit<T>, Status> {
    // SAFETY: by `check` and the caller's promise.
    check(pointer, 1).map(|()| unsafe { &mut *pointer.cast() })
}

/// Places for `count` results.
pub unsafe fn outputs<'a, T>(
    pointer: *mut T,
    count: usize,
) -> Result<&'a mut [MaybeUninit<T>], Status> {
    // SAFETY: by the caller's promise.
    unsafe { array_mut(pointer.cast(), count) }
}

/// A struct that C allocates and only this library looks into.
///
/// Its size is part of the ABI, so it has room to spare.
pub trait Handle: Sized {
    type Value;

    /// Marks a handle that holds a value, so that one which is zeroed, or whose making failed, is
    /// refused.
    const FILLED: u32;
}

#[repr(C)]
struct Slot<T> {
    mark: u32,
    value: MaybeUninit<T>,
}

fn slot<H: Handle>(handle: *const H) -> Result<*mut Slot<H::Value>, Status> {
    const {
        assert!(size_of::<Slot<H::Value>>() <= size_of::<H>());
        assert!(align_of::<Slot<H::Value>>() <= align_of::<H>());
    }
    check(handle, 1).map(|()| handle.cast_mut().cast())
}

/// Puts what `make` gives into `handle`, which is left empty if that fails.
pub unsafe fn fill<H: Handle>(
    handle: *mut H,
    make: impl FnOnce() -> Result<H::Value, Status>,
) -> Status {
    status(|| {
        let slot = slot(handle)?;
        // SAFETY: `slot` has checked the pointer, and that a `Slot` fits behind it.
        unsafe {
            (*slot).mark = 0;
            slot.write(Slot { mark: H::FILLED, value: MaybeUninit::new(make()?) });
        }
        Ok(())
    })
}

/// The place of the value in `handle`.
unsafe fn filled<H: Handle>(handle: *const H) -> Result<*mut H::Value, Status> {
    let slot = slot(handle)?;
    // SAFETY: `slot` has checked the pointer.
    unsafe { ((*slot).mark == H::FILLED).then(|| (&raw mut (*slot).value).cast()) }
        .ok_or(Status::BadArgument)
}

pub unsafe fn value<'a, H: Handle>(handle: *const H) -> Result<&'a H::Value, Status> {
    // SAFETY: `fill` wrote the value with the mark.
    unsafe { Ok(&*filled(handle)?) }
}

pub unsafe fn value_mut<'a, H: Handle>(handle: *mut H) -> Result<&'a mut H::Value, Status> {
    // SAFETY: `fill` wrote the value with the mark.
    unsafe { Ok(&mut *filled(handle)?) }
}
