//! From a model file to a verified device. The firmware must be built: `cargo xtask firmware`.

mod c_api;
mod chips;
mod cmake;
mod examples;
mod flashing;
mod kernels;
mod library;
mod link;
mod protocol;
mod self_test;

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use graphcam::ModelFile;
use graphcam_tests::random::{Random, Sample};
use graphcam_tests::{Run, repository};
use tempfile::TempDir;

fn tiny() -> PathBuf {
    repository("runtime/testdata/tiny.gcam")
}

fn tiny_sensors() -> PathBuf {
    repository("runtime/testdata/tiny-sensors.gcam")
}

fn path(nodes: u32) -> Sample {
    Sample::plain(nodes as usize, &(1..nodes).map(|node| [node - 1, node]).collect::<Vec<_>>())
}

/// A temporary folder of models and graphs.
struct Files(TempDir);

impl Files {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Runs `script` in this folder, with `graphcam` on the PATH and the repository in `$ROOT`.
    #[cfg(unix)]
    fn shell(&self, script: &str) -> Run {
        let prelude = r#"graphcam() { "$PROGRAM" "$@"; }"#;
        let mut shell = Command::new("sh");
        shell.env("PROGRAM", env!("CARGO_BIN_EXE_graphcam-under-test")).env("ROOT", repository(""));
        Run::of(shell.current_dir(self.path("")).args(["-ec", &format!("{prelude}\n{script}")]))
    }

    fn model(&self, name: &str, model: &ModelFile) -> PathBuf {
        model.save(self.path(name)).unwrap();
        self.path(name)
    }

    fn graphs(&self, graphs: &[Sample]) -> PathBuf {
        let lines: String = graphs.iter().map(|graph| graph.json() + "\n").collect();
        std::fs::write(self.path("graphs.jsonl"), lines).unwrap();
        self.path("graphs.jsonl")
    }

    fn random_graphs(&self, count: usize) -> PathBuf {
        let mut random = Random::new(1);
        self.graphs(&(0..count).map(|_| random.graph()).collect::<Vec<_>>())
    }
}

/// An emulator that a test starts by itself, as a stand-in for a board.
struct Qemu {
    process: Child,
    lines: mpsc::Receiver<String>,
}

impl Qemu {
    /// `serial` is `stdio` or `pty`.
    fn start(machine: &str, image: &Path, serial: &str, flash: Option<&Path>) -> Self {
        assert!(image.exists(), "run `cargo xtask firmware` to build {}", image.display());
        let mut qemu = Command::new("qemu-system-arm");
        qemu.args(["-machine", machine, "-display", "none", "-monitor", "none", "-serial", serial]);
        if let Some(hex) = flash {
            qemu.arg("-device").arg(format!("loader,file={}", hex.display()));
        }
        qemu.arg("-kernel").arg(image).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = qemu.spawn().expect("QEMU is installed");
        let output = BufReader::new(process.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self { process, lines }
    }

    fn line(&self) -> String {
        self.lines.recv_timeout(Duration::from_secs(60)).expect("another line")
    }

    /// The pseudo-terminal that QEMU announces.
    fn port(&self) -> String {
        let line = self.line();
        line.split(' ').find(|word| word.starts_with("/dev/")).expect(&line).into()
    }
}

impl Drop for Qemu {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
