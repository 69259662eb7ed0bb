//! The bytes of protocol version 1, as `docs/protocol.md` gives them. They were worked out from that
//! page with Python's `zlib`, and must never change.

use graphcam_protocol::frame::{self, Receiver};
use graphcam_protocol::message::{Done, PIECE, Piece, Reply, Request, Run, checksum};
use graphcam_protocol::{Server, Status};
use graphcam_runtime::{Model, include_model};
use graphcam_tests::random::Random;
use rand::RngExt;

const TINY: &[u8] = include_model!("../../../runtime/testdata/tiny.gcam");

const HELLO: [&str; 2] = [
    "00 03 01 01 01 05 4e d2 3a 98 00",
    "00 03 01 01 01 02 01 0d c4 92 9c b4 09 17 80 02 26 7f 54 c6 00",
];
const STORE: [&str; 2] = [
    "00 03 01 02 02 01 05 0b 03 02 02 01 04 01 02 01 0f f2 f3 af b0 0c be 80 b0 d0 0c e3 66 0b 34 00",
    "00 03 01 02 06 01 81 5c 7b ed 00",
];
const RUN: [&str; 2] = [
    "00 03 01 03 08 02 0b 91 97 f5 db 0e 05 84 a9 e7 1a 00",
    "00 03 01 03 02 02 24 06 80 80 80 fb 0b 80 80 80 fb 03 80 80 80 f4 03 80 80 c0 fd 0b \
     80 80 80 f4 0b 80 80 c0 fd 03 c7 7b c3 ab 00 \
     00 03 01 03 03 03 06 04 01 98 02 01 05 63 d3 71 ea 00",
];
const LAYER: [&str; 2] = [
    "00 03 01 07 0e 02 0b 91 97 f5 db 0e 01 01 48 3d 08 e6 00",
    "00 03 01 07 02 02 1a 04 80 80 80 fc 03 80 80 80 f4 03 80 80 80 f4 03 80 80 80 fe 03 \
     ee 7d 28 9c 00 \
     00 03 01 07 03 03 04 04 01 98 02 01 05 30 62 05 74 00",
];
const RUN_TOO_EARLY: [&str; 2] = [RUN[0], "00 03 01 03 06 05 af f2 d4 eb 00"];
const CALIBRATE: [&str; 2] =
    ["00 03 01 04 06 03 1f 41 f8 07 00", "00 03 01 04 02 04 01 05 1a 7c 17 88 00"];
const VERSION_2: [&str; 2] =
    ["00 03 02 05 01 05 7c d5 86 8d 00", "00 03 01 05 06 07 31 ef 57 01 00"];
const UNKNOWN: [&str; 2] = ["00 03 01 05 06 09 36 c2 ef e6 00", VERSION_2[1]];
const STORE_PAST_THE_END: [&str; 2] =
    ["00 03 01 06 0a 01 80 02 01 07 ca 05 9a 9e 00", "00 03 01 06 07 06 15 1c c2 ae e5 00"];

fn bytes(hex: &str) -> Vec<u8> {
    hex.split_whitespace().map(|byte| u8::from_str_radix(byte, 16).unwrap()).collect()
}

fn answer(server: &mut Server<'_>, request: &[u8]) -> Vec<u8> {
    let mut sent = Vec::new();
    request.iter().for_each(|&byte| server.feed(byte, &mut sent).unwrap());
    sent
}

#[test]
fn a_conversation_has_the_documented_bytes() {
    let mut memory = [0; 256];
    let mut server = Server::new(Model::from_bytes(TINY), &mut memory);
    let exchanges = [
        HELLO,
        RUN_TOO_EARLY,
        STORE,
        RUN,
        RUN,
        LAYER,
        CALIBRATE,
        VERSION_2,
        UNKNOWN,
        STORE_PAST_THE_END,
    ];
    for [request, reply] in exchanges {
        assert_eq!(answer(&mut server, &bytes(request)), bytes(reply), "{request}");
    }
}

