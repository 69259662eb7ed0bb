//! The device's side of the protocol. The input is a script of noise, of any message in a sound
//! frame, and of any words stored and run with a sound checksum.

#![no_main]

use graphcam::runtime::{Model, include_model};
use graphcam_protocol::Server;
use graphcam_protocol::frame::{self, Receiver};
use graphcam_protocol::message::{PIECE, Piece, Reply, Request, Run, checksum};

libfuzzer_sys::fuzz_target!(|script: &[u8]| {
    let model = Model::from_bytes(match script.len() % 3 {
        0 => include_model!("../../runtime/testdata/tiny-edges.gcam"),
        1 => include_model!("../../runtime/testdata/tiny.gcam"),
        _ => include_model!("../../runtime/testdata/tiny-nodes.gcam"),
    });
    let mut memory = [0; 1024];
    let mut server = Server::new(model, &mut memory);
    let mut buffer = [0; frame::BYTES];
    let mut rest = script;
    while let [kind, length, tail @ ..] = rest {
        let bytes;
        (bytes, rest) = tail.split_at(tail.len().min(usize::from(*length)));
        match kind % 4 {
            0 => drop(replies(&mut server, bytes)),
            1 => {
                // The host decodes whatever a device sends.
                let _ = postcard::from_bytes::<Reply>(bytes);
                let mut message = [0; 32];
                message.iter_mut().zip(bytes).for_each(|(place, byte)| *place = *byte);
                assert!(!replies(&mut server, frame::encode(1, &message, &mut buffer)).is_empty());
            }
            // A graph's words are mostly small, so one kind takes a word from each byte.
            wide => {
                let word = |bytes: &[u8]| bytes.iter().fold(0, |word, &b| word << 8 | u32::from(b));
                let words: Vec<_> = bytes.chunks(if wide == 3 { 4 } else { 1 }).map(word).collect();
                for (piece, offset) in words.chunks(PIECE).zip((0..).step_by(PIECE)) {
                    let store =
                        Request::Store(Piece { offset, words: piece.iter().copied().collect() });
                    let stored = replies(&mut server, frame::encode(2, &store, &mut buffer));
                    assert_eq!(stored.last(), Some(&Reply::Stored));
                }
                let layer = (kind / 4).checked_sub(32).map(u32::from);
                let run = Run { words: words.len() as u32, checksum: checksum(&words), layer };
                for request in [Request::Run(run), Request::RunLong(run)] {
                    let ran = replies(&mut server, frame::encode(3, &request, &mut buffer));
                    let ended = matches!(ran.last(), Some(Reply::Done(_) | Reply::Failed(_)));
                    assert!(ended, "{ran:?}");
                }
            }
        }
    }
});

fn replies(server: &mut Server<'_>, bytes: &[u8]) -> Vec<Reply> {
    let (mut sent, mut receiver) = (Vec::new(), Receiver::default());
    for &byte in bytes {
        server.feed(byte, &mut sent).expect("memory takes it");
    }
    let reply = |byte| Some(postcard::from_bytes(receiver.push(byte)?.message).expect("a reply"));
    sent.into_iter().filter_map(reply).collect()
}
