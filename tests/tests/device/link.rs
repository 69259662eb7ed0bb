//! `verify --port` on a bad line: the protocol's server runs here, behind a pseudo-terminal, and
//! each test does its own harm to the bytes.

#![cfg(unix)]

use std::io::{Read, Write};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use graphcam::ModelFile;
use graphcam_protocol::Server;
use graphcam_protocol::frame::{self, Receiver};
use graphcam_protocol::message::{Reply, Request};
use graphcam_tests::{Run, graphcam};
use serialport::{SerialPort, TTYPort};

use crate::{Files, path, tiny};

const GRAPHS: usize = 4;

type Harm<'a> = &'a (dyn Fn(usize, &mut Vec<u8>) + Sync);
type Trigger<'a> = &'a (dyn Fn(usize, &Request) -> bool + Sync);

/// What can happen to one request on its way.
#[derive(Default)]
struct Faults<'a> {
    /// Changes the request's frame.
    request: Option<Harm<'a>>,
    /// Changes the frames of its replies.
    reply: Option<Harm<'a>>,
    /// Whether the device resets just as it arrives.
    reset: Option<Trigger<'a>>,
}

/// Runs `verify` against a device with these faults, which count its requests from 0.
fn verify(faults: &Faults<'_>, timeout: &str) -> Run {
    let (mut line, port) = TTYPort::pair().unwrap();
    let (files, finished) = (Files::new(), AtomicBool::new(false));
    let (data, model) = (files.graphs(&[40, 3, 30, 1].map(path)), ModelFile::open(tiny()).unwrap());
    let device = || {
        let mut requests = 0..;
        loop {
            let mut memory = vec![0xDEAD_BEEF; 4096];
            let mut server = Server::new(Ok(model.runtime()), &mut memory);
            for index in &mut requests {
                let Some((request, mut bytes)) = next_request(&mut line, &finished) else { return };
                if faults.reset.is_some_and(|reset| reset(index, &request)) {
                    line.write_all(b"\xFF\0\xFErebooting\r\n").unwrap();
                    break;
                }
                faults.request.inspect(|harm| harm(index, &mut bytes));
                let mut reply = Vec::new();
                bytes.iter().for_each(|&byte| server.feed(byte, &mut reply).unwrap());
                faults.reply.inspect(|harm| harm(index, &mut reply));
                line.write_all(&reply).unwrap();
            }
        }
    };
    std::thread::scope(|scope| {
        scope.spawn(device);
        let port = port.name().unwrap();
        let run = graphcam!("verify", tiny(), data, "--port", port, "--timeout", timeout, "--json");
        finished.store(true, Ordering::Relaxed);
        run
    })
}

fn next_request(line: &mut TTYPort, finished: &AtomicBool) -> Option<(Request, Vec<u8>)> {
    let (mut receiver, mut bytes, mut byte) = (Receiver::default(), Vec::new(), [0]);
    while !finished.load(Ordering::Relaxed) {
        if let Ok(1) = line.read(&mut byte) {
            bytes.extend(byte);
            if let Some(frame) = receiver.push(byte[0]) {
                return Some((postcard::from_bytes(frame.message).unwrap(), bytes));
            }
        }
    }
    None
}

/// Asserts that every graph was verified, and gives the number of repeated requests.
#[track_caller]
fn survives(faults: &Faults<'_>) -> u64 {
    let report = verify(faults, "30").json();
    assert_eq!([&report["graphs"], &report["skipped"], &report["mismatches"]], [GRAPHS, 0, 0]);
    assert!(report.get("instructions").is_none());
    report["retries"].as_u64().unwrap()
}

fn flip(index: usize, bytes: &mut [u8]) {
    bytes[bytes.len() / 2] ^= u8::from(index % 4 == 2) << (index % 7);
}

fn lose(index: usize, bytes: &mut Vec<u8>) {
    if index % 4 == 2 {
        bytes.remove(bytes.len() / 2);
    }
}

/// Passes each reply through `change`.
fn rewrite(bytes: &mut Vec<u8>, change: impl Fn(&mut Reply)) {
    let mut receiver = Receiver::default();
    for byte in std::mem::take(bytes) {
        let Some(frame) = receiver.push(byte) else { continue };
        let mut reply = postcard::from_bytes(frame.message).unwrap();
        change(&mut reply);
        bytes.extend(frame::encode(frame.sequence, &reply, &mut [0; frame::BYTES]));
    }
}

#[test]
fn boot_chatter_and_logging_between_frames_do_no_harm() {
    let chatter = |_, bytes: &mut Vec<u8>| {
        *bytes =
            [b"U-Boot 2024.01\r\n\0\xFF".as_slice(), &[b'x'; 400], bytes, b"[info] idle"].concat();
    };
    survives(&Faults { reply: Some(&chatter), ..Faults::default() });
}

#[test]
fn a_device_that_is_still_booting_is_waited_for() {
    survives(&Faults { reset: Some(&|index, _| index < 3), ..Faults::default() });
}

#[test]
fn corrupt_bytes_are_retried() {
    assert!(
        survives(&Faults { request: Some(&|i, bytes| flip(i, bytes)), ..Faults::default() }) > 1
    );
    assert!(survives(&Faults { reply: Some(&|i, bytes| flip(i, bytes)), ..Faults::default() }) > 1);
}

