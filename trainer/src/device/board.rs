//! The host's side of the device protocol, the same for a serial port and for an emulator.

use std::path::Path;

use graphcam_protocol::Status;
use graphcam_protocol::message::{Done, Hello, PIECE, Piece, Reply, Request, Run, checksum};

use super::emulator::{self, Emulator};
use super::link::{Link, Step};
use super::peer::{Answer, Identity, Packed, Peer, Values};
use super::{Chip, SelfTest};
use crate::{Error, ModelFile, Result};

/// How often one graph is sent to a device that keeps losing it.
const UPLOADS: usize = 8;

pub(super) struct Board {
    link: Link,
    identity: Identity,
    memory_words: usize,
    ticks: Ticks,
}

/// What a device's clock tells.
#[derive(Clone, Copy)]
enum Ticks {
    Unknown,
    /// So many instructions each.
    Worth(f64),
    /// Cycles in the lower half, and instructions in the upper.
    CyclesAndInstructions,
}

impl Board {
    pub fn greet(mut link: Link) -> Result<Self> {
        let reply = link.ask(&Request::Hello)?;
        let Reply::Hello(Hello { arithmetic, model, self_test, memory_words }) = reply else {
            return Err(unexpected(&link, &reply));
        };
        let checksum = model.map_err(|status| {
            let remedy = match status {
                _ if status == Status::Unsupported as u8 => "rebuild the firmware with it",
                _ if status == Status::NewerFormat as u8 => "upgrade the firmware",
                _ if status == Status::UnknownContent as u8 => "upgrade the firmware",
                _ => "flash the file that `graphcam embed` writes",
            };
            link.failure(format!("the device has no model to run ({}); {remedy}", words(status)))
        })?;
        let self_test = match self_test {
            status if status == Status::Ok as u8 => SelfTest::Passed,
            status if status == Status::NoSelfTest as u8 => SelfTest::Absent,
            status if status == Status::WorkspaceTooSmall as u8 => SelfTest::TooLarge,
            _ => SelfTest::Failed,
        };
        // Waiting for a device to boot is no fault of the link.
        link.retries = 0;
        let identity = Identity { arithmetic, checksum, self_test };
        Ok(Self { link, identity, memory_words: memory_words as usize, ticks: Ticks::Unknown })
    }

    pub fn emulate(chip: Chip, model: &ModelFile, firmware: Option<&Path>) -> Result<Self> {
        let mut board =
            Self::greet(Link::new(Emulator::start(chip, model, firmware)?, emulator::PATIENCE))?;
        if let Reply::Calibration { instructions: known @ 1.., ticks: ticks @ 1.. } =
            board.link.ask(&Request::Calibrate)?
        {
            // QEMU's clock advances by instructions.
            let worth = Ticks::Worth(f64::from(known) / ticks as f64);
            board.ticks = if chip == Chip::Rp2040 { Ticks::CyclesAndInstructions } else { worth };
        }
        Ok(board)
    }

    fn run(&mut self, graph: &Packed, layer: Option<u32>) -> Result<Answer> {
        let packed = &graph.words;
        if packed.len() > self.memory_words {
            return Ok(Answer::TooLarge);
        }
        let run = Run { words: packed.len() as u32, checksum: checksum(packed), layer };
        let request = if graph.long { Request::RunLong(run) } else { Request::Run(run) };
        // No model has more channels, or classes, than this.
        let most = (graph.nodes + 1).saturating_mul(u16::MAX.into());
        for _ in 0..UPLOADS {
            self.upload(packed)?;
            let mut values = Vec::new();
            match self.link.exchange(&request, |reply| collect(reply, &mut values, most))? {
                Reply::Done(done) => return Ok(Answer::Values(self.values(values, done))),
                Reply::Failed(status) if status == Status::WorkspaceTooSmall as u8 => {
                    return Ok(Answer::TooLarge);
                }
                Reply::Failed(status) => return Ok(Answer::Refused(words(status))),
                Reply::GraphLost => self.link.retries += 1,
                other => return Err(unexpected(&self.link, &other)),
            }
        }
        Err(self.link.failure(format!(
            "the device lost the same graph {UPLOADS} times; it may be resetting, \
             so check its watchdog, its stack and its power"
        )))
    }

    fn upload(&mut self, packed: &[u32]) -> Result<()> {
        for (offset, words) in (0..).step_by(PIECE).zip(packed.chunks(PIECE)) {
            let piece = Piece { offset, words: words.iter().copied().collect() };
            match self.link.ask(&Request::Store(piece))? {
                Reply::Stored => {}
                other => return Err(unexpected(&self.link, &other)),
            }
        }
        Ok(())
    }

    fn values(&self, values: Vec<f32>, done: Done) -> Values {
        let (instructions, cycles) = match self.ticks {
            Ticks::Unknown => (None, None),
            Ticks::Worth(each) => (Some((each * done.ticks as f64).round() as u64), None),
            Ticks::CyclesAndInstructions => (Some(done.ticks >> 32), Some(done.ticks % (1 << 32))),
        };
        Values {
            values,
            saturated: done.saturated,
            unconverged: !done.converged,
            instructions,
            cycles,
            workspace_bytes: Some(done.workspace_bytes as usize),
            stack_bytes: (done.stack_bytes > 0).then_some(done.stack_bytes as usize),
        }
    }
}

impl Peer for Board {
    fn identity(&self) -> Identity {
        self.identity
    }

    fn explain(&mut self, graph: &Packed) -> Result<Answer> {
        self.run(graph, None)
    }

    fn embeddings(&mut self, graph: &Packed, layer: usize) -> Result<Answer> {
        self.run(graph, Some(layer as u32))
    }

    fn retries(&self) -> usize {
        self.link.retries
    }
}

/// Values are kept from one attempt to the next, so a long answer gets through a bad line too.
fn collect(reply: Reply, values: &mut Vec<f32>, most: usize) -> Step<Reply> {
    match reply {
        Reply::Values(Piece { offset, words })
            if offset as usize == values.len() && !words.is_empty() && values.len() < most =>
        {
            values.extend(words.into_iter().map(f32::from_bits));
            Step::Advanced
        }
        Reply::Values(_) => Step::Ignored,
        Reply::Done(done) if done.values as usize != values.len() => Step::AskAgain,
        last => Step::Finished(last),
    }
}

fn words(status: u8) -> String {
    Status::describe(status.into()).to_string_lossy().into_owned()
}

fn unexpected(link: &Link, reply: &Reply) -> Error {
    link.failure(format!(
        "the device answered {reply:?}, which does not fit the request; \
         rebuild its firmware with this release of graphcam-protocol"
    ))
}
