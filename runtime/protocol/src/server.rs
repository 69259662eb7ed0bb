//! The device's side: a reply to each request, and no state but the stored graph.

use embedded_io::{Read, Write};
use graphcam_runtime::{ARITHMETIC_VERSION, Embeddings, Error, Graph, Model};

use crate::frame::{self, Receiver};
use crate::message::{Done, Hello, Piece, Reply, Request, Run, checksum};
use crate::{Meter, Status, VERSION};

/// Answers `graphcam verify`.
///
/// [`serve`](Self::serve) takes over a port. A firmware with other work to do passes each byte to
/// [`feed`](Self::feed) instead:
///
/// ```
/// use graphcam_protocol::Server;
/// use graphcam_runtime::{Model, include_model};
///
/// let model = Model::from_bytes(include_model!("../../testdata/tiny.gcam"));
/// let mut memory = [0; 1024];
/// let mut server = Server::new(model, &mut memory);
///
/// let mut sent = [0; 64];
/// let mut uart = &mut sent[..];
/// for byte in [0x00, 0x03, 0x01, 0x01, 0x01, 0x05, 0x4E, 0xD2, 0x3A, 0x98, 0x00] {
///     server.feed(byte, &mut uart).unwrap();
/// }
/// assert!(uart.len() < 64, "the greeting was answered");
/// ```
#[derive(Debug)]
pub struct Server<'a, M = ()> {
    model: Result<Model<'a>, Error>,
    self_test: Result<usize, Error>,
    memory: &'a mut [u32],
    receiver: Receiver,
    meter: M,
}

impl<'a> Server<'a> {
    /// Takes the outcome of loading, so that the host can learn why a model was refused, and runs
    /// the model's self-test.
    ///
    /// A graph and its workspace share `memory`. The graph takes 5 words, 2 for each node, and one
    /// for each arc and attribute; with edge data, 3 more and one for each value on an arc. The host
    /// skips and reports graphs that do not fit.
    pub fn new(model: Result<Model<'a>, Error>, memory: &'a mut [u32]) -> Self {
        Self::with_meter(model, memory, ())
    }
}

impl<'a, M: Meter> Server<'a, M> {
    /// As [`new`](Server::new), and reports what `meter` measures of each run.
    pub fn with_meter(model: Result<Model<'a>, Error>, memory: &'a mut [u32], meter: M) -> Self {
        let self_test = match &model {
            Ok(model) => model.self_test(memory),
            Err(error) => Err(*error),
        };
        Self { model, self_test, memory, receiver: Receiver::default(), meter }
    }

    /// What [`Model::self_test`] gave, or why the model did not load.
    ///
    /// # Errors
    ///
    /// Unless the model carries a self-test and passed it.
    pub fn self_test(&self) -> Result<usize, Error> {
        self.self_test
    }

    /// Answers requests until `port` ends.
    ///
    /// # Errors
    ///
    /// When `port` fails. After an overrun or a framing error, call it again: the host repeats
    /// what was lost.
    pub fn serve<P: Read + Write>(&mut self, port: &mut P) -> Result<(), P::Error> {
        let mut byte = [0];
        while port.read(&mut byte)? > 0 {
            self.feed(byte[0], port)?;
        }
        Ok(())
    }

    /// Takes one byte from the host. If it completes a request, carries that out and writes the
    /// reply to `port`.
    ///
    /// # Errors
    ///
    /// When `port` fails.
    pub fn feed<W: Write>(&mut self, byte: u8, port: &mut W) -> Result<(), W::Error> {
        let Some(frame) = self.receiver.push(byte) else { return Ok(()) };
        let mut sender = Sender::new(port, frame.sequence);
        let request = postcard::from_bytes(frame.message).ok().filter(|_| frame.version == VERSION);
        let reply = match request {
            Some(Request::Hello) => Ok(Reply::Hello(self.hello())),
            Some(Request::Store(piece)) => self.store(&piece),
            Some(ref request @ (Request::Run(run) | Request::RunLong(run))) => {
                self.run(run, matches!(request, Request::RunLong(_)), &mut |value| {
                    sender.value(value)
                })
            }
            Some(Request::Calibrate) => {
                self.meter.start();
                let instructions = self.meter.run_known_loop();
                Ok(Reply::Calibration { instructions, ticks: self.meter.ticks() })
            }
            None => Ok(Reply::NotUnderstood),
        };
        sender.finish(&reply.unwrap_or_else(|status| Reply::Failed(status as u8)))
    }