#[test]
fn so_has_a_run_in_the_long_form() {
    // C=O, whose bond has the attribute 0.25 and the weight 0.5. The values are 11, 10 and 2.5.
    const STORE_LONG: &str = "00 03 01 02 02 01 05 14 03 02 02 01 04 01 02 01 30 f2 f3 af b0 0c be 80 b0 d0 0c 02 02 \
     02 88 9e ac 87 0a 88 9e ac 87 0a 80 80 80 f4 03 80 80 80 f4 03 80 80 80 f8 03 80 80 80 \
     f8 03 d7 42 68 de 00";
    const RUN_LONG: &str = "00 03 01 03 08 04 14 8c cd 93 c6 0c 05 75 70 70 b8 00";
    const VALUES: &str =
        "00 03 01 03 02 02 15 03 80 80 c0 89 04 80 80 80 89 04 80 80 80 81 04 21 48 c4 0d 00";
    let mut memory = [0; 256];
    let model = Model::from_bytes(include_model!("../../../runtime/testdata/tiny-edges.gcam"));
    let mut server = Server::new(model, &mut memory);
    assert_eq!(answer(&mut server, &bytes(STORE_LONG)), bytes(STORE[1]));
    assert!(answer(&mut server, &bytes(RUN_LONG)).starts_with(&bytes(VALUES)));
}

#[test]
fn no_flipped_bit_or_lost_byte_is_answered_and_the_next_request_is() {
    let mut memory = [0; 256];
    let mut server = Server::new(Model::from_bytes(TINY), &mut memory);
    let sound = bytes(STORE[0]);
    let mut damaged = vec![[vec![1; 500], sound[1..].to_vec()].concat()];
    for place in 1..sound.len() - 1 {
        damaged.push([&sound[..place], &sound[place + 1..]].concat());
        damaged.extend((0..8).map(|bit| {
            [&sound[..place], &[sound[place] ^ 1 << bit], &sound[place + 1..]].concat()
        }));
    }
    for request in damaged {
        assert_eq!(answer(&mut server, &[request, bytes(HELLO[0])].concat()), bytes(HELLO[1]));
    }
}

#[test]
fn the_longest_messages_fit_a_frame() {
    let piece = Piece { offset: u32::MAX, words: [u32::MAX; PIECE].into() };
    let (mut buffer, mut receiver) = ([0; frame::BYTES], Receiver::default());
    let (last, rest) =
        frame::encode(u16::MAX, &Reply::Values(piece.clone()), &mut buffer).split_last().unwrap();
    assert!(rest.iter().all(|&byte| receiver.push(byte).is_none()));
    assert_eq!(
        postcard::from_bytes(receiver.push(*last).unwrap().message),
        Ok(Reply::Values(piece))
    );
}

#[test]
fn a_graph_of_random_words_gets_a_result_or_an_error() {
    let mut memory = [0; 256];
    let mut server = Server::new(Model::from_bytes(TINY), &mut memory);
    let (mut random, mut outcomes) = (Random::new(0), std::collections::BTreeSet::new());
    for _ in 0..1000 {
        let mut words = [3, 2, 2, 0, 0, 1, 2, 1, 0, 0xC60B_F9F2, 0xCA0C_003E];
        let value = [0, 1, 2, 3, 1 << 30, u32::MAX][random.0.random_range(0..6)];
        words[random.0.random_range(0..words.len())] = value;
        let run = Run { words: words.len() as u32, checksum: checksum(&words), layer: None };
        let mut last = None;
        for request in [Request::Store(Piece { offset: 0, words: words.into() }), Request::Run(run)]
        {
            let mut receiver = Receiver::default();
            for byte in answer(&mut server, frame::encode(0, &request, &mut [0; frame::BYTES])) {
                last =
                    receiver.push(byte).map(|frame| postcard::from_bytes(frame.message).unwrap());
            }
        }
        outcomes.insert(match last {
            Some(Reply::Done(Done { values: 6, .. })) => Status::Ok as u8,
            Some(Reply::Failed(status)) => status,
            other => panic!("{words:?} gave {other:?}"),
        });
    }
    // Success; malformed; a bad node, offset or order; too few labels; an unknown label.
    assert_eq!(Vec::from_iter(outcomes), [0, 10, 13, 14, 15, 16, 18]);
}
