//! Answering `graphcam verify --port`.

use core::convert::Infallible;
use core::ffi::c_void;

use graphcam_protocol::{Server, Status};
use graphcam_runtime::Model;

use crate::pointers::{Handle, array, array_mut, fill, status, value_mut};

/// What answers `graphcam verify --port`. `graphcam_server_start` fills it.
#[repr(C)]
pub struct GraphcamServer {
    opaque: [usize; 128],
}

impl Handle for GraphcamServer {
    type Value = Server<'static>;
    const FILLED: u32 = u32::from_le_bytes(*b"gcSe");
}

/// Sends all `count` bytes to the host.
pub type GraphcamSend =
    Option<unsafe extern "C" fn(context: *mut c_void, bytes: *const u8, count: usize)>;

/// Loads a model as `graphcam_model_load` does, and runs its self-test. If either fails, the server
/// still starts, and tells the host. A graph and its workspace share `memory`: the graph takes 5
/// words, 2 for each node, and one for each arc and attribute.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn graphcam_server_start(
    server: *mut GraphcamServer,
    model_bytes: *const u8,
    model_length: usize,
    memory: *mut u32,
    memory_words: usize,
) -> Status {
    // SAFETY: by the header's contract.
    unsafe {
        fill(server, || {
            let model = Model::from_region(array(model_bytes, model_length)?);
            Ok(Server::new(model, array_mut(memory, memory_words)?))
        })
    }
}

/// Takes one byte from the host. If it completes a request, carries that out, and passes the reply
/// with `context` to `send`. That may take as long as a run, so call it outside of interrupts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn graphcam_server_feed(
    server: *mut GraphcamServer,
    byte: u8,
    send: GraphcamSend,
    context: *mut c_void,
) -> Status {
    status(|| {
        let send = send.ok_or(Status::BadArgument)?;
        // SAFETY: by the header's contract.
        let mut port = Port(|bytes: &[u8]| unsafe { send(context, bytes.as_ptr(), bytes.len()) });
        // SAFETY: by the header's contract.
        let Ok(()) = unsafe { value_mut(server) }?.feed(byte, &mut port);
        Ok(())
    })
}

struct Port<F>(F);

impl<F> embedded_io::ErrorType for Port<F> {
    type Error = Infallible;
}

impl<F: Fn(&[u8])> embedded_io::Write for Port<F> {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, Infallible> {
        (self.0)(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}
