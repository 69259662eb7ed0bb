//! Signs of life in a log.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use graphcam_tests::repository;

#[test]
fn a_log_tells_what_quantize_waits_for() {
    let folder = tempfile::tempdir().unwrap();
    let mut child = Command::new(env!("CARGO_BIN_EXE_graphcam-under-test"))
        .arg("quantize")
        .arg(repository("models/ba2grid-gin1.gcam"))
        .args(["--calibrate", "-", "--out"])
        .arg(folder.path().join("integer.gcam"))
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // It waits for its standard input, so a line is due however fast the machine is.
    let line = BufReader::new(child.stderr.take().unwrap()).lines().next();
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(line.unwrap().unwrap().starts_with("reading ("));
}
