//! Requests and replies over a wire that may add, change and lose bytes.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use graphcam_protocol::VERSION;
use graphcam_protocol::frame::{self, Receiver};
use graphcam_protocol::message::{Reply, Request};

use crate::wording::counted;
use crate::{Error, Result};

/// Bytes to and from a device.
pub(super) trait Wire: Send {
    /// The port or the emulator, for a message.
    fn name(&self) -> &str;

    /// What to check when the device does not answer.
    fn remedy(&self) -> &'static str;

    fn send(&mut self, bytes: &[u8]) -> Result<()>;

    /// Some bytes, or none if none came within `wait`.
    fn receive(&mut self, wait: Duration) -> Result<Vec<u8>>;
}

#[derive(Clone, Copy)]
pub(super) struct Patience {
    /// The wait before a request is first repeated.
    pub repeat: Duration,
    /// The longest wait for a reply that takes a request further.
    pub timeout: Duration,
}

/// What a reply did for its request.
pub(super) enum Step<T> {
    Finished(T),
    Advanced,
    /// It had come before, or came after a gap.
    Ignored,
    /// It was the last, and an earlier one is missing.
    AskAgain,
}

pub(super) struct Link {
    wire: Box<dyn Wire>,
    patience: Patience,
    receiver: Receiver,
    unread: VecDeque<u8>,
    sequence: u16,
    /// Bytes received since the last reply that was of use.
    noise: usize,
    pub retries: usize,
}

impl Link {
    pub fn new(wire: impl Wire + 'static, patience: Patience) -> Self {
        Self {
            wire: Box::new(wire),
            patience,
            receiver: Receiver::default(),
            unread: VecDeque::new(),
            // Not always the same, so that a late reply to an earlier run is not taken for ours.
            sequence: std::process::id().wrapping_mul(0x9E37) as u16,
            noise: 0,
            retries: 0,
        }
    }

    /// A failure of the device, which leaves it unverified.
    pub fn failure(&self, message: impl std::fmt::Display) -> Error {
        Error::difference(message).at(self.wire.name())
    }

    /// Sends a request that has a single reply.
    pub fn ask(&mut self, request: &Request) -> Result<Reply> {
        self.exchange(request, Step::Finished)
    }

    /// Sends `request`, again if need be, until `take` has had the replies that it needs.
    ///
    /// Silence may mean that a device is still at work, and one with a receive buffer would do that
    /// work again for each repeat. So it is asked for a greeting instead. It answers in order: if the
    /// greeting comes first, the request or its reply was lost.
    pub fn exchange<T>(
        &mut self,
        request: &Request,
        mut take: impl FnMut(Reply) -> Step<T>,
    ) -> Result<T> {
        let is_work = !matches!(request, Request::Hello | Request::Store(_));
        let own = self.next_sequence();
        let Patience { mut repeat, timeout } = self.patience;
        let (mut deadline, mut probe) = (Instant::now() + timeout, None);
        self.send(own, request)?;
        loop {
            let step =
                match self.next_reply([Some(own), probe], deadline.min(Instant::now() + repeat))? {
                    Some((sequence, reply)) if sequence == own => take(reply),
                    Some(_) => Step::AskAgain,
                    None if Instant::now() >= deadline => return Err(self.timed_out()),
                    None => {
                        repeat = (repeat * 3 / 2).min(timeout / 8).max(self.patience.repeat);
                        if is_work {
                            let sequence = *probe.get_or_insert_with(|| self.next_sequence());
                            self.send(sequence, &Request::Hello)?;
                            continue;
                        }
                        Step::AskAgain
                    }
                };
            match step {
                Step::Finished(value) => {
                    self.noise = 0;
                    return Ok(value);
                }
                Step::Advanced => (self.noise, deadline) = (0, Instant::now() + timeout),
                Step::Ignored => {}
                Step::AskAgain => {
                    (self.retries, probe) = (self.retries + 1, None);
                    self.send(own, request)?;
                }
            }
        }
    }

    fn next_sequence(&mut self) -> u16 {
        self.sequence = self.sequence.wrapping_add(1);
        self.sequence
    }

    fn send(&mut self, sequence: u16, request: &Request) -> Result<()> {
        self.wire.send(frame::encode(sequence, request, &mut [0; frame::BYTES]))
    }

    /// The next reply with one of these sequence numbers, unless `deadline` comes first.
    fn next_reply(
        &mut self,
        awaited: [Option<u16>; 2],
        deadline: Instant,
    ) -> Result<Option<(u16, Reply)>> {
        loop {
            while let Some(byte) = self.unread.pop_front() {
                let Some(frame) = self.receiver.push(byte) else { continue };
                if !awaited.contains(&Some(frame.sequence)) {
                    continue;
                }
                let version = frame.version;
                if version != VERSION {
                    let older = if version < VERSION { "the firmware" } else { "graphcam" };
                    return Err(self.failure(format!(
                        "the device speaks protocol version {version}, and this program \
                         version {VERSION}; upgrade {older}"
                    )));
                }
                // A line that echoes gives back requests, some of which would pass for replies.
                if let Ok((reply, [])) = postcard::take_from_bytes(frame.message) {
                    return Ok(Some((frame.sequence, reply)));
                }
            }
            let Some(wait) = deadline.checked_duration_since(Instant::now()) else {
                return Ok(None);
            };
            self.unread = self.wire.receive(wait)?.into();
            self.noise += self.unread.len();
        }
    }

    fn timed_out(&self) -> Error {
        let seconds = self.patience.timeout.as_secs_f32();
        let heard = match self.noise {
            0 => format!("the device was silent for {seconds} s"),
            bytes => {
                format!("the device sent {} in {seconds} s, but no answer", counted(bytes, "byte"))
            }
        };
        self.failure(format!("{heard}; {}", self.wire.remedy()))
    }
}
