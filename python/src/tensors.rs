//! Copying a plain tensor's numbers through DLPack's C interface, which torch has from 2.10 on.
//! `Tensor.numpy()` takes a microsecond, a third of what a small graph takes to explain.

use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;

use pyo3::ffi::PyObject;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyCapsule;

const CPU: i32 = 1;
/// A `DLDataType`'s code, bits and lanes.
const FLOAT32: (u8, u8, u16) = (2, 32, 1);
const INT64: (u8, u8, u16) = (0, 64, 1);

/// `DLTensor`
#[repr(C)]
struct View {
    data: *const u8,
    device: [i32; 2],
    dimensions: i32,
    code: u8,
    bits: u8,
    lanes: u16,
    shape: *const i64,
    strides: *const i64,
    offset: u64,
}

type Viewer = unsafe extern "C" fn(*mut PyObject, *mut View) -> c_int;

/// `DLPackExchangeAPI`, as far as it is needed.
#[repr(C)]
struct Exchange {
    major_version: u32,
    minor_version: u32,
    others: [*const c_void; 4],
    view: Option<Viewer>,
}

pub enum Numbers {
    Floats(Vec<f32>),
    Integers(Vec<i64>),
}

/// The class `torch.Tensor`, and what gives a view of one.
fn torch(py: Python<'_>) -> Option<(Py<PyAny>, Viewer)> {
    let class = py.import("torch").ok()?.getattr("Tensor").ok()?;
    let capsule = class.getattr("__dlpack_c_exchange_api__").ok()?.cast_into::<PyCapsule>().ok()?;
    let table = capsule.pointer_checked(Some(c"dlpack_exchange_api")).ok()?;
    // SAFETY: every version of the table starts with its major version. The table is static.
    let is_known = unsafe { table.cast::<u32>().read() } == 1;
    // SAFETY: this is the layout of that version.
    let view = is_known.then(|| unsafe { table.cast::<Exchange>().as_ref() }.view)??;
    Some((class.unbind(), view))
}

/// The shape and the numbers of a matrix, or of a vector as a matrix of one column. `None` for all
/// that is not a contiguous `torch.Tensor` of float32 or int64 on the CPU.
pub fn copied(tensor: &Bound<'_, PyAny>) -> Option<([usize; 2], Numbers)> {
    static TORCH: PyOnceLock<Option<(Py<PyAny>, Viewer)>> = PyOnceLock::new();
    let py = tensor.py();
    let (class, viewer) = TORCH.get_or_init(py, || torch(py)).as_ref()?;
    tensor.get_type().is(class).then_some(())?;
    let mut view = MaybeUninit::uninit();
    // SAFETY: the object is of the class that offers the function, and the GIL is held.
    if unsafe { viewer(tensor.as_ptr(), view.as_mut_ptr()) } != 0 {
        PyErr::take(py);
        return None;
    }
    // SAFETY: it has been filled, and holds until Python code runs again.
    unsafe { view.assume_init().copied() }
}

impl View {
    /// # Safety
    ///
    /// It must describe a tensor that is alive.
    unsafe fn copied(&self) -> Option<([usize; 2], Numbers)> {
        if self.device[0] != CPU || !(1..=2).contains(&self.dimensions) || self.strides.is_null() {
            return None;
        }
        let [shape, strides] = [self.shape, self.strides].map(|list| {
            // SAFETY: each has a number for every dimension.
            let list = unsafe { std::slice::from_raw_parts(list, self.dimensions as usize) };
            [list[0] as usize, list.get(1).map_or(1, |&number| number as usize)]
        });
        let count = shape[0].checked_mul(shape[1])?;
        let fits = |axis: usize, stride| shape[axis] == 1 || strides[axis] == stride;
        (count == 0 || (fits(0, shape[1]) && fits(1, 1))).then_some(())?;
        // SAFETY: it is contiguous, and of the type that is read.
        let numbers = unsafe {
            match (self.code, self.bits, self.lanes) {
                FLOAT32 => Numbers::Floats(self.read(count)?),
                INT64 => Numbers::Integers(self.read(count)?),
                _ => return None,
            }
        };
        Some((shape, numbers))
    }

    /// # Safety
    ///
    /// Unless `data` is null, `count` values of `T` lie there.
    unsafe fn read<T: Copy>(&self, count: usize) -> Option<Vec<T>> {
        let start = self.data.wrapping_add(self.offset as usize).cast::<T>();
        if count == 0 {
            return Some(Vec::new());
        }
        (!self.data.is_null() && start.is_aligned()).then_some(())?;
        // SAFETY: as the caller promises, and as was checked.
        Some(unsafe { std::slice::from_raw_parts(start, count) }.to_vec())
    }
}