#[test]
fn lost_bytes_are_retried() {
    assert!(survives(&Faults { request: Some(&lose), ..Faults::default() }) > 1);
    assert!(survives(&Faults { reply: Some(&lose), ..Faults::default() }) > 1);
}

#[test]
fn a_long_answer_gets_through_although_no_attempt_is_whole() {
    let lose_one_end = |index, bytes: &mut Vec<u8>| {
        if bytes.len() > 2 * frame::BYTES {
            // In the first frame, or in the last one with values.
            bytes.remove(if index % 2 == 0 { 5 } else { bytes.len() - 25 });
        }
    };
    assert!(survives(&Faults { reply: Some(&lose_one_end), ..Faults::default() }) > 0);
}

#[test]
fn replies_that_come_twice_are_taken_once() {
    survives(&Faults {
        reply: Some(&|_, bytes| bytes.extend_from_within(..)),
        ..Faults::default()
    });
}

#[test]
fn a_reset_that_loses_the_graph_is_survived() {
    let first_run = AtomicBool::new(true);
    let reset = |index, request: &Request| {
        index == 2 || matches!(request, Request::Run(_)) && first_run.swap(false, Ordering::Relaxed)
    };
    assert!(survives(&Faults { reset: Some(&reset), ..Faults::default() }) >= 2);
}

#[test]
fn a_device_that_resets_for_each_graph_is_given_up() {
    let was_run = AtomicBool::new(false);
    let reset = |_, request: &Request| {
        let is_run = matches!(request, Request::Run(_));
        *request != Request::Hello && !was_run.swap(is_run, Ordering::Relaxed) && is_run
    };
    verify(&Faults { reset: Some(&reset), ..Faults::default() }, "30")
        .fails(1, &["lost the same graph", "watchdog"]);
}

/// The pseudo-terminal is its receive buffer.
#[test]
fn a_slow_device_is_sent_each_run_once() {
    let runs = AtomicUsize::new(0);
    let take_long = |_, request: &Request| {
        if matches!(request, Request::Run(_)) && runs.fetch_add(1, Ordering::Relaxed) < GRAPHS {
            std::thread::sleep(std::time::Duration::from_millis(900));
        }
        false
    };
    survives(&Faults { reset: Some(&take_long), ..Faults::default() });
    assert_eq!(runs.into_inner(), GRAPHS);
}

#[test]
fn silence_and_noise_time_out() {
    let with =
        |reply, timeout| verify(&Faults { reply: Some(reply), ..Faults::default() }, timeout);
    with(&|_, bytes| bytes.clear(), "0.5").fails(1, &["silent for 0.5 s", "--baud"]);
    with(&|index, bytes| bytes.retain(|_| index < 5), "2").fails(1, &["silent for 2 s"]);
    with(&|_, bytes| bytes.fill(0xF8), "2").fails(1, &["bytes in 2 s, but no answer"]);
}

#[test]
fn one_wrong_bit_with_a_sound_checksum_is_a_mismatch() {
    let miscompute = |_, bytes: &mut Vec<u8>| {
        rewrite(bytes, |reply| {
            if let Reply::Values(piece) = reply {
                piece.words[0] ^= u32::from(piece.offset == 0);
            }
        });
    };
    let run = verify(&Faults { reply: Some(&miscompute), ..Faults::default() }, "30");
    let run = run.fails(1, &["graph 0", "layer 0, the input features"]);
    let report: serde_json::Value = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!([&report["mismatches"], &report["first_mismatch"]["layer"]], [GRAPHS, 0]);
}

#[test]
fn other_versions_are_told_from_faults() {
    let with = |reply| verify(&Faults { reply: Some(reply), ..Faults::default() }, "30");
    let other_arithmetic = |_, bytes: &mut Vec<u8>| {
        rewrite(bytes, |reply| {
            if let Reply::Hello(hello) = reply {
                hello.arithmetic = 99;
            }
        });
    };
    with(&other_arithmetic).fails(1, &["arithmetic version 99", "one release"]);

    let version_2 = |_, bytes: &mut Vec<u8>| {
        let mut receiver = Receiver::default();
        let sequence = bytes.iter().find_map(|&byte| Some(receiver.push(byte)?.sequence)).unwrap();
        let mut contents = [[2].as_slice(), &sequence.to_le_bytes(), &[7]].concat();
        contents.extend(graphcam_runtime::format::CHECKSUM.checksum(&contents).to_le_bytes());
        let runs = contents
            .split(|&byte| byte == 0)
            .flat_map(|run| [&[run.len() as u8 + 1], run].concat());
        *bytes = runs.chain([0]).collect();
    };
    with(&version_2).fails(1, &["protocol version 2", "upgrade graphcam"]);
}

#[test]
fn what_is_no_serial_port_is_bad_input() {
    let files = Files::new();
    let data = files.random_graphs(1);
    for port in [files.path("missing"), data.clone()] {
        graphcam!("verify", tiny(), data, "--port", port)
            .fails(2, &["cannot open it as a serial port"]);
    }
}