    fn hello(&self) -> Hello {
        let number = |error: &Error| Status::from(*error) as u8;
        Hello {
            arithmetic: ARITHMETIC_VERSION,
            model: self.model.as_ref().map(Model::checksum).map_err(number),
            self_test: self.self_test.as_ref().map_or_else(number, |_| Status::Ok as u8),
            memory_words: self.memory.len().try_into().unwrap_or(u32::MAX),
        }
    }

    fn store(&mut self, Piece { offset, words }: &Piece) -> Result<Reply, Status> {
        let rest = self.memory.get_mut(*offset as usize..);
        let place = rest.and_then(|rest| rest.get_mut(..words.len()));
        place.ok_or(Status::WorkspaceTooSmall)?.copy_from_slice(words);
        Ok(Reply::Stored)
    }

    fn run(&mut self, run: Run, long: bool, send: &mut dyn FnMut(f32)) -> Result<Reply, Status> {
        let model = self.model.as_ref().map_err(|error| *error)?;
        let parts = self.memory.split_at_mut_checked(run.words as usize);
        let (packed, rest) = parts.ok_or(Status::WorkspaceTooSmall)?;
        if checksum(packed) != run.checksum {
            return Ok(Reply::GraphLost);
        }
        let mut values = 0;
        let mut send = |value| {
            values += 1;
            send(value);
        };
        let mut observer = |embeddings: &Embeddings<'_>| {
            if run.layer == Some(embeddings.layer() as u32) {
                (0..embeddings.nodes())
                    .for_each(|node| embeddings.of_node(node).for_each(&mut send));
            }
        };

        self.meter.start();
        let graph = Graph::unpack_form(&mut &*packed, long)?;
        // No more than the plan says, so that each run also checks the plan.
        let words = model.workspace_words(graph.nodes(), graph.arcs());
        let workspace = rest.get_mut(..words).ok_or(Status::WorkspaceTooSmall)?;
        let result = model.explain_observed(graph, workspace, &mut observer)?;
        let ticks = self.meter.ticks();

        if run.layer.is_none() {
            result.logits().iter().chain(result.all_cam()).copied().for_each(send);
        }
        Ok(Reply::Done(Done {
            values,
            saturated: result.saturated(),
            converged: result.converged(),
            workspace_bytes: 4 * words as u32,
            stack_bytes: self.meter.peak_stack(),
            ticks,
        }))
    }
}

/// Writes the replies to one request. An observer cannot fail, so a port's error waits for the end.
struct Sender<'p, W: Write> {
    port: &'p mut W,
    sequence: u16,
    piece: Piece,
    outcome: Result<(), W::Error>,
}

impl<'p, W: Write> Sender<'p, W> {
    fn new(port: &'p mut W, sequence: u16) -> Self {
        Self { port, sequence, piece: Piece::default(), outcome: Ok(()) }
    }

    fn value(&mut self, value: f32) {
        // There is room: a full piece is sent at once.
        let _ = self.piece.words.push(value.to_bits());
        if self.piece.words.is_full() {
            self.send_piece();
        }
    }

    fn finish(mut self, last: &Reply) -> Result<(), W::Error> {
        if !self.piece.words.is_empty() {
            self.send_piece();
        }
        self.send(last);
        self.outcome.and_then(|()| self.port.flush())
    }

    #[inline(never)]
    fn send_piece(&mut self) {
        let offset = self.piece.offset + self.piece.words.len() as u32;
        let piece = core::mem::replace(&mut self.piece, Piece { offset, ..Piece::default() });
        self.send(&Reply::Values(piece));
    }

    /// Not inlined, so that its buffers are off the stack while the model runs.
    #[inline(never)]
    fn send(&mut self, reply: &Reply) {
        if self.outcome.is_ok() {
            let mut buffer = [0; frame::BYTES];
            self.outcome = self.port.write_all(frame::encode(self.sequence, reply, &mut buffer));
        }
    }
}
