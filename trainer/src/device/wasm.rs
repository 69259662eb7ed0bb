//! The WebAssembly package under Node. `wasm.mjs` is the other end of the pipes.

use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use bytemuck::{cast_slice, cast_slice_mut};

use super::SelfTest;
use super::peer::{Answer, Identity, Packed, Peer, Values};
use crate::{Error, ModelFile, Result};

/// In place of a layer, it asks for the explanation.
const EXPLAIN: u32 = u32::MAX;
const VALUES: u32 = 0;

/// How `runtime/wasm/src/memory.rs` says that a graph is beyond its capacity.
const OUT_OF_MEMORY: &str = "more memory than WebAssembly has";

/// Loads `model` into the npm package in the folder `package`.
pub(super) fn start(model: &ModelFile, package: &Path) -> Result<Box<dyn Peer>> {
    let unwritable = |error| Error::io(&std::env::temp_dir(), "write", &error);
    let mut file = tempfile::NamedTempFile::new().map_err(unwritable)?;
    file.write_all(model.bytes()).map_err(unwritable)?;
    let log = tempfile::tempfile().map_err(unwritable)?;
    let process = Command::new("node")
        .args(["--input-type=module", "--eval", include_str!("wasm.mjs"), "--"])
        .args([package, file.path()])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(log.try_clone().map_err(unwritable)?)
        .spawn()
        .map_err(|error| {
            Error::new(format!("cannot start node: {}; install Node 20.16 or later", error.kind()))
        })?;
    let mut node = Node { process, log };
    let [checksum, arithmetic] = node.receive()?[..] else { return Err(node.stopped()) };
    let identity =
        Identity { arithmetic: arithmetic as u16, checksum, self_test: SelfTest::Absent };
    Ok(Box::new(Package { node, identity }))
}

struct Package {
    node: Node,
    identity: Identity,
}

impl Package {
    fn ask(&mut self, layer: u32, graph: &Packed) -> Result<Answer> {
        self.node.send(&[&[layer], &graph.words[..]].concat())?;

        Ok(match self.node.receive()?.as_slice() {
            [VALUES, saturated, unconverged, values @ ..] => Answer::Values(Values {
                values: cast_slice(values).to_vec(),
                saturated: *saturated == 1,
                unconverged: *unconverged == 1,
                ..Values::default()
            }),
            refusal => {
                let words: String =
                    refusal.iter().skip(1).flat_map(|&c| char::from_u32(c)).collect();
                if words.contains(OUT_OF_MEMORY) {
                    Answer::TooLarge
                } else {
                    Answer::Refused(words)
                }
            }
        })
    }
}

impl Peer for Package {
    fn identity(&self) -> Identity {
        self.identity
    }

    fn explain(&mut self, graph: &Packed) -> Result<Answer> {
        self.ask(EXPLAIN, graph)
    }

    fn embeddings(&mut self, graph: &Packed, layer: usize) -> Result<Answer> {
        self.ask(layer as u32, graph)
    }
}

struct Node {
    process: Child,
    /// Its standard error.
    log: std::fs::File,
}

impl Node {
    fn send(&mut self, words: &[u32]) -> Result<()> {
        let input = self.process.stdin.as_mut().expect("it is piped");
        let message = [&[words.len() as u32], words].concat();
        input.write_all(cast_slice(&message)).map_err(|_| self.stopped())
    }

    fn receive(&mut self) -> Result<Vec<u32>> {
        let output = self.process.stdout.as_mut().expect("it is piped");
        let mut read = |count| -> io::Result<Vec<u32>> {
            let mut words = vec![0; count];
            output.read_exact(cast_slice_mut(&mut words)).map(|()| words)
        };
        read(1).and_then(|count| read(count[0] as usize)).map_err(|_| self.stopped())
    }

    fn stopped(&mut self) -> Error {
        let mut log = String::new();
        let _ = self.log.rewind().and_then(|()| self.log.read_to_string(&mut log));
        Error::new(format!(
            "Node stopped ({}); it must be version 20.16 or later, and the package must be of \
             this release, which `cargo xtask firmware` sees to",
            log.lines().next().unwrap_or("it gave no reason")
        ))
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
